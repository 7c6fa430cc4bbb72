"""The usual ways in which an `Encoding` turns facts into features."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import lru_cache


def one_hot(value: Hashable, among: Iterable[Hashable]) -> list[float]:
    return [1.0 if one == value else 0.0 for one in among]


def many_hot(values: Iterable[Hashable], among: Iterable[Hashable]) -> list[float]:
    """A 1 at the first place of each value that is `among` these."""
    places, features = _places(among := tuple(among)), [0.0] * len(among)
    for value in values:
        if (place := places.get(value)) is not None:
            features[place] = 1.0
    return features


def share(part: float, whole: float) -> float:
    """A ratio that is held between 0 and 1."""
    if part <= 0 or whole <= 0:
        return 0.0
    return part / whole if part < whole else 1.0


@lru_cache(maxsize=1024)
def _places(among: tuple[Hashable, ...]) -> dict[Hashable, int]:
    return {one: place for place, one in reversed(list(enumerate(among)))}


def seats_from(own: int, seats: Collection[int], most: int) -> Sequence[int]:
    """Your seat, the others in rising order round the table, and then -1 until there are `most`."""
    return [*sorted(seats, key=lambda seat: (seat < own, seat)), *[-1] * (most - len(seats))]
