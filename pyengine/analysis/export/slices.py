"""The slices of each track of a trace, a batch at a time. Times count from the trace's zero."""

import functools
import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.analysis.export.bulk import PerLayout
from pyengine.analysis.grid import Nanoseconds, PassGrid, grids
from pyengine.analysis.hitches.window import Window
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import Shape, summarize_runs, waits_ms
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture import codec
from pyengine.capture.contents import Hitch
from pyengine.frames.durations import distinct_names
from pyengine.frames.timeline import PassEvent, Region, align, event_tree, split_at_jumps, walk
from pyengine.frames.validity import CheckedFrame

_SLICES_AT_ONCE = 4096
_PASS_ARGS = '{"frame":%s,"cost_ns":%s,"eop_to_eop_ns":%s}'
_NEVER = np.iinfo(np.uint64).max


class Slice(NamedTuple):
    """One event of a trace's track."""

    begin_ns: int
    duration_ns: int
    #: Both as JSON text: building millions of events as dictionaries takes several times as long.
    name: str
    args: str


class Slices(NamedTuple):
    """Many slices as columns. A float holds whole nanoseconds exactly for 104 days."""

    begin_ns: Floats
    duration_ns: Floats
    #: As JSON text.
    names: Sequence[str]
    #: A `%` template, and the columns that fill it. NumPy's become lists only if they are written.
    args: str
    values: Sequence[Any]


def slice_between(start_ms: float, end_ms: float, name: str, args: str) -> Slice:
    """Returns a slice whose ends are rounded alike, so that it stays inside one that holds it."""
    begin, end = round(start_ms * 1e6), round(end_ms * 1e6)
    return Slice(begin, max(0, end - begin), name, args)


def batched(slices: Iterable[Slice]) -> Iterator[Slices]:
    """Yields the slices as columns, a few thousand at a time."""
    rest = iter(slices)
    while batch := list(itertools.islice(rest, _SLICES_AT_ONCE)):
        begins, durations, names, args = zip(*batch, strict=True)
        yield Slices(np.array(begins, float), np.array(durations, float), names, "%s", [args])


def run_slices(recorder: Recorder, zero_ms: float) -> dict[StreamHistory, list[Slice]]:
    """Returns a slice for each run, listed under the stream in which the run begins."""
    slices = defaultdict(list)
    shapes: list[tuple[str, Shape]] = []
    if summary := summarize_runs(recorder):
        name = summary.name or "run"
        others = summary.shapes if summary.count > 1 else []
        shapes = [(f"first {name}", summary.first)]
        shapes += [(f"{name}, shape {at + 1}" if at else name, s) for at, s in enumerate(others)]
    for name, shape in shapes:
        table = shape.summary.table
        rows = zip(shape.runs, table.total_ms, waits_ms(shape.runs, table), strict=True)
        for run, gpu_ms, wait_ms in rows:
            args = {"submits": len(run.submits), "cpu_ms": run.cpu_ms}
            if not math.isnan(wait_ms):
                args |= {"gpu_ms": gpu_ms, "wait_ms": wait_ms}
            between = run.start_ms - zero_ms, run.end_ms - zero_ms
            item = slice_between(*between, json.dumps(name), codec.dump_json(args))
            slices[run.submits[0].stream].append(item)
    return defaultdict(list, {stream: sorted(items) for stream, items in slices.items()})


