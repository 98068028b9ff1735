"""Answers what each lane did between two moments.

Moments count in milliseconds from 1970: a frame's is `stream.info.cpu_origin_ms + cpu_start_ms`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from pyengine.analysis.lanes.pieces import Piece
from pyengine.analysis.lanes.span_table import SpanTable
from pyengine.analysis.lanes.spans import SpanTimes
from pyengine.analysis.lanes.threads import SampledThread
from pyengine.capture.loading import LoadLog
from pyengine.capture.model import StreamInfo
from pyengine.capture.tracks import (
    Allocations,
    BrowserTrace,
    Samples,
    SpanKind,
    TraceSpan,
    Track,
    tracks_of,
)


class Lanes:
    """A recording's tracks, each read when it is first needed."""

    def __init__(self, pieces: Iterable[Piece] = ()) -> None:
        self.pieces = list(pieces)
        #: All but the browser's traces.
        self.other_tracks = [p.as_track() for p in self.pieces if p.kind != BrowserTrace.KIND]
        #: Stands for these tracks in a cache's key, without keeping them once they have rolled off.
        self.key = object()
        self._sparse_threads: dict[Piece, SampledThread] = {}

    @property
    def tracks(self) -> list[Track]:
        """Them all, as a capture keeps them. A running page's traces are written out each time."""
        return [piece.as_track() for piece in self.pieces]

    @cached_property
    def traces(self) -> list[SpanTable]:
        """The browser's traces. There is none if it was not traced, or has unknown names."""
        return [piece.trace for piece in self.pieces if piece.trace]

    @cached_property
    def logs(self) -> list[LoadLog]:
        """What each document or worker made and waited for as it loaded."""
        return [piece.log for piece in self.pieces if piece.log]

    @cached_property
    def threads(self) -> list[SampledThread]:
        """Each thread that was sampled. Ask one for its functions `between` two moments."""
        samples = tracks_of(self.other_tracks, Samples)
        return [SampledThread(each, self.traces) for each in samples]

    @cached_property
    def allocations(self) -> list[Allocations]:
        """What each thread allocated."""
        return tracks_of(self.other_tracks, Allocations)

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
        threads = self.threads or self._sparse_threads_at(start_ms)
        own = (each for each in threads if stream.cpu_origin_ms in each.thread.origins_ms)
        return next((each for each in own if each.covers(start_ms, end_ms)), None)

    def _sparse_threads_at(self, at_ms: float) -> Iterator[SampledThread]:
        for piece in self.pieces:
            if piece.samples and piece.edges_ms[0] <= at_ms <= piece.edges_ms[-1]:
                if piece not in self._sparse_threads:
                    self._sparse_threads[piece] = SampledThread(piece.samples, self.traces)
                yield self._sparse_threads[piece]

    def spans(self, kind: SpanKind, start_ms: float, end_ms: float) -> list[TraceSpan]:
        """Returns the spans of a kind that overlap that time, whole, with starts from 1970."""
        return [
            replace(span, start_ms=trace.start_ms + span.start_ms)
            for trace in self.traces
            if trace.reaches(start_ms, end_ms)
            for span in trace.spans(kind, start_ms, end_ms)
        ]
