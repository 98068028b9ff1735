"""Means with their intervals, and percentiles, for many series of times at once."""

from dataclasses import dataclass

import numpy as np

from pyengine.analysis.costs import Floats, Indices
from pyengine.analysis.student import t_quantile
from pyengine.frames.clock import STOCK_CHROME_STEP_NS

#: The step of performance.now() in a page that is not cross-origin isolated.
CPU_STEP_NS = 100_000
_MIN_BATCHES = 6
_Z = 1.96


@dataclass(frozen=True, slots=True)
class Stats:
    """The mean of a series of times, with its 95% interval, and its percentiles."""

    samples: int
    mean_ms: float
    #: None for a single sample.
    ci95_ms: tuple[float, float] | None
    p50_ms: float
    p95_ms: float
    p99_ms: float
    max_ms: float
    #: Most readings are 0 or one clock step, so percentiles say nothing. The mean still holds.
    below_step: bool

    @property
    def margin_ms(self) -> float | None:
        """Half the width of the mean's interval. None for a single sample."""
        return self.ci95_ms and (self.ci95_ms[1] - self.ci95_ms[0]) / 2


def mean_ms(stats: Stats | None) -> float | None:
    """Returns the mean, or None if there are no statistics."""
    return stats.mean_ms if stats else None


def step_ms(clock_step_ns: int | None) -> float:
    """Returns the clock's step or, until that is known, the coarsest that browsers use."""
    return (clock_step_ns or STOCK_CHROME_STEP_NS) / 1e6


def describe(times_ms: Floats, clock_step_ns: int | None) -> Stats | None:
    """Statistics of one series, oldest first. NaN is left out."""
    return describe_each(np.zeros(len(times_ms), np.intp), times_ms, clock_step_ns).get(0)


def describe_each(series: Indices, times_ms: Floats, clock_step_ns: int | None) -> dict[int, Stats]:
    """Statistics by series number, for times given oldest first. NaN is left out."""
    measured = ~np.isnan(times_ms)
    if not measured.any():
        return {}
    order = np.argsort(series[measured], kind="stable")
    series, values = series[measured][order], times_ms[measured][order]
    starts = np.flatnonzero(np.diff(series, prepend=-1))
    counts = np.diff(starts, append=len(values))
    means = np.add.reduceat(values, starts) / counts
    step = step_ms(clock_step_ns)

    half = _batch_half_widths(values, starts, counts, means)
    down, up = _rounding_margins(means, counts, step)
    lows = np.maximum(0, means - np.maximum(half, down))
    highs = means + np.maximum(half, up)
    for start, count in zip(starts.tolist(), counts.tolist(), strict=True):
        values[start : start + count].sort()
    # The nearest rank, so that every percentile is a time that was measured.
    ranks = -(-counts[:, None] * np.array([50, 95, 99, 100]) // 100) - 1
    columns = series[starts], counts, means, lows, highs, values[starts[:, None] + ranks]
    return {
        key: Stats(count, mean, (low, high) if count > 1 else None, p50, p95, p99, top, p50 <= step)
        for key, count, mean, low, high, (p50, p95, p99, top) in zip(
            *(column.tolist() for column in columns), strict=True
        )
    }


def batch_counts(samples: Indices) -> Indices:
    """Returns how many batches to cut each series into. Long ones show slow wander as error."""
    return np.minimum(samples, np.maximum(_MIN_BATCHES, np.cbrt(samples / 2).astype(np.intp)))


def _batch_half_widths(values: Floats, starts: Indices, counts: Indices, means: Floats) -> Floats:
    """Returns half the width of each series' 95% interval, from the means of its batches.

    Neighbouring frames are alike, but the means of a few long batches are nearly independent.
    """
    batches = batch_counts(counts)
    owner = np.repeat(np.arange(len(counts)), batches)
    position = np.arange(len(owner)) - (np.cumsum(batches) - batches)[owner]
    edges = starts[owner] + position * counts[owner].astype(np.int64) // batches[owner]
    sizes = np.diff(edges, append=len(values))
    batch_means = np.add.reduceat(values, edges.astype(np.intp)) / sizes
    scatter = np.bincount(owner, sizes * (batch_means - means[owner]) ** 2)
    degrees = np.maximum(batches - 1, 1)
    t = np.array([t_quantile(0.025, count) for count in degrees.tolist()])
    half_widths: Floats = t * np.sqrt(scatter / degrees / counts)
    return half_widths


def _rounding_margins(means: Floats, counts: Indices, step: float) -> tuple[Floats, Floats]:
    """How far down and up the true mean may lie from rounding alone, even if all readings agree.

    A floored clock reads k or k + 1 steps, like a coin, so this is Wilson's interval for a coin.
    """
    fraction = means / step % 1
    weight = _Z**2 / (counts + _Z**2)
    shift = weight * (0.5 - fraction)
    half = np.sqrt(weight * (1 - weight) * fraction * (1 - fraction) + weight**2 / 4)
    return step * np.maximum(half - shift, weight), step * np.maximum(half + shift, weight)
