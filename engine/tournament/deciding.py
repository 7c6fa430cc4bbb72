"""Turns a command to a tournament into events, or into a refusal."""

from hashlib import sha256

from msgspec import to_builtins

from engine import shuffle
from engine.messages import (
    OPERATOR,
    SERVICE,
    TRANSFER_GRACE_MS,
    Commanded,
    Decision,
    Due,
    Event,
    Forbidden,
    Lane,
    Malformed,
    Order,
    Refusal,
)
from engine.table import Inputs, registry
from engine.table import versions as table_versions
from engine.table.commands import ConfirmTransfer, DateTransfers, Restore, Unlist
from engine.table.events import TransferConfirmed, TransfersDated
from engine.table.settings import DAY_MS
from engine.table.values import Seed, transfer_id
from engine.tournament import commands as c
from engine.tournament import events as e
from engine.tournament import pairing, standings, versions
from engine.tournament.evolving import evolve
from engine.tournament.settings import MOST_ENTRANTS, Terms, completed
from engine.tournament.state import Tournament

OPEN_FOR_MS = 14 * DAY_MS
"""How long one with no start time waits for its host."""
MOST_JOINS = 4 * MOST_ENTRANTS  # a tournament is folded from its first record, so that must be bounded


class _Draft:
    """The events of a decision so far, folded as they are emitted."""

    def __init__(self, state: Tournament) -> None:
        self.state = state
        self.events: list[Event] = []

    def emit(self, event: Event) -> None:
        self.state = evolve(self.state, event)
        self.events.append(event)

    def new_transfer(self) -> str:
        state = self.state
        return transfer_id(state.id, state.at, state.seq + 1, dated=state.dates_transfers)


def create(id: str, by: str, terms: Terms, inputs: Inputs) -> Decision[Tournament] | Refusal:
    try:
        game = registry.offered(terms.game)
        terms = completed(terms, game, inputs.now)
    except Refusal as refusal:
        return refusal
    numbers, promise = (
        (versions.newest().version, table_versions.newest().version, game.version),
        shuffle.commitment(inputs.seed),
    )
    created = e.TournamentCreated(id, *numbers, by, inputs.now, terms, promise, Seed(inputs.seed))
    return Decision([created], evolve(None, created))


def decide(state: Tournament, order: Order, inputs: Inputs) -> Decision[Tournament] | Refusal:
    draft, arguments = _Draft(state), to_builtins(order.command)
    draft.emit(Commanded(order.by, arguments.pop("type"), max(inputs.now, state.at), arguments, order.funds))
    try:
        if order.by == SERVICE:
            _serve(draft, order, inputs.seed)
        else:
            _obey(draft, order)
    except Refusal as refusal:
        return refusal
    return Decision(draft.events, draft.state)


def check_join(state: Tournament, player: str) -> Refusal | None:
    """Asked before a wallet is debited, and again when the ISK comes."""
    if state.status != "open":
        return _closed(state)
    if player in state.entrants:
        return Refusal("already_joined", "You are in this tournament already.")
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
    if state.outbox:
        sent_at = min(sent.sent_at for sent in state.outbox.values())
        dues.append(Due(Lane.TRANSFER, sent_at + TRANSFER_GRACE_MS * (state.status == "open")))
    return dues


def _obey(draft: _Draft, order: Order) -> None:
    state, player, fee = draft.state, order.by, draft.state.terms.entry_fee
    match order.command:
        case c.Join(commits) if funds := order.funds:
            if refusal := check_join(state, player):
                draft.emit(e.JoinRejected(player, fee, funds.transfer, refusal.code, refusal.detail))
            else:
                commits = commits and state.ruleset.expects_commitments
                draft.emit(e.PlayerJoined(player, funds.name, fee, funds.transfer, funds.automated, commits))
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
            _cancel(draft, "host" if player == state.host else "operator")
        case Unlist():
            if player != OPERATOR:
                raise Forbidden("not_operator", "Only the operator can do that.")
            if state.is_unlisted or not state.terms.listed:
                raise Refusal("no_change", "This tournament isn't listed.")
            draft.emit(e.TournamentUnlisted())
        case other:
            raise Malformed("unknown_command", f"A player can't send that {other.TYPE} to a tournament.")


