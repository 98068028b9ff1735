"""Brings what differs from one load of a page to the next into a ratio's interval.

A pass can take about 1 µs more in one load than in another for as long as both stay open, and no
number of rounds shows that. So each interval allows for it, and more loads average it out. Loads
that differ by more than the allowance, as those of a random scene do, widen the interval further.
"""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyengine.analysis.student import MAD_TO_SIGMA, degrees_of_sum
from pyengine.compare.ratios import Ratio

#: The standard deviation of a pass's difference between two loads, as seen on an H100.
LOAD_TO_LOAD_MS = 0.0007
# That figure is from few loads, so a rare large offset is likelier than a normal curve says.
_ALLOWANCE_DEGREES = 20
# Passes that differ by more than this many allowances have changed.
_LARGEST_OFFSET = 4
_FEWEST_PASSES = 5
# More rounds shrink their own variance, so new loads are wanted well before theirs is the larger.
_SHARE_WORTH_A_LOAD = 0.25


class AcrossLoads(NamedTuple):
    """A ratio whose interval holds the difference between loads."""

    ratio: Ratio
    #: Whether so much of its doubt is of that kind that it takes more loads to narrow it.
    needs_loads: bool


class Spread(NamedTuple):
    """A ratio of all rounds, and two variances of it in square milliseconds."""

    pooled: Ratio
    #: From the noise of the rounds.
    within: float
    #: From how the loads differ, less that noise. It may be negative, and is 0 for one load.
    between: float
    loads: int


def spread_of(pooled: Ratio, of_loads: Sequence[Ratio], weight: float) -> Spread:
    """Returns the spread of a ratio, given the ratio of each pair of loads that has one.

    `weight` is the sum of the loads' squared shares of the rounds, which is 1/n for n like loads.
    """
    if len(of_loads) < 2:
        return Spread(pooled, pooled.variance, 0, 1)
    # The rounds of unlike loads seem noisier together than they are.
    within = min(pooled.variance, weight * statistics.fmean(each.variance for each in of_loads))
    value = pooled.value or 1
    scatter = weight * statistics.variance(each.b - value * each.a for each in of_loads)
    return Spread(pooled, within, scatter - within, len(of_loads))


def across_loads(spread: Spread, allowance: float) -> AcrossLoads:
    """Returns the ratio with a wider interval. Loads add at least `allowance` to its variance."""
    pooled, within, between, loads = spread
    if not (added := max(allowance, between)):
        return AcrossLoads(pooled, False)
    degrees = degrees_of_sum(
        (within, pooled.degrees),
        (allowance, _ALLOWANCE_DEGREES * loads),
        (added - allowance, max(1, loads - 1)),
    )
    return AcrossLoads(pooled.widened(within, added, degrees), added > _SHARE_WORTH_A_LOAD * within)


def allowances(passes: Sequence[Spread], least: float) -> tuple[float, float]:
    """Returns the variance to allow for in the total, and in each pass. Neither is under `least`.

    All the passes together show how much a page's loads differ far better than any one does.
    """
    most, of_one = _LARGEST_OFFSET**2 * least, least

    def added_up(variances: Iterable[float]) -> float:
        return sum(max(-most, min(most, variance)) for variance in variances)

    squares = [(each.pooled.b - each.pooled.a) ** 2 for each in passes]
    noises = [each.within for each in passes]
    # On a floored clock this is mostly chance, of about the size that is taken off.
    between = added_up(each.between for each in passes) - 2 * math.hypot(*noises)
    if len(passes) >= _FEWEST_PASSES:
        # Most passes are unchanged, so even one pair of loads tells something.
        usual = MAD_TO_SIGMA**2 * statistics.median(squares) - 2 * statistics.median(noises)
        several = any(each.loads > 1 for each in passes)
        of_one = max(least, between / len(passes) if several else min(most, usual))
    seen = added_up(square - noise for square, noise in zip(squares, noises, strict=True))
    return max(of_one, between, min(seen, len(passes) * of_one)), of_one
