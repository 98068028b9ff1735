"""The frames that the probes have announced and not yet sent.

A worker or a process can end with no warning. What it owes then is all that is left of its last
frames: the draft of each that it had read back, and a lost frame for each of the others.
"""

from collections import defaultdict
from collections.abc import Iterable

from pyengine.capture.codec import DecodeError
from pyengine.capture.model import LostReason, RawFrame

#: Frames and their passes, together.
MAX_OWED = 2**20

#: A stream's id, and a frame's number in it.
FrameKey = tuple[str, int]


class OwedFrames:
    """The best that is known of each announced frame, until the frame itself arrives."""

    def __init__(self) -> None:
        self._streams: defaultdict[str, dict[int, RawFrame]] = defaultdict(dict)
        #: Written off while their probe was alive, so that it may still send them.
        self._written_off: set[FrameKey] = set()
        self._size = 0

    def announce(self, stream: str, frames: Iterable[tuple[int, float]]) -> None:
        """Notes frames that were submitted, each by its number and its CPU start."""
        for number, start_ms in frames:
            self._hold(stream, RawFrame(number, (), (), start_ms, lost=LostReason.ABANDONED))

    def draft(self, stream: str, frames: Iterable[RawFrame]) -> None:
        """Keeps early versions of frames that are still owed."""
        for frame in frames:
            if frame.number in self._streams[stream]:
                self._hold(stream, frame)

    def pay(self, stream: str, frames: list[RawFrame]) -> list[RawFrame]:
        """Marks frames as arrived, and returns those that were not written off already."""
        for frame in frames:
            self._release(stream, frame.number)
        return [frame for frame in frames if (stream, frame.number) not in self._written_off]

    def keys(self) -> list[FrameKey]:
        """Returns the stream and the number of every frame that is still owed."""
        return [(stream, number) for stream, frames in self._streams.items() for number in frames]

    def is_missing(self, key: FrameKey) -> bool:
        """Whether nothing has come for the frame, not even a draft."""
        frame = self._streams[key[0]].get(key[1])
        return frame is not None and frame.cpu_encode_ms is None

    def write_off(self, keys: Iterable[FrameKey]) -> dict[str, list[RawFrame]]:
        """Stops waiting for these frames, and returns what is known of them, by stream."""
        left = defaultdict(list)
        for stream, number in sorted(keys):
            if frame := self._release(stream, number):
                left[stream].append(frame)
                self._written_off.add((stream, number))
        return left

    def close(self, stream: str) -> list[RawFrame]:
        """Forgets a stream whose probe is gone, and returns the frames that it still owed."""
        frames = [self._release(stream, number) for number in sorted(self._streams[stream])]
        del self._streams[stream]
        return [frame for frame in frames if frame]

    def _hold(self, stream: str, frame: RawFrame) -> None:
        if self._size + len(frame.passes) >= MAX_OWED:
            raise DecodeError("it announces far more frames than it sends")
        self._release(stream, frame.number)
        self._streams[stream][frame.number] = frame
        self._size += 1 + len(frame.passes)

    def _release(self, stream: str, number: int) -> RawFrame | None:
        frame = self._streams[stream].pop(number, None)
        self._size -= 1 + len(frame.passes) if frame else 0
        return frame
