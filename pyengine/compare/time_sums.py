"""Adds up a turn's times, and keeps apart what interruptions added to them."""

from typing import NamedTuple

import numpy as np

from pyengine.analysis.costs import Floats, Indices
from pyengine.analysis.student import MAD_TO_SIGMA

_FEWEST_TO_JUDGE = 5


class TimeSum(NamedTuple):
    """The sum of some times, and how many there were."""

    time_ms: float
    samples: int
    #: How much less `time_ms` would be if every sample were like the uninterrupted ones.
    excess_ms: float = 0.0


def sum_each_series(series: Indices, times_ms: Floats, width: int, step_ms: float) -> list[TimeSum]:
    """Returns a `TimeSum` for each series number below `width`."""
    counts = np.bincount(series, minlength=width)
    middle = _median_of_own_series(series, times_ms, counts)
    spread = MAD_TO_SIGMA * _median_of_own_series(series, np.abs(times_ms - middle), counts)
    # Flooring alone moves a sample by one step, and those samples carry the information.
    calm = times_ms <= middle + np.maximum(2 * step_ms, 5 * spread)
    calm |= counts[series] < _FEWEST_TO_JUDGE
    sums = np.bincount(series, times_ms, width)
    scale = counts / np.maximum(1, np.bincount(series, calm, width))
    excess = sums - scale * np.bincount(series, times_ms * calm, width)
    return list(map(TimeSum, sums.tolist(), counts.tolist(), excess.tolist()))


def _median_of_own_series(series: Indices, values: Floats, counts: Indices) -> Floats:
    middles = np.cumsum(counts) - counts + counts // 2
    medians: Floats = values[np.lexsort((values, series))][middles[series]]
    return medians
