"""Brings what differs from one load of a page to the next into a ratio's interval.

A pass can take about 1 µs more in one load than in another for as long as both stay open, and no
number of rounds shows that. So each interval allows for it, and more loads average it out. Loads
that differ by more than the allowance, as those of a random scene do, widen the interval further.
"""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from pyengine.analysis.student import MAD_TO_SIGMA, degrees_of_sum
from pyengine.compare.ratios import Ratio

#: The standard deviation of a pass's difference between two loads, as seen on an H100.
LOAD_TO_LOAD_MS = 0.0007
# That figure is from few loads, so a rare large offset is likelier than a normal curve says.
_ALLOWANCE_DEGREES = 20
# Passes that differ by more than this many allowances have changed.
_LARGEST_OFFSET = 3
_FEWEST_PASSES = 5
# More rounds shrink their own variance, so new loads are wanted well before theirs is the larger.
_SHARE_WORTH_A_LOAD = 0.25


class AcrossLoads(NamedTuple):
    """A ratio whose interval holds the difference between loads."""

    ratio: Ratio
    #: Whether so much of its doubt is of that kind that it takes more loads to narrow it.
    needs_loads: bool


def across_loads(
    pooled: Ratio, of_loads: Sequence[Ratio], weight: float, allowance: float
) -> AcrossLoads:
    """Widens the ratio of all rounds, given the ratio of each pair of loads that has one.

    `weight` is the sum of the loads' squared shares of the rounds, which is 1/n for n like loads.
    `allowance` is the least variance that loads add to the result, in square milliseconds.
    """
    within, scatter = pooled.variance, 0.0
    if len(of_loads) > 1:
        # The rounds of unlike loads seem noisier together than they are.
        within = min(within, weight * statistics.fmean(each.variance for each in of_loads))
        value = pooled.value or 1
        scatter = weight * statistics.variance(each.b - value * each.a for each in of_loads)
    beyond = max(0, scatter - within - allowance)
    if not (added := allowance + beyond):
        return AcrossLoads(pooled, False)
    degrees = degrees_of_sum(
        (within, pooled.degrees),
        (allowance, _ALLOWANCE_DEGREES * max(1, len(of_loads))),
        (beyond, max(1, len(of_loads) - 1)),
    )
    return AcrossLoads(pooled.widened(within, added, degrees), added > _SHARE_WORTH_A_LOAD * within)


def allowances(passes: Sequence[Ratio], least: float) -> tuple[float, float]:
    """Returns the variance to allow for in the total, and in each pass. Neither is under `least`.

    Most passes are unchanged, so how much they all differ shows how much these loads do.
    """
    most, of_one = _LARGEST_OFFSET**2 * least, least
    squares, variances = [(p.b - p.a) ** 2 for p in passes], [p.variance for p in passes]
    if len(passes) >= _FEWEST_PASSES:
        usual = MAD_TO_SIGMA**2 * statistics.median(squares) - 2 * statistics.median(variances)
        of_one = max(least, min(most, usual))
    seen = sum(max(-most, min(most, s - v)) for s, v in zip(squares, variances, strict=True))
    return max(of_one, min(seen, len(passes) * of_one)), of_one
