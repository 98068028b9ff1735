"""What a recorder keeps of one stream: its frames in order, its hitches and its marks."""

import bisect
import math
from collections import Counter, deque
from collections.abc import Iterator

from pyengine.analysis.lanes.trimming import Stretch
from pyengine.analysis.ledger import Ledger
from pyengine.capture.contents import Hitch
from pyengine.capture.model import LostReason, Mark, StreamInfo
from pyengine.frames.validity import CheckedFrame, Validator

#: Of the tracks that a live source sends, so much is kept beside those of the hitches.
_TRACKED_MS = 60_000
#: A frame's times may come this much later than its tracks.
FRAME_LAG_MS = 5000


def time_order(frame: CheckedFrame) -> tuple[float, int]:
    """Returns the key by which a stream's frames are sorted."""
    return frame.raw.cpu_start_ms, frame.raw.number


def _timed(frames: list[CheckedFrame]) -> int:
    return sum(frame.has_time for frame in frames)


class StreamHistory:
    """The checked frames of one stream."""

    def __init__(
        self, info: StreamInfo, clock_step_ns: int | None = None, ledger: Ledger | None = None
    ) -> None:
        self.info = info
        self.clock_step_ns = clock_step_ns
        self._frames: list[CheckedFrame] = []
        #: How many of the `frames` have a time.
        self.timed_count = 0
        #: Since the stream began, frames that have rolled off included.
        self.lost: Counter[LostReason] = Counter()
        #: Oldest first.
        self.hitches: list[Hitch] = []
        #: In the order in which they were told of.
        self.marks: deque[Mark] = deque()
        self._ledger = ledger or Ledger()

    @property
    def frames(self) -> list[CheckedFrame]:
        """Oldest first, whatever order they arrived in."""
        return self._frames

    @frames.setter
    def frames(self, frames: list[CheckedFrame]) -> None:
        self._frames, self.timed_count = frames, _timed(frames)

    def extend(self, frames: list[CheckedFrame]) -> None:
        """Appends later frames, which another history has already put in order and accounted."""
        self._frames += frames
        self.timed_count += _timed(frames)

    def frame(self, number: int) -> CheckedFrame | None:
        """The frame with this number, be it in the history or kept beside a hitch."""
        for checked in reversed(self.frames):
            if checked.raw.number == number:
                return checked
        for hitch in self.hitches:
            for raw in hitch.frames:
                if raw.number == number:
                    return Validator().check(raw)
        return None

    @property
    def last_frame_ms(self) -> float:
        """When its last frame began, counted from 1970."""
        if not self.frames:
            return -math.inf
        return self.info.cpu_origin_ms + self.frames[-1].raw.cpu_start_ms

    def tracked_stretches(self, now_ms: float) -> Iterator[Stretch]:
        """Yields the times whose tracks are kept: the minute up to `now_ms`, and each hitch."""
        origin_ms = self.info.cpu_origin_ms
        if self.frames and self.last_frame_ms >= now_ms - _TRACKED_MS:
            first_ms = origin_ms + self.frames[0].raw.cpu_start_ms
            yield max(first_ms, now_ms - _TRACKED_MS), self.last_frame_ms + FRAME_LAG_MS
        for hitch in (each for each in self.hitches if each.frames):
            first_ms, last_ms = (origin_ms + hitch.frames[at].cpu_start_ms for at in (0, -1))
            yield first_ms, last_ms + hitch.time_ms

    def add(self, checked: CheckedFrame, max_frames: int | None) -> None:
        """Puts a frame in its place in time, and drops the oldest beyond `max_frames`."""
        self._ledger.hold(checked.raw)
        if self.frames and time_order(checked) < time_order(self.frames[-1]):
            bisect.insort(self.frames, checked, key=time_order)
        else:
            self.frames.append(checked)
        self.timed_count += checked.has_time
        if checked.doubts_earlier:
            self.timed_count = _timed(self.frames)
        self.lost.update(checked.lost_reasons)
        if max_frames and len(self.frames) > max_frames:
            self.drop_oldest()

    def drop_oldest(self, count: int = 1) -> None:
        """Drops the oldest frames, and the marks that come before those that are left."""
        for checked in self.frames[:count]:
            self._ledger.release(checked.raw)
            self.timed_count -= checked.has_time
        del self.frames[:count]
        oldest = self.frames[0].raw.number if self.frames else math.inf
        while self.marks and self.marks[0].by_end < oldest:
            self._ledger.release_mark(self.marks.popleft())

    def add_mark(self, mark: Mark) -> None:
        """Keeps a wait or a measure. Hitches among lone submits go, since runs are judged."""
        self._ledger.hold_mark(mark)
        self.marks.append(mark)
        if self.hitches and all(raw.submit for hitch in self.hitches for raw in hitch.frames):
            self.set_hitches([])

    def set_hitches(self, hitches: list[Hitch]) -> None:
        """Replaces the hitches, and counts the room that their frames take."""
        for change, listed in ((self._ledger.hold, hitches), (self._ledger.release, self.hitches)):
            for raw in (raw for hitch in listed for raw in hitch.frames):
                change(raw)
        self.hitches = hitches
