"""Captures in the formats that other tools read."""

import csv
import functools
import io
import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.run_summary import Shape, summarize_runs, waits_ms
from pyengine.capture import codec
from pyengine.capture.file import bulk_allocation
from pyengine.capture.labels import spelled_out
from pyengine.frames.durations import frame_totals
from pyengine.frames.timeline import (
    Region,
    align,
    assign_lanes,
    event_tree,
    pass_events,
    split_at_jumps,
    walk,
)
from pyengine.frames.validity import CheckedFrame, Validator

_TRACKS = (
    "Runs",
    "CPU frames",
    "CPU events",
    "CPU waits and measures",
    "GPU frames",
    "GPU regions",
    "GPU passes",
)
_RUNS, _CPU_FRAMES, _CPU_EVENTS, _CPU_WAITS, _GPU_FRAMES, _GPU_REGIONS, _GPU_PASSES = _TRACKS
_LEAD_IN_MS = 1

_CSV_COLUMNS = (
    *("stream", "frame", "index", "name", "type", "regions", "begin_ns", "end_ns"),
    *("duration_ns", "eop_to_eop_ns", "cost_ns", "lost"),
)
# A spreadsheet may take anything that starts with no letter for a formula or a number, and
# these for a truth value or a date.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d",
    re.IGNORECASE,
)
# Where the separator is taken to be a semicolon or a tab, quotes do not hold a label together, and
# each piece begins a cell. A bare number at the label's end has nothing in it to compute.
_FORMULA_PIECE = re.compile(r'(?<=[;\t\n])(?=[ "]*[=+\-@](?!\d*\Z))')


class _Slice(NamedTuple):
    begin_ns: int
    end_ns: int
    #: Both as JSON text: building millions of events as dictionaries takes several times as long.
    name: str
    args: str


def chrome_trace(recorder: Recorder) -> str:
    """Chrome trace events, for Perfetto and DevTools. Each stream is a process."""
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
    zero_ms = min(itertools.chain(starts_ms, marks_ms), default=0) - _LEAD_IN_MS
    runs = _run_slices(recorder, zero_ms)
    events: list[str] = []
    with bulk_allocation():
        for pid, (history, kept) in enumerate(zip(streams, frames, strict=True), 1):
            offset_ms = history.info.cpu_origin_ms - zero_ms
            events += _stream_events(history, kept, runs[history], pid, offset_ms)
    about = {
        "gpulens": codec.encode(recorder.conditions),
        "alignment": "The offset between GPU and CPU times is an estimate.",
    }
    body = ",\n".join(events)
    return f'{{"traceEvents":[\n{body}\n],"displayTimeUnit":"ns","metadata":{json.dumps(about)}}}\n'


def _with_hitch_frames(history: StreamHistory) -> list[CheckedFrame]:
    first = history.frames[0].raw.number
    older = {raw.number: raw for h in history.hitches for raw in h.frames if raw.number < first}
    return [Validator().check(older[number]) for number in sorted(older)] + history.frames


def _run_slices(recorder: Recorder, zero_ms: float) -> dict[StreamHistory, list[_Slice]]:
    """By the stream in which each run begins."""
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
            begin, end = (round((ms - zero_ms) * 1e6) for ms in (run.start_ms, run.end_ms))
            item = _Slice(begin, end, json.dumps(name), codec.dump_json(args))
            slices[run.submits[0].stream].append(item)
    return defaultdict(list, {stream: sorted(items) for stream, items in slices.items()})


def _stream_events(
    history: StreamHistory,
    frames: list[CheckedFrame],
    runs: list[_Slice],
    pid: int,
    cpu_offset_ms: float,
) -> Iterator[str]:
    info = history.info
    adapter = info.adapter.name + (", software" if info.adapter.software else "")
    yield _metadata("process_name", pid, 0, name=f"{info.target or info.id} ({adapter})")
    tracks = _cpu_slices(history, frames, cpu_offset_ms) | {_RUNS: runs}
    for run in split_at_jumps(frames):
        for track, slices in _gpu_slices(run, cpu_offset_ms).items():
            tracks.setdefault(track, []).extend(slices)
    tid = pid * 1_000_000
    for track in _TRACKS:
        slices = tracks.get(track, [])
        lanes = assign_lanes([(item.begin_ns, item.end_ns) for item in slices])
        lane_count = len(set(lanes))
        for lane in range(lane_count):
            name = f"{track} {lane + 1}" if lane_count > 1 else track
            yield _metadata("thread_name", pid, tid + lane, name=name)
            yield _metadata("thread_sort_index", pid, tid + lane, sort_index=tid + lane)
        category = track[:3].lower()
        for (begin, end, name, args), index in zip(slices, lanes, strict=True):
            thread = tid + (index or 0)
            yield (
                f'{{"ph":"X","cat":"{category}","name":{name},"pid":{pid},"tid":{thread},'
                f'"ts":{begin / 1000:.3f},"dur":{(end - begin) / 1000:.3f},"args":{args}}}'
            )
        tid += lane_count


