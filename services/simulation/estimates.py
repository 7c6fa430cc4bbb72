"""Means and rates, with their 95% intervals."""

import math
import statistics
from collections.abc import Sequence

from msgspec import Struct

_Z_95 = statistics.NormalDist().inv_cdf(0.975)


class IntervalEstimate(Struct, frozen=True):
    """A mean, and the ends of its 95% interval. They are null if there is too little to go on."""

    mean: float
    low: float | None
    high: float | None


def rate(successes: int, trials: int) -> IntervalEstimate:
    """Wilson's interval, which stays accurate near 0% and 100%."""
    share, weight = successes / trials, _Z_95**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return IntervalEstimate(share, max(0.0, centre - reach), min(1.0, centre + reach))


def mean(values: Sequence[int], loss: int, win: int, are_bounds: bool = False) -> IntervalEstimate:
    """A mean with Student's interval, which stays between `loss` and `win` if those `are_bounds`.

    Two losses and two wins are added first (Agresti and Coull), or a few equal results would look certain.
    """
    centre = statistics.fmean(values)
    if len(values) < 2:
        return IntervalEstimate(centre, None, None)
    padded = [*values, loss, loss, win, win]
    middle = statistics.fmean(padded)
    reach = _t_95(len(padded) - 1) * statistics.stdev(padded) / math.sqrt(len(padded))
    low, high = min(middle - reach, centre), max(middle + reach, centre)
    if are_bounds:
        low, high = max(low, float(loss)), min(high, float(win))
    return IntervalEstimate(centre, low, high)


def _t_95(freedom: int) -> float:
    """Student's quantile by Fisher's expansion, which is within 0.2% from five degrees of freedom."""
    z = _Z_95
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))
