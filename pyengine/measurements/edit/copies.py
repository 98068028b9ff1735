"""Several compiled copies of a shader, whose differences go into the interval of its time.

Two copies of one shader can differ for as long as they exist, on SwiftShader by up to 10%, and no
number of samples of the two shows that.
"""

import asyncio
import statistics
from collections import defaultdict
from collections.abc import Sequence

from pyengine.analysis.student import degrees_of_sum
from pyengine.measurements.lines.shaders import Use
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.means import Mean, trimmed_mean
from pyengine.replay.sampler import MIN_ROUNDS, Means
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Original, Variant

_FEWEST_COPIES, _MOST_COPIES = 2, 4
# A module that many pipelines share gets fewer copies, since each has to be compiled.
_MOST_PIPELINES = 48
# On a floored clock, a shorter span has too few values to be trimmed without bias.
_RESOLVED_STEPS = 1000

#: One for each copy, or None where it got no time.
OfCopies = Sequence[Mean | None]


async def compile_copies(frame: FrozenFrame, uses: Sequence[Use], code: str) -> list[list[Variant]]:
    """Returns copies of the pipelines, with `code` in the used stages. Raises `VariantError`."""
    stages: defaultdict[Original, list[str]] = defaultdict(list)
    for use in uses:
        stages[use.original].append(use.stage)
    vary = frame.pipelines.vary
    first = await asyncio.gather(*(vary(o, dict.fromkeys(stages[o], code)) for o in stages))

    async def copy(number: int) -> list[Variant]:
        # The browser would hand out its first copy again for the very same text.
        text = f"{code}\n// copy {number}\n"
        return await asyncio.gather(
            *(
                vary(v.original, dict.fromkeys(stages[v.original], text), bindings=v.bindings)
                for v in first
            )
        )

    count = max(_FEWEST_COPIES, min(_MOST_COPIES, _MOST_PIPELINES // len(stages)))
    return [first, *await asyncio.gather(*map(copy, range(1, count)))]


def across_copies(means: OfCopies, *sides: OfCopies) -> Mean | None:
    """Returns the mean of the copies' means, with few samples if they differ beyond their noise.

    Where the means are differences, `sides` are what was subtracted. A few differences may agree
    by chance, although the copies of each side do not.
    """
    known = list(filter(None, means))
    if len(known) < _FEWEST_COPIES:
        return None
    within, scatter_degrees = _noise(known), max(1, len(sides)) * (len(known) - 1)
    beyond = max(_beyond_noise(known), sum(map(_beyond_noise, sides)))
    degrees = degrees_of_sum((within, sum(m.samples - 1 for m in known)), (beyond, scatter_degrees))
    return Mean(statistics.fmean(mean.value_ns for mean in known), within + beyond, degrees + 1)


def added_time(means: Means, before: Trial, after: Trial, step_ns: int) -> Mean | None:
    """Returns what `after` adds: round by round if the clock allows, to cancel what slowed both."""
    a, b = means[before], means[after]
    if not (a and b and a.value_ns):
        return None
    first = dict(means.samples[before])
    pairs = [(first[at], ns) for at, ns in means.samples[after] if at in first]
    if len(pairs) >= MIN_ROUNDS and min(ns for ns, _ in pairs) >= _RESOLVED_STEPS * step_ns:
        return trimmed_mean([a.value_ns * (other / one - 1) for one, other in pairs])
    # A ratio's error is that of what the edit takes beyond that multiple of the original.
    variance = b.variance + (b.value_ns / a.value_ns) ** 2 * a.variance
    return Mean(b.value_ns - a.value_ns, variance, min(a.samples, b.samples))


def _noise(means: Sequence[Mean]) -> float:
    return statistics.fmean(mean.variance for mean in means) / len(means)


def _beyond_noise(means: OfCopies) -> float:
    """Returns the variance that the copies' differences add to their mean."""
    known = list(filter(None, means))
    if len(known) < _FEWEST_COPIES:
        return 0
    return max(0, statistics.variance(m.value_ns for m in known) / len(known) - _noise(known))