def _serve(draft: _Draft, order: Order, new_seed: str) -> None:
    state = draft.state
    latest = state.rounds[-1] if state.status == "running" else None
    match order.command:
        case c.CheckStart() if state.status == "open" and state.at >= _closes_at(state):
            if state.terms.starts_at is None:
                _cancel(draft, "never_started")
            elif len(state.entrants) < state.rules.seats[0]:
                _cancel(draft, "too_few")
            else:
                _start(draft)
        case c.ConfirmTables(number) if latest and latest.number == number and not latest.is_open:
            draft.emit(e.TablesOpened(number))
        case c.ConfirmCallOff() if state.cancellation and state.owes_its_tables:
            draft.emit(e.TablesCalledOff())
        case c.RecordResult(table) as result if (
            latest and table in latest.pairings and table not in latest.placings
        ):
            _count(draft, latest.pairings[table], result)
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


def _withdraw(draft: _Draft, player: str) -> None:
    state = draft.state
    if state.status not in ("open", "running"):
        raise _closed(state)
    if player not in state.entrants or state.entrants[player].out_in:
        raise Refusal("not_joined", "You aren't playing in this tournament.")
    if state.status == "open":
        draft.emit(e.EntryRefunded(player, state.terms.entry_fee, draft.new_transfer()))
    else:
        draft.emit(e.PlayerWithdrew(player))


def _cancel(draft: _Draft, reason: e.Cancellation) -> None:
    if draft.state.status not in ("open", "running"):
        raise _closed(draft.state)
    draft.emit(e.TournamentCancelled(reason))
    for player in draft.state.entrants:
        draft.emit(e.EntryRefunded(player, draft.state.terms.entry_fee, draft.new_transfer()))


def _start(draft: _Draft) -> None:
    state, count = draft.state, len(draft.state.entrants)
    if state.status != "open":
        raise _closed(state)
    if count < state.rules.seats[0]:
        raise Refusal("not_enough_players", f"This tournament needs {state.rules.seats[0]} entrants.")
    if state.seed is None:
        raise ValueError("no tournament can start without its seed")
    rounds = state.terms.rounds or pairing.knockout_rounds(
        count, state.rules.seats[0], state.terms.table_size
    )
    draft.emit(e.TournamentStarted(shuffle.shuffled(state.entrants, shuffle.key(state.seed, ()), 0), rounds))
    _go_on(draft)


def _count(draft: _Draft, paired: e.Pairing, result: c.RecordResult) -> None:
    if tuple(score.player for score in result.scores) != paired.players:
        raise Refusal("nothing_due", "Those aren't the players of that table.")
    placings = standings.placings(draft.state, result.scores, paired.eliminates)
    committers = tuple(score.player for score in result.scores if score.commits)
    draft.emit(e.MatchDecided(paired.table, placings, committers))
    for score in result.scores:
        if score.forfeited and not score.moved and not draft.state.entrants[score.player].withdrawn:
            draft.emit(e.PlayerWithdrew(score.player, absent=True))
    if not draft.state.rounds[-1].unfinished:
        _go_on(draft)


def _go_on(draft: _Draft) -> None:
    """Pairs the next round, or pays the prizes."""
    state, number = draft.state, len(draft.state.rounds) + 1
    active, is_swiss = (
        [one for one in state.entrants.values() if not one.out_in],
        state.terms.format == "swiss",
    )
    if len(active) < state.rules.seats[0] or (is_swiss and number > state.planned_rounds):
        return _finish(draft)
    groups = (pairing.swiss if is_swiss else pairing.knockout)(
        active, state.rules.seats[0], state.terms.table_size
    )
    pairings = tuple(
        e.Pairing(_table_id(state, number, place), tuple(one.player for one in players), eliminates)
        for place, (players, eliminates) in enumerate(groups)
    )
    seated = {player for one in pairings for player in one.players}
    return draft.emit(
        e.RoundPaired(number, pairings, tuple(one.player for one in active if one.player not in seated))
    )


def _table_id(state: Tournament, round: int, place: int) -> str:
    return sha256(f"{state.id}:{round}:{place}".encode()).hexdigest()[:24]


def _finish(draft: _Draft) -> None:
    order = tuple(one.player for one in standings.in_order(draft.state))
    prizes = dict(zip(order, standings.prizes(draft.state), strict=False))
    draft.emit(e.TournamentFinished(order))
    for player in order:
        draft.emit(e.PrizePaid(player, prizes.get(player, 0), draft.new_transfer()))
