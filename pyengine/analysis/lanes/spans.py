"""The time that the browser's trace gives to one kind of span, between any two moments."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyengine.analysis.lanes.span_table import SpanTable
from pyengine.capture.model import StreamInfo
from pyengine.capture.tracks import SpanKind
from pyengine.frames.checked import CheckedFrame
from pyengine.frames.durations import total_ns

_Floats = NDArray[np.float64]


class SpanTimes:
    """Sums the spans of one kind. Moments count from 1970, and may be numbers or arrays."""

    def __init__(
        self, traces: Sequence[SpanTable], kind: SpanKind, thread: str | None = None
    ) -> None:
        """With `thread`, only that one's spans count."""
        traces = sorted((each for each in traces if kind in each.kinds), key=lambda t: t.start_ms)
        self._covered = np.array([(t.start_ms, t.end_ms) for t in traces]).reshape(-1, 2)
        table = np.concatenate([np.empty((0, 3)), *(t.times(kind, thread) for t in traces)])
        starts, lengths, cpu = table[np.argsort(table[:, 0], kind="stable")].T
        # A span inside another, as a layout may be, adds nothing.
        ends = np.maximum.accumulate(starts + lengths)
        starts = np.maximum(starts, np.append(-np.inf, ends)[:-1])
        kept = np.maximum(0, ends - starts)
        self._edges = np.column_stack([starts, starts + kept]).ravel()
        self._wall = _running_sum(kept)
        # The browser leaves the CPU time out where it is too short to read.
        self._cpu = _running_sum(np.nan_to_num(cpu) * (kept > 0))
        self._has_cpu = bool(np.isfinite(cpu).any())

    @property
    def end_ms(self) -> float:
        """When the last trace ends, or 0."""
        return float(self._covered.max(initial=0))

    def wall_ms(self, start_ms: ArrayLike, end_ms: ArrayLike) -> _Floats:
        """Returns the spans' time between the moments, or NaN if no one trace covers those."""
        return self._between(self._wall, start_ms, end_ms)

    def cpu_ms(self, start_ms: ArrayLike, end_ms: ArrayLike) -> _Floats:
        """Returns the part of `wall_ms` in which the thread ran, or NaN if that is not known."""
        return self._between(self._cpu, start_ms, end_ms) * (1 if self._has_cpu else np.nan)

    def holds(self, moments_ms: _Floats) -> NDArray[np.bool_]:
        """Returns whether each moment lies inside a span."""
        return np.asarray(np.searchsorted(self._edges, moments_ms) % 2 == 1)

    def _between(self, sums: _Floats, start_ms: ArrayLike, end_ms: ArrayLike) -> _Floats:
        start, end = np.asarray(start_ms, np.float64), np.asarray(end_ms, np.float64)
        trace = np.searchsorted(self._covered[:, 0], start, side="right")
        covered = end <= np.append(-np.inf, self._covered[:, 1])[trace]
        if not sums.size:
            return np.where(covered, 0.0, np.nan)
        summed = np.interp(end, self._edges, sums) - np.interp(start, self._edges, sums)
        return np.where(covered, summed, np.nan)


def _running_sum(amounts: _Floats) -> _Floats:
    """Returns the sum so far at each span's start and end."""
    after = np.cumsum(amounts)
    return np.column_stack([after - amounts, after]).ravel()


def browser_ms(
    webgpu: SpanTimes, start_ms: ArrayLike, end_ms: ArrayLike, gpu_ms: ArrayLike, *, software: bool
) -> _Floats:
    """Returns the browser's lane: the GPU process's work on the page's calls. NaN is unknown.

    Its thread also waits inside those spans. On a software adapter it waits for that, so only its
    CPU time counts. On a GPU, a wait counts as far as the GPU's time, `gpu_ms`, cannot explain it.
    """
    cpu = webgpu.cpu_ms(start_ms, end_ms)
    if software:
        return cpu
    wall = webgpu.wall_ms(start_ms, end_ms)
    return np.asarray(np.fmax(cpu, np.maximum(0, wall - np.nan_to_num(gpu_ms))))


def note_browser_times(
    frames: Sequence[CheckedFrame], stream: StreamInfo, webgpu: SpanTimes
) -> None:
    """Gives each frame that a trace covers the browser's lane, from its start to the next one's."""
    if not frames:
        return
    starts = stream.cpu_origin_ms + np.array([frame.raw.cpu_start_ms for frame in frames])
    # What follows a last lone submit is its own. After an animation's last frame come others.
    ends = np.append(starts[1:], webgpu.end_ms if frames[-1].raw.submit else np.inf)
    gpu_ms = [(total_ns(frame.spans) or 0) / 1e6 for frame in frames]
    times = browser_ms(webgpu, starts, ends, gpu_ms, software=stream.adapter.software)
    follows = np.append(np.diff([frame.raw.number for frame in frames]) == 1, True)
    for at in np.flatnonzero(np.isfinite(times) & follows & (starts < ends)).tolist():
        if not frames[at].raw.recorded_for_replay:
            frames[at].browser_ms = float(times[at])
