"""Estimates of B's time over A's. Each gives an interval for any error rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.analysis.stats import Stats, batch_counts
from pyengine.analysis.student import t_quantile
from pyengine.capture.estimate import Estimate

#: The share of rounds set aside at either end: a stall, or a change of speed between two turns.
_TRIM = 0.2
MIN_ROUNDS = 5
# Below this many clock steps, rounding skews a round's ratio, and may make it 0 or infinite.
_RESOLVED_STEPS = 3
_MAX_CORRELATION = 0.8
_LOPSIDED_TAIL = 0.005
_CLEAR_GAIN = 2


@dataclass(frozen=True, slots=True)
class _LogRatio:
    #: Each side's geometric mean, over the rounds that were kept.
    a: float
    b: float
    error: float
    degrees: int

    @property
    def value(self) -> float:
        return self.b / self.a

    @property
    def variance(self) -> float:
        return (self.b * self.error) ** 2

    def widened(self, own: float, added: float, degrees: int) -> "_LogRatio":
        return replace(self, error=math.sqrt(own + added) / self.b, degrees=degrees)

    def interval(self, tail: float) -> tuple[float, float]:
        half = t_quantile(tail, self.degrees) * self.error
        return self.value * math.exp(-half), self.value * math.exp(half) if half < 100 else math.inf


@dataclass(frozen=True, slots=True)
class _RatioOfMeans:
    """Fieller's interval, which still holds when a mean is close to 0."""

    a: float
    b: float
    variance_a: float
    variance_b: float
    covariance: float
    degrees: int

    @property
    def value(self) -> float | None:
        return self.b / self.a if self.a else None

    @property
    def variance(self) -> float:
        value = self.value or 1
        return max(0, self.variance_b - 2 * value * self.covariance + value**2 * self.variance_a)

    def widened(self, own: float, added: float, degrees: int) -> "_RatioOfMeans":
        scale = own / self.variance if self.variance else 1
        variances = scale * self.variance_a, scale * self.variance_b + added
        return _RatioOfMeans(self.a, self.b, *variances, scale * self.covariance, degrees)

    def interval(self, tail: float) -> tuple[float, float]:
        # The ratios r for which b - r * a is within t standard errors of 0.
        t2 = t_quantile(tail, self.degrees) ** 2
        square = self.a**2 - t2 * self.variance_a
        linear = self.a * self.b - t2 * self.covariance
        constant = self.b**2 - t2 * self.variance_b
        root = linear + math.sqrt(max(0, linear**2 - square * constant))
        low = constant / root if constant > 0 and root > 0 else 0.0
        return low, max(root, 0) / square if square > 0 else math.inf


#: The truth lies beyond each bound of `interval(tail)` with that probability. One may be infinite.
#: `value` is always `b` over `a`, the two times in milliseconds that it rests on.
#: `variance` is that of `b` less `value` times `a`. `widened` makes it `own` plus `added`.
Ratio = _LogRatio | _RatioOfMeans


def paired_ratios(
    means_ms: Floats, calm_ms: Floats, step_ms: float, samples: Floats
) -> list[Ratio | None]:
    """Returns B over A for many series, from each round's mean with and without stalls.

    The means go by side, series and round. `samples` readings a side went into each series.
    """
    if means_ms.shape[2] < MIN_ROUNDS:
        return [None] * len(samples)
    # Readings that all agree do not show the time to be known: the next might be a step higher.
    rounding = (step_ms / samples) ** 2
    plain = _ratios_of_means(means_ms, rounding)
    ratios: list[Ratio | None] = list(plain)
    resolved = np.flatnonzero(calm_ms.min(axis=(0, 2)) >= _RESOLVED_STEPS * step_ms)
    both = np.concatenate([means_ms[:, resolved], calm_ms[:, resolved]], axis=1)
    logs = _trimmed_ratios(both, np.tile(rounding[resolved], 2))
    for at, trimmed, calm in zip(resolved.tolist(), logs, logs[len(resolved) :], strict=False):
        # Taking whichever is narrower, by however little, would make the intervals too narrow.
        choices = [calm, trimmed] if _CLEAR_GAIN * calm.error < trimmed.error else [trimmed]
        # Slow frames that keep falling on one side are a change, which trimming must not hide.
        low, high = plain[at].interval(_LOPSIDED_TAIL)
        ratios[at] = next((ratio for ratio in choices if low <= ratio.value <= high), plain[at])
    return ratios


def ratio_of_paired_means(means_ms: Floats, step_ms: float, samples: int) -> Ratio:
    """Returns B over A for a few independent rounds. The means go by side and round."""
    count, (a, b) = means_ms.shape[1], means_ms.mean(axis=1).tolist()
    (variance_a, both), (_, variance_b) = (np.cov(means_ms) / count).tolist()
    rounding = (step_ms / samples) ** 2
    return _RatioOfMeans(a, b, variance_a + rounding, variance_b + rounding, both, count - 1)


