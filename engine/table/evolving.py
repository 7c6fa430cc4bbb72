"""Folds events into a table's state. It checks no rules, since `decide` has done that."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from engine.game import DeckShuffled
from engine.messages import OPERATOR, SERVICE, Commanded, Event
from engine.table import events as e
from engine.table import versions
from engine.table.hosting import registry
from engine.table.house_rules import evolving as house_rules
from engine.table.house_rules.events import HouseRulesEvent
from engine.table.house_rules.values import Book
from engine.table.seats import matches, places
from engine.table.settings import DAY_MS
from engine.table.state import CommitmentWait, Dealt, Lock, PausedState, PauseRequest, SeedCommitment, Table
from engine.table.values import Clock, OutgoingTransfer, Seat

Key = TypeVar("Key")
Value = TypeVar("Value")


def evolve(table: Table | None, event: Event) -> Table:
    """The table after an event. Folding may begin, with no table, at record 1 or at the start of any game."""
    if table is None:
        return _begun(event)
    return _RECORDERS.get(type(event), _game_event)(table, event, table.seq + 1)


def _begun(event: Event) -> Table:
    match event:
        case e.TableCreated():
            return _created(event)
        case e.GameStarted():
            return _started(event)
    raise ValueError(f"a table's history can't begin with {event.TYPE}")


def _created(event: e.TableCreated) -> Table:
    versions.require_format(event.format)
    table = Table(
        id=event.table,
        ruleset=versions.ruleset(event.version),
        created_at=event.at,
        settings=event.settings,
        rules=registry.version(event.settings.game, event.game_version),
        seq=1,
        at=event.at,
        idle=Clock(event.at, None),
        creator=None if event.match else event.by,
        exhibition=event.exhibition,
        unattended=0 if event.limited else None,
        match=event.match,
        next_deal_at=event.at + event.settings.pause_ms if event.match else None,
    )
    return _with_idle_clock_reset(table)


def _started(event: e.GameStarted) -> Table:
    """Rebuilds the table from the snapshot in `GameStarted`, ignoring any earlier state."""
    standing = event.table
    ruleset = versions.ruleset(standing.version)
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
        entry_fee=rules.entry_fee(options),
        paid=dict.fromkeys(event.players, 0),
        banks_ms=dict.fromkeys(event.players, standing.settings.bank_ms),
        turns=dict.fromkeys(event.players, event.seq),
        revealed=event.revealed,
        missed=event.missed,
        teams=rules.teams_of(options, event.players),
    )
    return Table(
        id=standing.id,
        ruleset=ruleset,
        created_at=standing.created_at,
        settings=standing.settings,
        rules=rules,
        seq=event.seq,
        at=event.at,
        idle=standing.idle,
        creator=standing.creator,
        status="playing",
        seats={number: _after_the_deal(seat) for number, seat in seats.items()},
        departures={going.seat: going.reason for going in standing.departures},
        closing=standing.closing,
        escrow=sum(standing.carried.values()),
        paid_in=standing.carried,
        outbox=standing.outbox,
        game=game,
        last_result=standing.last_result,
        exhibition=standing.exhibition,
        book=standing.book or Book(),
        unattended=standing.unattended,
        maker=standing.maker,
        barred=standing.barred,
        places=places.after_the_deal(standing.places, game, ruleset.most_places),
        match=standing.match,
        transfers_dated=standing.transfers_dated,
        extra_games=standing.extra_games,
    )


def _after_the_deal(seat: Seat) -> Seat:
    return replace(seat, entropy=seat.next_entropy, next_entropy="") if seat.next_entropy else seat


def _game_event(table: Table, event: Event, seq: int) -> Table:
    """Passes one of the game's own events to the game's `evolve`."""
    game = table.dealt
    return replace(table, seq=seq, game=replace(game, state=table.rules.evolve(game.state, event)))


def _commanded(table: Table, event: Commanded, seq: int) -> Table:
    by, at = event.by, event.at
    if event.aside:
        asides = table.asides_at(at)
        since = table.asides_since if asides else at
        return replace(table, seq=seq, at=at, asides=_added(asides, by, 1), asides_since=since)
    if by in (SERVICE, OPERATOR) or table.is_bot(by):
        return replace(table, seq=seq, at=at)
    return replace(table, seq=seq, at=at, idle=_idle_from(table, at), unattended=table.unattended and 0)


def _turn_started(table: Table, event: e.TurnStarted, seq: int) -> Table:
    game = table.dealt
    clocks = {**game.clocks, event.seat: Clock(table.at, event.deadline)}
    if event.deadline is None and table.ruleset.idle_spares_turns and not table.seats[event.seat].bot:
        table = _with_idle_clock_reset(table)
    return replace(table, seq=seq, game=replace(game, clocks=clocks))


def _turn_taken(table: Table, event: e.TurnTaken, seq: int) -> Table:
    if table.seats[event.seat].timeouts:
        table = _with_seat(table, event.seat, timeouts=0)
    if table.match and matches.is_absent(table, event.seat):
        table = matches.with_score(table, event.seat, moved=True)
    if event.seat not in table.dealt.moved:
        table = _with_game(table, moved=(*table.dealt.moved, event.seat))
    if event.seat in table.dealt.excused:
        table = _with_game(table, excused=_without(table.dealt.excused, event.seat))
    if asked := table.dealt.pause_request:
        table = _with_game(table, pause_request=_after_a_move(table, asked, event.seat))
    return _turn_over(table, event.seat, event.bank_ms, seq)


def _escrow_funded(table: Table, event: e.EscrowFunded, seq: int) -> Table:
    game, payer, amount = table.dealt, table.seats[event.seat], event.amount
    return replace(
        table,
        seq=seq,
        seats={**table.seats, payer.seat: replace(payer, stack=payer.stack - amount)},
        escrow=table.escrow + amount,
        paid_in=_added(table.paid_in, payer.player, amount),
        game=replace(game, paid=_added(game.paid, payer.seat, amount)),
    )


def _entropy_recorded(table: Table, event: Event, seq: int) -> Table:
    table = replace(table, seq=seq)
    match event, table.lock:
        case e.EntropySet(seat, entropy, deferred=True), _:
            return _with_seat(table, seat, next_entropy=entropy)
        case e.EntropySet(seat, entropy), _:
            return _with_seat(table, seat, entropy=entropy, entropy_seq=seq)
        case e.EntropyCommitted(seat, commitment), _:
            if table.match and table.ruleset.commitment_wait_ms:
                table = matches.with_score(table, seat, commits=True)
            return _no_longer_awaited(_with_seat(table, seat, commitment=commitment), seat)
        case e.DealLocked(_, players, committed, deadline), None:
            awaited = {seat: table.seats[seat].commitment for seat in committed}
            spent = {seat: replace(table.seats[seat], commitment="") for seat in committed}
            lock = Lock(seq, players, awaited, Clock(table.at, deadline))
            return replace(table, seats=table.seats | spent, lock=lock, commitment_wait=None)
        case e.EntropyRevealed(seat, entropy), Lock() as lock:
            lock = replace(lock, awaited=_without(lock.awaited, seat), revealed=(*lock.revealed, seat))
            return replace(_with_seat(table, seat, entropy=entropy, entropy_seq=seq), lock=lock)
        case e.RevealExtended(_, gap_to, deadline), Lock() as lock:
            return replace(table, lock=replace(lock, clock=Clock(gap_to, deadline)))
    raise ValueError(f"{event.TYPE} can't happen while the deal is {'' if table.lock else 'not '}locked")


def _commitment_wait_recorded(table: Table, event: Event, seq: int) -> Table:
    table = replace(table, seq=seq)
    match event, table.commitment_wait:
        case e.CommitmentsAwaited(seats, deadline), _:
            return replace(table, commitment_wait=CommitmentWait(seats, Clock(table.at, deadline)))
        case e.CommitmentWaitExtended(_, gap_to, deadline), CommitmentWait() as wait:
            return replace(table, commitment_wait=replace(wait, clock=Clock(gap_to, deadline)))
        case e.CommitmentsMissed(seats), CommitmentWait():
            for seat in seats if table.match else ():
                table = matches.with_score(table, seat, commits=False)
            return replace(table, commitment_wait=None)
    raise ValueError(f"{event.TYPE} can't happen while no commitment is awaited")


def _no_longer_awaited(table: Table, seat: int) -> Table:
    if (wait := table.commitment_wait) is None:
        return table
    rest = tuple(other for other in wait.seats if other != seat)
    return replace(table, commitment_wait=replace(wait, seats=rest) if rest else None)


def _pause_recorded(table: Table, event: Event, seq: int) -> Table:
    table, asked = replace(table, seq=seq), table.open_pause_request
    match event:
        case e.PauseRequested(seat, length_ms):
            return _with_game(table, pause_request=PauseRequest(seq, seat, length_ms))
        case e.PauseAccepted(seat) if asked:
            return _with_game(table, pause_request=replace(asked, accepted_by=(*asked.accepted_by, seat)))
        case e.PauseDeclined(seat) if asked:
            declined = None if seat == asked.seat else replace(asked, declined_by=seat)
            return _with_game(table, pause_request=declined)
        case e.TablePaused(until):
            pause = PausedState(table.at, table.status, table.game.clocks if table.game else {}, until)
            table = _with_game(table, clocks={}) if table.game else table
            table = table if until is None else _with_game(table, pause_request=None, excused={})
            return replace(table, status="paused", pause=pause)
        case e.TableResumed() if table.pause:
            return _resumed(table, table.pause, event)
    raise ValueError(f"{event.TYPE} can't happen with no pause, and no request for one")


def _after_a_move(table: Table, asked: PauseRequest, seat: int) -> PauseRequest | None:
    """Moving without an answer declines a request, so that nobody can save one until their clock is low."""
    if asked.declined_by is not None:
        return None if seat == asked.seat else asked
    return replace(asked, declined_by=seat) if seat in table.awaited_for_pause(asked) else asked


def _pause_request_without(table: Table, seat: int) -> Table:
    """Leaving the game withdraws a player's own request for a pause, or declines one that awaits them."""
    if table.game is None or (asked := table.game.pause_request) is None:
        return table
    if seat == asked.seat:
        return _with_game(table, pause_request=None)
    is_awaited = asked.declined_by is None and seat in table.awaited_for_pause(asked)
    return _with_game(table, pause_request=replace(asked, declined_by=seat)) if is_awaited else table


