"""Finds readbacks that hold an animation's frames up."""

from collections import Counter
from collections.abc import Iterator, Mapping

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import is_animated
from pyengine.analysis.stats import mean_ms
from pyengine.analysis.summary import summarize
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import CpuEventKind
from pyengine.present.commands import command_on, target_words
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.units import counted, duration, elided

KIND = "readback"
_LEAST_MS = 2.0
_LEAST_OF_PERIOD = 0.1
_ADVICE = {
    "mapAsync": "Read back once, do not await it, and use the result in a later frame.",
    "onSubmittedWorkDone": "Do not await it, or await the work of an earlier frame.",
}


def problems(recorder: Recorder) -> Iterator[Problem]:
    """Yields the problem as far as live frames tell it. They have no line."""
    frames = recorder.main.frames if recorder.main else []
    names = Counter[str]()
    for event in (event for frame in frames for event in frame.raw.cpu_events):
        if event.kind is CpuEventKind.READBACK:
            names[event.name] += event.count
    if names:
        yield from waiting(recorder, {"mapAsync": max(1, round(names.total() / len(frames)))})


def waiting(
    recorder: Recorder,
    calls: Mapping[str, int],
    name: str | None = None,
    source: CodeLocation | None = None,
) -> Iterator[Problem]:
    """Yields a problem if the frames are held up. `calls` counts a frame's waits by method."""
    history = recorder.main
    # A model's run has to wait for its result.
    if not history or not is_animated(history.frames):
        return
    level = summarize(history.frames, history.clock_step_ns).headline
    if not level.wait:
        return
    gpu_ms = min(mean_ms(level.total) or 0, level.wait.mean_ms)
    idle_ms = level.wait.mean_ms - gpu_ms
    if idle_ms < max(_LEAST_MS, _LEAST_OF_PERIOD * (mean_ms(level.period) or 0)):
        return
    method, count = next(iter(calls.items()))
    low, high = level.wait.ci95_ms or (None, None)
    yield Problem(
        area=Area.WAIT,
        kind=KIND,
        text=f"{f'{elided(name, 70)}: e' if name else 'E'}ach frame awaits "
        f"{counted(count, f'{method} call')}, and nothing works for {duration(idle_ms)} meanwhile.",
        object=name,
        source=source,
        cost_ms=idle_ms,
        ci95_ms=None if low is None or high is None else (max(0, low - gpu_ms), high - gpu_ms),
        advice=_ADVICE.get(method, _ADVICE["mapAsync"]),
        command=command_on(target_words(recorder), "cpu"),
    )
