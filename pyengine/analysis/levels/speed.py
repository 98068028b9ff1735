"""Finds where the GPU itself changed speed: all passes moved together, on the same work."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyengine.analysis.costs import CostTable, Floats, Indices, PassSamples
from pyengine.analysis.stats import step_ms
from pyengine.frames.validity import CheckedFrame

_WINDOW = 40
_MIN_RATIO = 1.5
# Near either end there are fewer frames to judge by, so the change has to be larger.
_SHORT_WINDOW = 8
_SHORT_MIN_RATIO = 2.5
_PASS_MIN_RATIO = 1.2


@dataclass(frozen=True, slots=True)
class SpeedChange:
    """A point from which every pass took more time, or less, for the same work."""

    #: The first frame at the new speed: its index among the frames given, and its number.
    row: int
    frame: int
    #: Time after, over time before: above 1 is slower.
    ratio: float
    #: For a slow drift, the row at which it began.
    since_row: int | None = None


def work_boundaries(frames: Sequence[CheckedFrame]) -> list[int]:
    """The rows at which the source said that the work changed, with 0 and the row count."""
    revisions = [frame.raw.work_revision for frame in frames]
    inner = [row for row in range(1, len(frames)) if revisions[row] != revisions[row - 1]]
    return [0, *inner, len(frames)]


def usable_rows(table: CostTable, start: int, stop: int) -> Indices:
    """Returns the rows with a time for every pass or, if those are the fewer, for any."""
    timed = ~np.isnan(table.total_ms[start:stop])
    whole = timed & table.complete[start:stop]
    return start + np.flatnonzero(whole if 2 * whole.sum() >= timed.sum() else timed)


def find_speed_changes(table: CostTable, clock_step_ns: int | None) -> list[SpeedChange]:
    """Returns the sudden changes of the GPU's speed, oldest first."""
    step = step_ms(clock_step_ns)
    changes = []
    for start, stop in itertools.pairwise(work_boundaries(table.frames)):
        rows = usable_rows(table, start, stop)
        if len(rows) < 2 * _SHORT_WINDOW:
            continue
        # Half a step keeps frames that read 0 from having no logarithm.
        for index in _steps_in(np.log(table.total_ms[rows] + step / 2)):
            before, after = rows[max(0, index - _WINDOW) : index], rows[index : index + _WINDOW]
            if (ratio := _common_ratio(table, before, after, step)) is not None:
                changes.append(SpeedChange(int(after[0]), table.numbers[after[0]], ratio))
    return changes


def _steps_in(log_totals: Floats) -> list[int]:
    """Where the mean of a window differs most from that of the window before, if by enough."""
    smooth = np.sort(sliding_window_view(np.pad(log_totals, 2, mode="reflect"), 5), axis=1)[:, 2]
    sums = np.concatenate(([0], np.cumsum(smooth)))
    at = np.arange(1, len(log_totals))
    left, right = np.minimum(at, _WINDOW), np.minimum(len(log_totals) - at, _WINDOW)
    jump = (sums[at + right] - sums[at]) / right - (sums[at] - sums[at - left]) / left
    strength = np.abs(jump) * np.sqrt(left * right / (left + right))
    candidates = np.flatnonzero(np.abs(jump) > math.log(_MIN_RATIO))
    taken = np.zeros(len(at), np.bool_)
    steps = []
    for index in candidates[np.argsort(-strength[candidates], kind="stable")].tolist():
        if not taken[index]:
            taken[max(0, index - _WINDOW + 1) : index + _WINDOW] = True
            steps.append(index + 1)
    return sorted(steps)


def _common_ratio(table: CostTable, before: Indices, after: Indices, step: float) -> float | None:
    """The ratio of the two windows' totals, if a change of speed is the likely cause."""
    shortest = min(len(before), len(after))
    if shortest < _SHORT_WINDOW:
        return None
    slower = table.total_ms[after].mean() > table.total_ms[before].mean()
    fast, slow = (before, after) if slower else (after, before)
    fast_ms, slow_ms = np.sort(table.total_ms[fast]), np.sort(table.total_ms[slow])
    needed = _MIN_RATIO if shortest == _WINDOW else _SHORT_MIN_RATIO
    if not fast_ms.any() or slow_ms[len(slow) // 2] < needed * fast_ms[len(fast) // 2]:
        return None
    # Windows that overlap are a busy machine's noise.
    if slow_ms[len(slow) // 10] <= _PASS_MIN_RATIO * fast_ms[-1 - len(fast) // 10]:
        return None
    if not moved_together(table, fast, slow, step, _PASS_MIN_RATIO):
        return None
    return float(table.total_ms[after].mean() / table.total_ms[before].mean())


def moved_together(
    table: CostTable, fast: Indices, slow: Indices, step: float, ratio: float
) -> bool:
    """Whether these rows did the same work, and nearly every pass took `ratio` times as long."""
    if not _same_work([table.frames[row] for row in fast], [table.frames[row] for row in slow]):
        return False
    return _all_passes_slowed(table.samples.among(fast), table.samples.among(slow), step, ratio)


def _same_work(first: Sequence[CheckedFrame], second: Sequence[CheckedFrame]) -> bool:
    """The same passes and targets, and about as many draws: culling moves those a little."""
    shapes, commands = [], []
    for frames in (first, second):
        layouts = {id(frame.raw.passes): frame.raw.passes for frame in frames}
        shapes.append({(p.name, p.attachments) for layout in layouts.values() for p in layout})
        counts = {
            key: sum(1 + info.draws + info.dispatches for info in layout)
            for key, layout in layouts.items()
        }
        commands.append(sum(counts[id(frame.raw.passes)] for frame in frames) / len(frames))
    return shapes[0] == shapes[1] and math.isclose(*commands, rel_tol=0.1)


def _all_passes_slowed(fast: PassSamples, slow: PassSamples, step: float, ratio: float) -> bool:
    timed = [samples.column[~np.isnan(samples.cost_ms)] for samples in (fast, slow)]
    columns = np.intersect1d(timed[0], timed[1])
    if len(columns) < 2:
        return False
    fast_ms, fast_variance = _means(fast, columns, step)
    slow_ms, slow_variance = _means(slow, columns, step)
    growth = slow_ms - ratio * fast_ms
    variance = fast_variance + slow_variance
    # A pass far below the clock step shows nothing either way, so count those that stayed.
    stayed = growth < -np.sqrt(variance)
    others = np.arange(len(columns)) != np.argmax(growth)
    others_grew = growth[others].sum() > 2 * math.sqrt(variance[others].sum())
    return bool(others_grew and stayed.mean() < 0.2)


def _means(samples: PassSamples, columns: Indices, step: float) -> tuple[Floats, Floats]:
    """Each column's mean cost, and the variance of that mean."""
    keep = np.isin(samples.column, columns) & ~np.isnan(samples.cost_ms)
    index, costs = np.searchsorted(columns, samples.column[keep]), samples.cost_ms[keep]
    counts = np.bincount(index)
    means = np.bincount(index, costs) / counts
    return means, (np.bincount(index, (costs - means[index]) ** 2) + step**2) / counts**2
