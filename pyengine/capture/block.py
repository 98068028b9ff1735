"""A block of frames as JSON: the one form that frames take in messages and in files.

    {"origin": "1798177453003800608",
     "passes": [{"name": "shadow", "type": "shadow", ...}, ...],
     "layouts": [[0, 1, 2], ...],
     "frames": [{"number": 7, "layout": 0, "stamps": [0, 18400, null, null, ...],
                 "cpu_ms": [start, encode, submit, read]}, ...]}

A layout lists a frame's passes as indices into `passes`. Timestamps are offsets from `origin`,
which is text because real clocks are beyond what a JavaScript number holds; null stands for a
query that read 0. A frame may also have `markers`, `lost`, `untimed` (pairs of pass index and
reason), `cpu_events`, `work_revision`, `earlier_end`, `submit`, `cpu_after_ms`, `cpu_idle_ms`,
`cpu_wait_ms`, `overdue_ms`, `recorded_for_replay` and `usage` (see `usage_rows`).
"""

import contextlib
import functools
import json
from array import array
from collections.abc import Sequence
from typing import Any

from pyengine.capture.codec import INTEGER_LIMIT, DecodeError, decode, encode, mismatch
from pyengine.capture.model import CpuEvent, LoneSubmit, LostReason, PassInfo, RawFrame
from pyengine.capture.usage import Usage
from pyengine.capture.usage_rows import decode_usage, encode_usage

Layout = tuple[PassInfo, ...]

_CPU_LIMIT_MS = 1e15
_MOST_PASSES_CACHED = 4096
#: The fields of a frame that are written as they are, unless they are 0 or false.
_OPTIONAL_FIELDS: dict[str, type] = {
    "work_revision": int,
    "cpu_after_ms": float,
    "cpu_idle_ms": float,
    "cpu_wait_ms": float,
    "overdue_ms": float,
    "recorded_for_replay": bool,
}

# The engine sends the same passes in every batch, on the thread that it is measuring.
_encode_pass = functools.lru_cache(maxsize=1024)(encode)


def encode_block(frames: Sequence[RawFrame]) -> dict[str, Any]:
    """Returns the frames as the JSON value of a block."""
    origin = next((stamp for frame in frames for stamp in frame.stamps if stamp), 0)
    passes: dict[PassInfo, int] = {}
    layouts: dict[tuple[int, ...], int] = {}
    # Hashing every pass of every frame would cost more than all the rest.
    layout_by_identity: dict[int, int] = {}
    rows = []
    usage = Usage()
    for frame in frames:
        layout = layout_by_identity.get(id(frame.passes))
        if layout is None:
            indices = tuple(passes.setdefault(info, len(passes)) for info in frame.passes)
            layout = layouts.setdefault(indices, len(layouts))
            layout_by_identity[id(frame.passes)] = layout
        rows.append(_encode_frame(frame, layout, origin))
        if frame.usage:
            rows[-1]["usage"], usage = encode_usage(frame.usage, usage.holdings), frame.usage
    return {
        "origin": str(origin),
        "passes": [_encode_pass(info) for info in passes],
        "layouts": [list(indices) for indices in layouts],
        "frames": rows,
    }


def _encode_frame(frame: RawFrame, layout: int, origin: int) -> dict[str, Any]:
    row: dict[str, Any] = {
        "number": frame.number,
        "layout": layout,
        "stamps": [stamp - origin if stamp else None for stamp in frame.stamps],
        "cpu_ms": [frame.cpu_start_ms, frame.cpu_encode_ms, frame.cpu_submit_ms, frame.cpu_read_ms],
    }
    if frame.markers:
        row["markers"] = [stamp - origin if stamp else None for stamp in frame.markers]
    if frame.lost:
        row["lost"] = frame.lost.value
    if frame.untimed:
        row["untimed"] = encode(list(frame.untimed.items()))
    if frame.cpu_events:
        row["cpu_events"] = encode(frame.cpu_events)
    if frame.earlier_end_ns:
        row["earlier_end"] = frame.earlier_end_ns - origin
    if frame.submit:
        row["submit"] = encode(frame.submit)
    for name in _OPTIONAL_FIELDS:
        if value := getattr(frame, name):
            row[name] = value
    return row


