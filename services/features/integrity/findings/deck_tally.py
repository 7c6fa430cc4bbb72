"""Tests shuffles of one size for uniformity. Each p-value is exact or an upper bound, at any sample size."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from random import Random
from typing import NamedTuple

from services.features.integrity.findings import chances


class Oddity(NamedTuple):
    """The most extreme result in one family of tests."""

    p_value: float
    """Already multiplied by the number of tests in the family."""
    words: str
    cell: tuple[int, int] | None = None
    """The card's rank and the position, if it is about one of each."""


class DeckTally:
    """Counts by a card's rank in its sorted deck, so decks with different cards can be tallied together."""

    def __init__(self, size: int) -> None:
        self.size, self.shuffles = size, 0
        self.counts = [[0] * size for _ in range(size)]
        """How often each rank of card was at each position."""
        self._cards: list[str] | None = None
        """The sorted deck, while all decks have had the same cards."""
        self._inversions = self._ascents = self._cycles = 0
        self._tie_breaker = Random(0)

    def add(self, deck: Sequence[str]) -> list[int]:
        """Returns the position of each rank. Equal cards are ranked at random, which keeps that uniform."""
        positions = sorted(range(self.size), key=lambda at: (deck[at], self._tie_breaker.random()))
        cards = [deck[at] for at in positions]
        self._cards = cards if not self.shuffles or cards == self._cards else None
        self.shuffles += 1
        for rank, position in enumerate(positions):
            self.counts[rank][position] += 1
        self._inversions += _inversions(positions)
        self._ascents += sum(one < next for one, next in pairwise(positions))
        self._cycles += _cycles(positions)
        return positions

    def card(self, rank: int) -> str:
        return self._cards[rank] if self._cards else f"card {rank + 1} of the sorted deck"

    def oddities(self) -> list[Oddity]:
        return [self._cell(), self._mean_position(), self._mean_rank(), *self._orders()]

    def _cell(self) -> Oddity:
        size, shuffles = self.size, self.shuffles
        p_value, rank, position = min(
            (chances.binomial(self.counts[rank][position], shuffles, 1 / size), rank, position)
            for rank, position in product(range(size), repeat=2)
        )
        words = (
            f"{self.card(rank)} was at position {position + 1} in {self.counts[rank][position]:,} of them,"
            f" where {shuffles / size:,.1f} is usual"
        )
        return Oddity(p_value * size**2, words, (rank, position))

    def _mean_position(self) -> Oddity:
        p_value, rank, mean = self._furthest_mean(self.counts)
        return Oddity(p_value, f"{self.card(rank)} had a mean position of {self._beside_the_middle(mean)}")

    def _mean_rank(self) -> Oddity:
        p_value, position, mean = self._furthest_mean(list(zip(*self.counts, strict=True)))
        words = f"the card at position {position + 1} had a mean rank of {self._beside_the_middle(mean)}"
        return Oddity(p_value, words)

    def _furthest_mean(self, rows: Sequence[Sequence[int]]) -> tuple[float, int, float]:
        """Of the row whose mean is furthest from the middle: its p-value, its index and that mean."""
        means = [sum(place * count for place, count in enumerate(row)) / self.shuffles for row in rows]
        deviation, index = max((abs(mean - (self.size - 1) / 2), index) for index, mean in enumerate(means))
        variance = (self.size**2 - 1) / 12 / self.shuffles
        return chances.sum_of_dice(deviation, variance) * self.size, index, means[index]

    def _beside_the_middle(self, mean: float) -> str:
        return f"{mean + 1:.1f}, where {(self.size + 1) / 2:.1f} is usual"

    def _orders(self) -> Iterator[Oddity]:
        """In a uniform shuffle, the inversions are a sum of dice, and the other counts are sums of coins."""
        n, shuffles = self.size, self.shuffles
        cycles = sum(1 / k for k in range(1, n + 1))
        cycles_variance = cycles - sum(1 / k**2 for k in range(1, n + 1))
        inversions_variance = n * (n - 1) * (2 * n + 5) / 72
        for what, found, usual, variance, tail in (
            ("inversions", self._inversions, n * (n - 1) / 4, inversions_variance, chances.sum_of_dice),
            ("ascents", self._ascents, (n - 1) / 2, (n + 1) / 12, chances.sum_of_coins),
            ("cycles", self._cycles, cycles, cycles_variance, chances.sum_of_coins),
        ):
            words = f"the order had {found / shuffles:,.2f} {what} on average, where {usual:,.2f} is usual"
            yield Oddity(tail(found - usual * shuffles, variance * shuffles), words)


def _inversions(order: Sequence[int]) -> int:
    earlier, count = list[int](), 0
    for one in order:
        count += len(earlier) - (place := bisect_left(earlier, one))
        earlier.insert(place, one)
    return count


def _cycles(order: Sequence[int]) -> int:
    unseen, count = set(order), 0
    while unseen:
        at, count = unseen.pop(), count + 1
        while (at := order[at]) in unseen:
            unseen.remove(at)
    return count
