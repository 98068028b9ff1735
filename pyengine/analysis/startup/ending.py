"""Finds where a start ends: the first frame or result, and then the first steady ones."""

from typing import NamedTuple

import numpy as np

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import find_runs, is_animated
from pyengine.capture.loading import LoadLog, WaitKind
from pyengine.capture.model import MarkKind

FRAME, RESULT, MEASURE, SUBMIT = "frame", "result", "measure", "submit"
#: So many in a row, none of them late, are steady.
_STEADY_FRAMES, _STEADY_RUNS = 10, 3
#: Late is more than twice the usual time, and one refresh of the display.
_REFRESH_MS = 17


class Ending(NamedTuple):
    """When a start began and ended, in milliseconds from 1970."""

    #: `FRAME`, a model's `RESULT`, the user's `MEASURE`, or else the first `SUBMIT`.
    until: str
    began_ms: float
    ended_ms: float
    #: The `cpu_origin_ms` of the document or worker in which it ended.
    origin_ms: float

    @property
    def ms(self) -> float:
        """The time from the navigation to the end."""
        return self.ended_ms - self.began_ms


def first_result(recorder: Recorder) -> Ending | None:
    """Returns None unless the page's loading was logged, and has come to such an end."""
    logs = recorder.lanes.logs
    began_ms = min((log.origin_ms for log in logs if log.top), default=None)
    if began_ms is None:
        return None

    def firsts(kind: str) -> list[tuple[float, float]]:
        found = ((log.firsts.get(kind), log.origin_ms) for log in logs)
        return [(origin + each.done_ms, origin) for each, origin in found if each and each.done_ms]

    if name := recorder.conditions.run_name:
        measured = [
            (log.origin_ms + wait.end_ms, log.origin_ms)
            for log in logs
            for wait in log.waits
            if wait.kind == WaitKind.MEASURE and wait.name == name
        ]
        choices = [(MEASURE, measured)]
    else:
        results = _results(recorder, logs, began_ms)
        choices = [(FRAME, firsts("drawn")), (RESULT, results), (FRAME, firsts("cleared"))]
        choices.append((SUBMIT, firsts("submit")))
    return next((Ending(until, began_ms, *min(ends)) for until, ends in choices if ends), None)


def _results(recorder: Recorder, logs: list[LoadLog], began_ms: float) -> list[tuple[float, float]]:
    streams = [each for each in recorder.streams if each.info.cpu_origin_ms >= began_ms]
    if not recorder.conditions.warmup_frames:
        return [(r.end_ms, r.submits[0].stream.info.cpu_origin_ms) for r in find_runs(streams)[:1]]
    # The warm-up may have taken the first run's submits, but not its wait.
    used_ms = {
        log.origin_ms: min(times)
        for log in logs
        if (times := [each.used_ms for each in log.pipelines if each.used_ms is not None])
    }
    return [
        (origin_ms + mark.end_ms, origin_ms)
        for stream in streams
        if (origin_ms := stream.info.cpu_origin_ms) in used_ms
        for mark in stream.marks
        if mark.kind in (MarkKind.READBACK, MarkKind.QUEUE) and mark.start_ms >= used_ms[origin_ms]
    ]


def steady_from(recorder: Recorder, ending: Ending) -> float | None:
    """Returns when frames or runs became steady, from 1970. None if that was not seen."""
    main = recorder.main
    if main and is_animated(main.frames):
        starts = main.info.cpu_origin_ms + np.array([f.raw.cpu_start_ms for f in main.frames])
        starts, ends, needed = starts[:-1], starts[1:], _STEADY_FRAMES
    else:
        runs = find_runs(recorder.streams, recorder.conditions.run_name)
        starts, ends = np.array([(run.start_ms, run.end_ms) for run in runs]).reshape(-1, 2).T
        needed = _STEADY_RUNS
    starts, lengths = (each[ends > ending.ended_ms] for each in (starts, ends - starts))
    if len(lengths) < needed:
        return None
    on_time = lengths <= 2 * np.median(lengths[len(lengths) // 2 :]) + _REFRESH_MS
    steady = np.flatnonzero(np.convolve(on_time, np.ones(needed), "valid") == needed)
    return max(ending.ended_ms, float(starts[steady[0]])) if steady.size else None
