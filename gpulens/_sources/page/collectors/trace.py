"""Picks the spans that explain a frame out of the browser's trace.

The names of the events are no API. If a browser has none of them, its lane is unknown.
"""

import math

from gpulens._browser.devtools import Params
from pyengine.capture.tracks import BrowserTrace, SpanKind, TraceSpan
from pyengine.probe.addresses import without_secrets

_LAYOUT = ("UpdateLayoutTree", "ParseAuthorStyleSheet", "Layout", "PrePaint", "Paint", "Layerize")
_COMPILES = (
    "DeviceBase::APICreateShaderModule",
    "DeviceBase::APICreateRenderPipeline",
    "DeviceBase::APICreateComputePipeline",
    "DeviceBase::APICreateRenderPipelineAsync",
    "DeviceBase::APICreateComputePipelineAsync",
    "CreatePipelineAsyncEvent::InitializeImpl",
)
_KINDS = {
    "WebGPU": SpanKind.WEBGPU,
    "CommandBufferProxyImpl::WaitForToken": SpanKind.STALL,
    "CommandBufferProxyImpl::WaitForGetOffset": SpanKind.STALL,
    "FireAnimationFrame": SpanKind.ANIMATION,
    "v8.parseOnBackgroundParsing": SpanKind.PARSE,
    "MinorGC": SpanKind.GC,
    "MajorGC": SpanKind.GC,
    **dict.fromkeys(_LAYOUT, SpanKind.LAYOUT),
    **dict.fromkeys(_COMPILES, SpanKind.COMPILE),
}
#: The parameters of `Tracing.start`.
TRACE_CONFIG = {
    "transferMode": "ReportEvents",
    "traceConfig": {
        "includedCategories": ["gpu", "gpu.dawn", "devtools.timeline"],
        "excludedCategories": ["*"],
        # The buffer is a ring, so a trace that outgrows it loses its beginning.
        "recordMode": "recordContinuously",
        "traceBufferSizeInKb": 64_000,
    },
}
_LONGEST_LABEL = 200


class TraceReader:
    """Takes the events of one trace as they come, and keeps the few that matter."""

    def __init__(self) -> None:
        self._events: list[Params] = []
        #: By the system's process and thread.
        self._isolates: dict[tuple[int, int], str] = {}
        #: The times of the GPU process's first and last events. It joins a trace late.
        self._extents_us: dict[int, tuple[float, float]] = {}

    def take(self, events: list[Params]) -> None:
        """Reads the events of a `Tracing.dataCollected`."""
        for event in events:
            if event.get("ph") != "X":
                continue
            first, last = self._extents_us.get(event["pid"], (math.inf, 0))
            end_us = event["ts"] + event.get("dur", 0)
            self._extents_us[event["pid"]] = min(first, event["ts"]), max(last, end_us)
            if event["name"] in _KINDS:
                self._events.append(event)
            elif event["name"] == "FunctionCall":
                isolate = str(event.get("args", {}).get("data", {}).get("isolate", ""))
                if isolate.isdecimal():
                    self._isolates[event["pid"], event["tid"]] = f"{int(isolate):x}"

    def track(self, zero_ms: float) -> BrowserTrace | None:
        """Returns None if it has no WebGPU span. `zero_ms` is when the trace's clock read 0."""
        webgpu = next((event for event in self._events if event["name"] == "WebGPU"), None)
        if webgpu is None:
            return None
        start_us, end_us = self._extents_us[webgpu["pid"]]
        ordered = sorted(self._events, key=lambda event: event["ts"])
        spans = [self._span(event, start_us) for event in ordered]
        start_ms, end_ms = zero_ms + start_us / 1000, zero_ms + end_us / 1000
        return BrowserTrace(start_ms, end_ms, tuple(SpanKind), spans)

    def _span(self, event: Params, start_us: float) -> TraceSpan:
        kind = _KINDS[event["name"]]
        label = str(event.get("args", {}).get("label") or "") if kind is SpanKind.COMPILE else ""
        return TraceSpan(
            kind.value,
            (event["ts"] - start_us) / 1000,
            event.get("dur", 0) / 1000,
            event["tdur"] / 1000 if "tdur" in event else None,
            "" if kind is SpanKind.WEBGPU else event["name"].removeprefix("DeviceBase::API"),
            "" if label == "None" else without_secrets(label[:_LONGEST_LABEL]),
            self._isolates.get((event["pid"], event["tid"]), ""),
        )
