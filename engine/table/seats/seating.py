"""Sitting down, sitting out and leaving."""

from itertools import chain, count

from msgspec import UNSET

from engine.game import Preference
from engine.messages import Forbidden, Funds, Refusal
from engine.names import name_key
from engine.table import events as e
from engine.table import hooks, retired
from engine.table.commands import AddBot, BuyIn, Kick, Sit, TopUp
from engine.table.draft import Draft
from engine.table.hosting import playing
from engine.table.seats import matches, places
from engine.table.seats.permissions import staying
from engine.table.settings import MOST_INVITED
from engine.table.state import Table
from engine.table.values import Seat

MOST_FOR_A_BOT = 10**8
"""The largest stack for a bot. Its ISK is newly created, so high stakes mustn't create it without bound."""

_BIRDS = ("Magpie", "Heron", "Puffin", "Kestrel", "Curlew", "Jackdaw", "Gannet", "Plover", "Osprey", "Dunlin")
BOT_NAMES = tuple(f"{bird} bot" for bird in _BIRDS)


def seat_for(table: Table, player: str, buy_in: BuyIn) -> int:
    """The seat whose stack this buy-in would go to."""
    if isinstance(buy_in, Sit):
        hooks.before_sitting(table, player)
        _require_welcome(table, player)
    if table.closing or (table.is_in_last_game and not isinstance(buy_in, TopUp)):
        raise Refusal("table_closing", "This table closes once the game is settled.")
    if isinstance(buy_in, TopUp):
        seat = staying(table, player)
        _require_within_cap(table, seat.stack + buy_in.amount)
        return seat.seat
    if isinstance(buy_in, AddBot):
        if table.entry_fee > MOST_FOR_A_BOT:
            raise Refusal("stakes_too_high", f"A bot brings at most {MOST_FOR_A_BOT} ISK, too little here.")
        return _free_seats(table)[0]
    if table.seat_of(player):
        raise Refusal("already_seated", "You already have a seat at this table.")
    if buy_in.seat is not None and buy_in.seat >= table.size:
        raise Refusal("no_such_seat", f"The seats here are 0 to {table.size - 1}.")
    free = _free_seats(table)
    if buy_in.seat is not None and buy_in.seat not in free:
        raise Refusal("seat_taken", f"Seat {buy_in.seat} is taken.")
    if buy_in.buy_in == 0 and table.entry_fee:
        raise Refusal("buy_in_too_small", f"A game here costs {table.entry_fee} ISK to enter.")
    _require_within_cap(table, buy_in.buy_in)
    if (own := places.own_seat(table, player)) is None:
        return free[0] if buy_in.seat is None else buy_in.seat
    if buy_in.seat not in (None, own):
        raise Refusal("own_seat", "You have played here, so take the same seat again while it is free.")
    return own


def _require_welcome(table: Table, player: str) -> None:
    if player in table.barred:
        way_back = " Only its host can invite you back." if table.is_hosted else ""
        raise Forbidden("kicked", f"You were removed from this table.{way_back}")
    if not _is_invited(table, player):
        raise Forbidden("not_invited", "This table is for invited players only.")


def _is_invited(table: Table, player: str) -> bool:
    return table.settings.invited is UNSET or player in (table.settings.invited or ())


def _require_within_cap(table: Table, stack: int) -> None:
    if (most := table.settings.max_buy_in) and stack > most:
        raise Refusal("buy_in_too_large", f"No buy-in here may take a stack past {most:,} ISK.")


def _free_seats(table: Table) -> list[int]:
    free = [number for number in range(table.size) if number not in table.seats]
    if not free:
        raise Refusal("table_full", "Every seat is taken.")
    return free


def accept(draft: Draft, seat: int, buy_in: BuyIn, player: str, amount: int, funds: Funds) -> None:
    transfer = funds.transfer
    match buy_in:
        case Sit(commitment=commitment):
            draft.emit(e.PlayerSeated(seat, player, funds.name, amount, transfer, automated=funds.automated))
            if isinstance(buy_in, retired.Sit) and buy_in.entropy:
                draft.emit(e.EntropySet(seat, buy_in.entropy))
            if commitment:
                draft.emit(e.EntropyCommitted(seat, commitment.lower()))
        case AddBot(level=level):
            name = _bot_name(draft.table)
            draft.emit(e.PlayerSeated(seat, player, name, amount, transfer, level or "strong"))
        case TopUp():
            draft.emit(e.StackToppedUp(seat, player, amount, transfer))


