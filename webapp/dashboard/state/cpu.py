"""A stream's recent frame rate and encode time, which are known even while timing is off."""

import itertools
import statistics
import time
from collections import deque

from pyengine.protocol import CpuFrames

_WINDOW_MS = 2000
_SILENCE_S = 3
#: Frames that wait for a slow GPU start in bursts. This many hold the starts of two bursts.
_FEWEST_FRAMES = 9
#: Frames that start within this time may all be of one burst.
_LONGEST_BURST_MS = 200


class CpuMeter:
    """Averages the start and encode times of a stream's last few seconds of frames."""

    def __init__(self) -> None:
        #: Each frame's start and its encode time.
        self._frames: deque[tuple[float, float]] = deque(maxlen=600)
        self._heard_at = 0.0
        self._silent = False

    def add(self, report: CpuFrames) -> None:
        """Adds the report's frames, and drops those that are too old."""
        frames = self._frames
        frames.extend(zip(report.start_ms, report.encode_ms, strict=False))
        self._heard_at, self._silent = time.monotonic(), False
        while len(frames) > _FEWEST_FRAMES and frames[-1][0] - frames[0][0] > _WINDOW_MS:
            frames.popleft()

    def drop_if_silent(self) -> bool:
        """Withdraws the figures once the source stops, and returns whether that just happened."""
        waited_s = time.monotonic() - self._heard_at
        if self._silent or waited_s <= _SILENCE_S:
            return False
        # A slow source is silent between any two bursts, so its frames are kept for the next.
        self._silent = waited_s > _FEWEST_FRAMES * (self.period_ms or 0) / 1000
        return self._silent

    @property
    def encode_ms(self) -> float | None:
        """The mean time from a frame's start to its submit, or None with no recent frames."""
        if self._silent or not self._frames:
            return None
        return statistics.fmean(encode for _, encode in self._frames)

    @property
    def period_ms(self) -> float | None:
        """The mean time from one frame to the next, over whole bursts. None before the first."""
        gaps = [after[0] - before[0] for before, after in itertools.pairwise(self._frames)]
        full = len(self._frames) == self._frames.maxlen
        if self._silent or (sum(gaps) < _LONGEST_BURST_MS and not full):
            return None
        mean_ms = statistics.fmean(gaps)
        waits = [at for at, gap in enumerate(gaps) if gap >= mean_ms / 2]
        # Far from either end, a long gap is a hitch among even frames.
        first = waits[0] + 1 if waits[0] < _FEWEST_FRAMES else 0
        stop = waits[-1] + 1 if waits[-1] >= len(gaps) - _FEWEST_FRAMES else len(gaps)
        return statistics.fmean(gaps[first:stop]) if first < stop else None
