"""The times from one frame to the next, which give the frame rate.

Frames that wait for a slow GPU do not begin evenly. Several are submitted at once, and then none
for as long as those take: at 1 fps, the gaps may be 7 ms and 1,993 ms in turn.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from pyengine.analysis.costs import CostTable, Floats

#: A gap is a pause if nothing worked for this long, and for this many times the usual gap.
_PAUSE_MS = 250
_PAUSE_RATIO = 10
#: Not the median, which may be a gap within a burst of frames.
_USUAL_QUANTILE = 0.8
#: So many idle gaps, whose spacing differs by at most this share, are a rhythm and no pauses.
_FEWEST_IN_A_RHYTHM = 3
_RHYTHM_SPREAD = 0.2
#: A real pause may fall between them.
_MOST_BEATS = 0.75


def start_gaps_ms(table: CostTable, rows: slice) -> Floats:
    """Returns the times from each frame's start on the CPU to the next one's, without pauses."""
    raws = [frame.raw for frame in table.frames[rows]]
    own_pace = np.array([not raw.recorded_for_replay for raw in raws[:-1]], np.bool_)
    consecutive = (np.diff(table.numbers[rows]) == 1) & own_pace
    gpu_ms = np.nan_to_num(table.total_ms[rows])
    # The frame before may be on the GPU still.
    busy_ms = (gpu_ms + np.append(0, gpu_ms)[:-1])[:-1] + _unpaused_ms(table, rows)
    return _without_pauses(np.diff(table.cpu_start_ms[rows])[consecutive], busy_ms[consecutive])


def periods_ms(table: CostTable, rows: slice) -> Floats:
    """Returns the gaps between starts or, if frames start faster than the GPU finishes them,
    those between their ends on the GPU.
    """
    gaps_ms = start_gaps_ms(table, rows)
    timed = rows.start + np.flatnonzero(~np.isnan(table.total_ms[rows]))
    if not (gaps_ms.size and timed.size) or table.total_ms[timed].mean() <= gaps_ms.mean():
        return gaps_ms
    extents = filter(None, (table.frames[row].extent for row in timed))
    # As Python's integers, since a timestamp may not fit NumPy's.
    elapsed_ms = np.diff(np.array([end for _, end in extents], object)).astype(float) / 1e6
    # A frame with no time, between two that have one, was drawn all the same.
    frames = np.diff(timed)
    unbroken = (np.diff(np.array(table.numbers)[timed]) == frames) & (elapsed_ms >= 0)
    busy_ms = table.total_ms[timed[1:]] + _unpaused_ms(table, rows)[timed[1:] - 1 - rows.start]
    return _without_pauses(
        np.repeat((elapsed_ms / frames)[unbroken], frames[unbroken]),
        np.repeat(busy_ms[unbroken], frames[unbroken]),
    )


def shown_gaps_ms(table: CostTable, rows: slice) -> Floats:
    """Returns the times between frames as the user got them, without pauses.

    Those are between their ends on the GPU, which also show a stall that the page ran ahead of.
    If most frames have no time, they are between their starts.
    """
    frames = table.frames[rows]
    ends = [extent[1] if (extent := frame.extent) else None for frame in frames]
    gaps_ms = np.array([(b - a) / 1e6 if a and b else np.nan for a, b in itertools.pairwise(ends)])
    own_pace = np.array([not frame.raw.recorded_for_replay for frame in frames], np.bool_)
    known = (gaps_ms >= 0) & (np.diff(table.numbers[rows]) == 1) & own_pace[1:] & own_pace[:-1]
    if 2 * known.sum() <= known.size:
        return start_gaps_ms(table, rows)
    held_up_ms = np.maximum(0, gaps_ms - np.diff(table.cpu_start_ms[rows]))
    busy_ms = held_up_ms + _unpaused_ms(table, rows)
    return _without_pauses(gaps_ms[known], busy_ms[known])


def _unpaused_ms(table: CostTable, rows: slice) -> Floats:
    """Returns how long the page worked, awaited or wanted its next frame, in each gap."""
    overdue_ms = np.array([frame.raw.overdue_ms for frame in table.frames[rows]], np.float64)
    own_ms = np.nan_to_num(table.cpu_ms[rows] + table.cpu_wait_ms[rows])
    return own_ms[:-1] + overdue_ms[1:]


def _without_pauses(gaps_ms: Floats, busy_ms: Floats) -> Floats:
    """Returns the gaps that are no pauses. `busy_ms` is how much of each the work explains."""
    if not gaps_ms.any():
        return gaps_ms[:0]
    usual_ms = np.sort(gaps_ms)[int(_USUAL_QUANTILE * (len(gaps_ms) - 1))]
    idle = np.flatnonzero(gaps_ms - busy_ms > max(_PAUSE_MS, _PAUSE_RATIO * usual_ms))
    return np.delete(gaps_ms, idle[~_in_a_rhythm(np.cumsum(gaps_ms)[idle], gaps_ms[idle])])


def _in_a_rhythm(ends_ms: Floats, lengths_ms: Floats) -> NDArray[np.bool_]:
    """Marks the idle gaps that are alike and come by the clock, as a timer's freezes do.

    Nobody hides a page, or leaves it alone, that regularly.
    """

    def is_usual(times_ms: Floats) -> NDArray[np.bool_]:
        return np.isclose(times_ms, np.median(times_ms), rtol=_RHYTHM_SPREAD)

    none = np.zeros(len(ends_ms), np.bool_)
    if len(ends_ms) < _FEWEST_IN_A_RHYTHM:
        return none
    alike = is_usual(lengths_ms)
    if alike.sum() < _FEWEST_IN_A_RHYTHM:
        return none
    on_the_beat = is_usual(np.diff(ends_ms[alike]))
    return alike if on_the_beat.mean() >= _MOST_BEATS else none
