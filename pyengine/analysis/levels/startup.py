"""Finds the frames in which a page was still loading and compiling."""

from collections.abc import Sequence

import numpy as np

from pyengine.analysis.costs import CostTable
from pyengine.analysis.stats import step_ms
from pyengine.capture.model import CpuEventKind, RawFrame

#: A slow frame after so many is a hitch.
_MOST_FRAMES = 10
_FEWEST_LEFT = 3
_NORM_FRAMES = 60
#: A new pipeline is compiled behind the page's back, and stalls a frame this soon after.
_REACH_FRAMES = 3
_MIN_CPU_EXCESS_MS = 2.0
_MIN_GPU_EXCESS_MS = 0.25


def startup_rows(table: CostTable, clock_step_ns: int | None) -> int:
    """Returns how many frames to set apart: those with which an animated page loads, and then
    all up to the last of its first frames that was slow just after a pipeline was made.
    """
    raws = [frame.raw for frame in table.frames]
    loading = _loading_rows(raws)
    limit = (raws[loading].number if loading else 0) + _MOST_FRAMES
    most = min(loading + _MOST_FRAMES, (len(raws) + loading) // 2, len(raws) - _FEWEST_LEFT)
    gpu_excess_ms = max(_MIN_GPU_EXCESS_MS, 4 * step_ms(clock_step_ns))
    for row in reversed(range(loading, most)):
        near = raws[max(0, row - _REACH_FRAMES + 1) : row + 1]
        compiled = any(e.kind is CpuEventKind.PIPELINE for raw in near for e in raw.cpu_events)
        if raws[row].number >= limit or not compiled:
            continue
        for times, excess in ((table.cpu_ms, _MIN_CPU_EXCESS_MS), (table.total_ms, gpu_excess_ms)):
            later = times[row + 1 :][:_NORM_FRAMES]
            later = later[~np.isnan(later)]
            if later.size and times[row] > max(2 * (norm := np.median(later)), norm + excess):
                return row + 1
    return loading


def _loading_rows(raws: Sequence[RawFrame]) -> int:
    """Returns how many frames come before the first whole frame of an animation.

    The probe learns a page's loops from its first frame. So if that one awaits, its rest may arrive
    in pieces: as lone submits, or as the frames of an engine's idle loop, which have no pass.
    """
    rows = [row for row, raw in enumerate(raws) if not raw.submit and not raw.lost]
    drawn = [row for row in rows if raws[row].passes]
    if drawn[1:] and 2 * len(drawn[1:]) > sum(row >= drawn[1] for row in rows):
        rows = drawn
    between = raws[rows[0] + 1 : rows[1]] if rows[1:] else ()
    loading = rows[1] if any(not raw.lost for raw in between) else next(iter(rows), 0)
    worked = sum(raw.draws_or_computes for raw in raws[:loading])
    return loading if len(raws) - loading >= max(_FEWEST_LEFT, worked) else 0
