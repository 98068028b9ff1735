"""Finds where the GPU's speed drifted: a slow ramp in every pass, on the same work."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pyengine.analysis.costs import CostTable, Floats
from pyengine.analysis.levels.speed import SpeedChange, moved_together, usable_rows
from pyengine.analysis.stats import step_ms

_BLOCK = 20
#: At either end of a ramp, to judge it by. As many always follow one, so that there are figures.
_END_BLOCKS = 2
_FEWEST_BLOCKS = 5
_SMALLEST_RISE = math.log(1.1)
#: A ramp may turn back by this much, and times within it are steady.
_TOLERANCE = math.log(1.015)
_CLEAR_OF_NOISE = 10


def find_drifts(
    table: CostTable, start: int, stop: int, clock_step_ns: int | None
) -> list[SpeedChange]:
    """Returns the slow changes of speed between two rows, which hold no sudden change."""
    rows, step = usable_rows(table, start, stop), step_ms(clock_step_ns)
    if len(rows) < (_FEWEST_BLOCKS + _END_BLOCKS) * _BLOCK:
        return []
    blocks = rows[len(rows) % _BLOCK :].reshape(-1, _BLOCK)
    totals = table.total_ms[blocks]
    series = np.log(totals.mean(axis=1, where=_calm(totals, step)) + step / 2)
    # Second differences, which a ramp does not add to. The divisor makes a standard deviation.
    noise = float(np.median(np.abs(np.diff(series, 2)))) / 1.65
    drifts = []
    for first, last in _ramps(series, noise):
        rise = float(series[last] - series[first])
        if last - first < _FEWEST_BLOCKS or abs(rise) < max(
            _SMALLEST_RISE, _CLEAR_OF_NOISE * noise
        ):
            continue
        last = min(last, len(blocks) - _END_BLOCKS)
        before, after = blocks[first:][:_END_BLOCKS].ravel(), blocks[last:][:_END_BLOCKS].ravel()
        ends = (before, after) if rise > 0 else (after, before)
        fast, slow = (each[_calm(table.total_ms[each], step)] for each in ends)
        if moved_together(table, fast, slow, step, math.exp(abs(rise) / 3)):
            since, row = int(before[0]) if first else start, int(after[0])
            drifts.append(SpeedChange(row, table.numbers[row], math.exp(rise), since))
    return drifts


def _calm(totals: Floats, step: float) -> NDArray[np.bool_]:
    """The frames of each block that the compositor has not interrupted."""
    return totals <= 1.1 * np.median(totals, axis=-1, keepdims=True) + 2 * step


def _ramps(series: Floats, noise: float) -> Iterator[tuple[int, int]]:
    """The first and last index of each rise or fall, without the steady parts at its ends."""
    turns = _turning_points(series.tolist(), max(_TOLERANCE, 6 * noise))
    tolerance = max(_TOLERANCE, min(4 * noise, 2 * _TOLERANCE))
    for begin, end in itertools.pairwise(turns):
        swing = series[begin : end + 1]
        first = np.flatnonzero(np.abs(swing - swing[0]) <= tolerance)[-1]
        last = np.flatnonzero(np.abs(swing - swing[-1]) <= tolerance)[0]
        # A ramp that was under way at the start has no steady part before it.
        yield (begin + int(first) if begin + first >= _END_BLOCKS else 0), begin + int(last)


def _turning_points(series: list[float], tolerance: float) -> list[int]:
    """The highs and lows, in turn, from which the series comes back by more than `tolerance`."""
    points: list[int] = []
    low = high = direction = 0
    for at, value in enumerate(series):
        low = at if value < series[low] else low
        high = at if value > series[high] else high
        if direction <= 0 and value > series[low] + tolerance:
            points.append(low)
            direction, high = 1, at
        elif direction >= 0 and value < series[high] - tolerance:
            points.append(high)
            direction, low = -1, at
    return [*points, high if direction > 0 else low]
