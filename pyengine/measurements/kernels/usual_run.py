"""The live runs or frames that a table of kernels stands for."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pyengine.analysis.own_streams import narrowed_to
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import Shape, summarize_runs
from pyengine.analysis.runs import is_animated
from pyengine.analysis.stats import mean_ms
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import Summary, summarize
from pyengine.capture.model import WorkKind
from pyengine.frames.validity import CheckedFrame
from pyengine.measurements.kernels.saved import KernelsResult
from pyengine.present.conditions import replayed_stream


class Usual(NamedTuple):
    """The latest run or frame of the commonest kind that computes."""

    frames: Sequence[CheckedFrame]

    @property
    def dispatches(self) -> int:
        """How many dispatches it has."""
        return _dispatches(self.frames)


@dataclass(frozen=True, slots=True)
class LiveTimes:
    """How long the replayed run or frame takes when the page runs by itself."""

    #: "run" or "frame".
    noun: str
    #: A frame's is from its start to the next one's.
    wall_ms: float | None = None
    #: Of the compute passes.
    gpu_ms: float | None = None
    #: They are of the page's first run, since it made no other of that shape.
    first: bool = False


def find_usual(
    recorder: Recorder, name: str | None, stream: StreamHistory | None = None
) -> Usual | None:
    """Returns the usual run or frame. There is none without compute, or animation or runs."""
    stream = stream or recorder.main
    if stream and is_animated(stream.frames):
        found = [Usual([frame]) for frame in stream.frames]
    else:
        found = next(filter(_any_computes, map(_runs, _shapes(recorder, name))), [])
    found = [each for each in found if each.dispatches]
    count = statistics.mode(each.dispatches for each in reversed(found)) if found else None
    return next((each for each in reversed(found) if each.dispatches == count), None)


def live_times(recorder: Recorder, result: KernelsResult) -> LiveTimes:
    """Returns the times of the live runs or frames that are like the replayed one."""
    recorder = narrowed_to(recorder, result.stream)
    stream = replayed_stream(recorder, result)
    if not is_animated(stream.frames):
        for shape in (shapes := _shapes(recorder, result.run)):
            if any(run.dispatches == result.dispatches for run in _runs(shape)):
                first = shape.runs[0].start_ms == shapes[-1].runs[0].start_ms
                return LiveTimes(
                    "run", shape.wall.mean_ms, _compute_passes_ms(shape.summary), first
                )
        return LiveTimes("run")
    frames = [frame for frame in stream.frames if frame.raw.number <= result.frame]
    alike = [frame for frame in frames if _dispatches([frame]) == result.dispatches]
    return LiveTimes(
        "frame",
        mean_ms(summarize(frames, stream.clock_step_ns).headline.period),
        _compute_passes_ms(summarize(alike, stream.clock_step_ns)) if alike else None,
    )


def _shapes(recorder: Recorder, name: str | None) -> list[Shape]:
    """Returns the runs' shapes: the commonest first, and last the first run, which compiles."""
    runs = summarize_runs(recorder, name or "")
    return [*runs.shapes, runs.first] if runs else []


def _runs(shape: Shape) -> list[Usual]:
    return [Usual([s.frame for s in run.submits]) for run in shape.runs]


def _any_computes(runs: Sequence[Usual]) -> bool:
    return any(run.dispatches for run in runs)


def _dispatches(frames: Sequence[CheckedFrame]) -> int:
    return sum(info.dispatches for frame in frames for info in frame.raw.passes)


def _compute_passes_ms(summary: Summary) -> float | None:
    passes = summary.headline.passes
    times = [item.per_frame_ms for item in passes if item.info.kind is WorkKind.COMPUTE]
    return sum(filter(None, times)) or None
