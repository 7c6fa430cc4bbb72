"""Turns a command to a tournament into events, or into a refusal."""

from msgspec import to_builtins

from engine import shuffle
from engine.messages import (
    OPERATOR,
    SERVICE,
    TRANSFER_GRACE_MS,
    Commanded,
    Decision,
    Due,
    Forbidden,
    Lane,
    Malformed,
    Order,
    Refusal,
)
from engine.table import Inputs
from engine.table import versions as table_versions
from engine.table.commands import ConfirmTransfer, DateTransfers, Restore, Unlist
from engine.table.events import TransferConfirmed, TransfersDated
from engine.table.hosting import registry
from engine.table.settings import DAY_MS
from engine.table.values import Seed
from engine.tournament import commands as c
from engine.tournament import events as e
from engine.tournament import rounds, versions
from engine.tournament.draft import Draft
from engine.tournament.evolving import evolve
from engine.tournament.settings import MOST_ENTRANTS, Terms, completed
from engine.tournament.state import Tournament

OPEN_FOR_MS = 14 * DAY_MS
"""How long a tournament with no start time waits for its host to start it."""
MOST_JOINS = 4 * MOST_ENTRANTS  # bounds the log, all of which is read to load a tournament


def create(id: str, by: str, terms: Terms, inputs: Inputs) -> Decision[Tournament] | Refusal:
    try:
        game = registry.offered(terms.game)
        terms = completed(terms, game, inputs.now, versions.newest())
    except Refusal as refusal:
        return refusal
    numbers, promise = (
        (versions.newest().version, table_versions.newest().version, game.version),
        shuffle.commitment(inputs.seed),
    )
    created = e.TournamentCreated(id, *numbers, by, inputs.now, terms, promise, Seed(inputs.seed))
    return Decision([created], evolve(None, created))


def decide(state: Tournament, order: Order, inputs: Inputs) -> Decision[Tournament] | Refusal:
    draft, arguments = Draft(state), to_builtins(order.command)
    draft.emit(Commanded(order.by, arguments.pop("type"), max(inputs.now, state.at), arguments, order.funds))
    try:
        if order.by == SERVICE:
            _handle_service_command(draft, order, inputs.seed)
        else:
            _handle_player_command(draft, order)
    except Refusal as refusal:
        return refusal
    return Decision(draft.events, draft.state)


def check_join(state: Tournament, player: str, partner: str | None) -> Refusal | None:
    """Why the player can't join, or None. It is checked before the fee is debited and when it arrives."""
    if state.status != "open":
        return _closed(state)
    if player in state.entrants:
        return Refusal("already_joined", "You are in this tournament already.")
    if partner is not None and state.shape.size == 1:
        return Malformed("invalid_request", "This tournament has no teams, so leave out `partner`.")
    if player in state.barred:
        return Forbidden("disqualified", "The operator has disqualified you from this tournament.")
    if state.terms.invited is not None and player not in state.terms.invited:
        return Forbidden("not_invited", "This tournament is for invited players only.")
    if len(state.entrants) >= state.terms.max_entrants or state.joins >= MOST_JOINS:
        return Refusal("tournament_full", "This tournament takes no more entries.")
    return None


def due(state: Tournament) -> list[Due]:
    dues = []
    if state.status == "open":
        dues.append(Due(Lane.CHORE, _closes_at(state), c.CheckStart()))
    elif state.owes_its_tables:
        done = c.ConfirmCallOff() if state.cancellation else c.ConfirmTables(len(state.rounds))
        dues.append(Due(Lane.CHORE, state.at, done))
    elif state.departing:
        dues.append(Due(Lane.CHORE, state.at, c.ConfirmDepartures(state.departing)))
    if state.outbox:
        sent_at = min(sent.sent_at for sent in state.outbox.values())
        dues.append(Due(Lane.TRANSFER, sent_at + TRANSFER_GRACE_MS * (state.status == "open")))
    return dues


