"""Answers what each lane did between two moments.

Moments count in milliseconds from 1970: a frame's is `stream.info.cpu_origin_ms + cpu_start_ms`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pyengine.analysis.lanes.spans import SpanTimes
from pyengine.analysis.lanes.threads import SampledThread
from pyengine.capture.model import StreamInfo
from pyengine.capture.tracks import (
    Allocations,
    BrowserTrace,
    Samples,
    SpanKind,
    SparseSamples,
    TraceSpan,
    Track,
    tracks_of,
)


class Lanes:
    """A recording's tracks, each read when it is first needed."""

    def __init__(self, tracks: Sequence[Track] = ()) -> None:
        self.tracks = tracks

    @cached_property
    def traces(self) -> list[BrowserTrace]:
        """The browser's traces. There is none if it was not traced, or has unknown names."""
        return tracks_of(self.tracks, BrowserTrace)

    @cached_property
    def threads(self) -> list[SampledThread]:
        """Each thread that was sampled. Ask one for its functions `between` two moments."""
        return [SampledThread(each, self.traces) for each in tracks_of(self.tracks, Samples)]

    @cached_property
    def _sparse_threads(self) -> list[SampledThread]:
        return [SampledThread(each, self.traces) for each in tracks_of(self.tracks, SparseSamples)]

    @cached_property
    def allocations(self) -> list[Allocations]:
        """What each thread allocated."""
        return tracks_of(self.tracks, Allocations)

    @cached_property
    def webgpu(self) -> SpanTimes:
        """The GPU process's time on the page's calls. `spans.browser_ms` makes the lane of it."""
        return SpanTimes(self.traces, SpanKind.WEBGPU)

    def thread_of(self, stream: StreamInfo) -> SampledThread | None:
        """Returns the thread in which a stream's device lives, if it was sampled."""
        own = (each for each in self.threads if stream.cpu_origin_ms in each.thread.origins_ms)
        return next(own, None)

    def thread_during(
        self, stream: StreamInfo, start_ms: float, end_ms: float
    ) -> SampledThread | None:
        """Returns that thread's samples, sparse or not, that reach from one moment to the other."""
        threads = self.threads or self._sparse_threads
        own = (each for each in threads if stream.cpu_origin_ms in each.thread.origins_ms)
        return next((each for each in own if each.covers(start_ms, end_ms)), None)

    def spans(self, kind: SpanKind, start_ms: float, end_ms: float) -> list[TraceSpan]:
        """Returns the spans of a kind that overlap that time, whole, with starts from 1970."""
        return [
            replace(span, start_ms=trace.start_ms + span.start_ms)
            for trace in self.traces
            for span in trace.spans
            if span.kind == kind
            and start_ms - span.duration_ms < trace.start_ms + span.start_ms < end_ms
        ]
