"""The arithmetic of five cards."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from math import prod
from typing import NamedTuple

from engine.vswp.cards import Role, Worth


class Combo(StrEnum):
    PAIR = "pair"
    TWO_PAIR = "two_pair"
    SMALL_STRAIGHT = "small_straight"
    THREE_OF_A_KIND = "three_of_a_kind"
    STRAIGHT = "straight"
    FLUSH = "flush"
    SPIN_FLIP = "spin_flip"
    FULL_HOUSE = "full_house"
    SPIN_FLUSH = "spin_flush"
    FOUR_OF_A_KIND = "four_of_a_kind"
    STRAIGHT_FLUSH = "straight_flush"
    FIVE_OF_A_KIND = "five_of_a_kind"


class Boost(NamedTuple):
    """A combo that multiplies the values of the cards at `places` by `factor`."""

    combo: Combo | None
    factor: int
    places: Sequence[int]


class Reckoning(NamedTuple):
    """The arithmetic of a score.

    `points` is `base` times `multiplier`. `values` are the cards' own, before any boost.
    """

    points: int
    base: int
    multiplier: int
    values: Sequence[int]
    boost: Boost


_ALL_FIVE = range(5)
_NO_BOOST = Boost(None, 1, ())
_OF_A_KIND = {
    2: (Combo.PAIR, 2),
    3: (Combo.THREE_OF_A_KIND, 10),
    4: (Combo.FOUR_OF_A_KIND, 100),
    5: (Combo.FIVE_OF_A_KIND, 500),
}
_SPIN_FLUSH_BASE = 5
_RANK, _MULTIPLIER, _SPECIAL, _ACE, _JOKER = Role  # looking up an enum's member costs as much as using it


@lru_cache(maxsize=2**15)  # room for every hand of the regular deck, since suits matter only as a flush
def reckon(five: tuple[Worth, ...], flush: bool) -> Reckoning:
    """Scores five sorted worths by the one combo that does best."""
    ranks = [value for role, value in five if role is _RANK]
    multipliers = [value for role, value in five if role is _MULTIPLIER]
    values = ranks + [0] * len(multipliers)
    if len(multipliers) == len(five):
        product = prod(multipliers)
        return Reckoning(
            _SPIN_FLUSH_BASE * product, _SPIN_FLUSH_BASE, product, values, Boost(Combo.SPIN_FLUSH, 1, ())
        )
    with_joker, highest = five[-1].role is _JOKER, ranks[-1] if ranks else 0
    for role, value in five[len(values) :]:
        values.append(1 if with_joker else highest if role is _ACE else value)

    best, best_gain = _NO_BOOST, 0
    for boost in _boosts(ranks, len(multipliers), flush):
        gain = (boost.factor - 1) * sum([values[place] for place in boost.places])
        if gain >= best_gain:
            best, best_gain = boost, gain
    base, multiplier = sum(values) + best_gain, sum(multipliers) or 1
    return Reckoning(base * multiplier, base, multiplier, values, best)


def _boosts(ranks: list[int], multipliers: int, flush: bool) -> Iterator[Boost]:
    distinct = sorted(set(ranks))
    if len(distinct) < len(ranks):
        yield from _matches(ranks, distinct, multipliers)
    for start in range(len(distinct) - 3):
        run = distinct[start : start + 4]
        if run[3] - run[0] == 3:
            yield Boost(Combo.SMALL_STRAIGHT, 3, [ranks.index(rank) for rank in run])
    if flush:
        yield Boost(Combo.FLUSH, 25, _ALL_FIVE)
    if len(distinct) == 5 and distinct[4] - distinct[0] == 4:
        yield Boost(Combo.STRAIGHT_FLUSH, 375, _ALL_FIVE) if flush else Boost(Combo.STRAIGHT, 15, _ALL_FIVE)


def _matches(ranks: list[int], distinct: list[int], multipliers: int) -> Iterator[Boost]:
    matched: list[int] = []
    for rank in distinct:
        if (count := ranks.count(rank)) > 1:
            first = ranks.index(rank)
            matched += range(first, first + count)
            yield Boost(*_OF_A_KIND[count], range(first, first + count))
            if len(matched) > count:
                yield (
                    Boost(Combo.FULL_HOUSE, 30, matched)
                    if len(matched) == 5
                    else Boost(Combo.TWO_PAIR, 3, matched)
                )
    if multipliers == 3:
        yield Boost(Combo.SPIN_FLIP, 2 * ranks[0], matched)