def _handle_player_command(draft: Draft, order: Order) -> None:
    state, player, fee = draft.state, order.by, draft.state.terms.entry_fee
    match order.command:
        case c.Join(commits, partner) if funds := order.funds:
            if refusal := check_join(state, player, partner):
                draft.emit(e.JoinRejected(player, fee, funds.transfer, refusal.code, refusal.detail))
            else:
                commits = commits and state.ruleset.expects_commitments
                entry = player, funds.name, fee, funds.transfer
                draft.emit(e.PlayerJoined(*entry, funds.automated, commits, partner))
        case c.Withdraw():
            _withdraw(draft, player)
        case c.Start():
            _require_host(state, player)
            _start(draft)
        case c.Cancel():
            _require_host(state, player)
            if player in state.entrants and state.status == "running":
                raise Forbidden(
                    "not_operator", "You play in this tournament, so only the operator can cancel it now."
                )
            _require_unfinished(state)
            rounds.cancel(draft, "host" if player == state.host else "operator")
        case c.Disqualify() | Unlist() if player != OPERATOR:
            raise Forbidden("not_operator", "Only the operator can do that.")
        case c.Disqualify(entrant):
            _disqualify(draft, entrant)
        case Unlist():
            if state.is_unlisted or not state.terms.listed:
                raise Refusal("no_change", "This tournament isn't listed.")
            draft.emit(e.TournamentUnlisted())
        case other:
            raise Malformed("unknown_command", f"A player can't send that {other.TYPE} to a tournament.")


def _handle_service_command(draft: Draft, order: Order, new_seed: str) -> None:
    state = draft.state
    latest = state.rounds[-1] if state.status == "running" else None
    match order.command:
        case c.CheckStart() if state.status == "open" and state.at >= _closes_at(state):
            if state.terms.starts_at is None:
                rounds.cancel(draft, "never_started")
            elif len(state.entrants) < state.shape.fewest_entrants:
                rounds.cancel(draft, "too_few")
            else:
                _start(draft)
        case c.ConfirmTables(number) if latest and latest.number == number and not latest.is_open:
            draft.emit(e.TablesOpened(number))
        case c.ConfirmCallOff() if state.cancellation and state.owes_its_tables:
            draft.emit(e.TablesCalledOff())
        case c.RecordResult(table) as result if (
            latest and table in latest.pairings and table not in latest.placings
        ):
            if tuple(score.player for score in result.scores) != latest.pairings[table].players:
                raise Refusal("nothing_due", "Those aren't the players of that table.")
            rounds.count(draft, latest.pairings[table], result)
        case c.ConfirmDepartures(players) if players and players == state.departing:
            draft.emit(e.DeparturesSent(players))
        case ConfirmTransfer(transfer) if transfer in state.outbox:
            draft.emit(TransferConfirmed(transfer))
        case DateTransfers() if state.status in ("open", "running") and not state.dates_transfers:
            draft.emit(TransfersDated())
        case Restore(backup_at) if state.status == "open":
            draft.emit(e.TournamentRestored(backup_at, shuffle.commitment(new_seed), Seed(new_seed)))
        case _:
            raise Refusal("nothing_due", "That has been done, or its time hasn't come.")


def _require_host(state: Tournament, player: str) -> None:
    if player not in (state.host, OPERATOR):
        raise Forbidden("not_host", "Only the tournament's host can do that.")


def _closed(state: Tournament) -> Refusal:
    stage = {"running": "has started", "finished": "is over"}.get(state.status, "was cancelled")
    return Refusal("tournament_closed", f"This tournament {stage}.")


def _closes_at(state: Tournament) -> int:
    return state.terms.starts_at or state.created_at + OPEN_FOR_MS


def _require_unfinished(state: Tournament) -> None:
    if state.status not in ("open", "running"):
        raise _closed(state)


def _start(draft: Draft) -> None:
    state = draft.state
    if state.status != "open":
        raise _closed(state)
    if state.ruleset.keeps_start_time and state.at < (state.terms.starts_at or 0):
        raise Refusal(
            "start_is_set", "This tournament starts by itself, at the time that its entrants were told."
        )
    if len(state.entrants) < (fewest := state.shape.fewest_entrants):
        raise Refusal("not_enough_players", f"This tournament needs {fewest} entrants.")
    rounds.start(draft)


def _withdraw(draft: Draft, player: str) -> None:
    state = draft.state
    _require_unfinished(state)
    if player not in state.entrants or state.entrants[player].out_in:
        raise Refusal("not_joined", "You aren't playing in this tournament.")
    if state.status == "open":
        draft.refund(player)
    else:
        draft.emit(e.PlayerWithdrew(player))


def _disqualify(draft: Draft, player: str) -> None:
    state = draft.state
    _require_unfinished(state)
    if player in state.barred:
        raise Refusal("no_change", "That player is disqualified already.")
    if player not in state.entrants:
        raise Refusal("not_joined", "That player isn't in this tournament.")
    draft.emit(e.PlayerDisqualified(player))
    if state.status == "open":
        draft.refund(player)
