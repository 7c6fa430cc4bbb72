"""Starting a game, settling it, and closing the table."""

from engine import shuffle
from engine.messages import Refusal
from engine.table import events as e
from engine.table import hooks
from engine.table.draft import Draft
from engine.table.flow import clocks, escrow
from engine.table.hosting import playing
from engine.table.hosting.play import shuffle_key
from engine.table.seats import matches, places, seating
from engine.table.state import Lock, Table
from engine.table.values import Seat, Seed

_LEAD_COUNTER = 0  # a game's own shuffles and lots count from 1


def commit_to_seed(draft: Draft, game: int) -> None:
    seed = draft.inputs.seed
    draft.emit(e.SeedCommitted(game, shuffle.commitment(seed), Seed(seed)))


def start_first_game(draft: Draft) -> None:
    if draft.table.has_started:
        raise Refusal("already_started", "This table has started. Later games are dealt by themselves.")
    if not draft.table.entrants:
        raise Refusal(
            "not_enough_players",
            "A game needs two players who are sitting in and can pay, one of them a person.",
        )
    _start_or_hold(draft)


def start_if_full(draft: Draft) -> None:
    table = draft.table
    if not table.has_started and len(table.seats) == table.size and table.entrants:
        _start_or_hold(draft)


def _start_or_hold(draft: Draft) -> None:
    if not hooks.hold_first_game(draft):
        start_game(draft)


def start_game(draft: Draft) -> None:
    """Deals the next game, or locks its deal if a player has entropy to reveal."""
    agreed_fee = draft.table.entry_fee
    hooks.before_game(draft)
    if draft.table.game and draft.table.entry_fee > agreed_fee:
        _ask_for_a_rematch(draft)
    table, players = draft.table, draft.table.entrants
    if committed := tuple(one.seat for one in players if one.commitment and not table.has_left(one.seat)):
        seats, deadline = tuple(player.seat for player in players), draft.now + table.reveal_ms
        draft.emit(e.DealLocked(table.games_finished + 1, seats, committed, deadline))
    elif players:  # there may be none, if a proposal has just raised the stake
        _deal(draft, players)


def deal_as_locked(draft: Draft, lock: Lock) -> None:
    players = [draft.table.seats[seat] for seat in lock.players]
    _deal(draft, players, revealed=tuple(sorted(lock.revealed)), missed=tuple(lock.awaited))


def _deal(
    draft: Draft, players: list[Seat], revealed: tuple[int, ...] = (), missed: tuple[int, ...] = ()
) -> None:
    table, promised = draft.table, draft.table.next_seed
    if promised is None or promised.seed is None:
        raise ValueError("no game can start without its seed")
    draft.emit(
        e.GameStarted(
            number=promised.game,
            version=table.rules.version,
            at=draft.now,
            seq=table.seq + 1,
            seed_seq=promised.seq,
            players=tuple(player.seat for player in players),
            lead=_next_lead(table, players, promised.seed),
            table=table.standing,
            secret=Seed(promised.seed),
            revealed=revealed,
            missed=missed,
        )
    )
    open_game(draft)


def open_game(draft: Draft) -> None:
    """Emits the events that follow `GameStarted`: the next game's seed, the entry fees and the deal."""
    commit_to_seed(draft, draft.table.dealt.number + 1)
    playing.begin(draft)
    for seat in draft.table.departures:
        if draft.table.has_left(seat):
            playing.take_out(draft, seat)


def _next_lead(table: Table, players: list[Seat], seed: str) -> int:
    if table.game is None:
        return players[shuffle.lot(len(players), shuffle_key(seed, players), _LEAD_COUNTER)].seat
    return places.next_lead(table, players)


def settle(draft: Draft) -> None:
    table = draft.table
    if table.status != "settling" or table.last_result is None:
        raise Refusal("nothing_due", "There is no game to settle.")
    closure = table.closing or _closure_due(draft)
    escrow.pay_out(draft, table.last_result)
    draft.emit(e.GameSettled(table.last_result.number, next_deal_at=draft.now + table.settings.pause_ms))
    _release_held_seats(draft)
    for sitter in draft.table.seats.values():
        if sitter.bot and sitter.stack < table.entry_fee:
            seating.release(draft, sitter.seat, "broke")
    if closure:
        close(draft, closure)
    else:
        _ask_for_a_rematch(draft)
        _sit_out_the_excused(draft)


def finish_cancelled_deal(draft: Draft) -> None:
    """Carries out the departures and the close that were waiting for a deal which a restore cancelled.

    At a paused table this does nothing, and is called again on resuming.
    """
    table = draft.table
    if table.status == "waiting" and not table.lock:
        _release_held_seats(draft)
        if table.closing:
            close(draft, table.closing)


def _release_held_seats(draft: Draft) -> None:
    if matches.awaits_a_first_move(draft.table):
        return  # leavers are dealt in again, so that the others can move and claim a walkover
    for seat, reason in sorted(draft.table.departures.items()):
        seating.release(draft, seat, reason)


def _ask_for_a_rematch(draft: Draft) -> None:
    if draft.table.settings.rematch == "ask":
        for person in draft.table.people:
            if not person.sitting_out:
                draft.emit(e.SatOut(person.seat))


def _sit_out_the_excused(draft: Draft) -> None:
    """Whoever is still away on an agreed pause mustn't be charged for another game."""
    table = draft.table
    for seat, until in sorted(table.dealt.excused.items()):
        if until > draft.now and seat in table.people_in_game and not table.seats[seat].sitting_out:
            draft.emit(e.SatOut(seat))


def _closure_due(draft: Draft) -> e.Closure | None:
    if draft.table.is_in_last_game:
        return "games"
    if clocks.idle_waits_for_the_game(draft.table) and clocks.is_idle(draft):
        clocks.extend_idle(draft)
        return "idle" if clocks.is_idle(draft) else None
    return None


def close(draft: Draft, reason: e.Closure) -> None:
    """Closes the table now, or else once its game is settled."""
    if draft.table.status == "waiting" and not draft.table.lock:
        escrow.refund(draft)
        for seat in draft.table.seats:
            seating.release(draft, seat, "closed")
        draft.emit(e.TableClosed(reason))
    elif draft.table.closing:
        raise Refusal("no_change", "This table already closes once the game is settled.")
    else:
        draft.emit(e.CloseRequested(reason))


def close_unfilled(draft: Draft) -> None:
    table = draft.table
    if table.has_started or table.closing or table.status == "closed":
        raise Refusal("nothing_due", "This table isn't waiting for its players.")
    close(draft, "unfilled")


def close_if_unplayable(draft: Draft) -> None:
    """Closes a tournament's table if too few players are left to go on with its match."""
    table = draft.table
    if table.status != "waiting" or table.lock:
        return
    _release_held_seats(draft)
    table = draft.table
    is_team_short = table.match and matches.has_a_broken_team(table.match) and not table.departures
    if is_team_short or not table.entrants:
        close(draft, "match")
