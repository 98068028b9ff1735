"""A capture as Chrome trace events."""

import functools
import itertools
import json
from array import array
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyengine.analysis.export.bulk import formatted
from pyengine.analysis.export.lanes import LaneSlices
from pyengine.analysis.export.slices import Slice, Slices, StreamSlices, batched, run_slices
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture import codec
from pyengine.frames.timeline import lanes_in_order
from pyengine.frames.validity import CheckedFrame, Validator

_LEAD_IN_MS = 1
_SPANS_AT_ONCE = 8192

#: By its name, the function that makes the slices of a track.
_Tracks = Mapping[str, Callable[[], Iterator[Slices]]]


def chrome_trace(recorder: Recorder) -> Iterator[str]:
    """Yields Chrome trace events, for Perfetto and DevTools. All tracks share one time axis.

    Each stream is a process, and one more has the page's threads and the browser's work.
    """
    streams = [history for history in recorder.streams if history.frames]
    frames = [_with_hitch_frames(history) for history in streams]
    # Viewers drop what comes before time 0, and a frame's first uploads precede the frame.
    starts_ms = (
        history.info.cpu_origin_ms + start_ms
        for history, kept in zip(streams, frames, strict=True)
        for frame in kept
        for start_ms in (frame.raw.cpu_start_ms, *(e.start_ms for e in frame.raw.cpu_events))
    )
    marks_ms = (h.info.cpu_origin_ms + mark.start_ms for h in streams for mark in h.marks)
    lanes = LaneSlices(recorder.lanes)
    zero_ms = min(itertools.chain(starts_ms, marks_ms, lanes.starts_ms()), default=0) - _LEAD_IN_MS
    runs = run_slices(recorder, zero_ms)
    yield '{"traceEvents":[\n'
    for pid, (history, kept) in enumerate(zip(streams, frames, strict=True), 1):
        if pid > 1:
            yield ",\n"
        offset_ms = history.info.cpu_origin_ms - zero_ms
        yield from _stream_events(history, kept, runs[history], pid, offset_ms)
    stacks = lanes.stacks(zero_ms)
    if any((others := stacks | lanes.spans(zero_ms)).values()):
        yield ",\n" * bool(streams)
        tracks = {name: functools.partial(batched, slices) for name, slices in others.items()}
        yield from _process_events("The page and the browser", len(streams) + 1, tracks, stacks)
    about = {
        "gpulens": codec.encode(recorder.conditions),
        "alignment": "The offset between GPU and CPU times is an estimate.",
    }
    yield f'\n],"displayTimeUnit":"ns","metadata":{json.dumps(about)}}}\n'


def _with_hitch_frames(history: StreamHistory) -> list[CheckedFrame]:
    first = history.frames[0].raw.number
    older = {raw.number: raw for h in history.hitches for raw in h.frames if raw.number < first}
    return [Validator().check(older[number]) for number in sorted(older)] + history.frames


def _stream_events(
    history: StreamHistory,
    frames: list[CheckedFrame],
    runs: list[Slice],
    pid: int,
    cpu_offset_ms: float,
) -> Iterator[str]:
    info = history.info
    adapter = info.adapter.name + (", software" if info.adapter.software else "")
    slices = StreamSlices(history, frames, cpu_offset_ms)
    tracks: _Tracks = {
        "Hitches": slices.hitches,
        "Runs": functools.partial(batched, runs),
        "CPU frames": slices.cpu_frames,
        "CPU events": slices.cpu_events,
        "CPU waits and measures": slices.cpu_waits,
        "GPU frames": slices.gpu_frames,
        "GPU regions": slices.gpu_regions,
        "GPU passes": slices.gpu_passes,
    }
    return _process_events(f"{info.target or info.id} ({adapter})", pid, tracks)


def _process_events(
    process: str, pid: int, tracks: _Tracks, nested: Container[str] = ()
) -> Iterator[str]:
    """Yields the events of one process.

    Each but the first begins with its separator. Slices that overlap get threads of their own.

    That is not so in the tracks that are `nested`, which a viewer draws as a flame chart.
    """
    yield _metadata("process_name", pid, 0, name=process)
    tid = pid * 1_000_000
    for track, batches in tracks.items():
        lanes = _lanes(batches(), nested=track in nested)
        threads = range(tid, tid + int(lanes.max(initial=-1)) + 1)
        for lane, thread in enumerate(threads, 1):
            name = f"{track} {lane}" if len(threads) > 1 else track
            yield ",\n" + _metadata("thread_name", pid, thread, name=name)
            yield ",\n" + _metadata("thread_sort_index", pid, thread, sort_index=thread)
        start = f',\n{{"ph":"X","cat":"{track[:3].lower()}","name":%s,"pid":{pid},"tid":%s,'
        ids = np.array(list(map(str, threads)), object)
        for begin, duration, names, args, values in batches():
            own, lanes = lanes[: len(names)], lanes[len(names) :]
            columns: list[Any] = [names, ids[own], begin / 1000, duration / 1000, *values]
            yield formatted(
                f'{start}"ts":%.3f,"dur":%.3f,"args":{args}}}',
                *(each.tolist() if isinstance(each, np.ndarray) else each for each in columns),
            )
        tid = threads.stop


def _lanes(batches: Iterator[Slices], *, nested: bool) -> NDArray[np.int32]:
    """Returns each slice's lane.

    `assign_lanes` is slow, so only the slices that overlap another go through it.
    """
    begins, ends = array("d"), array("d")
    for batch in batches:
        begins.frombytes(batch.begin_ns.tobytes())
        ends.frombytes((batch.begin_ns + batch.duration_ns).tobytes())
    begin, end = np.frombuffer(begins), np.frombuffer(ends)
    lanes = np.zeros(len(begin), np.int32)
    if nested or (begin[1:] >= end[:-1]).all():
        return lanes
    order = np.lexsort((end, begin))
    begin[:], end[:] = begin[order], end[order]
    crowded = np.zeros(len(begin) + 1, np.bool_)
    crowded[1:-1] = begin[1:] < np.maximum.accumulate(end[:-1])
    crowded = crowded[:-1] | crowded[1:]
    parts = (slice(at, at + _SPANS_AT_ONCE) for at in range(0, len(begin), _SPANS_AT_ONCE))
    spans = itertools.chain.from_iterable(
        zip(begin[part][crowded[part]].tolist(), end[part][crowded[part]].tolist(), strict=True)
        for part in parts
    )
    lanes[order[crowded]] = np.fromiter(lanes_in_order(spans), np.int32)
    return lanes


def _metadata(kind: str, pid: int, tid: int, **args: object) -> str:
    event = {"ph": "M", "cat": "__metadata", "name": kind, "pid": pid, "tid": tid, "ts": 0}
    return codec.dump_json(event | {"args": args})
