"""The results and the losses that a `TimingManager` has seen."""

import bisect
from collections import Counter

from pyengine.capture.model import LostReason, RawFrame
from pyengine.frames.validity import Validator
from pyengine.timing.results import FrameTiming, frame_timing


class History:
    """The latest results in frame order, whatever order the readbacks finish in."""

    def __init__(self, size: int) -> None:
        self.frames: list[FrameTiming] = []
        self.lost: Counter[LostReason] = Counter()
        self.validator = Validator()
        self._size = size
        self._order: list[int] = []

    def add(self, raw: RawFrame, frame_number: int) -> FrameTiming | None:
        """Checks a frame, and keeps and returns its result. None if it has no time."""
        checked = self.validator.check(raw)
        self.lost.update(checked.lost_reasons)
        timing = frame_timing(checked, frame_number, raw.cpu_read_ms or 0.0)
        if timing:
            place = bisect.bisect(self._order, raw.number)
            self._order.insert(place, raw.number)
            self.frames.insert(place, timing)
            del self._order[: -self._size], self.frames[: -self._size]
        return timing
