"""Statistics of replayed times. They use the standard library alone, since the engine has no NumPy.

Means are used throughout: on a floored clock a median is just a multiple of the step.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pyengine.analysis.student import MAD_TO_SIGMA, t_quantile
from pyengine.capture.estimate import Estimate

_SPEED_WINDOW = 5
_SPEED_TOLERANCE = 0.2


@dataclass(frozen=True, slots=True)
class Mean:
    """The mean of one trial's samples."""

    value_ns: float
    #: Of the mean, not of one sample.
    variance: float
    samples: int
    #: A longer sample was left out.
    limit_ns: float = math.inf


def mean_of(samples_ns: Sequence[int], step_ns: int, repeats: int = 1) -> Mean | None:
    """Returns the mean time of one repeat, without samples that something interrupted."""
    if len(samples_ns) < 2:
        return None
    middle = median(samples_ns)
    spread = MAD_TO_SIGMA * median([abs(sample - middle) for sample in samples_ns])
    # Flooring alone moves a sample by one step, and those samples carry the information.
    limit = middle + max(2 * step_ns, 5 * spread, middle / 4)
    kept = [sample for sample in samples_ns if sample <= limit]
    count, total = len(kept), sum(kept)
    variance = (count * sum(sample * sample for sample in kept) - total**2) / (count * (count - 1))
    # Equal readings on a floored clock still leave room for about three in `count` to differ.
    variance += 2.4 * step_ns**2 / count
    return Mean(total / count / repeats, variance / count / repeats**2, count, limit)


def trimmed_mean(values_ns: Sequence[float]) -> Mean:
    """Returns the mean of the middle three fifths of 5 or more values, with Yuen's variance."""
    count, cut = len(values_ns), len(values_ns) // 5
    kept = sorted(values_ns)[cut : count - cut]
    clipped = [*[kept[0]] * cut, *kept, *[kept[-1]] * cut]
    middle = sum(clipped) / count
    variance = sum((each - middle) ** 2 for each in clipped) / (len(kept) * (len(kept) - 1))
    return Mean(sum(kept) / len(kept), max(variance, 1e-9), len(kept))


def combine(
    terms: Iterable[tuple[float, Mean | None]], least_margin_ns: float = 0
) -> Estimate | None:
    """A weighted sum of independent means, with Welch's interval. None if one is missing."""
    value = variance = spread = 0.0
    counts = []
    for weight, mean in terms:
        if mean is None:
            return None
        part = weight**2 * mean.variance
        value += weight * mean.value_ns
        variance += part
        spread += part**2 / (mean.samples - 1)
        counts.append(mean.samples)
    margin = t_quantile(0.025, max(1, int(variance**2 / spread))) * math.sqrt(variance)
    margin = max(margin, least_margin_ns)
    low, middle, high = (round(ns / 1e6, 7) for ns in (value - margin, value, value + margin))
    return Estimate(middle, (low, high), min(counts))


def steady_rounds(reference_ns: Sequence[float], step_ns: int) -> list[bool]:
    """Returns whether each round ran at the usual speed, going by its reference dispatch."""
    reach = _SPEED_WINDOW // 2
    # One slow reading is an interruption of the reference. A change of speed lasts.
    medians = [
        median(reference_ns[max(0, index - reach) : index + reach + 1])
        for index in range(len(reference_ns))
    ]
    usual = median(medians) if medians else 0
    return [abs(each - usual) <= _SPEED_TOLERANCE * usual + step_ns for each in medians]


def median(values: Sequence[float]) -> float:
    """Returns the median: the upper one of an even count, so that it is a measured value."""
    return sorted(values)[len(values) // 2]
