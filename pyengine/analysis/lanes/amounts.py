"""Times in a frame or run, with intervals that come from how batches of frames differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.analysis.stats import Stats
from pyengine.analysis.student import t_quantile

_BATCHES = 10
#: With no sample at all, the time may still be that of so many (the rule of three).
_UNSEEN_SAMPLES = 3


@dataclass(frozen=True, slots=True)
class Amount:
    """A mean time in one frame or run."""

    mean_ms: float
    #: None if there was only one frame or run.
    ci95_ms: tuple[float, float] | None = None

    @classmethod
    def of(cls, stats: Stats | None) -> Self | None:
        """Returns the mean of statistics, if there are any."""
        return cls(stats.mean_ms, stats.ci95_ms) if stats else None

    @property
    def margin_ms(self) -> float | None:
        """Half the width of the interval."""
        return self.ci95_ms and (self.ci95_ms[1] - self.ci95_ms[0]) / 2

    def scaled(self, factor: float) -> "Amount":
        """Returns a part or a multiple of it."""
        interval = self.ci95_ms and (self.ci95_ms[0] * factor, self.ci95_ms[1] * factor)
        return Amount(self.mean_ms * factor, interval)

    def less(self, ms: float) -> "Amount":
        """Returns what is left without `ms`, which is never below 0."""
        interval = self.ci95_ms and (max(0, self.ci95_ms[0] - ms), max(0, self.ci95_ms[1] - ms))
        return Amount(max(0.0, self.mean_ms - ms), interval)


def added(amounts: Sequence[Amount]) -> Amount:
    """Returns the sum of amounts whose errors are independent."""
    mean_ms = sum(each.mean_ms for each in amounts)
    margin_ms = math.hypot(*(each.ci95_ms[1] - each.mean_ms for each in amounts if each.ci95_ms))
    return Amount(
        mean_ms, (max(0, mean_ms - margin_ms), mean_ms + margin_ms) if margin_ms else None
    )


class Batches:
    """Consecutive frames or runs in a few groups, whose means are nearly independent."""

    def __init__(self, count: int, sample_ms: float) -> None:
        """`sample_ms` is the time that one sample stands for."""
        #: The rows of each batch.
        self.rows = np.array_split(np.arange(count), min(count, _BATCHES))
        self._sizes = np.array([len(rows) for rows in self.rows])
        self._count = count
        self._least_margin_ms = _UNSEEN_SAMPLES * sample_ms / count

    def amount(self, sums_ms: Floats) -> Amount:
        """Returns the time in one frame or run, from each batch's sum."""
        mean = float(sums_ms.sum() / self._count)
        if (degrees := len(self._sizes) - 1) == 0:
            return Amount(mean)
        scatter = float((self._sizes * (sums_ms / self._sizes - mean) ** 2).sum())
        margin = t_quantile(0.025, degrees) * (scatter / degrees / self._count) ** 0.5
        margin = max(margin, self._least_margin_ms)
        return Amount(mean, (max(0.0, mean - margin), mean + margin))
