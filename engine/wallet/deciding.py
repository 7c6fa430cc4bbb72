"""Turns a command to a wallet into events, or into a refusal."""

from functools import reduce

from engine.messages import (
    MAX_INTEGER,
    TRANSFER_GRACE_MS,
    Command,
    Commanded,
    Decision,
    Due,
    Event,
    Lane,
    Malformed,
    Order,
    Refusal,
)
from engine.wallet import commands as c
from engine.wallet import events as e
from engine.wallet.evolving import evolve
from engine.wallet.state import Wallet

RESTATE_EVERY = 100  # records; bounds the cost of loading a wallet of any age

DAILY_GRANT = 1000
AS_GOOD_AS_EMPTY = 100
CLAIM_EVERY_MS = 24 * 60 * 60 * 1000
MOST_BY_GRANT = MAX_INTEGER // 1000  # leaves room to win, within what JSON holds exactly

RENEW_GUEST_AFTER_MS = 7 * 24 * 60 * 60 * 1000  # so that few of a guest's visits are logged
GUEST_LASTS_MS = 30 * 24 * 60 * 60 * 1000 + RENEW_GUEST_AFTER_MS
ERASURE_GRACE_MS = 1000  # for the player's last requests to end, before a worker goes over an erasure

_AFTER_ERASURE = (c.ConcludeBuyIn, c.Receive, c.MendTransfer, c.Ban, c.ConfirmBan, c.EndBan, c.Unban)
"""What an erased player's wallet still takes: the books must balance, and erasing is no way out of a ban."""


def create(player: str, token_hash: str, grant: int, now: int, *, is_guest: bool = False) -> Decision[Wallet]:
    login = e.Login(token_hash)
    opened = e.WalletOpened(player, "", e.VERSIONS[-1], player, "create_player", now, login, is_guest)
    granted = e.IskGranted(grant, "welcome")
    return Decision([opened, granted], evolve(evolve(None, opened), granted))


def create_for_bot(bot: str, sponsor: str, grant: int, now: int) -> Decision[Wallet]:
    """A bot's wallet. It has no token, so nobody can log in as it. The table names the bot."""
    opened = e.WalletOpened(bot, "Bot", e.VERSIONS[-1], sponsor, "add_bot", now)
    granted = e.IskGranted(grant, "bot")
    return Decision([opened, granted], evolve(evolve(None, opened), granted))


def reopen(player: str, sponsor: str | None, automated: bool, welcome: int, now: int) -> Decision[Wallet]:
    """Replaces a wallet whose whole stream was lost. It has no token. A person is given `welcome` again."""
    opened = e.WalletOpened(
        player, "Bot" if sponsor else "", e.VERSIONS[-1], sponsor or player, c.MendTransfer.TYPE, now
    )
    later: list[Event] = [] if sponsor else [e.IskGranted(welcome, "welcome")]
    if automated:
        later.append(e.BotDeclared())
    return Decision([opened, *later], reduce(evolve, later, evolve(None, opened)))


