"""Finds readbacks that hold an animation's frames up."""

from collections import Counter
from collections.abc import Iterator, Mapping

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import account_of
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import is_animated
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import CpuEventKind
from pyengine.present.commands import command_on, target_words
from pyengine.present.problems.problem import ALWAYS_NOTABLE_MS, Area, Problem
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
    account = account_of(recorder)
    if not (account and account.wait and account.awaited and account.period):
        return
    least_ms = max(_LEAST_MS, min(_LEAST_OF_PERIOD * account.period.mean_ms, ALWAYS_NOTABLE_MS))
    method, count = next(iter(calls.items()))
    text = f"{f'{elided(name, 70)}: e' if name else 'E'}ach frame awaits "
    text += counted(count, f"{method} call")
    lost = account.wait
    if lost.mean_ms >= least_ms:
        text += f", and nothing works for {duration(lost.mean_ms)} meanwhile."
    elif method == "mapAsync" and account.script and account.bound is not Bound.DISPLAY:
        # With no wait, the shorter of the two would run beside the longer.
        lost = min(account.script, account.awaited, key=lambda each: each.mean_ms)
        text += f" for {duration(account.awaited.mean_ms)}, so JavaScript and the GPU take turns"
        text += f" where {duration(lost.mean_ms)} of their work could overlap."
    if lost.mean_ms >= least_ms:
        yield Problem(
            area=Area.WAIT,
            kind=KIND,
            text=text,
            object=name,
            source=source,
            cost_ms=lost.mean_ms,
            ci95_ms=lost.ci95_ms,
            advice=_ADVICE.get(method, _ADVICE["mapAsync"]),
            command=command_on(target_words(recorder), "cpu"),
        )