def _recorded(table: Table, event: Event, seq: int) -> Table:
    table = replace(table, seq=seq)
    match event:
        case e.TurnCancelled(seat, bank_ms):
            return _turn_over(table, seat, bank_ms, seq)
        case e.TurnTimedOut(seat):
            if table.unattended is not None:
                table = replace(table, unattended=table.unattended + 1)
            return _turn_over(_with_seat(table, seat, timeouts=table.seats[seat].timeouts + 1), seat, 0, seq)
        case e.ClockExtended(None, _, gap_to, deadline):
            return replace(table, idle=Clock(gap_to, deadline))
        case e.ClockExtended(seat, _, gap_to, deadline):
            return _with_game(table, clocks={**table.dealt.clocks, seat: Clock(gap_to, deadline)})

        case e.EscrowPaid(seat, _, amount):
            return replace(_credited(table, seat, amount), escrow=table.escrow - amount, paid_in={})
        case e.EscrowRefunded(seat, player, amount, transfer):
            paid_in = {payer: paid for payer, paid in _added(table.paid_in, player, -amount).items() if paid}
            table = replace(table, escrow=table.escrow - amount, paid_in=paid_in)
            if seat is not None:
                return _credited(table, seat, amount)
            return _with_transfer_out(table, str(transfer), OutgoingTransfer(player, amount, False, table.at))

        case e.SeedCommitted(game, commitment, secret):
            seed = secret.seed if secret else None
            return replace(table, next_seed=SeedCommitment(game, commitment, table.seq, seed))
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
            table = matches.after_game(
                _with_game(table, clocks={}, resume_at=None, pause_request=None), event
            )
            table = replace(table, last_result=result, book=house_rules.after_the_game(table.book))
            if table.pause:  # only a restore or a ban ends a game during a pause
                return replace(table, pause=replace(table.pause, status="settling", clocks={}))
            return replace(table, status="settling")
        case e.GameSettled(_, next_deal_at):
            return replace(table, status="waiting", next_deal_at=next_deal_at)

        case e.PlayerSeated(seat, player, name, amount, bot=bot, automated=automated):
            sitter = Seat(seat, player, name, amount, since_seq=table.seq, bot=bot, automated=automated)
            seats = {**table.seats, seat: sitter}
            table = replace(
                table, seats=dict(sorted(seats.items())), seated_at=table.seated_at | {seat: table.at}
            )
            return _with_idle_clock_reset(replace(table, deserted=table.deserted and bot is not None))
        case e.PlayerBarred(player):
            return _barred(table, player)
        case e.PlayerInvited(player):
            return _invited(table, player)
        case e.StackToppedUp(seat, _, amount):
            return _credited(table, seat, amount)
        case e.PreferenceSet(seat, name, choice):
            return _with_seat(table, seat, preferences={**table.seats[seat].preferences, name: choice})
        case e.SatOut(seat):
            return _with_seat(table, seat, sitting_out=True)
        case e.SatIn(seat):
            return _sat_in(table, seat)
        case e.SeatHeld(seat, reason):
            table = _no_longer_awaited(table, seat) if table.match else table
            table = table if reason == "kicked" else _pause_request_without(table, seat)
            return replace(
                _barred_if_kicked(table, seat, reason), departures={**table.departures, seat: reason}
            )
        case e.PlayerLeft():
            return _no_longer_awaited(_left(table, event), event.seat)
        case e.MatchForfeited(seat):
            return matches.with_score(table, seat, forfeited=True)
        case e.MatchExtended() if table.match:
            match = replace(table.match, spare_games=table.match.spare_games - 1)
            return replace(table, match=match, extra_games=table.extra_games + 1)
        case e.StandInBegan(seat, why):
            return _with_game(table, stand_ins=table.dealt.stand_ins | {seat: why})
        case e.StandInEnded(seat):
            return _with_game(table, stand_ins=_without(table.dealt.stand_ins, seat))
        case e.MatchReported() if table.match:
            return replace(table, match=replace(table.match, reported=True))
        case e.TransferConfirmed(transfer):
            return replace(table, outbox=_without(table.outbox, transfer))
        case e.TransfersDated():
            return replace(table, transfers_dated=True)

        case e.TableRestored():
            return _restored(table, event)
        case e.TableUnlisted():
            unlisted = replace(table, settings=replace(table.settings, listed=False))
            return unlisted if unlisted.is_empty == table.is_empty else _with_idle_clock_reset(unlisted)
        case e.CloseRequested(reason):
            return replace(table, closing=reason)
        case e.TableClosed():
            return replace(table, status="closed", closing=None, next_deal_at=None, book=Book())
        case HouseRulesEvent():
            return house_rules.evolve(table, event)
        case e.EscrowRolledOver() | e.BuyInRejected() | e.GameFaultFound():
            return table
    raise ValueError(f"{event.TYPE} can't happen to a table that already exists")


