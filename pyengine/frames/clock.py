"""Finds the grid that timestamps fall on, and where the clock that gives them jumped."""

import math
from collections.abc import Iterable
from typing import NamedTuple

STOCK_CHROME_STEP_NS = 65_536

# Twelve distinct readings of a finer clock all land on a coarser grid once in 2,000 times, and
# the next few readings correct that.
_READINGS_NEEDED = 12
# Well above what the two clocks may differ by, and well below a jump, which is of seconds.
_SLACK_MS = 100
_DRIFT = 0.001


class Readings(NamedTuple):
    """When one frame ran, by both clocks."""

    first_ns: int
    last_ns: int
    cpu_start_ms: float
    cpu_read_ms: float | None


def has_jumped(earlier: Readings, later: Readings) -> bool:
    """Whether the GPU's clock moved between two frames by more, or less, than the CPU's allows.

    On Metal, the browser estimates the length of a tick again and again, and multiplies the whole
    count by it.
    """
    gap_ms = (later.first_ns - earlier.last_ns) / 1e6
    most_ms = (later.cpu_read_ms or later.cpu_start_ms) - earlier.cpu_start_ms
    slack_ms = _SLACK_MS + _DRIFT * most_ms
    if earlier.cpu_read_ms and gap_ms < later.cpu_start_ms - earlier.cpu_read_ms - slack_ms:
        return True
    return gap_ms > most_ms + slack_ms or later.last_ns + STOCK_CHROME_STEP_NS < earlier.first_ns


class ClockStep:
    """The greatest common divisor of the gaps between valid timestamps."""

    def __init__(self) -> None:
        self._anchor: int | None = None
        self._divisor = 0
        self._seen: set[int] = set()

    @property
    def step_ns(self) -> int | None:
        """The clock's step. None until there are enough distinct timestamps to tell."""
        return self._divisor if len(self._seen) >= _READINGS_NEEDED else None

    def observe(self, stamps: Iterable[int | None]) -> None:
        """Adds timestamps to those that the step is found from. None is skipped."""
        if self._divisor == 1 and len(self._seen) >= _READINGS_NEEDED:
            return
        valid = [stamp for stamp in stamps if stamp is not None]
        if not valid:
            return
        anchor = self._anchor = self._anchor or valid[0]
        self._divisor = math.gcd(self._divisor, *[stamp - anchor for stamp in valid])
        if len(self._seen) < _READINGS_NEEDED:
            self._seen.update(valid)

    def restart(self) -> None:
        """Keeps the step after a counter reset, but lets the grid lie elsewhere."""
        self._anchor = None
