"""Which of a recorder's streams to show, and which belong together."""

import copy
from collections import deque

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.model import StreamCause

_ACTIVE_MS = 2000


def newest_active(recorder: Recorder) -> StreamHistory | None:
    """Returns the last stream to open among those still drawing, so that two do not alternate."""
    last_ms = {
        stream: stream.info.cpu_origin_ms + stream.frames[-1].raw.cpu_start_ms
        for stream in recorder.streams
        if stream.frames
    }
    if not last_ms:
        return recorder.streams[-1] if recorder.streams else None
    now_ms = max(last_ms.values())
    return [stream for stream, at_ms in last_ms.items() if at_ms > now_ms - _ACTIVE_MS][-1]


def lineage_of(stream: StreamHistory | None, recorder: Recorder) -> list[StreamHistory]:
    """Returns this stream and those that it continues or that continue it, as after device loss."""
    if stream is None or not stream.frames:
        return [stream] if stream else []
    lineages: list[list[StreamHistory]] = []
    for each in recorder.streams:
        if lineages and each.frames and _carries_on(lineages[-1][-1], each):
            lineages[-1].append(each)
        elif each.frames:
            lineages.append([each])
    return next(lineage for lineage in lineages if stream in lineage)


def after(stream: StreamHistory, number: int) -> StreamHistory:
    """Returns a copy of the stream for reading, with only the frames after this number."""
    later = copy.copy(stream)
    later.frames = [frame for frame in stream.frames if frame.raw.number > number]
    oldest = later.frames[0].raw.number if later.frames else number + 1
    later.marks = deque(mark for mark in stream.marks if mark.by_end >= oldest)
    return later


def _carries_on(earlier: StreamHistory, later: StreamHistory) -> bool:
    return (
        later.info.cause in (StreamCause.DEVICE_LOSS, StreamCause.CLOCK_RESET)
        and earlier.info.adapter == later.info.adapter
        and earlier.frames[-1].raw.number < later.frames[0].raw.number
    )