def _metadata(kind: str, pid: int, tid: int, **args: object) -> str:
    event = {"ph": "M", "cat": "__metadata", "name": kind, "pid": pid, "tid": tid, "ts": 0}
    return codec.dump_json(event | {"args": args})


def _cpu_slices(
    history: StreamHistory, frames: list[CheckedFrame], offset_ms: float
) -> dict[str, list[_Slice]]:
    tracks: defaultdict[str, list[_Slice]] = defaultdict(list)

    def add(track: str, name: str, start_ms: float, duration_ms: float, args: object) -> None:
        begin = round((offset_ms + start_ms) * 1e6)
        end = begin + max(0, round(duration_ms * 1e6))
        tracks[track].append(_Slice(begin, end, json.dumps(name), codec.dump_json(args)))

    hitches = {hitch.frame: hitch for hitch in history.hitches}
    for frame in frames:
        raw = frame.raw
        args: dict[str, object] = {"frame": raw.number}
        if not frame.complete:
            args["lost"] = ", ".join(sorted(set(frame.lost_reasons)))
        if raw.number in hitches:
            args["hitch"] = hitches[raw.number].cause
        if raw.cpu_encode_ms is not None:
            add(_CPU_FRAMES, "encode", raw.cpu_start_ms, raw.cpu_encode_ms, args)
        for event in raw.cpu_events:
            args = {"frame": raw.number, "size_bytes": event.size_bytes, "count": event.count}
            add(_CPU_EVENTS, f"{event.kind}: {event.name}", event.start_ms, event.duration_ms, args)
    for mark in history.marks:
        name = f"{mark.kind}: {mark.name}" if mark.name else str(mark.kind)
        add(_CPU_WAITS, name, mark.start_ms, mark.end_ms - mark.start_ms, {})
    return tracks


def _gpu_slices(frames: list[CheckedFrame], cpu_offset_ms: float) -> dict[str, list[_Slice]]:
    alignment = align(frames)
    if alignment is None:
        return {}
    shift = round((alignment.cpu_anchor_ms + cpu_offset_ms) * 1e6) - alignment.gpu_anchor_ns
    quoted = functools.lru_cache(maxsize=4096)(json.dumps)
    tracks: defaultdict[str, list[_Slice]] = defaultdict(list)
    for frame in frames:
        totals = frame_totals(frame.spans, frame.earlier_end_ns)
        if totals is None:
            continue
        number, begin = frame.raw.number, totals.begin_ns + shift
        args = codec.dump_json(
            {"frame": number, "total_ns": totals.total_ns, "complete": frame.complete}
        )
        name = '"submit"' if frame.raw.submit else '"frame"'
        tracks[_GPU_FRAMES].append(_Slice(begin, begin + totals.span_ns, name, args))
        for _, node in walk(event_tree(frame)):
            if times := node.times:
                args = (
                    f'{{"frame":{number},"cost_ns":{times.cost_ns},'
                    f'"eop_to_eop_ns":{times.eop_to_eop_ns}}}'
                )
                tracks[_GPU_REGIONS if isinstance(node, Region) else _GPU_PASSES].append(
                    _Slice(times.begin_ns + shift, times.end_ns + shift, quoted(node.name), args)
                )
    return tracks


def csv_table(recorder: Recorder) -> str:
    """A row for each pass of each frame. The leading BOM tells Excel that it is UTF-8."""
    text = io.StringIO()
    text.write("\ufeff")
    csv.writer(text).writerow(_CSV_COLUMNS)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for history in recorder.streams:
        writer.writerows(_csv_rows(history))
    return text.getvalue()


def _csv_rows(history: StreamHistory) -> Iterator[tuple[object, ...]]:
    # A spreadsheet keeps 15 digits, and a GPU's clock has 19.
    origin = min((span[0] for f in history.frames for span in f.spans if span), default=0)
    stream = _as_text(history.info.id)
    as_text = functools.lru_cache(maxsize=4096)(_as_text)
    for frame in history.frames:
        for event in pass_events(frame):
            times: tuple[int | None, ...] = (None,) * 5
            if t := event.times:
                times = (t.begin_ns - origin, t.end_ns - origin, t.duration_ns)
                times += (t.eop_to_eop_ns, t.cost_ns)
            labels = as_text(event.name), event.info.type, as_text(" / ".join(event.info.regions))
            yield stream, frame.raw.number, event.index, *labels, *times, event.lost


def _as_text(label: str) -> str:
    label = _FORMULA_PIECE.sub("'", spelled_out(label, keep="\t\n"))
    return f"'{label}" if _NOT_TEXT.match(label) else label
