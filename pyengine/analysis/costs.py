"""The cost of every pass in a sequence of frames, as NumPy arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyengine.analysis.grid import PassGrid
from pyengine.capture.model import LostReason, PassInfo
from pyengine.frames.durations import distinct_names
from pyengine.frames.validity import CheckedFrame
from pyengine.grouping import grouped

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Keeps the working arrays of a long capture within the processor's caches.
_FRAMES_AT_ONCE = 1024


@dataclass(frozen=True, slots=True)
class PassSamples:
    """The passes' costs, with an entry each time one ran. A wholly lost frame has none.

    A page may give every frame new labels, so a full frames x passes matrix may not fit in memory.
    """

    row: Indices
    column: Indices
    #: NaN where the pass has no time.
    cost_ms: Floats
    #: Where that is because the pass had nothing in it.
    empty: NDArray[np.bool_]

    def between(self, start: int, stop: int) -> "PassSamples":
        """Returns the entries of the frames from row `start` up to row `stop`."""
        return self._part(slice(*np.searchsorted(self.row, (start, stop))))

    def among(self, rows: Indices) -> "PassSamples":
        """Returns the entries of the frames in `rows`, which must be in order."""
        near = self.between(rows[0], rows[-1] + 1)
        return near._part(np.isin(near.row, rows))

    def _part(self, part: slice | NDArray[np.bool_]) -> "PassSamples":
        return PassSamples(self.row[part], self.column[part], self.cost_ms[part], self.empty[part])


class CostTable:
    """The times of many frames: a row for each, and a column for each pass in GPU order."""

    def __init__(self, frames: Sequence[CheckedFrame]) -> None:
        self.frames = frames
        raws = [frame.raw for frame in frames]
        self.numbers = [raw.number for raw in raws]
        self.complete = np.array([frame.complete for frame in frames], dtype=np.bool_)
        self.cpu_start_ms = np.array([raw.cpu_start_ms for raw in raws], dtype=np.float64)
        #: The thread's work up to the last submit, without its awaits.
        self.cpu_encode_ms = np.array([raw.encode_work_ms for raw in raws], dtype=np.float64)
        #: With what a page did after the last submit.
        self.cpu_ms: Floats = self.cpu_encode_ms + [raw.cpu_after_ms for raw in raws]
        waits_ms = [raw.cpu_wait_ms for raw in raws]
        self.cpu_wait_ms: Floats = np.where(np.isnan(self.cpu_ms), np.nan, waits_ms)
        self.browser_ms = np.array([frame.browser_ms for frame in frames], dtype=np.float64)
        intervals = [frame.interval_ns for frame in frames]
        self.interval_ms = np.array(intervals, dtype=np.float64) / 1e6
        #: Of the passes that have a time: `complete` says whether that is all of them.
        self.total_ms: Floats = np.full(len(frames), np.nan)
        infos, columns = _merge_layouts(frames)
        self.names = list(infos)
        self.infos = list(infos.values())

        widths = [0 if raw.lost else len(raw.passes) for raw in raws]
        starts = np.cumsum([0, *widths], dtype=np.intp)
        row = np.repeat(np.arange(len(frames)), np.array(widths, dtype=np.intp))
        self.samples = PassSamples(
            row, np.empty_like(row), np.empty(len(row)), np.zeros(len(row), np.bool_)
        )
        for start, frame in zip(starts.tolist(), frames, strict=False):
            for index, why in frame.lost.items():
                self.samples.empty[start + index] = why is LostReason.EMPTY
        rows_by_width = grouped(np.flatnonzero(widths).tolist(), widths.__getitem__)
        for width, alike in rows_by_width.items():
            for first in range(0, len(alike), _FRAMES_AT_ONCE):
                rows = alike[first : first + _FRAMES_AT_ONCE]
                cells = starts[rows, None] + np.arange(width)
                self.samples.column[cells] = [columns[id(raws[index].passes)] for index in rows]
                self.samples.cost_ms[cells], self.total_ms[rows] = _costs([frames[i] for i in rows])

    def matrix(self) -> Floats:
        """Costs in ms, frames x passes. NaN where a pass did not run or has no time."""
        matrix = np.full((len(self.frames), len(self.names)), np.nan)
        matrix[self.samples.row, self.samples.column] = self.samples.cost_ms
        return matrix


def merged_order(orders: Iterable[Sequence[str]]) -> list[str]:
    """Every name once. One that the earlier orders lack goes in after the name that it follows."""
    following: dict[str | None, str | None] = {None: None}
    for order in orders:
        previous = None
        for name in order:
            if name not in following:
                following[name], following[previous] = following[previous], name
            previous = name
    merged = []
    current = None
    while (current := following[current]) is not None:
        merged.append(current)
    return merged


def _merge_layouts(
    frames: Sequence[CheckedFrame],
) -> tuple[dict[str, PassInfo], dict[int, Indices]]:
    """Every pass in GPU order, and each layout's columns by the layout's identity."""
    layouts = {id(frame.raw.passes): frame.raw.passes for frame in frames}
    names = {key: distinct_names(layout) for key, layout in layouts.items()}
    column = {name: index for index, name in enumerate(merged_order(reversed(names.values())))}
    infos: dict[str, PassInfo] = {}
    for key, layout in layouts.items():
        infos.update(zip(names[key], layout, strict=True))
    columns = {
        key: np.array([column[name] for name in layout], dtype=np.intp)
        for key, layout in names.items()
    }
    return {name: infos[name] for name in column}, columns


def _costs(frames: Sequence[CheckedFrame]) -> tuple[Floats, Floats]:
    """Returns the costs of each pass and of each frame, in ms."""
    grid = PassGrid(frames)
    costs = np.where(grid.timed, grid.cost_ns / 1e6, np.nan)
    return costs, np.where(grid.timed.any(axis=1), grid.total_ns / 1e6, np.nan)