def bot_stack(table: Table) -> int:
    """A bot's buy-in: 100 entry fees, or 1000 ISK if that is more, since a game's moves may cost ISK too."""
    return min(max(100 * table.entry_fee, 1000), MOST_FOR_A_BOT, table.settings.max_buy_in or MOST_FOR_A_BOT)


def _bot_name(table: Table) -> str:
    taken = {name_key(seat.name) for seat in table.seats.values()}
    names = chain(BOT_NAMES, (f"Bot {n}" for n in count(len(_BIRDS) + 1)))
    return next(name for name in names if name_key(name) not in taken)


def prefer(draft: Draft, seat: Seat, preference: Preference) -> None:
    choice = preference.arguments()
    if choice == seat.preferences.get(preference.TYPE):
        raise Refusal("no_change", f"That is your {preference.TYPE} already.")
    draft.emit(e.PreferenceSet(seat.seat, preference.TYPE, choice))
    hooks.after_preference(draft, seat.seat, preference)


def sit_out(draft: Draft, seat: Seat) -> None:
    if seat.sitting_out:
        raise Refusal("no_change", "You are sitting out already.")
    draft.emit(e.SatOut(seat.seat))


def sit_in(draft: Draft, seat: Seat) -> None:
    if not seat.sitting_out:
        raise Refusal("no_change", "You aren't sitting out.")
    draft.emit(e.SatIn(seat.seat))


def leave(draft: Draft, seat: Seat) -> None:
    if draft.table.has_left(seat.seat):
        raise Refusal("leaving", "You are leaving this table once the game is settled.")
    give_up(draft, seat, "left")


def give_up(draft: Draft, seat: Seat, reason: e.Departure) -> None:
    """Frees the seat now, or holds it for a game that still needs it."""
    if draft.table.is_in_unsettled_game(seat):
        playing.withdraw(draft, seat.seat, reason)
        return
    playing.forfeit_if_due(draft, seat.seat, reason)
    if matches.needs_every_seat(draft.table):
        draft.emit(e.SeatHeld(seat.seat, reason))
    else:
        release(draft, seat.seat, reason)


def invite(draft: Draft, player: str) -> None:
    table = draft.table
    if _is_invited(table, player) and player not in table.barred:
        raise Refusal("no_change", "That player may sit here already.")
    if not _is_invited(table, player) and len(table.settings.invited or ()) >= MOST_INVITED:
        raise Refusal("too_many_invited", f"A table can have {MOST_INVITED} invited players.")
    draft.emit(e.PlayerInvited(player))


def bar(draft: Draft, player: str) -> None:
    if seat := draft.table.seat_of(player):
        kick(draft, Kick(seat.seat))
    elif player in draft.table.barred:
        raise Refusal("no_change", "That player is barred already.")
    else:
        draft.emit(e.PlayerBarred(player))


def kick(draft: Draft, command: Kick) -> None:
    number, seat = command.seat, draft.table.seats.get(command.seat)
    if seat is None:
        raise Refusal("seat_empty", "Nobody sits there.")
    if command.player not in (None, seat.player):
        raise Refusal("seat_empty", "That player has left the seat.")
    playing.forfeit_if_due(draft, number, "kicked")
    if number in draft.table.departures:
        if seat.bot or seat.player in draft.table.barred or not draft.table.ruleset.most_barred:
            raise Refusal("no_change", "That seat will be freed once the game is settled.")
        draft.emit(e.PlayerBarred(seat.player))
    elif draft.table.is_in_unsettled_game(seat) or matches.needs_every_seat(draft.table):
        draft.emit(e.SeatHeld(number, "kicked"))
    else:
        release(draft, number, "kicked")


def release(draft: Draft, number: int, reason: e.Departure) -> None:
    seat = draft.table.seats[number]
    hooks.before_leaving(draft, number)
    draft.emit(e.PlayerLeft(number, seat.player, reason, seat.stack, draft.new_transfer()))
