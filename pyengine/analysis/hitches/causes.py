"""Gives a hitch its causes: work that was measured, beyond what the frames before it did.

Time in which nothing is seen to work for the page, as on a busy machine, stays unexplained.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from pyengine.analysis.hitches import compiles
from pyengine.analysis.hitches.detector import costs_by_name
from pyengine.analysis.hitches.script import BUILDING, ScriptExcess
from pyengine.analysis.hitches.window import Window, median_of
from pyengine.analysis.lanes.timeline import Lanes
from pyengine.analysis.startup.pipelines import IN_BACKGROUND, Pipeline, pipelines_of
from pyengine.capture.contents import CauseKind, Hitch, HitchCause, HitchQuantity
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import CpuEventKind, StreamInfo
from pyengine.capture.tracks import SpanKind
from pyengine.frames.validity import CheckedFrame
from pyengine.grouping import grouped

#: A cause is listed from this much time, and this share of the delay.
_LEAST_MS, _LEAST_SHARE = 2.0, 0.05
#: Work that adds up to less of the delay than this did not make the frame late.
_LEAST_EXPLAINED = 0.25
_MOST_CAUSES = 8
#: These are causes only if the page's thread had the processor for so long in them.
_TRACED_AS: dict[str, SpanKind] = {
    CauseKind.GARBAGE: SpanKind.GC,
    CauseKind.LAYOUT: SpanKind.LAYOUT,
}
_LEAST_RAN_MS = 5
#: A software adapter shares the processor, so the same calls take this much longer now and then.
_SOFTWARE_NOISE_MS = 100
_AT_FIRST_USE = "at its first use, as on any software adapter"


class Explainer:
    """Explains hitches from their frames, and from whichever tracks cover them."""

    def __init__(self, lanes: Lanes | None = None) -> None:
        self._lanes = lanes or Lanes()

    @cached_property
    def _pipelines(self) -> list[Pipeline]:
        return pipelines_of(self._lanes)

    def explained(self, hitch: Hitch, stream: StreamInfo) -> Hitch:
        """Returns the hitch with its causes, the largest first."""
        if not any(raw.number == hitch.frame for raw in hitch.frames):
            return hitch
        window = Window(hitch, stream)
        thread = self._lanes.thread_during(stream, window.start_ms, window.end_ms)
        script = ScriptExcess(thread, window) if thread else None
        new = compiles.first_used(window, self._pipelines)
        compiling = list(compiles.blocking(window, self._lanes, self._pipelines))
        browser = self._browser(window)
        held = [*compiling, *_passes(window, new), *(browser or ())]
        uploads = list(_uploads(window, script.uploader() if script else None))
        if script:
            makes = bool(window.events(CpuEventKind.PIPELINE))
            found = script.causes(makes_pipelines=makes)
            own = [_of_pipeline(each, new) for each in found if not self._hardly_ran(each, window)]
        else:
            own = _unsampled(window, _sum_ms(uploads))
        causes = _merged([*held, *uploads, *own, *_waits(window, _sum_ms(held))], hitch.late_ms)
        return replace(hitch, causes=causes, watched=bool(script) and browser is not None)

    def _hardly_ran(self, cause: HitchCause, window: Window) -> bool:
        """Whether the trace shows that it only waited, for threads that the system set aside."""
        kind = _TRACED_AS.get(cause.kind)
        spans = self._lanes.spans(kind, window.start_ms, window.end_ms) if kind else []
        ran_ms = [span.cpu_ms for span in spans if span.cpu_ms is not None]
        return bool(ran_ms) and sum(ran_ms) < _LEAST_RAN_MS

    def _browser(self, window: Window) -> list[HitchCause] | None:
        """Returns the GPU process's other work beyond the usual, or None if it was not traced."""
        lanes, start_ms, end_ms = self._lanes, window.start_ms, window.reach_ms
        traced = any(SpanKind.COMPILE in trace.kinds for trace in lanes.traces)
        if not traced or np.isnan(lanes.webgpu.wall_ms(start_ms, window.end_ms)):
            return None
        ms = float(lanes.webgpu.cpu_ms(start_ms, end_ms))
        spans = lanes.spans(SpanKind.COMPILE, start_ms, end_ms)
        ms -= sum([span.cpu_ms or 0.0 for span in spans if span.name != IN_BACKGROUND])
        if window.before:
            usual_ms = float(lanes.webgpu.cpu_ms(window.moment_of(window.before[0]), start_ms))
            frames = len(window.frames) + sum(window.moment_of(f) < end_ms for f in window.after)
            ms -= usual_ms * frames / len(window.before)
        return [HitchCause(CauseKind.BROWSER, "WebGPU calls", ms)] if ms > 0 else []


def _sum_ms(causes: Iterable[HitchCause]) -> float:
    return sum(max(0, cause.ms) for cause in causes)


