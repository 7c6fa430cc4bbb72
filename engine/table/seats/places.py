"""Who leads a game, and where a returning player sits. Leaving and sitting again changes neither."""

from collections.abc import Sequence

from engine.table.state import Dealt, Table
from engine.table.values import Place, Seat


def next_lead(table: Table, players: Sequence[Seat]) -> int:
    """The seat that leads next: whoever has gone longest without leading, and among equals the next round the
    table."""
    led, last = {place.player: place.led for place in table.places}, table.dealt.lead
    return min(players, key=lambda seat: (led.get(seat.player, 0), seat.seat <= last, seat.seat)).seat


def own_seat(table: Table, player: str) -> int | None:
    """Where the player was last dealt in, if that seat is free."""
    return next(
        (one.seat for one in table.places if one.player == player and one.seat not in table.seats), None
    )


def after_the_deal(places: tuple[Place, ...], game: Dealt, most: int) -> tuple[Place, ...]:
    if not most:
        return ()
    earlier, latest = {place.player: place for place in places}, []
    for number, seat in game.players.items():
        led = place.led if (place := earlier.pop(seat.player, None)) else 0
        latest.append(Place(seat.player, number, game.number if number == game.lead else led))
    return (*earlier.values(), *latest)[-max(most, len(latest)) :]