class StreamSlices:
    """The tracks of one stream. Each method makes its slices anew, so that none is kept."""

    def __init__(
        self, history: StreamHistory, frames: list[CheckedFrame], cpu_offset_ms: float
    ) -> None:
        self._history = history
        self._frames = frames
        self._offset_ms = cpu_offset_ms
        self._quoted = functools.lru_cache(maxsize=4096)(json.dumps)
        self._pass_names = PerLayout(self._name_passes)
        self._regions = PerLayout(self._find_regions)
        #: Each group of frames on an unbroken clock, with one moment by that clock and the trace's.
        self._aligned = [
            (part, found.gpu_anchor_ns, round((found.cpu_anchor_ms + cpu_offset_ms) * 1e6))
            for part in split_at_jumps(frames)
            if (found := align(part))
        ]

    def cpu_frames(self) -> Iterator[Slices]:
        """Returns a slice for the encoding of each frame."""
        causes = {hitch.frame: hitch.cause for hitch in self._history.hitches}

        def encoding(frame: CheckedFrame, duration_ms: float) -> Slice:
            args = f'"frame":{frame.raw.number}'
            if not frame.complete:
                args += f',"lost":"{", ".join(sorted(set(frame.lost_reasons)))}"'
            if frame.raw.cpu_idle_ms:
                args += f',"idle_ms":{frame.raw.cpu_idle_ms}'
            if frame.raw.number in causes:
                args += f',"hitch":{json.dumps(causes[frame.raw.number])}'
            return self._on_cpu("encode", frame.raw.cpu_start_ms, duration_ms, args)

        return batched(
            encoding(frame, duration_ms)
            for frame in self._frames
            if (duration_ms := frame.raw.cpu_encode_ms) is not None
        )

    def hitches(self) -> Iterator[Slices]:
        """Returns a slice for each hitch, over the frames whose work can have made it late."""
        info = self._history.info

        def late(hitch: Hitch) -> Slice:
            window, zero_ms = Window(hitch, info), info.cpu_origin_ms - self._offset_ms
            causes = [
                {"cause": each.words, "ms": each.ms, "source": each.source and str(each.source)}
                for each in hitch.causes
            ]
            args = {"frame": hitch.frame, f"{hitch.quantity}_ms": hitch.time_ms}
            text = codec.dump_json(args | {"usual_ms": hitch.norm_ms, "causes": causes})
            between = window.start_ms - zero_ms, window.end_ms - zero_ms
            return slice_between(*between, json.dumps(f"hitch: {hitch.cause}"), text)

        kept = (h for h in self._history.hitches if any(f.number == h.frame for f in h.frames))
        return batched(map(late, kept))

    def cpu_events(self) -> Iterator[Slices]:
        """Returns a slice for each pipeline creation, upload and readback."""
        return batched(
            self._on_cpu(
                f"{event.kind}: {event.name}" + ("" if event.timed else " (not timed)"),
                event.start_ms,
                event.duration_ms,
                f'"frame":{frame.raw.number},"size_bytes":{event.size_bytes},"count":{event.count}',
            )
            for frame in self._frames
            for event in frame.raw.cpu_events
        )

    def cpu_waits(self) -> Iterator[Slices]:
        """Returns a slice for each of the page's waits and measures."""
        return batched(
            self._on_cpu(
                f"{mark.kind}: {mark.name}" if mark.name else str(mark.kind),
                mark.start_ms,
                mark.end_ms - mark.start_ms,
            )
            for mark in self._history.marks
        )

    def gpu_frames(self) -> Iterator[Slices]:
        """Yields a slice for each frame, from its earliest begin to its latest end."""
        for grid, placed in self._grids():
            timed = np.asarray(grid.timed.any(axis=1))
            frames = list(itertools.compress(grid.frames, timed.tolist()))
            begin = np.where(grid.timed, grid.begin_ns, _NEVER).min(axis=1)
            numbers = [frame.raw.number for frame in frames]
            complete = ["true" if frame.complete else "false" for frame in frames]
            yield Slices(
                *placed(begin[timed], grid.end_ns.max(axis=1)[timed]),
                ['"submit"' if frame.raw.submit else '"frame"' for frame in frames],
                '{"frame":%s,"total_ns":%s,"complete":%s}',
                [numbers, grid.total_ns[timed], complete],
            )

    def gpu_regions(self) -> Iterator[Slices]:
        """Yields a slice for each region that has a timed pass."""
        if not any(self._regions(frame)[0] for frame in self._frames):
            return
        for grid, placed in self._grids():
            names, ranges = zip(*map(self._regions, grid.frames), strict=True)
            rows = np.repeat(np.arange(len(names)), list(map(len, names)))
            edges = (np.concatenate(ranges) + rows[:, None] * grid.timed.shape[1]).ravel()
            end = _over_ranges(np.maximum, grid.end_ns, edges)
            begin = _over_ranges(np.minimum, np.where(grid.timed, grid.begin_ns, _NEVER), edges)
            sums = [_over_ranges(np.add, t, edges) for t in (grid.cost_ns, grid.eop_to_eop_ns)]
            timed = end > 0
            yield Slices(
                *placed(begin[timed], end[timed]),
                list(itertools.compress(itertools.chain(*names), timed.tolist())),
                _PASS_ARGS,
                [_numbers(grid)[rows[timed]], *(each[timed] for each in sums)],
            )

    def gpu_passes(self) -> Iterator[Slices]:
        """Yields a slice for each pass that has a time."""
        for grid, placed in self._grids():
            timed = grid.timed
            names: list[str] = []
            for frame in grid.frames:
                if frame.lost:
                    listed = enumerate(self._pass_names(frame))
                    names += [name for index, name in listed if index not in frame.lost]
                elif not frame.raw.lost:
                    names += self._pass_names(frame)
            numbers = np.repeat(_numbers(grid), timed.sum(axis=1))
            yield Slices(
                *placed(grid.begin_ns[timed], grid.end_ns[timed]),
                names,
                _PASS_ARGS,
                [numbers, grid.cost_ns[timed], grid.eop_to_eop_ns[timed]],
            )

    def _on_cpu(self, name: str, start_ms: float, duration_ms: float, args: str = "") -> Slice:
        begin = round((self._offset_ms + start_ms) * 1e6)
        return Slice(begin, max(0, round(duration_ms * 1e6)), self._quoted(name), f"{{{args}}}")

    def _grids(self) -> Iterator[tuple[PassGrid, "functools.partial[tuple[Floats, Floats]]"]]:
        for part, gpu_ns, trace_ns in self._aligned:
            for grid in grids(part):
                yield grid, functools.partial(_placed, gpu_ns, trace_ns)

    def _name_passes(self, frame: CheckedFrame) -> list[str]:
        return list(map(self._quoted, distinct_names(frame.raw.passes)))

    def _find_regions(self, frame: CheckedFrame) -> tuple[list[str], Any]:
        """Returns the names of a frame's regions, and a row for each.

        A row has the region's first pass, and the one after its last.
        """
        names, ranges = [], []
        tree = event_tree(frame) if any(info.regions for info in frame.raw.passes) else []
        for _, node in walk(tree):
            if isinstance(node, Region):
                inside = [e.index for _, e in walk(node.children) if isinstance(e, PassEvent)]
                names.append(self._quoted(node.name))
                ranges.append((inside[0], inside[-1] + 1))
        return names, np.array(ranges, np.intp).reshape(-1, 2)


def _placed(
    gpu_ns: int, trace_ns: int, begin: Nanoseconds, end: Nanoseconds
) -> tuple[Floats, Floats]:
    since = (begin - np.uint64(gpu_ns)).view(np.int64)
    return since.astype(float) + float(trace_ns), (end - begin).astype(float)


def _numbers(grid: PassGrid) -> Any:
    """Returns the frames' numbers as text, so that each is converted once and not for each pass."""
    return np.array([str(frame.raw.number) for frame in grid.frames], object)


def _over_ranges(combine: np.ufunc, cells: Nanoseconds, edges: Any) -> Nanoseconds:
    """Combines the cells of each range.

    `edges` holds each range's start and stop in turn. A spare cell lets one stop at the end.
    """
    combined: Nanoseconds = combine.reduceat(np.append(cells, np.uint64(0)), edges)[::2]
    return combined
