"""Finds the frames in which a page was still loading and compiling."""

import numpy as np

from pyengine.analysis.costs import CostTable
from pyengine.analysis.stats import step_ms
from pyengine.capture.model import CpuEventKind

#: A slow frame after so many is a hitch.
_MOST_FRAMES = 10
_FEWEST_LEFT = 3
_NORM_FRAMES = 60
#: A new pipeline is compiled behind the page's back, and stalls a frame this soon after.
_REACH_FRAMES = 3
_MIN_CPU_EXCESS_MS = 2.0
_MIN_GPU_EXCESS_MS = 0.25


def startup_rows(table: CostTable, clock_step_ns: int | None) -> int:
    """How many frames to set apart: the lone submits with which an animated page loads, and
    then all up to the last of its first frames that was slow just after a pipeline was made.
    """
    raws = [frame.raw for frame in table.frames]
    animated = [row for row, raw in enumerate(raws) if not raw.submit and not raw.lost][:2]
    # One callback is not yet a loop, so a first frame that awaits may go on as lone submits.
    is_split = len(animated) == 2 and raws[animated[1] - 1].submit
    loading = animated[-1] if is_split else next(iter(animated), 0)
    if len(raws) - loading < max(_FEWEST_LEFT, sum(r.draws_or_computes for r in raws[:loading])):
        loading = 0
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
