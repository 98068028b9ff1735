"""Joins the page's calls that make pipelines to the compiles in the browser's trace."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass, replace

import numpy as np

from pyengine.analysis.lanes.timeline import Lanes
from pyengine.capture.loading import LoadLog, PipelineCall, ShaderCall
from pyengine.capture.location import CodeLocation
from pyengine.capture.tracks import SpanKind, TraceSpan

#: The browser's name for a compile on another thread, which holds nothing else up.
IN_BACKGROUND = "CreatePipelineAsyncEvent::InitializeImpl"
#: The page's clock is rounded, and so is its offset from the browser's.
_CLOCK_SLACK_MS = 1.0
_RENDER = "createRenderPipeline"


@dataclass(frozen=True, slots=True)
class Pipeline:
    """One pipeline. Its moments count in milliseconds from 1970."""

    #: Its material and object, or else its label, or else its kind and its turn.
    name: str
    label: str
    object: str | None
    material: str | None
    source: CodeLocation | None
    #: Whether the synchronous call made it, which holds up all WebGPU work until it has compiled.
    blocking: bool
    called_ms: float
    #: When an asynchronous one arrived, and when any was first used. None if never.
    ready_ms: float | None
    used_ms: float | None
    #: Its compile, and that of each module which no earlier pipeline has. Empty if not traced.
    spans: tuple[TraceSpan, ...] = ()
    #: The name of an earlier pipeline that is nearly the same, and what differs, if anything.
    twin: str | None = None
    difference: str = ""

    @property
    def compile_ms(self) -> float | None:
        """The time that the browser took to compile it. None if the trace does not have it."""
        return sum(span.duration_ms for span in self.spans) if self.spans else None

    @property
    def is_duplicate(self) -> bool:
        """Whether an earlier pipeline has the same code and settings."""
        return self.twin is not None and not self.difference


def pipelines_of(lanes: Lanes) -> list[Pipeline]:
    """Returns the pipelines that the page made, in order. It takes `Collector.PIPELINES`."""
    logs = lanes.logs
    compiles = _Compiles(lanes, logs)
    found: list[Pipeline] = []
    for log in logs:
        first, charged = len(found), set[int]()
        for call in log.pipelines:
            modules = [at for at in dict.fromkeys(call.shaders) if at not in charged]
            charged.update(modules)
            spans = compiles.of(call)
            if spans:
                spans = [span for at in modules for span in compiles.of(log.shaders[at])] + spans
            twin = None if call.twin is None else found[first + call.twin].name
            found.append(replace(_pipeline(log, call, len(found)), spans=tuple(spans), twin=twin))
    return sorted(found, key=lambda pipeline: pipeline.called_ms)


def _pipeline(log: LoadLog, call: PipelineCall, turn: int) -> Pipeline:
    kind = "compute" if "Compute" in call.method else "render"
    module = next(filter(None, (log.shaders[at].label for at in reversed(call.shaders))), "")
    both = f"{call.material} of {call.object}" if call.material and call.object else ""
    return Pipeline(
        name=both or call.label or call.object or module or f"{kind} pipeline {turn + 1}",
        label=call.label,
        object=call.object or None,
        material=call.material or None,
        source=call.source,
        blocking=not call.method.endswith("Async"),
        called_ms=log.origin_ms + call.called_ms,
        ready_ms=None if call.ready_ms is None else log.origin_ms + call.ready_ms,
        used_ms=None if call.used_ms is None else log.origin_ms + call.used_ms,
        difference=call.difference,
    )


class _Compiles:
    """Gives each call the first span of its method and label that began after it and is free."""

    def __init__(self, lanes: Lanes, logs: list[LoadLog]) -> None:
        free: defaultdict[tuple[str, str], deque[TraceSpan]] = defaultdict(deque)
        for span in lanes.spans(SpanKind.COMPILE, -math.inf, math.inf):
            free[span.name, span.label].append(span)
        calls: list[tuple[float, PipelineCall | ShaderCall]] = [
            (log.origin_ms + call.called_ms, call)
            for log in logs
            for calls_of_a_kind in (log.shaders, log.pipelines)
            for call in calls_of_a_kind
        ]
        unlabelled = sum(getattr(c, "method", "") == _RENDER and not c.label for _, c in calls)
        surplus = max(0, len(free["CreateRenderPipeline", ""]) - unlabelled)
        for at_ms in sorted(log.origin_ms + ms for log in logs for ms in log.canvases_ms)[:surplus]:
            calls += [(at_ms, ShaderCall("", 0)), (at_ms, PipelineCall(_RENDER, "", 0))]
        #: Kept, so that no other object gets the id of one.
        self._calls = calls
        self._spans: dict[int, list[TraceSpan]] = defaultdict(list)
        firsts_ms = np.array([trace.start_ms for trace in lanes.traces])
        lasts_ms = np.array([trace.end_ms for trace in lanes.traces])
        for called_ms, call in sorted(calls, key=lambda pair: pair[0]):
            method = call.method if isinstance(call, PipelineCall) else "createShaderModule"
            names = [f"C{method[1:]}", *[IN_BACKGROUND] * method.endswith("Async")]
            # An attached page's trace comes in pieces, and a call's compile may be in none.
            ends_ms = lasts_ms[(firsts_ms <= called_ms) & (called_ms <= lasts_ms)].tolist()
            for name in names if ends_ms else ():
                spans = free[name, call.label]
                while spans and spans[0].start_ms < called_ms - _CLOCK_SLACK_MS:
                    spans.popleft()
                # A pipeline that the browser has already gets no compile in the background.
                ready_ms = getattr(call, "ready_ms", None)
                waited_ms = math.inf if ready_ms is None else ready_ms - call.called_ms
                latest_ms = min(called_ms + waited_ms + _CLOCK_SLACK_MS, *ends_ms)
                if spans and spans[0].start_ms <= latest_ms:
                    self._spans[id(call)].append(spans.popleft())

    def of(self, call: PipelineCall | ShaderCall) -> list[TraceSpan]:
        return self._spans[id(call)]
