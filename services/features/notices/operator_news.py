"""What the operator's corrections, grants and bans have to tell the players whom they touch."""

from collections.abc import Iterator

from engine.messages import Decision
from engine.operator_log import GamesAnnulled, OperatorLog
from engine.wallet import Wallet
from engine.wallet import events as e
from services.features.notices import letters
from services.features.notices.letters import Draft, isk, quoted
from services.platform.commit.journal import OPERATOR_LOGS
from services.platform.commit.wallets import WALLETS
from services.platform.formats import moments


def _of_a_wallet(before: Wallet, decision: Decision[Wallet]) -> Iterator[Draft]:
    player = before.id
    for event in () if before.sponsor else decision.events:
        match event:
            case e.IskAdjusted(amount, reason):
                yield Draft(player, "correction", f"The operator {_changed(amount)}: {quoted(reason)}")
            case e.TransferMended(change=change) if change:
                text = f"The operator {_changed(change)}, to repair a transfer that had gone wrong."
                table, tournament = ("", event.table) if event.tournament else (event.table, "")
                yield Draft(player, "correction", text, table, tournament)
            case e.IskGranted(amount, "operator"):
                yield Draft(player, "grant", f"The operator gave you {isk(amount)}.")
            case e.PlayerBanned(until) if not before.banned or until != before.banned_until:
                end = f" until {moments.in_words(until)}" if until else ""
                text = f"You were banned{end}, which ends your games and entries. Your ISK is kept for you."
                yield Draft(player, "banned", text)  # delivery adds the reason, which no log holds
            case e.PlayerUnbanned():
                yield Draft(player, "unbanned", "Your ban has ended.")


def _changed(amount: int) -> str:
    return f"added {isk(amount)} to your wallet" if amount > 0 else f"took {isk(-amount)} from your wallet"


def _of_annulments(_: OperatorLog, decision: Decision[OperatorLog]) -> Iterator[Draft]:
    for event in decision.events:
        match event:
            case GamesAnnulled(reason=reason, player=str(player)):
                yield Draft(
                    player, "correction", f"The operator annulled all your rated games: {quoted(reason)}"
                )
            case GamesAnnulled(reason=reason, table=str(table), game=int(game)):
                text = f"The operator annulled a rated game of yours: {quoted(reason)}"
                yield Draft("", "correction", text, table, game=game)


_WALLET_CAUSES = e.IskAdjusted, e.TransferMended, e.IskGranted, e.PlayerBanned, e.PlayerUnbanned
OUTBOXES = (
    letters.outbox(WALLETS, _WALLET_CAUSES, _of_a_wallet),
    letters.outbox(OPERATOR_LOGS, [GamesAnnulled], _of_annulments),
)
