"""The compiles that held a frame up, each under the name of its material or its label."""

from collections.abc import Iterator, Sequence

from pyengine.analysis.hitches.window import Window
from pyengine.analysis.lanes.timeline import Lanes
from pyengine.analysis.startup.pipelines import IN_BACKGROUND, Pipeline
from pyengine.capture.contents import CauseKind, HitchCause
from pyengine.capture.model import CpuEventKind
from pyengine.capture.tracks import SpanKind

_AWAITED = " (wait)"


def cause_of(pipeline: Pipeline, ms: float, detail: str = "") -> HitchCause:
    """Returns the cause that a pipeline took this long to compile."""
    thing = pipeline.object or pipeline.label or None
    return HitchCause(CauseKind.COMPILE, pipeline.name, ms, thing, pipeline.source, detail)


def labelled(label: str, ms: float, detail: str = "") -> HitchCause:
    """Returns that cause for a pipeline of which only the label is known."""
    name = label or "a pipeline with no label"
    return HitchCause(CauseKind.COMPILE, name, ms, label or None, detail=detail)


def blocking(window: Window, lanes: Lanes, pipelines: Sequence[Pipeline]) -> Iterator[HitchCause]:
    """Yields each compile that kept the GPU process from the window's frames."""
    owners = {span: pipeline for pipeline in pipelines for span in pipeline.spans}
    for span in lanes.spans(SpanKind.COMPILE, window.start_ms, window.reach_ms):
        # A span in which the thread hardly ran was set aside by the system, or found its cache.
        if span.name != IN_BACKGROUND and (span.cpu_ms is None or span.cpu_ms >= 1):
            ms = span.duration_ms
            yield cause_of(owners[span], ms) if span in owners else labelled(span.label, ms)


def first_used(window: Window, pipelines: Sequence[Pipeline]) -> list[HitchCause]:
    """Returns a cause with no time yet for each pipeline that is new in the window."""
    if pipelines:
        return [
            cause_of(each, 0)
            for each in pipelines
            if each.used_ms is not None and window.start_ms <= each.used_ms < window.end_ms
        ]
    calls = (event.name.partition(" ") for event in window.events(CpuEventKind.PIPELINE))
    return [labelled(label, 0) for method, _, label in calls if method.endswith("Pipeline")]


def awaited(window: Window) -> list[str]:
    """Returns the labels of the asynchronous pipelines that arrived in the window."""
    names = (event.name for event in window.events(CpuEventKind.PIPELINE))
    return [n.removesuffix(_AWAITED).partition(" ")[2] for n in names if n.endswith(_AWAITED)]