def _ratios_of_means(times_ms: Floats, rounding: Floats) -> list[_RatioOfMeans]:
    count, means = times_ms.shape[2], times_ms.mean(axis=2, keepdims=True)
    (a_ms, b_ms), (a, b), centred = times_ms, means, times_ms - means
    scale = _persistence(a * b_ms - b * a_ms) / (count * (count - 1))
    variances = np.vecdot(centred, centred) * scale + rounding
    rows = np.vstack([means[..., 0], variances, np.vecdot(*centred) * scale]).T
    return [_RatioOfMeans(a, b, va, vb, both, count - 1) for a, b, va, vb, both in rows.tolist()]


def _trimmed_ratios(times_ms: Floats, rounding: Floats) -> list[_LogRatio]:
    logs = np.log(times_ms[1] / times_ms[0])
    count = logs.shape[1]
    cut = int(_TRIM * count)
    rounds, left = np.argsort(logs)[:, cut : count - cut], count - 2 * cut
    kept = np.take_along_axis(logs, rounds, axis=1)
    clipped = np.clip(logs, kept[:, :1], kept[:, -1:])
    # Yuen's variance of a trimmed mean.
    variance = clipped.var(axis=1) * count / (left * (left - 1)) * _persistence(clipped)
    variance += rounding * (times_ms.mean(axis=2) ** -2).sum(axis=0)
    means = np.exp(np.log(np.take_along_axis(times_ms, rounds[None], axis=2)).mean(axis=2))
    rows = np.vstack([means, np.sqrt(variance)]).T
    return [_LogRatio(a, b, error, left - 1) for a, b, error in rows.tolist()]


def _persistence(rows: Floats) -> Floats:
    """How much the variance of each row's mean grows when each round is like the one before.

    Pairing cancels what both sides share, but each may also wander alone, as an animation does.
    """
    centred = rows - rows.mean(axis=1, keepdims=True)
    energy = np.vecdot(centred, centred)
    correlation = np.vecdot(centred[:, 1:], centred[:, :-1]) / np.where(energy, energy, 1)
    # Taking out the mean makes a short series look less correlated than it is.
    correlation += (1 + 3 * correlation) / rows.shape[1]
    kept: Floats = correlation.clip(0, _MAX_CORRELATION)
    return (1 + kept) / (1 - kept)


def replayed_ratio(a: Estimate | None, b: Estimate | None) -> Ratio | None:
    """Returns B over A for times from two separate replays. None if one is missing."""
    if not (a and b):
        return None
    degrees = [max(1, side.samples - 1) for side in (a, b)]
    variance_a, variance_b = (
        (side.margin_ms / t_quantile(0.025, own)) ** 2
        for side, own in zip((a, b), degrees, strict=True)
    )
    return _RatioOfMeans(a.mean_ms, b.mean_ms, variance_a, variance_b, 0, min(degrees))


def unpaired_ratio(a: Stats | None, b: Stats | None) -> Ratio | None:
    """Returns B over A for two separate captures, whose batches stand in for rounds."""
    if not (a and b and a.ci95_ms and b.ci95_ms):
        return None
    degrees_a, degrees_b = (batch_counts(np.array([a.samples, b.samples])) - 1).tolist()
    variance_a = ((a.ci95_ms[1] - a.mean_ms) / t_quantile(0.025, degrees_a)) ** 2
    variance_b = ((b.ci95_ms[1] - b.mean_ms) / t_quantile(0.025, degrees_b)) ** 2
    return _welch((a.mean_ms, variance_a, degrees_a), (b.mean_ms, variance_b, degrees_b))


def ratio_of_loads(a_ms: Sequence[float], b_ms: Sequence[float]) -> Ratio | None:
    """Returns B over A from one time in each of a few loads. None with only one on a side."""
    if min(len(a_ms), len(b_ms)) < 2:
        return None
    sides = (np.array(side, np.float64) for side in (a_ms, b_ms))
    return _welch(*((float(s.mean()), float(s.var(ddof=1)) / s.size, s.size - 1) for s in sides))


def _welch(a: tuple[float, float, int], b: tuple[float, float, int]) -> Ratio:
    """Returns the ratio of two sides, each a mean, its variance and its degrees of freedom."""
    (a_ms, variance_a, degrees_a), (b_ms, variance_b, degrees_b) = a, b
    # The degrees of freedom are those of b minus a scaled to b's size.
    scaled = variance_a * (b_ms / a_ms) ** 2 if a_ms else 0
    weight = scaled / (scaled + variance_b) if scaled else 0
    degrees = round(1 / (weight**2 / degrees_a + (1 - weight) ** 2 / degrees_b))
    return _RatioOfMeans(a_ms, b_ms, variance_a, variance_b, 0, degrees)