_RECORDERS: dict[type[Event], Callable[[Table, Any, int], Table]] = {
    **dict.fromkeys(e.ALL, _recorded),
    **dict.fromkeys(
        (e.EntropySet, e.EntropyCommitted, e.DealLocked, e.EntropyRevealed, e.RevealExtended),
        _entropy_recorded,
    ),
    **dict.fromkeys(
        (e.CommitmentsAwaited, e.CommitmentWaitExtended, e.CommitmentsMissed), _commitment_wait_recorded
    ),
    **dict.fromkeys(
        (e.PauseRequested, e.PauseAccepted, e.PauseDeclined, e.TablePaused, e.TableResumed), _pause_recorded
    ),
    e.GameStarted: lambda _table, event, _seq: _started(event),
    # Nearly every move has these, and a `match` costs more than all the rest of folding them.
    Commanded: _commanded,
    e.TurnStarted: _turn_started,
    e.TurnTaken: _turn_taken,
    e.EscrowFunded: _escrow_funded,
}


def _resumed(table: Table, pause: PausedState, event: e.TableResumed) -> Table:
    paused_ms = event.paused_ms

    def later(moment: int | None) -> int | None:
        return None if moment is None else moment + paused_ms

    if table.game:
        clocks = {seat: Clock(table.at, later(clock.deadline)) for seat, clock in pause.clocks.items()}
        excused = {
            seat: until + paused_ms for seat, until in table.game.excused.items() if until > pause.since
        }
        table = _with_game(table, clocks=clocks, resume_at=later(table.game.resume_at), excused=excused)
    if lock := table.lock:
        table = replace(table, lock=replace(lock, clock=Clock(table.at, later(lock.clock.deadline))))
    if wait := table.commitment_wait:
        wait = replace(wait, clock=Clock(table.at, later(wait.clock.deadline)))
        table = replace(table, commitment_wait=wait)
    table = replace(table, book=house_rules.delayed(table.book, paused_ms, table.at))
    idle = Clock(table.at, later(table.idle.deadline))
    table = replace(table, status=pause.status, pause=None, idle=idle, next_deal_at=later(table.next_deal_at))
    if pause.until is None:
        return table
    return _with_idle_clock_reset(
        _excused(table, pause.until, event.seat) if table.at < pause.until else table
    )


