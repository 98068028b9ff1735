"""A stream's recent frame rate and encode time, which are known even while timing is off."""

import statistics
import time
from collections import deque

from pyengine.protocol import CpuFrames

_WINDOW_MS = 2000
_SILENCE_S = 3


class CpuMeter:
    def __init__(self) -> None:
        self._frames: deque[tuple[float, float]] = deque(maxlen=600)
        self._heard_at = 0.0

    def add(self, report: CpuFrames) -> None:
        self._frames.extend(zip(report.start_ms, report.encode_ms, strict=False))
        self._heard_at = time.monotonic()
        while len(self._frames) > 2 and self._frames[-1][0] - self._frames[0][0] > _WINDOW_MS:
            self._frames.popleft()

    def drop_if_silent(self) -> bool:
        """A source that has stopped has no frame rate, not its last one."""
        silent = bool(self._frames) and time.monotonic() - self._heard_at > _SILENCE_S
        if silent:
            self._frames.clear()
        return silent

    @property
    def encode_ms(self) -> float | None:
        return statistics.fmean(encode for _, encode in self._frames) if self._frames else None

    @property
    def period_ms(self) -> float | None:
        if len(self._frames) < 2 or self._frames[-1][0] <= self._frames[0][0]:
            return None
        return (self._frames[-1][0] - self._frames[0][0]) / (len(self._frames) - 1)
