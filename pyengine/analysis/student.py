"""Student's t distribution. SciPy would add more to the page than all of GPU Lens."""

import functools
import math
from statistics import NormalDist

#: A normal distribution's standard deviation over its median absolute deviation.
MAD_TO_SIGMA = 1.4826

_SERIES_FROM_DEGREES = 200


@functools.lru_cache(maxsize=4096)
def t_quantile(tail: float, degrees: int) -> float:
    """The value that t exceeds with probability `tail`, which is at most a half."""
    if degrees >= _SERIES_FROM_DEGREES:
        z = -NormalDist().inv_cdf(tail)
        return z + (z**3 + z) / (4 * degrees) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
    low, high = 0.0, math.pi / 2
    for _ in range(48):
        angle = (low + high) / 2
        if _central_probability(angle, degrees) < 1 - 2 * tail:
            low = angle
        else:
            high = angle
    return math.sqrt(degrees) * math.tan(low)


def _central_probability(angle: float, degrees: int) -> float:
    """P(|t| < sqrt(degrees) * tan(angle)), which is a finite sum for whole degrees of freedom."""
    cosine = math.cos(angle)
    odd = degrees % 2
    term, total = cosine if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return 2 / math.pi * (angle + total) if odd else total


def degrees_of_sum(*parts: tuple[float, int]) -> int:
    """Returns Satterthwaite's degrees of freedom for a sum of variances, each with its own."""
    total = sum(variance for variance, _ in parts)
    return max(1, round(total**2 / sum(variance**2 / degrees for variance, degrees in parts)))
