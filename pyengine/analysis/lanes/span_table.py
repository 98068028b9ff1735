"""One trace's spans as arrays, which take little room and are searched without a Python loop."""

import math

import numpy as np
from numpy.typing import NDArray

from pyengine.capture.tracks import BrowserTrace, TraceSpan

_Rows = NDArray[np.bool_]


class SpanTable:
    """A `BrowserTrace` with a row for each span. Moments count in milliseconds from 1970."""

    def __init__(self, trace: BrowserTrace) -> None:
        self.start_ms, self.end_ms, self.kinds = trace.start_ms, trace.end_ms, trace.kinds
        times = [(span.start_ms, span.duration_ms, span.cpu_ms) for span in trace.spans]
        #: The start from `start_ms`, the duration, and the CPU time or NaN.
        self._times = np.array(times, np.float64).reshape(-1, 3)
        texts: dict[tuple[str, str, str, str], int] = {}
        keys = ((span.kind, span.name, span.label, span.thread) for span in trace.spans)
        self._text_rows = np.array([texts.setdefault(key, len(texts)) for key in keys], np.intp)
        self._texts = list(texts)
        self._kinds_seen = {text[0] for text in texts}
        starts_ms = self.start_ms + self._times[:, 0]
        #: From its first span's start to its last one's end. They may lie outside the traced time.
        self.reach_ms = (
            float(starts_ms.min(initial=math.inf)),
            float((starts_ms + self._times[:, 1]).max(initial=-math.inf)),
        )

    def as_trace(self) -> BrowserTrace:
        """Returns the trace that it was made of."""
        return BrowserTrace(self.start_ms, self.end_ms, self.kinds, self.spans())

    def reaches(self, start_ms: float, end_ms: float) -> bool:
        """Returns False if none of its spans can overlap that time."""
        return self.reach_ms[0] <= end_ms and start_ms <= self.reach_ms[1]

    def times(self, kind: str, thread: str | None = None) -> NDArray[np.float64]:
        """Returns the start, the duration and the CPU time of each span of a kind and thread."""
        times = self._times[self._rows_of(kind, thread)]
        times[:, 0] += self.start_ms
        return times

    def spans(
        self, kind: str | None = None, start_ms: float = -math.inf, end_ms: float = math.inf
    ) -> list[TraceSpan]:
        """Returns the spans that overlap that time, whole, with starts from the trace's own."""
        if kind is not None and kind not in self._kinds_seen:
            return []
        starts_ms = self.start_ms + self._times[:, 0]
        overlap = (start_ms - self._times[:, 1] < starts_ms) & (starts_ms < end_ms)
        rows = overlap & self._rows_of(kind)
        texts = [self._texts[at] for at in self._text_rows[rows].tolist()]
        return [
            TraceSpan(text[0], start, duration, None if math.isnan(cpu) else cpu, *text[1:])
            for text, (start, duration, cpu) in zip(texts, self._times[rows].tolist(), strict=True)
        ]

    def _rows_of(self, kind: str | None, thread: str | None = None) -> _Rows:
        fits = [kind in (None, text[0]) and thread in (None, text[3]) for text in self._texts]
        return np.array(fits, np.bool_)[self._text_rows]