def _excused(table: Table, until: int, resumer: int | None) -> Table:
    """Gives the rest of a pause that has ended early to each person in the game who didn't end it."""
    excused, clocks = {seat: until for seat in table.people_in_game if seat != resumer}, table.dealt.clocks
    later = {
        seat: replace(clock, deadline=clock.deadline + until - table.at)
        for seat, clock in clocks.items()
        if seat in excused and clock.deadline is not None
    }
    return _with_game(table, excused=excused, clocks=clocks | later)


def _restored(table: Table, event: e.TableRestored) -> Table:
    is_owed_a_game = event.voided_game is not None and table.last_game is not None
    return replace(
        table,
        seats={number: replace(_after_the_deal(seat), commitment="") for number, seat in table.seats.items()},
        lock=None,
        next_deal_at=table.next_deal_at if event.next_deal_at is None else event.next_deal_at,
        extra_games=table.extra_games + is_owed_a_game,
    )


def _invited(table: Table, player: str) -> Table:
    settings = table.settings
    if isinstance(settings.invited, tuple) and player not in settings.invited:
        settings = replace(settings, invited=(*settings.invited, player))
    return replace(table, settings=settings, barred=tuple(one for one in table.barred if one != player))


def _sat_in(table: Table, seat: int) -> Table:
    after = _with_seat(table, seat, sitting_out=False)
    if table.settings.rematch != "ask" or table.status != "waiting" or table.next_deal_at is None:
        return after
    if not any(person.sitting_out for person in after.people):
        return replace(after, next_deal_at=min(table.next_deal_at, table.at))
    return after if table.entrants else replace(after, next_deal_at=table.at + table.settings.pause_ms)


