"""Folds events into a table. It only records: every judgement was made by `decide`."""

from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from engine import registry
from engine.game import DeckShuffled
from engine.messages import OPERATOR, SERVICE, Commanded, Event, UnknownVersion
from engine.table import events as e
from engine.table.book import evolving as book
from engine.table.book.events import BookEvent
from engine.table.facts import Book, Clock, Homeward, Seat
from engine.table.settings import DAY_MS
from engine.table.state import Commitment, Dealt, Pause, Table

Key = TypeVar("Key")
Value = TypeVar("Value")

_TABLE_EVENTS = frozenset(e.ALL)


def evolve(table: Table | None, event: Event) -> Table:
    """Folding may begin, with no table, at record 1 or at the start of any game."""
    if isinstance(event, e.GameStarted):
        return _started(event)
    if table is None:
        if not isinstance(event, e.TableCreated):
            raise ValueError(f"a table's history can't begin with {event.TYPE}")
        return _created(event)
    if type(event) in _TABLE_EVENTS:
        return _recorded(replace(table, seq=table.seq + 1), event)
    game = table.dealt
    return replace(table, seq=table.seq + 1, game=replace(game, state=table.rules.evolve(game.state, event)))


def _created(event: e.TableCreated) -> Table:
    if event.format != e.FORMAT_VERSION:
        raise UnknownVersion(f"format version {event.format} is unknown to this version of Croupier")
    _require_rules(event.version)
    return Table(
        id=event.table,
        version=event.version,
        created_at=event.at,
        settings=event.settings,
        rules=registry.version(event.settings.game, event.game_version),
        seq=1,
        at=event.at,
        idle=_idle_from(event.at),
        creator=event.by,
        exhibition=event.exhibition,
    )


def _started(event: e.GameStarted) -> Table:
    """Ignores the state before, so a fold from here can't differ from a fold from record 1."""
    standing = event.table
    _require_rules(standing.version)
    rules = registry.version(standing.settings.game, event.version)
    options = msgspec.convert(standing.settings.options, rules.options)
    seats = {seat.seat: seat for seat in standing.seats}
    game = Dealt(
        number=event.number,
        state=rules.begin(options, event.players, event.lead),
        players={number: seats[number] for number in event.players},
        lead=event.lead,
        started_at=event.at,
        first_seq=event.seq,
        seed_seq=event.seed_seq,
        seed=event.secret.seed if event.secret else None,
        paid=dict.fromkeys(event.players, 0),
        banks_ms=dict.fromkeys(event.players, standing.settings.bank_ms),
        turns=dict.fromkeys(event.players, event.seq),
    )
    return Table(
        id=standing.id,
        version=standing.version,
        created_at=standing.created_at,
        settings=standing.settings,
        rules=rules,
        seq=event.seq,
        at=event.at,
        idle=standing.idle,
        creator=standing.creator,
        status="playing",
        seats=seats,
        escrow=sum(standing.carried.values()),
        paid_in=standing.carried,
        outbox=standing.outbox,
        game=game,
        last_result=standing.last_result,
        exhibition=standing.exhibition,
        book=standing.book or Book(),
    )


def _require_rules(version: int) -> None:
    if version != e.RULES_VERSION:
        raise UnknownVersion(f"version {version} of the table rules is unknown to this version of Croupier")