def _merged(causes: Iterable[HitchCause], late_ms: float) -> tuple[HitchCause, ...]:
    """Adds up the parts of each cause, and leaves out those that are too small to matter."""
    parts = grouped(causes, lambda cause: (cause.kind, cause.name, cause.source))
    whole = [replace(max(same, key=lambda c: c.ms), ms=_sum_ms(same)) for same in parts.values()]
    least_ms = max(_LEAST_MS, _LEAST_SHARE * late_ms)
    # Many small compiles are one large delay.
    small = [c for c in whole if c.kind == CauseKind.COMPILE and c.ms < least_ms]
    if small[1:]:
        name = f"{len(small):,} smaller pipelines"
        whole.append(replace(max(small, key=lambda c: c.ms), name=name, ms=_sum_ms(small)))
    kept = sorted((c for c in whole if c.ms >= least_ms), key=lambda cause: -cause.ms)
    return tuple(kept[:_MOST_CAUSES]) if _sum_ms(kept) >= _LEAST_EXPLAINED * late_ms else ()


def _of_pipeline(cause: HitchCause, new: Sequence[HitchCause]) -> HitchCause:
    """Charges an engine's building of shaders to the window's new pipeline, if it has just one."""
    if cause.name != BUILDING or len({each.name for each in new}) != 1:
        return cause
    return replace(new[0], ms=cause.ms, detail=BUILDING)


def _pass_ms(frame: CheckedFrame) -> dict[str, float]:
    return {name: ns / 1e6 for name, ns in costs_by_name(frame).items()}


def _passes(window: Window, new: Sequence[HitchCause]) -> Iterator[HitchCause]:
    """Yields the passes that took longer. On a software adapter that may be a compile."""
    hitch, grown = window.hitch, window.beyond_usual(_pass_ms)
    if window.stream.adapter.software and new:
        later = [found for frame in window.after if (found := _pass_ms(frame))]
        for name, ms in grown.items():
            usual_ms = window.usual(lambda frame, name=name: _pass_ms(frame).get(name))  # type: ignore[misc]
            stays_ms = max(0, median_of(each.get(name) for each in later) - usual_ms)
            names = ", ".join(dict.fromkeys(each.name for each in new))
            yield replace(new[0], name=names, ms=ms - stays_ms, detail=_AT_FIRST_USE)
            yield HitchCause(CauseKind.PASS, name, min(ms, stays_ms), name)
        return
    if window.stream.adapter.software and not any(window.beyond_usual(_calls).values()):
        grown = {name: ms for name, ms in grown.items() if ms >= _SOFTWARE_NOISE_MS}
    # Passes that all grew in step met a slower GPU, or another program's work.
    if hitch.pass_name or hitch.quantity is not HitchQuantity.GPU_TOTAL or len(grown) == 1:
        yield from (HitchCause(CauseKind.PASS, name, ms, name) for name, ms in grown.items())


def _calls(frame: CheckedFrame) -> dict[str, float]:
    passes = frame.raw.passes
    return {
        "calls": sum(1 + each.draws + each.dispatches for each in passes),
        "triangles": sum(each.triangles or 0 for each in passes),
    }


def _uploads(window: Window, source: CodeLocation | None) -> Iterator[HitchCause]:
    """Yields each upload that is larger than usual, or new, and took longer."""

    def usual(name: str, field: str) -> float:
        return window.usual(
            lambda frame: sum(getattr(e, field) for e in frame.raw.cpu_events if e.name == name)
        )

    for event in window.events(CpuEventKind.UPLOAD):
        usual_bytes = usual(event.name, "size_bytes")
        # An image's size is not known, and the probe names only uploads that are large or slow.
        if event.size_bytes > max(2 * usual_bytes, 2**16) or (
            event.name.startswith("copyExternal") and not usual(event.name, "count")
        ):
            ms, label = event.duration_ms - usual(event.name, "duration_ms"), _label(event.name)
            yield HitchCause(CauseKind.UPLOADS, event.name, ms, label, source)


def _label(event_name: str) -> str | None:
    return event_name.removesuffix(" (wait)").partition(" ")[2] or None


def _unsampled(window: Window, uploads_ms: float) -> list[HitchCause]:
    """Returns the growth of the frame's JavaScript as a cause.

    The probe times the frame's JavaScript as a whole. That explains no time on the GPU.
    """
    if window.hitch.quantity is HitchQuantity.GPU_TOTAL:
        return []
    grown = window.beyond_usual(lambda frame: {"": frame.raw.cpu_work_ms or 0})
    ms = grown.get("", 0) - uploads_ms
    return [HitchCause(CauseKind.FUNCTION, "JavaScript that was not sampled", ms)]


def _waits(window: Window, held_ms: float) -> Iterator[HitchCause]:
    """Yields what the frame awaited, for as long as no other cause made that take."""
    ms = window.beyond_usual(lambda frame: {"": frame.raw.cpu_wait_ms}).get("", 0) - held_ms
    readbacks = window.events(CpuEventKind.READBACK)
    # One event stands for all that a frame has no room for, and has no label.
    longest = max(readbacks, key=lambda e: (e.count == 1, e.duration_ms), default=None)
    if labels := compiles.awaited(window):
        yield compiles.labelled(labels[-1], ms, "awaited in the frame")
    # A wait that every frame has is lengthened by whatever else holds the machine up.
    elif window.usual(lambda frame: frame.raw.cpu_wait_ms) >= _LEAST_MS / 2:
        return
    elif longest and sum(event.duration_ms for event in readbacks) >= ms / 2:
        name = longest.name.removesuffix(" (wait)")
        yield HitchCause(CauseKind.READBACK, name, ms, _label(name))
    else:
        yield HitchCause(CauseKind.WAIT, "an await in the frame", ms)
