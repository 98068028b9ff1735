"""Chooses the frames or runs that an account of a recording covers."""

import itertools
from typing import NamedTuple

import numpy as np

from pyengine.analysis.costs import CostTable, Floats
from pyengine.analysis.levels.speed import work_boundaries
from pyengine.analysis.levels.startup import startup_rows
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import as_frames, summarize_runs
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import Level

#: V8 optimises a page's code at first. So much of the start is left out, and a third at most.
_WARM_UP_MS = 1000
#: Other work at the end counts if it has this share of the frames. A brief change does not.
_NOTABLE_SHARE = 0.25


class Units(NamedTuple):
    """Frames or runs of the same work. Their times count from 1970."""

    #: "frame" or "run".
    name: str
    stream: StreamHistory
    starts_ms: Floats
    #: Where the next frame begins, or the run ends.
    ends_ms: Floats
    #: Their statistics, with each run taken as a frame.
    level: Level


def steady_units(recorder: Recorder) -> Units | None:
    """Returns the main stream's frames or usual runs after the warm-up. None if it has neither.

    If its thread was sampled, they are among those that the samples cover.
    """
    stream = recorder.main
    if stream is None:
        return None
    if runs := summarize_runs(recorder):
        stream = runs.main.runs[-1].submits[0].stream
        frames = as_frames(runs.main.runs)
        starts, ends = np.array([(run.start_ms, run.end_ms) for run in runs.main.runs]).T
    else:
        frames = [frame for frame in stream.frames if not frame.raw.recorded_for_replay]
        edges = stream.info.cpu_origin_ms + np.array([frame.raw.cpu_start_ms for frame in frames])
        starts, ends = edges[:-1], edges[1:]
    first, stop = 0, len(starts)
    if thread := recorder.lanes.thread_of(stream.info):
        covered = np.flatnonzero(thread.covers(starts, ends)).tolist()
        first, stop = (covered[0], covered[-1] + 1) if covered else (first, stop)
    if not stop:
        return None
    table = CostTable(frames)
    first = min(max(first, startup_rows(table, stream.clock_step_ns)), stop - 1)
    warm = min(int(np.searchsorted(starts, starts[0] + _WARM_UP_MS)), stop // 3)
    first = max(first, warm)
    cuts = [first, *(row for row in work_boundaries(frames) if first < row < stop), stop]
    parts = [
        (a, b) for a, b in itertools.pairwise(cuts) if b - a >= _NOTABLE_SHARE * (stop - first)
    ]
    first, stop = parts[-1] if parts else (first, stop)
    # A level's periods lie between its frames, so it needs the one after the last.
    level = Level(table, first, stop + (runs is None), stream.clock_step_ns)
    return Units("run" if runs else "frame", stream, starts[first:stop], ends[first:stop], level)
