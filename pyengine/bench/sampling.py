"""Takes samples that are long enough for the clock that reads them."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

#: A sample of this many clock steps is off by a tenth at most.
MIN_STEPS = 10
MAX_BATCH = 4096
# Well above the minimum, so that keeping a batch size does not select its slower samples.
_AIMED_STEPS = 25


@dataclass(slots=True)
class Samples:
    """The readings of one interval, how many runs each timed together, and the losses."""

    #: Each for one run.
    times_ms: list[float] = field(default_factory=list)
    batch: int = 1
    lost: int = 0


async def take_samples(
    time_runs: Callable[[int], Awaitable[float | None]], count: int, step_ms: float
) -> Samples:
    """Returns `count` samples of `time_runs(n)`. One too short raises n and restarts them."""
    samples = Samples()
    while len(samples.times_ms) + samples.lost < count:
        elapsed_ms = await time_runs(samples.batch)
        if elapsed_ms is None:
            samples.lost += 1
        elif elapsed_ms < MIN_STEPS * step_ms and samples.batch < MAX_BATCH:
            growth = math.ceil(_AIMED_STEPS * step_ms / (elapsed_ms + step_ms))
            samples = Samples(batch=min(MAX_BATCH, samples.batch * growth))
        else:
            samples.times_ms.append(elapsed_ms / samples.batch)
    return samples
