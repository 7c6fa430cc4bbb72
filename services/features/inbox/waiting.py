"""What one table or tournament wants of a player."""

from engine.table import Table
from engine.tournament import Tournament
from services.features.inbox.frames import Entered, Lock, NextDeal, OpenQuestion, OpenRematch, Turn
from services.platform.commit.stream_type import StateAt


def entered(player: str, state: Tournament) -> Entered:
    return Entered(state.id, state.terms.name or "", state.status, len(state.rounds), state.table_of(player))


def next_deal(player: str, latest: StateAt[Table]) -> NextDeal | None:
    """What the table's next deal needs from this player, if anything.

    During play, a seat that has committed needs nothing. Between games it is listed anyway, since the device
    that holds its secret may have gone.
    """
    table, seat = latest.state, latest.state.seat_of(player)
    if seat is None or table.pause:
        return None
    number = table.game.number if table.game else 0
    if table.lock and (awaited := table.lock.awaited.get(seat.seat)):
        return NextDeal(table.id, number, awaited, Lock(table.lock.seq, latest.head.seq, latest.head.hash))
    if seat.seat in table.departures or (seat.commitment and table.status == "playing"):
        return None
    return NextDeal(table.id, number, seat.commitment or None, None)


def turn(player: str, table: Table, name: str) -> Turn | None:
    game, seat = table.game, table.seat_of(player)
    if not (game and seat and (clock := game.clocks.get(seat.seat))):
        return None
    return Turn(table.id, name, table.settings.game, game.turns[seat.seat], clock.deadline)


def rematch(player: str, table: Table, name: str) -> OpenRematch | None:
    if table.status != "waiting" or table.settings.rematch != "ask" or not table.game or table.closing:
        return None
    own = table.seat_of(player)
    is_wanted = own and own.sitting_out and not all(seat.sitting_out for seat in table.people)
    return OpenRematch(table.id, name) if is_wanted else None


def question(player: str, table: Table, name: str) -> OpenQuestion | None:
    book = table.book
    if book.questions and book.dealer and book.dealer.player == player and table.status != "closed":
        return OpenQuestion(table.id, name, "ruling")
    if table.agreement_awaited_from(player):
        return OpenQuestion(table.id, name, "agreement")
    return None
