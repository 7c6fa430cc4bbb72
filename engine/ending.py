"""Validates the winners, places, scores and shares that a game passes to `Play.end`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Integral
from typing import NamedTuple

from engine.messages import MAX_INTEGER, GameFault

BySeat = Mapping[int, int] | Sequence[int]
"""A number for each seat. In a sequence, the index is the seat."""

Teams = tuple[tuple[int, ...], ...]
"""The seats that play together. It is empty in a game where each plays alone."""


class Ending(NamedTuple):
    """How a game ended, with the defaults filled in. The dictionaries are keyed by seat."""

    winners: tuple[int, ...]
    places: dict[int, int]
    scores: dict[int, int]
    shares: dict[int, int]
    """Each seat's weight in dividing the Escrow, in the order that any remainder is given out. Empty if the
    Escrow rolls over."""


def checked(
    seats: Collection[int],
    teams: Teams,
    winners: Iterable[int],
    places: BySeat | None = None,
    scores: BySeat | None = None,
    shares: BySeat | None = None,
) -> Ending:
    """Builds an `Ending`. Raises `GameFault` if the arguments contradict each other, or couldn't be paid."""
    named = _seats("winners", winners, seats)
    if len(set(named)) < len(named):
        raise GameFault(f"its winners, {list(named)}, name a seat twice")
    return Ending(
        named,
        usual_places(seats, teams, named) if places is None else _places(seats, teams, named, places),
        {} if scores is None else _by_seat("scores", scores, seats, least=-MAX_INTEGER),
        dict.fromkeys(named, 1) if shares is None else _shares(seats, named, shares),
    )


def usual_places(seats: Iterable[int], teams: Teams, winners: Collection[int]) -> dict[int, int]:
    """Winners and their partners come first, and the rest second. With no winner, all are level."""
    first = {*winners, *(seat for team in teams if not set(team).isdisjoint(winners) for seat in team)}
    return {seat: 2 if first and seat not in first else 1 for seat in seats}


def divided(amount: int, shares: Mapping[int, int]) -> dict[int, int]:
    """Divides the amount among seats by weight. The remainder goes to the first seats, 1 to each."""
    total = sum(shares.values())
    parts = {seat: amount * weight // total for seat, weight in shares.items()}
    odd = amount - sum(parts.values())
    return {seat: part + (order < odd) for order, (seat, part) in enumerate(parts.items())}


def is_whole(number: object) -> bool:
    """True for any integer type, such as an `int` or a member of an `IntEnum`."""
    return isinstance(number, (int, Integral))  # the check for `int` is much the quicker


def require_partition(teams: Teams, seats: Collection[int]) -> None:
    members = _seats("teams", (seat for team in teams for seat in team), seats)
    if teams and (len(teams) < 2 or not all(teams) or sorted(members) != sorted(seats)):
        raise GameFault(f"its teams, {teams}, don't put each of seats {list(seats)} on one of two or more")


def _places(seats: Collection[int], teams: Teams, winners: Sequence[int], given: BySeat) -> dict[int, int]:
    places = _by_seat("places", given, seats, least=1)
    if len(places) < len(seats) or min(places.values()) != 1:
        raise GameFault(f"its places, {places}, don't give every seat a place, starting from 1")
    if any(len({places[seat] for seat in team}) > 1 for team in teams):
        raise GameFault(f"its places, {places}, differ within a team")
    if winners and any(places[seat] < places[winner] for seat in {*seats} - {*winners} for winner in winners):
        raise GameFault(f"its places, {places}, put a winner behind a seat that didn't win")
    return places


def _shares(seats: Collection[int], winners: Sequence[int], given: BySeat) -> dict[int, int]:
    weights = _by_seat("shares", given, seats, least=0)
    if not winners or not any(weights.values()):
        raise GameFault("it gave shares of the Escrow with no winner, or with no weight above 0")
    return {seat: weights[seat] for seat in (*winners, *weights) if weights.get(seat)}


def _by_seat(what: str, given: BySeat, seats: Collection[int], least: int) -> dict[int, int]:
    numbers = dict(given) if isinstance(given, Mapping) else dict(enumerate(given))
    named = _seats(what, numbers, seats)
    if not all(is_whole(number) and least <= number <= MAX_INTEGER for number in numbers.values()):
        raise GameFault(f"its {what}, {numbers}, aren't all whole numbers from {least:,} to {MAX_INTEGER:,}")
    return {seat: int(numbers[seat]) for seat in sorted(named)}


def _seats(what: str, named: Iterable[int], seats: Collection[int]) -> tuple[int, ...]:
    named = tuple(named)
    for seat in named:
        if not is_whole(seat) or seat not in seats:
            raise GameFault(f"its {what} name {seat!r}, which is no seat that was dealt in")
    return tuple(map(int, named))
