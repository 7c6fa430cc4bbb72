"""Functions that a game's `Encoding` can use to turn its state into features for machine learning."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import lru_cache


def one_hot(value: Hashable, among: Iterable[Hashable]) -> list[float]:
    return [1.0 if one == value else 0.0 for one in among]


def many_hot(values: Iterable[Hashable], among: Iterable[Hashable]) -> list[float]:
    """One feature for each item of `among`: 1 if it is in `values`, and otherwise 0. A repeat gets 0."""
    places, features = _places(among := tuple(among)), [0.0] * len(among)
    for value in values:
        if (place := places.get(value)) is not None:
            features[place] = 1.0
    return features


def share(part: float, whole: float) -> float:
    """`part / whole`, clamped to between 0 and 1."""
    if part <= 0 or whole <= 0:
        return 0.0
    return part / whole if part < whole else 1.0


@lru_cache(maxsize=1024)
def _places(among: tuple[Hashable, ...]) -> dict[Hashable, int]:
    return {one: place for place, one in reversed(list(enumerate(among)))}


def seats_from(own: int, seats: Collection[int], most: int) -> Sequence[int]:
    """The seats in order round the table, starting with `own`, padded with -1 to a length of `most`."""
    return [*sorted(seats, key=lambda seat: (seat < own, seat)), *[-1] * (most - len(seats))]
