"""Hands a stream's frames over in batches and in order, away from the frame's own time."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from pyengine.capture.model import RawFrame
from pyengine.protocol import CpuFrames, Frames, Report

_BATCH_S = 0.1
# A readback that takes longer than this many frames no longer holds the others back.
_MAX_FRAMES_HELD = 60


@dataclass(eq=False)
class Outbox:
    """Collects one stream's frames, and reports them ten times a second."""

    stream: str
    report: Callable[[Report], None]
    oldest_pending: Callable[[], int | None]

    def __post_init__(self) -> None:
        self._frames: list[RawFrame] = []
        self._start_ms: list[float] = []
        self._encode_ms: list[float] = []
        self._timer: asyncio.TimerHandle | None = None

    def add_cpu(self, start_ms: float, encode_ms: float) -> None:
        """Queues the CPU times of a frame, whether or not it is timed."""
        self._start_ms.append(start_ms)
        self._encode_ms.append(encode_ms)
        self._schedule()

    def add(self, frame: RawFrame) -> None:
        """Queues a frame that has been read back or lost."""
        self._frames.append(frame)
        self._schedule()

    def flush(self) -> None:
        """Reports what is queued, except frames that follow one still being read back."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if self._start_ms:
            self.report(CpuFrames(self.stream, self._start_ms, self._encode_ms))
            self._start_ms, self._encode_ms = [], []
        frames = sorted(self._frames, key=lambda frame: frame.number)
        pending = self.oldest_pending() if len(frames) <= _MAX_FRAMES_HELD else None
        ready = [frame for frame in frames if pending is None or frame.number < pending]
        self._frames = frames[len(ready) :]
        if ready:
            self.report(Frames(self.stream, ready))

    def _schedule(self) -> None:
        if self._timer is None:
            self._timer = asyncio.get_event_loop().call_later(_BATCH_S, self.flush)
