"""How the devices of a recording stand to one another: side by side, or one after another."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyengine.analysis.runs import is_animated
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.model import RawFrame, StreamCause

#: Frames arrive in batches, so devices that work side by side begin and end up to this far apart.
_SKEW_MS = 1000
#: A device with fewer frames did one job, which is no part of a usual frame.
_FEWEST_FRAMES = 3


class Span(NamedTuple):
    """An interval in milliseconds since 1970, so that a page and its workers share a clock."""

    first_ms: float
    last_ms: float

    def overlaps(self, other: "Span") -> bool:
        """Returns whether the two intervals have a moment in common."""
        return self.first_ms <= other.last_ms and other.first_ms <= self.last_ms


class Stretch(NamedTuple):
    """Some consecutive frames of one stream. Never empty."""

    stream: StreamHistory
    frames: list[RawFrame]

    def time_ms(self, frame: RawFrame) -> float:
        """Returns when one of the frames began, in milliseconds since 1970."""
        return self.stream.info.cpu_origin_ms + frame.cpu_start_ms

    @property
    def span(self) -> Span:
        """The interval from the first frame's start to the last frame's start."""
        return Span(self.time_ms(self.frames[0]), self.time_ms(self.frames[-1]))


def stretches_of(streams: Iterable[StreamHistory]) -> list[Stretch]:
    """Returns a stretch of all the frames of each stream that has any."""
    return [Stretch(each, [f.raw for f in each.frames]) for each in streams if each.frames]


def sessions(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """Groups stretches so that they cover the recording once, preferring those listed first.

    A reload begins a new session, and so does another animation. Devices that each do a job and
    make way for the next share one.
    """
    chosen: list[tuple[Span, Stretch]] = []
    for stretch in stretches:
        chosen += [(part.span, part) for part in _outside(stretch, [span for span, _ in chosen])]
    found: list[list[Stretch]] = []
    for _, part in sorted(chosen, key=lambda item: item[0]):
        if found and _carries_on(found[-1][-1].stream, part.stream):
            found[-1].append(part)
        else:
            found.append([part])
    return found


def _outside(stretch: Stretch, spans: Sequence[Span]) -> list[Stretch]:
    whole = stretch.span
    taken = [span for span in spans if span.overlaps(whole)]
    if not taken:
        return [stretch]

    def is_free(frame: RawFrame) -> bool:
        time_ms = stretch.time_ms(frame)
        return not any(span.first_ms <= time_ms <= span.last_ms for span in taken)

    groups = itertools.groupby(stretch.frames, is_free)
    parts = [Stretch(stretch.stream, list(frames)) for free, frames in groups if free]
    return [part for part in parts if part.span.last_ms - part.span.first_ms > _SKEW_MS]


def _carries_on(earlier: StreamHistory, later: StreamHistory) -> bool:
    if later.info.cause is StreamCause.CLOCK_RESET:
        return True
    animated = is_animated(earlier.frames) or is_animated(later.frames)
    return not animated and later.info.cause is not StreamCause.RELOAD


def beside(counted: Sequence[Stretch], streams: Iterable[StreamHistory]) -> list[list[Stretch]]:
    """The other devices that worked during `counted`. Those in one list follow one another."""
    own, spans = {each.stream for each in counted}, [each.span for each in counted]
    lanes: list[list[Stretch]] = []
    others = stretches_of(stream for stream in streams if stream not in own)
    for other in sorted(others, key=lambda each: each.span):
        if any(map(other.span.overlaps, spans)):
            lane = next((lane for lane in lanes if not lane[-1].span.overlaps(other.span)), None)
            if lane is None:
                lanes.append(lane := [])
            lane.append(other)
    return [lane for lane in lanes if sum(len(each.frames) for each in lane) >= _FEWEST_FRAMES]
