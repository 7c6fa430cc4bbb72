"""Means and rates, with their 95% intervals."""

import math
import statistics
from collections.abc import Sequence

from msgspec import Struct

_Z_95 = statistics.NormalDist().inv_cdf(0.975)


class Estimate(Struct, frozen=True):
    """A mean, and the ends of its 95% interval. They are null if there is too little to go on."""

    mean: float
    low: float | None
    high: float | None


def rate(successes: int, trials: int) -> Estimate:
    """Wilson's interval, which stays honest near 0% and 100%."""
    share, weight = successes / trials, _Z_95**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return Estimate(share, max(0.0, centre - reach), min(1.0, centre + reach))


def mean(values: Sequence[int]) -> Estimate:
    """A mean with its interval, by the normal approximation, which is too narrow for a few games."""
    centre = statistics.fmean(values)
    if len(values) < 2:
        return Estimate(centre, None, None)
    reach = _Z_95 * statistics.stdev(values) / math.sqrt(len(values))
    return Estimate(centre, centre - reach, centre + reach)
