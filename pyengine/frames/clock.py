"""Finds the grid that timestamps fall on."""

import math
from collections.abc import Iterable

STOCK_CHROME_STEP_NS = 65_536

# Twelve distinct readings of a finer clock all land on a coarser grid once in 2,000 runs, and
# the next few readings correct that.
_READINGS_NEEDED = 12


class ClockStep:
    """The greatest common divisor of the gaps between valid timestamps."""

    def __init__(self) -> None:
        self._anchor: int | None = None
        self._divisor = 0
        self._seen: set[int] = set()

    @property
    def step_ns(self) -> int | None:
        """None until there are enough distinct timestamps to tell."""
        return self._divisor if len(self._seen) >= _READINGS_NEEDED else None

    def observe(self, stamps: Iterable[int | None]) -> None:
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
        """After a counter reset the grid has the same step, but may lie elsewhere."""
        self._anchor = None
