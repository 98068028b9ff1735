"""The figures that are counted and not timed, under the names that budgets and gates give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from pyengine.analysis.counts import Count, Counts
from pyengine.analysis.memory import Memory
from pyengine.capture.usage import Fault
from pyengine.compare.gate import Gate


class Unit(StrEnum):
    MS = "ms"
    COUNT = "count"
    BYTES = "bytes"


class Figure(NamedTuple):
    #: Its key in `report --json`.
    key: str
    unit: Unit


FIGURES = {
    "draws": Figure("draws", Unit.COUNT),
    "triangles": Figure("triangles", Unit.COUNT),
    "dispatches": Figure("dispatches", Unit.COUNT),
    "uploads": Figure("upload_bytes", Unit.BYTES),
    "pipelines": Figure("pipelines_created", Unit.COUNT),
    "bind-groups": Figure("bind_groups_created", Unit.COUNT),
    "resources": Figure("resources_created", Unit.COUNT),
    "memory": Figure("peak_bytes", Unit.BYTES),
    "memory-growth": Figure("growth_bytes_per_frame", Unit.BYTES),
    "errors": Figure("errors", Unit.COUNT),
}

Figures = dict[str, Count]


def read_figures(counts: Counts, memory: Memory | None, faults: list[Fault] | None) -> Figures:
    values = dict(counts)
    values["peak_bytes"] = Count(memory.peak_bytes if memory else None)
    values["growth_bytes_per_frame"] = Count(memory.growth_bytes_per_frame if memory else None)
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


def check_limit(name: str, count: Count, budget: float) -> LimitResult:
    if count.least is None:
        gate, reason = Gate.UNDECIDED, "the capture is too old or too short. Record it again"
    elif count.least > budget:
        gate, reason = Gate.FAIL, "it is over the budget"
    elif count.exact:
        gate, reason = Gate.PASS, "it is within the budget"
    else:
        gate, reason = Gate.UNDECIDED, "only the GPU knows what its indirect draws add"
    return LimitResult(name, FIGURES[name].unit, budget, gate, reason, count.value, count.least)


@dataclass(frozen=True, slots=True)
class FigureChange:
    name: str
    a: Count
    b: Count
    #: None unless the user asked for it to gate.
    gate: Gate | None = None

    @property
    def unit(self) -> Unit:
        return FIGURES[self.name].unit

    @property
    def difference(self) -> float | None:
        a, b = self.a.value, self.b.value
        return None if a is None or b is None else b - a


def compare_figures(
    a: Figures, b: Figures, gate_on: Sequence[str], threshold_pct: float
) -> list[FigureChange]:
    def gate(name: str) -> Gate:
        if (before := a[name].value) is None:
            return Gate.UNDECIDED
        return check_limit(name, b[name], before * (100 + threshold_pct) / 100).gate

    return [
        FigureChange(name, a[name], b[name], gate(name) if name in gate_on else None)
        for name in FIGURES
    ]