def _recorded(table: Table, event: Event) -> Table:
    match event:
        case Commanded(by=by, at=at, aside=True):
            return replace(table, at=at, asides=_added(table.asides, by, 1))
        case Commanded(by=by, at=at):
            by_a_person = by not in (SERVICE, OPERATOR) and not table.is_bot(by)
            return replace(table, at=at, idle=_idle_from(at) if by_a_person else table.idle)

        case e.TurnStarted(seat, deadline):
            return _with_game(table, clocks={**table.dealt.clocks, seat: Clock(table.at, deadline)})
        case e.TurnTaken(seat, bank_ms):
            table = _with_seat(table, seat, timeouts=0) if table.seats[seat].timeouts else table
            return _turn_over(table, seat, bank_ms)
        case e.TurnCancelled(seat, bank_ms):
            return _turn_over(table, seat, bank_ms)
        case e.TurnTimedOut(seat):
            return _turn_over(_with_seat(table, seat, timeouts=table.seats[seat].timeouts + 1), seat, 0)
        case e.ClockExtended(None, _, gap_to, deadline):
            return replace(table, idle=Clock(gap_to, deadline))
        case e.ClockExtended(seat, _, gap_to, deadline):
            return _with_game(table, clocks={**table.dealt.clocks, seat: Clock(gap_to, deadline)})

        case e.EscrowFunded(seat, amount):
            table = _with_game(_credited(table, seat, -amount), paid=_added(table.dealt.paid, seat, amount))
            paid_in = _added(table.paid_in, table.seats[seat].player, amount)
            return replace(table, escrow=table.escrow + amount, paid_in=paid_in)
        case e.EscrowPaid(seat, _, amount):
            return replace(_credited(table, seat, amount), escrow=table.escrow - amount, paid_in={})
        case e.EscrowRefunded(seat, player, amount, transfer):
            paid_in = {payer: paid for payer, paid in _added(table.paid_in, player, -amount).items() if paid}
            table = replace(table, escrow=table.escrow - amount, paid_in=paid_in)
            if seat is not None:
                return _credited(table, seat, amount)
            return _sent_home(table, str(transfer), Homeward(player, amount, False, table.at))

        case e.SeedCommitted(game, commitment, secret):
            seed = secret.seed if secret else None
            return replace(table, next_seed=Commitment(game, commitment, table.seq, seed))
        case DeckShuffled(counter):
            return _with_game(table, draws=counter, state=table.rules.evolve(table.dealt.state, event))
        case e.LotDrawn(counter):
            return _with_game(table, draws=counter)
        case e.IntervalBegan(until):
            return _with_game(table, resume_at=until)
        case e.IntervalEnded():
            turns = dict.fromkeys(table.dealt.turns, table.seq)
            return replace(_with_game(table, resume_at=None, turns=turns), asides={})
        case e.GameEnded(result):
            table = _with_game(table, clocks={}, resume_at=None)
            return replace(table, status="settling", last_result=result, book=book.after_the_game(table.book))
        case e.GameSettled(_, next_deal_at):
            return replace(table, status="waiting", next_deal_at=next_deal_at)

        case e.PlayerSeated(seat, player, name, amount, bot=bot):
            seats = {**table.seats, seat: Seat(seat, player, name, amount, since_seq=table.seq, bot=bot)}
            return replace(table, seats=dict(sorted(seats.items())), idle=_idle_from(table.at))
        case e.StackToppedUp(seat, _, amount):
            return _credited(table, seat, amount)
        case e.EntropySet(seat, entropy):
            return _with_seat(table, seat, entropy=entropy, entropy_seq=table.seq)
        case e.PreferenceSet(seat, name, choice):
            return _with_seat(table, seat, preferences={**table.seats[seat].preferences, name: choice})
        case e.SatOut(seat):
            return _with_seat(table, seat, sitting_out=True)
        case e.SatIn(seat):
            return _with_seat(table, seat, sitting_out=False)
        case e.SeatHeld(seat, reason):
            return replace(table, departures={**table.departures, seat: reason})
        case e.PlayerLeft(seat, player, _, amount, transfer):
            return replace(
                _sent_home(table, transfer, Homeward(player, amount, True, table.at)),
                seats=_without(table.seats, seat),
                departures=_without(table.departures, seat),
                creator=None if player == table.creator else table.creator,
            )
        case e.TransferConfirmed(transfer):
            return replace(table, outbox=_without(table.outbox, transfer))

        case e.TablePaused():
            pause = Pause(table.at, table.status, table.game.clocks if table.game else {})
            return replace(
                _with_game(table, clocks={}) if table.game else table, status="paused", pause=pause
            )
        case e.TableResumed(paused_ms) if table.pause:
            return _resumed(table, table.pause, paused_ms)
        case e.CloseRequested(reason):
            return replace(table, closing=reason)
        case e.TableClosed():
            return replace(table, status="closed", closing=None, next_deal_at=None, book=Book())
        case BookEvent():
            return book.evolve(table, event)
        case e.EscrowRolledOver() | e.BuyInRejected():
            return table
    raise ValueError(f"{event.TYPE} can't happen to a table that already exists")


def _resumed(table: Table, pause: Pause, paused_ms: int) -> Table:
    def later(moment: int | None) -> int | None:
        return None if moment is None else moment + paused_ms

    if table.game:
        clocks = {seat: Clock(table.at, later(clock.deadline)) for seat, clock in pause.clocks.items()}
        table = _with_game(table, clocks=clocks, resume_at=later(table.game.resume_at))
    table = replace(table, book=book.delayed(table.book, paused_ms, table.at))
    idle = Clock(table.at, later(table.idle.deadline))
    return replace(table, status=pause.status, pause=None, idle=idle, next_deal_at=later(table.next_deal_at))


def _idle_from(at: int) -> Clock:
    return Clock(since=at, deadline=at + DAY_MS)


def _turn_over(table: Table, seat: int, bank_ms: int) -> Table:
    game = table.dealt
    return _with_game(
        table,
        clocks=_without(game.clocks, seat),
        banks_ms={**game.banks_ms, seat: bank_ms},
        turns={**game.turns, seat: table.seq},
    )


def _sent_home(table: Table, transfer: str, homeward: Homeward) -> Table:
    return replace(table, outbox={**table.outbox, transfer: homeward})


def _credited(table: Table, seat: int, amount: int) -> Table:
    return _with_seat(table, seat, stack=table.seats[seat].stack + amount)


def _with_seat(table: Table, seat: int, **changes: Any) -> Table:
    return replace(table, seats={**table.seats, seat: replace(table.seats[seat], **changes)})


def _with_game(table: Table, **changes: Any) -> Table:
    return replace(table, game=replace(table.dealt, **changes))


def _added(counts: dict[Key, int], key: Key, amount: int) -> dict[Key, int]:
    return {**counts, key: counts.get(key, 0) + amount}


def _without(values: dict[Key, Value], key: Key) -> dict[Key, Value]:
    rest = values.copy()
    rest.pop(key, None)
    return rest
