"""The figures that are counted and not timed, under the names that budgets and gates give them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from pyengine.analysis.usage.counts import Count, Counts
from pyengine.analysis.usage.memory import Memory
from pyengine.capture.usage import Fault
from pyengine.compare.gate import Gate


class Unit(StrEnum):
    """What a budget's amount is measured in."""

    MS = "ms"
    COUNT = "count"
    BYTES = "bytes"


class Figure(NamedTuple):
    """A counted figure's JSON key and unit."""

    #: Its key in `report --json`.
    key: str
    unit: Unit


GROWTH = "memory-growth"
HITCHES = "hitches"
FIGURES = {
    "draws": Figure("draws", Unit.COUNT),
    "triangles": Figure("triangles", Unit.COUNT),
    "dispatches": Figure("dispatches", Unit.COUNT),
    "uploads": Figure("upload_bytes", Unit.BYTES),
    "pipelines": Figure("pipelines_created", Unit.COUNT),
    "bind-groups": Figure("bind_groups_created", Unit.COUNT),
    "resources": Figure("resources_created", Unit.COUNT),
    "memory": Figure("peak_bytes", Unit.BYTES),
    GROWTH: Figure("growth_bytes_per_frame", Unit.BYTES),
    "errors": Figure("errors", Unit.COUNT),
    HITCHES: Figure(HITCHES, Unit.COUNT),
}

Figures = dict[str, Count]


def read_figures(counts: Counts, memory: Memory | None, faults: list[Fault] | None) -> Figures:
    """Returns each of `FIGURES` by name. One that was not recorded is an empty `Count`."""
    values = {HITCHES: Count(), **counts}
    values["peak_bytes"] = Count(memory.peak_bytes if memory else None)
    growth = memory.growth if memory else None
    values["growth_bytes_per_frame"] = Count.between(*growth) if growth else Count()
    values["errors"] = Count(None if faults is None else sum(fault.count for fault in faults))
    return {name: values[figure.key] for name, figure in FIGURES.items()}


@dataclass(frozen=True, slots=True)
class LimitResult:
    """A figure, held against its budget."""

    name: str
    unit: Unit
    budget: float
    gate: Gate
    reason: str
    #: None if it is unknown. With indirect draws, `at_least` is what the others come to.
    value: float | None
    at_least: float | None
    #: None if nothing bounds it.
    at_most: float | None = None


def check_limit(name: str, count: Count, budget: float) -> LimitResult:
    """Judges a figure against its budget. Undecided if the budget is between its bounds."""
    if count.least is None:
        gate, reason = Gate.UNDECIDED, "the capture is too old or too short. Record it again"
    elif count.least > budget:
        gate, reason = Gate.FAIL, "it is over the budget"
    elif count.most <= budget:
        gate, reason = Gate.PASS, "it is within the budget"
    else:
        gate, reason = Gate.UNDECIDED, _why_open(name, count)
    most = count.most if math.isfinite(count.most) else None
    unit = FIGURES[name].unit
    return LimitResult(name, unit, budget, gate, reason, count.value, count.least, most)


def _why_open(name: str, count: Count) -> str:
    if name == GROWTH:
        return "the recording is too short to tell a leak from loading. Record for longer"
    if name == HITCHES:
        return "some late frames have no known cause, or there are too many to count"
    if count.direct == count.most:
        return "only the GPU knows how often its indexed strips restart"
    return "only the GPU knows what its indirect draws add"


@dataclass(frozen=True, slots=True)
class FigureChange:
    """One counted figure on both sides of a comparison."""

    name: str
    a: Count
    b: Count
    #: None unless the user asked for it to gate.
    gate: Gate | None = None

    @property
    def unit(self) -> Unit:
        """Whether the figure is a count or a size."""
        return FIGURES[self.name].unit

    @property
    def by_direct_calls(self) -> bool:
        """Whether direct calls decide, as both sides leave the same unknowns to the GPU."""
        a, b = self.a, self.b
        if self.name in (GROWTH, HITCHES) or a.exact or b.exact or None in (a.least, b.least):
            return False
        return (a.most > a.direct) == (b.most > b.direct)

    @property
    def difference(self) -> float | None:
        """B's figure minus A's. None if that is not known."""
        if self.by_direct_calls:
            return self.b.direct - self.a.direct
        a, b = self.a.value, self.b.value
        return None if a is None or b is None else b - a

    def judged(self, threshold_pct: float) -> Gate:
        """Returns whether B's figure stays within the threshold above A's."""
        a, b = self.a, self.b
        if a.least is None or b.least is None:
            return Gate.UNDECIDED
        if self.by_direct_calls:
            a, b = Count(a.direct), Count(b.direct)
        if self.name == HITCHES and a.least:
            # A freeze that keeps coming falls once more into one recording than into another.
            a = Count.between(a.least + 1, a.most + 1)
        if (b.least or 0) > a.most * (100 + threshold_pct) / 100:
            return Gate.FAIL
        return (
            Gate.PASS if b.most <= (a.least or 0) * (100 + threshold_pct) / 100 else Gate.UNDECIDED
        )


def compare_figures(
    a: Figures, b: Figures, gate_on: Sequence[str], threshold_pct: float
) -> list[FigureChange]:
    """Returns the change of every figure, with a gate on those named in `gate_on`."""
    changes = (FigureChange(name, a[name], b[name]) for name in FIGURES)
    return [replace(c, gate=c.judged(threshold_pct)) if c.name in gate_on else c for c in changes]
