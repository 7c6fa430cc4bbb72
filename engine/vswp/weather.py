"""Which way play goes round the table, rain or shine. Seat numbers rise to the right."""

from collections.abc import Collection
from typing import Literal, NamedTuple

Direction = Literal["right", "left"]

_PRIMES = (2, 3, 5, 7)


class Rotation(NamedTuple):
    direction: Direction
    dealing: tuple[int, ...]
    betting: tuple[int, ...]


def round_from(button: int, direction: Direction, seats: Collection[int]) -> tuple[int, ...]:
    """The seats in turn, starting after the button, which needn't be among them."""
    step = 1 if direction == "right" else -1
    return tuple(sorted(seats, key=lambda seat: (step * seat <= step * button, step * seat)))


def rotation(button: int, players: Collection[int], rainy: bool) -> Rotation:
    rightward, leftward = round_from(button, "right", players), round_from(button, "left", players)
    if not rainy:
        return Rotation("right", dealing=rightward, betting=_from_the_second(rightward))
    if len(players) in _PRIMES:
        return Rotation("right", dealing=leftward, betting=rightward)
    return Rotation("left", dealing=leftward, betting=_from_the_second(leftward))


def _from_the_second(seats: tuple[int, ...]) -> tuple[int, ...]:
    return seats[1:] + seats[:1]