def _barred_if_kicked(table: Table, number: int, reason: e.Departure) -> Table:
    seat = table.seats[number]
    return _barred(table, seat.player) if reason == "kicked" and not seat.bot else table


def _barred(table: Table, player: str) -> Table:
    most = table.ruleset.most_barred
    if not most or player in table.barred:
        return table
    return replace(table, barred=(*table.barred, player)[-most:])


def _left(table: Table, event: e.PlayerLeft) -> Table:
    seat, player = event.seat, event.player
    if seat not in table.departures:
        table = _barred_if_kicked(table, seat, event.reason)
    table = _with_transfer_out(table, event.transfer, OutgoingTransfer(player, event.amount, True, table.at))
    was_attended = bool(table.people)
    table = replace(table, seats=_without(table.seats, seat), departures=_without(table.departures, seat))
    if table.book.proposals:
        table = replace(table, book=house_rules.without_acceptances_by(table.book, seat))
    if player == table.creator:
        table = replace(table, creator=None, maker=player if table.ruleset.keeps_maker else None)
    if was_attended and not table.people and table.ruleset.empty_ms and not table.exhibition:
        return _with_idle_clock_reset(replace(table, deserted=True))
    return table


def _with_idle_clock_reset(table: Table) -> Table:
    return replace(table, idle=_idle_from(table, table.at))


def _idle_from(table: Table, at: int) -> Clock:
    idle_ms = (table.is_empty and table.ruleset.empty_ms) or max(DAY_MS, table.settings.turn_ms or 0)
    excused = table.game.excused if table.game and not table.deserted else None
    return Clock(since=at, deadline=(max(at, *excused.values()) if excused else at) + idle_ms)


def _turn_over(table: Table, seat: int, bank_ms: int, seq: int) -> Table:
    game = table.dealt
    game = replace(
        game,
        clocks=_without(game.clocks, seat),
        banks_ms={**game.banks_ms, seat: bank_ms},
        turns={**game.turns, seat: seq},
    )
    return replace(table, seq=seq, game=game)


def _with_transfer_out(table: Table, transfer: str, outgoing: OutgoingTransfer) -> Table:
    return table if table.match else replace(table, outbox={**table.outbox, transfer: outgoing})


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