def decode_block(data: Any, where: str) -> list[RawFrame]:
    """Returns a block's frames. Raises `DecodeError`, with a place that starts at `where`."""
    if not isinstance(data, dict):
        raise mismatch(where, "an object", data)
    text = decode(str, data.get("origin"), f"{where}.origin")
    if not (text.isascii() and text.isdigit() and len(text) <= 20 and int(text) < INTEGER_LIMIT):
        raise mismatch(f"{where}.origin", "a 64-bit count of nanoseconds, as text", text)
    passes = _decode_passes(data.get("passes"), f"{where}.passes")
    layouts = [
        tuple(_pick(passes, index, f"{where}.layouts[{number}]") for index in indices)
        for number, indices in enumerate(
            decode(list[list[Any]], data.get("layouts"), f"{where}.layouts")
        )
    ]
    rows = data.get("frames")
    if not isinstance(rows, list):
        raise mismatch(f"{where}.frames", "a list", rows)
    origin = int(text)
    frames = [
        _decode_frame(row, layouts, origin, f"{where}.frames[{index}]")
        for index, row in enumerate(rows)
    ]
    usage = Usage()
    for index, (frame, row) in enumerate(zip(frames, rows, strict=True)):
        if row.get("usage"):
            frame.usage = usage = decode_usage(
                row["usage"], usage, f"{where}.frames[{index}].usage"
            )
    return frames


def _decode_passes(data: Any, where: str) -> list[PassInfo]:
    """Decodes a list of passes, through a cache.

    A live source sends the same ones in every batch, and checking them is most of its cost.
    """
    if isinstance(data, list) and len(data) <= _MOST_PASSES_CACHED:
        # Whatever is wrong with them is said below, with its place.
        with contextlib.suppress(DecodeError, RecursionError):
            if len(text := json.dumps(data)) <= _MOST_PASSES_CACHED * 1024:
                return _passes_from_json(text)
    return decode(list[PassInfo], data, where)


@functools.lru_cache(maxsize=4)
def _passes_from_json(text: str) -> list[PassInfo]:
    return decode(list[PassInfo], json.loads(text), "")


def _pick(items: list[Any], index: Any, where: str) -> Any:
    if type(index) is not int or not 0 <= index < len(items):
        raise mismatch(where, f"an index below {len(items)}", index)
    return items[index]


def _decode_frame(row: Any, layouts: list[Layout], origin: int, where: str) -> RawFrame:
    if not isinstance(row, dict):
        raise mismatch(where, "an object", row)
    passes = _pick(layouts, row.get("layout"), f"{where}.layout")
    lost = decode(LostReason, row["lost"], f"{where}.lost") if row.get("lost") else None
    count = 0 if lost else 2 * len(passes)
    frame = RawFrame(
        decode(int, row.get("number"), f"{where}.number"),
        passes,
        _decode_stamps(row.get("stamps"), count, origin, f"{where}.stamps"),
        *_decode_cpu_times(row.get("cpu_ms"), f"{where}.cpu_ms"),
        lost=lost,
    )
    if row.get("markers"):
        begin, end = _decode_stamps(row["markers"], 2, origin, f"{where}.markers")
        frame.markers = (begin, end)
    if row.get("untimed"):
        pairs = decode(list[tuple[int, LostReason]], row["untimed"], f"{where}.untimed")
        if not all(0 <= index < len(passes) for index, _ in pairs):
            raise DecodeError(f"{where}.untimed names a pass that the frame does not have")
        frame.untimed = dict(pairs)
    if row.get("cpu_events"):
        frame.cpu_events = decode(tuple[CpuEvent, ...], row["cpu_events"], f"{where}.cpu_events")
    if "earlier_end" in row:
        (end,) = _decode_stamps([row["earlier_end"]], 1, origin, f"{where}.earlier_end")
        frame.earlier_end_ns = end
    if row.get("submit"):
        frame.submit = decode(LoneSubmit, row["submit"], f"{where}.submit")
    for name, kind in _OPTIONAL_FIELDS.items():
        if row.get(name):
            setattr(frame, name, decode(kind, row[name], f"{where}.{name}"))
    return frame


def _decode_stamps(offsets: Any, count: int, origin: int, where: str) -> Sequence[int]:
    if not isinstance(offsets, list) or len(offsets) != count:
        raise mismatch(where, f"a list of {count} timestamps", offsets)
    try:
        return array("Q", [0 if offset is None else origin + offset for offset in offsets])
    except (TypeError, OverflowError):
        raise DecodeError(f"{where} should hold whole nanoseconds on a 64-bit clock") from None


def _decode_cpu_times(
    times: Any, where: str
) -> tuple[float, float | None, float | None, float | None]:
    if isinstance(times, list) and len(times) == 4 and times[0] is not None:
        for time in times:
            if time is not None and not (type(time) in (int, float) and abs(time) < _CPU_LIMIT_MS):
                break
        else:
            return times[0], times[1], times[2], times[3]
    raise mismatch(where, "the start, encode, submit and read times", times)
