"""The sums of `frames.durations`, in whole nanoseconds, for many frames at once."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pyengine.frames.validity import CheckedFrame

Nanoseconds = NDArray[np.uint64]

_CELLS_AT_ONCE = 8192


class PassGrid:
    """Timestamps with a row for each frame and a column for each place in it. 0 is no time."""

    def __init__(self, frames: Sequence[CheckedFrame]) -> None:
        self.frames = frames
        flat = array("Q")
        for frame in frames:
            flat.extend(frame.raw.stamps)
        stamps: Nanoseconds = np.frombuffer(flat, dtype=np.uint64).reshape(-1, 2)
        width = max(1, *(len(frame.raw.passes) for frame in frames))
        if len(stamps) < len(frames) * width:
            counts = np.array([len(frame.raw.stamps) // 2 for frame in frames])
            known, stamps = stamps, np.zeros((len(frames) * width, 2), np.uint64)
            stamps[(np.arange(width) < counts[:, None]).ravel()] = known
        stamps = stamps.reshape(len(frames), width, 2)
        for index, frame in enumerate(frames):
            if frame.lost:
                stamps[index, list(frame.lost)] = 0
        self.begin_ns: Nanoseconds = stamps[..., 0]
        self.end_ns: Nanoseconds = stamps[..., 1]
        self.timed: NDArray[np.bool_] = self.end_ns > 0
        earlier_ends = np.array([frame.earlier_end_ns for frame in frames], np.uint64)
        self._own_begin = np.maximum(self.begin_ns, earlier_ends[:, None])
        self._earlier_ends = earlier_ends[:, None]

    @cached_property
    def cost_ns(self) -> Nanoseconds:
        """Each pass's end minus the later of its own begin and the latest end before it."""
        return _uncovered_ns(self._own_begin, self.end_ns)

    @cached_property
    def eop_to_eop_ns(self) -> Nanoseconds:
        """Each pass's end minus the latest end before it."""
        # Only a frame's first pass with a time has no end before it to count from.
        is_first = self.timed.cumsum(axis=1) == 1
        return _uncovered_ns(np.where(is_first, self._own_begin, self._earlier_ends), self.end_ns)

    @cached_property
    def total_ns(self) -> Nanoseconds:
        """The length of the union of each frame's passes."""
        begin, end = self._own_begin, self.end_ns
        totals: Nanoseconds = self.cost_ns.sum(axis=1)
        shuffled = np.flatnonzero((begin[:, 1:] < begin[:, :-1]).any(axis=1))
        if len(shuffled):
            order = shuffled[:, None], np.argsort(begin[shuffled], axis=1)
            totals[shuffled] = _uncovered_ns(begin[order], end[order]).sum(axis=1)
        return totals


def grids(frames: Iterable[CheckedFrame]) -> Iterator[PassGrid]:
    """Yields the frames in order, a few to a grid, so that no array grows with their number."""
    batch: list[CheckedFrame] = []
    widest = 1
    for frame in frames:
        width = len(frame.raw.passes)
        if batch and (len(batch) + 1) * max(widest, width) > _CELLS_AT_ONCE:
            yield PassGrid(batch)
            batch, widest = [], 1
        batch.append(frame)
        widest = max(widest, width)
    if batch:
        yield PassGrid(batch)


def _uncovered_ns(begin: Nanoseconds, end: Nanoseconds) -> Nanoseconds:
    start = begin.copy()
    start[:, 1:] = np.maximum(begin[:, 1:], np.maximum.accumulate(end, axis=1)[:, :-1])
    uncovered: Nanoseconds = np.maximum(end, start) - start
    return uncovered
