"""The frames in which a hitch was made, and those around them that show what is usual."""

import statistics
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from pyengine.capture.contents import Hitch, HitchQuantity
from pyengine.capture.model import CpuEvent, CpuEventKind, RawFrame, StreamInfo
from pyengine.frames.validity import CheckedFrame, Validator

#: A page runs so many frames ahead of the GPU process before that holds it back.
REACH_FRAMES = 3

Key = TypeVar("Key", bound=Hashable)


class Window:
    """Splits the frames that a hitch has kept. Moments count in milliseconds from 1970."""

    def __init__(self, hitch: Hitch, stream: StreamInfo) -> None:
        self.hitch, self.stream = hitch, stream
        frames = list(map(Validator().check, hitch.frames))
        late = next(at for at, each in enumerate(frames) if each.raw.number == hitch.frame)
        is_gap = hitch.quantity is HitchQuantity.FRAME_GAP
        last = late - is_gap
        # The page's thread may also hold a frame up between its submit and the browser's flush.
        first = max(0, late - (is_gap or hitch.quantity is HitchQuantity.GPU_GAP))
        if hitch.quantity is not HitchQuantity.CPU_TIME:
            near = range(max(0, late - REACH_FRAMES), first)
            first = next((at for at in near if makes_pipelines(frames[at].raw)), first)
        #: The frames whose work can have made it late, and the others.
        self.frames = frames[first : last + 1]
        self.before, self.after = frames[:first], frames[last + 1 :]
        self.start_ms = self.moment_of(frames[first])
        own_end_ms = self.moment_of(frames[last]) + hitch.time_ms
        self.end_ms = self.moment_of(self.after[0]) if self.after else own_end_ms
        #: Until when the GPU process's work can have held the frame up.
        self.reach_ms = max(self.end_ms, own_end_ms)

    def moment_of(self, frame: CheckedFrame) -> float:
        """Returns when a frame began."""
        return self.stream.cpu_origin_ms + frame.raw.cpu_start_ms

    def events(self, kind: CpuEventKind) -> list[CpuEvent]:
        """Returns the events of a kind. One that comes between frames is in the later one."""
        ends_ms = self.end_ms - self.stream.cpu_origin_ms
        between = [e for f in self.after[:1] for e in f.raw.cpu_events if e.start_ms < ends_ms]
        own = [event for frame in self.frames for event in frame.raw.cpu_events]
        return [event for event in (*own, *between) if event.kind is kind]

    def usual(self, amount: Callable[[CheckedFrame], float | None]) -> float:
        """Returns the median of an amount in the frames before, of those that have one."""
        return median_of(map(amount, self.before or self.after))

    def beyond_usual(
        self, amounts: Callable[[CheckedFrame], Mapping[Key, float]]
    ) -> dict[Key, float]:
        """Returns how far each amount, added up over the window, exceeds its usual value."""
        around = [found for frame in self.before or self.after if (found := amounts(frame))]
        excess: dict[Key, float] = {}
        for frame in self.frames:
            for key, amount in amounts(frame).items():
                usual = median_of(each.get(key, 0) for each in around)
                excess[key] = excess.get(key, 0) + amount - usual
        return excess


def median_of(values: Iterable[float | None]) -> float:
    """Returns the median of the values that are known, or 0."""
    return statistics.median([value for value in values if value is not None] or [0])


def makes_pipelines(raw: RawFrame) -> bool:
    """Returns whether the frame made a pipeline or a shader module, or received one."""
    return any(event.kind is CpuEventKind.PIPELINE for event in raw.cpu_events)
