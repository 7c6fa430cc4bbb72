"""Tail probabilities that hold for samples of any size, and the threshold that they are held to."""

from functools import lru_cache
from math import exp, lgamma, log, log1p

LOOSEST_THRESHOLD = 0.005
FALSE_FINDINGS_PER_KIND = 0.25
"""The most false findings of one kind that a report has on average, if honest play is as the tests assume."""


def threshold(tests: int) -> float:
    """Bonferroni's correction. Only tests that could reach `LOOSEST_THRESHOLD` need be counted (Tarone)."""
    return min(LOOSEST_THRESHOLD, FALSE_FINDINGS_PER_KIND / max(tests, 1))


@lru_cache(maxsize=4096)
def at_least(hits: int, trials: int, mean: float, concentration: float) -> float:
    """The beta-binomial tail: the chance of this many hits or more, where the rate of hits itself varies.

    Rates vary around `mean`, as if each had been estimated from `concentration` trials.
    """
    a, b = mean * concentration, (1 - mean) * concentration
    logs = (_log_choose(trials, k) + _log_beta(a + k, b + trials - k) for k in range(hits, trials + 1))
    return min(1.0, sum(exp(one - _log_beta(a, b)) for one in logs))


@lru_cache(maxsize=4096)
def binomial(hits: int, trials: int, rate: float) -> float:
    """The exact two-sided p-value: twice the tail that `hits` is in."""
    tail = 0.0
    for k in range(hits, trials + 1) if hits > trials * rate else range(hits, -1, -1):
        tail += (term := exp(_log_choose(trials, k) + k * log(rate) + (trials - k) * log1p(-rate)))
        if term <= tail * 1e-12:
            break
    return min(1.0, 2 * tail)


def sum_of_dice(deviation: float, variance: float) -> float:
    """Bounds the two-sided p-value of a sum of independent uniform integers, which is sub-Gaussian."""
    return min(1.0, 2 * exp(-(deviation**2) / (2 * variance)))


def sum_of_coins(deviation: float, variance: float) -> float:
    """Bounds the two-sided p-value of a sum of independent zeros and ones, by Bernstein's inequality."""
    return sum_of_dice(deviation, variance + abs(deviation) / 3)


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
