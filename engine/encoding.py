"""The usual ways in which an `Encoding` turns facts into features."""

from collections.abc import Collection, Hashable, Iterable, Sequence


def one_hot(value: Hashable, among: Iterable[Hashable]) -> list[float]:
    return [one == value for one in among]


def many_hot(values: Iterable[Hashable], among: Iterable[Hashable]) -> list[float]:
    present = set(values)
    return [one in present for one in among]


def share(part: float, whole: float) -> float:
    """A ratio that is held between 0 and 1."""
    return min(part / whole, 1.0) if whole > 0 else 0.0


def seats_from(own: int, seats: Collection[int], most: int) -> Sequence[int]:
    """Your seat, the others in rising order round the table, and then -1 until there are `most`."""
    return [*sorted(seats, key=lambda seat: (seat < own, seat)), *[-1] * (most - len(seats))]
