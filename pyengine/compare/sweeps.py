"""The times of one target at several values of a parameter, from rounds that all values shared."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pyengine.analysis.costs import merged_order
from pyengine.analysis.stats import CPU_STEP_NS, describe, step_ms
from pyengine.capture.estimate import Estimate
from pyengine.capture.model import AdapterInfo
from pyengine.compare.gate import RUN
from pyengine.compare.rounds import Rounds, Turn
from pyengine.compare.time_sums import TimeSum
from pyengine.compare.verdicts import Change


@dataclass(frozen=True, slots=True)
class Point:
    """The times at one value of the parameter. A time is None if under two rounds have it."""

    value: str
    total: Estimate | None = None
    #: In GPU order.
    passes: dict[str, Estimate | None] = field(default_factory=dict)
    #: By their names in `OTHER_TIMES`.
    times: dict[str, Estimate | None] = field(default_factory=dict)
    #: From the value before, round by round, so that drift cancels: of a run's wall time if there
    #: are runs, and otherwise of the total. None for the first value that has times.
    change: Change | None = None
    #: WebGPU's first error at this value, or else why it could not be timed.
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Swept:
    """The result of a sweep: a point for each value, and how they were measured."""

    target: str
    parameter: str
    points: list[Point]
    #: What each time is for: a "frame", a "submit" or a "run".
    each: str
    notes: list[str]
    adapter: AdapterInfo
    clock_step_ns: int | None
    rounds: int
    seconds: float


def points(
    values: Sequence[str],
    rounds: Sequence[Sequence[Turn]],
    pairs: Sequence[Rounds],
    clock_step_ns: int | None,
) -> list[Point]:
    """Returns a point for each value. A round has a turn of each; `pairs` are neighbours."""
    changes = [result.time(RUN) or result.total for result in map(Rounds.result, pairs)]
    return [
        _point(value, [turns[at] for turns in rounds], change, clock_step_ns)
        for at, (value, change) in enumerate(zip(values, [None, *changes], strict=True))
    ]


def _point(value: str, turns: list[Turn], change: Change | None, step_ns: int | None) -> Point:
    def by_name(parts: list[dict[str, TimeSum]], step_ns: int | None) -> dict[str, Estimate | None]:
        names = merged_order(map(list, parts))
        return {name: _mean([p[name] for p in parts if name in p], step_ns) for name in names}

    whole = [turn for turn in turns if turn.total.samples and not turn.partial] or turns
    return Point(
        value,
        _mean([turn.total for turn in whole], step_ns),
        by_name([turn.passes for turn in turns], step_ns),
        by_name([turn.times for turn in turns], CPU_STEP_NS),
        change,
    )


def _mean(time_sums: list[TimeSum], step_ns: int | None) -> Estimate | None:
    """Returns the mean of the rounds' means.

    Every round weighs the same, so that a fast spell counts alike for all values.
    """
    means = [time_sum.time_ms / time_sum.samples for time_sum in time_sums if time_sum.samples]
    samples = sum(time_sum.samples for time_sum in time_sums)
    if not means:
        return None
    # The mean of a turn's readings moves in steps that much finer than the clock's.
    finer_ns = max(1, round(1e6 * step_ms(step_ns) * len(means) / samples))
    stats = describe(np.array(means), finer_ns)
    return Estimate(stats.mean_ms, stats.ci95_ms, samples) if stats and stats.ci95_ms else None