def why_no_grant(wallet: Wallet, now: int) -> Refusal | None:
    if wallet.balance >= AS_GOOD_AS_EMPTY:
        return Refusal("not_empty", f"The grant is for a wallet with less than {AS_GOOD_AS_EMPTY} ISK.")
    if wallet.tournaments:
        return Refusal("not_empty", "You are in a tournament. Claim once it is over.")
    if wallet.sittings or wallet.outbox:
        return Refusal("not_empty", "You still have ISK at a table, or on its way. Leave your tables first.")
    if at := next_grant_at(wallet, now):
        hours, minutes = divmod(-((now - at) // 60_000), 60)
        return Refusal("already_claimed", f"You can claim again in {hours} h {minutes} min.")
    return None


def next_grant_at(wallet: Wallet, now: int) -> int | None:
    """When a day will have passed since the last claim, unless it has."""
    at = None if wallet.claimed_at is None else wallet.claimed_at + CLAIM_EVERY_MS
    return at if at and at > now else None


def needs_renewing(wallet: Wallet, now: int) -> bool:
    """Whether a visit now should be logged, to keep a guest from expiring."""
    return wallet.may_expire and now >= wallet.at + RENEW_GUEST_AFTER_MS


def decide(wallet: Wallet, order: Order, now: int) -> Decision[Wallet] | Refusal:
    outcome = _outcome(wallet, order.command, now)
    if isinstance(outcome, Refusal):
        return outcome
    events: list[Event] = [Commanded(order.by, order.command.TYPE, max(now, wallet.at))]
    if isinstance(outcome, e.TransferMended) and (shortfall := -outcome.change - wallet.balance) > 0:
        events.append(e.IskGranted(shortfall, "shortfall"))  # so that no wallet is ever negative
    events.append(outcome)
    for event in events:
        wallet = evolve(wallet, event)
    if wallet.seq - wallet.stated_seq >= RESTATE_EVERY:
        events.append(_restated(wallet))
        wallet = evolve(wallet, events[-1])
    return Decision(events, wallet)


def _outcome(wallet: Wallet, command: Command, now: int) -> Event | Refusal:
    match command:
        case c.Erase() if not wallet.sponsor:
            return e.PlayerErased()
        case c.ConfirmErasure(through) if wallet.is_erasure_pending and through.keys() >= _streams_joined(
            wallet
        ):
            return e.ErasureFinished(through)
        case c.ConfirmErasure():
            return Refusal("nothing_due", "No erasure is pending, or the player has taken another seat.")
        case _ if wallet.erased and not isinstance(command, _AFTER_ERASURE):
            return Refusal("player_erased", "That account has been erased.")
        case _ if wallet.expired and not wallet.erased:
            return Refusal("player_expired", "That guest never played, and their account has expired.")
        case c.KeepGuest(for_good) if wallet.may_expire and (for_good or needs_renewing(wallet, now)):
            return e.GuestKept(for_good)
        case c.ExpireGuest() if wallet.may_expire and now >= wallet.at + GUEST_LASTS_MS:
            return e.GuestExpired()
        case c.KeepGuest() | c.ExpireGuest():
            return Refusal("nothing_due", "That player isn't about to expire.")
        case c.SendBuyIn(transfer) if transfer in wallet.outbox:
            return Refusal("no_change", "That buy-in is on its way already.")
        case c.SendBuyIn(amount=amount) if amount > wallet.balance:
            return Refusal("insufficient_funds", f"That takes {amount} ISK, and you have {wallet.balance}.")
        case c.SendBuyIn(transfer, table, amount, buy_in, takes_seat, tournament):
            return e.BuyInSent(transfer, table, amount, buy_in, takes_seat, tournament)
        case c.ConcludeBuyIn(transfer) if transfer not in wallet.outbox:
            return Refusal("nothing_due", "No such transfer is on its way.")
        case c.ConcludeBuyIn(transfer, accepted=True):
            return e.BuyInAccepted(transfer)
        case c.ConcludeBuyIn(transfer):
            sent = wallet.outbox[transfer]
            return e.BuyInRefunded(transfer, sent.amount, sent.table if sent.tournament else None)
        case c.Receive(transfer, table, amount, vacated, payment):
            return e.IskReceived(transfer, table, amount, vacated, payment)
        case c.MendTransfer(transfer, in_outbox=in_outbox) if in_outbox != (transfer in wallet.outbox):
            return Refusal("nothing_due", "That transfer has moved on since its repair was worked out.")
        case c.MendTransfer(transfer, table, tournament, change, seats, number):
            return e.TransferMended(transfer, table, change, seats, number, tournament)
        case c.ClaimGrant():
            return why_no_grant(wallet, now) or e.IskGranted(DAILY_GRANT, "daily")
        case c.Grant() | c.Adjust() | c.ReplaceToken() | c.Ban() | c.Unban() | c.Erase() if wallet.sponsor:
            return Refusal("not_a_person", "That wallet is a bot's.")
        case c.Grant(amount) | c.Adjust(amount) if amount > 0 and wallet.balance + amount > MOST_BY_GRANT:
            return Refusal("wallet_full", f"A grant can take a wallet up to {MOST_BY_GRANT} ISK.")
        case c.Grant(amount, id=key):
            return e.IskGranted(amount, "operator", key)
        case c.Adjust(amount) if wallet.balance + amount < 0:
            elsewhere = " More is at its tables, or in tournaments." if wallet.sittings else ""
            return Refusal("insufficient_funds", f"That wallet holds only {wallet.balance} ISK.{elsewhere}")
        case c.Adjust(amount, reason, id=key):
            return e.IskAdjusted(amount, reason, key)
        case c.ReplaceToken(token_hash):
            return e.TokenReplaced(e.Login(token_hash))
        case c.DeclareBot():
            return Refusal("no_change", "You are a bot already.") if wallet.automated else e.BotDeclared()
        case c.Ban(until) if until is not None and until <= now:
            return Malformed("invalid_request", "`until` must be in the future. It counts milliseconds.")
        case c.Ban(until) if wallet.banned and until == wallet.banned_until and not wallet.sittings:
            return Refusal("no_change", "That player is banned already.")
        case c.Ban(until):
            return e.PlayerBanned(until)
        case c.EndBan() if wallet.banned_until is not None and now >= wallet.banned_until:
            return e.PlayerUnbanned()
        case c.EndBan():
            return Refusal("nothing_due", "No ban has run out.")
        case c.ConfirmBan(through) if wallet.is_ban_pending and through.keys() >= _streams_joined(wallet):
            return e.BanEnforced(through)
        case c.ConfirmBan():
            return Refusal("nothing_due", "No ban is pending, or the player has taken another seat.")
        case c.Unban():
            return e.PlayerUnbanned() if wallet.banned else Refusal("no_change", "That player isn't banned.")
    return Malformed("unknown_command", f"A wallet doesn't take {command.TYPE}.")


def _streams_joined(wallet: Wallet) -> set[str]:
    return {f"table:{id}" for id in wallet.tables} | {f"tournament:{id}" for id in wallet.tournaments}


def _restated(wallet: Wallet) -> e.WalletRestated:
    return e.WalletRestated(
        player=wallet.id,
        name=wallet.logged_name,
        version=wallet.version,
        created_at=wallet.created_at,
        seq=wallet.seq + 1,
        at=wallet.at,
        balance=wallet.balance,
        outbox=wallet.outbox,
        sittings=wallet.sittings,
        secret=e.Login(wallet.token_hash) if wallet.token_hash else None,
        sponsor=wallet.sponsor,
        claimed_at=wallet.claimed_at,
        banned=wallet.banned,
        banned_until=wallet.banned_until,
        is_ban_pending=wallet.is_ban_pending,
        automated=wallet.automated,
        former_names=wallet.former_names,
        may_expire=wallet.may_expire,
        expired=wallet.expired,
        erased=wallet.erased,
        is_erasure_pending=wallet.is_erasure_pending,
    )


def due(wallet: Wallet) -> list[Due]:
    chores = [wallet.at] if wallet.is_ban_pending else []
    if wallet.is_erasure_pending:
        chores.append(wallet.at + ERASURE_GRACE_MS)
    if wallet.banned_until is not None:
        chores.append(wallet.banned_until)
    if wallet.may_expire:
        chores.append(wallet.at + GUEST_LASTS_MS)
    dues = [Due(Lane.CHORE, min(chores))] if chores else []
    if wallet.outbox:
        dues.append(
            Due(Lane.TRANSFER, min(one.sent_at for one in wallet.outbox.values()) + TRANSFER_GRACE_MS)
        )
    return dues
