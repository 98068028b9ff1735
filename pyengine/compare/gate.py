"""What a gate can say, and the gate on absolute budgets."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    # The command line names a `Gate` before it has loaded NumPy.
    from pyengine.analysis.lanes.amounts import Amount
    from pyengine.analysis.stats import Stats
    from pyengine.analysis.summary import Level, Summary

TOTAL = "total"
PASSES = "passes"
#: The times that are not the GPU's: a run's wall time, and so on.
OTHER_TIMES = RUN, CPU, WAIT, FRAME = "run", "cpu", "wait", "frame"
#: From navigation to the first frame or result. It is measured apart, in loads of its own.
STARTUP = "startup"
#: Those that a user of the page feels. Waiting is only what is left of a run.
PAGE_TIMES = (FRAME, RUN, CPU)
GPU_TIME = (PASSES, TOTAL)
#: Fails if one of `PAGE_TIMES` is clearly slower, and is never undecided.
SLOWDOWN = "slowdown"
#: What a comparison gates on, unless the user names something else.
DEFAULT_GATE = (*GPU_TIME, SLOWDOWN)
# A level this short, such as one step of a dragged slider, says too little to hold up a gate.
_MIN_LEVEL_FRAMES = 8


class Gate(StrEnum):
    """The outcome of a budget or a comparison, which decides the exit status."""

    PASS = "pass"
    FAIL = "fail"
    UNDECIDED = "undecided"


def strictest(gates: Iterable[Gate]) -> Gate:
    """Returns a failure if there is one, or else undecided if any is, or else a pass."""
    seen = set(gates)
    return next((gate for gate in (Gate.FAIL, Gate.UNDECIDED) if gate in seen), Gate.PASS)


@dataclass(frozen=True, slots=True)
class BudgetResult:
    """A mean time, held against its budget."""

    name: str
    budget_ms: float
    gate: Gate
    reason: str
    mean_ms: float | None
    ci95_ms: tuple[float, float] | None


def check_budget(summary: Summary, name: str, budget_ms: float) -> BudgetResult:
    """Judge the mean cost of a pass, or of the whole frame if `name` is `TOTAL`."""
    return _over_levels(summary, lambda level: _judge(level, name, budget_ms))


def check_cpu_budget(summary: Summary, budget_ms: float) -> BudgetResult:
    """Judges the mean CPU time of a frame."""
    return _over_levels(summary, lambda level: check_mean(CPU, level.cpu, budget_ms))


def check_run_budget(wall: Stats | None, budget_ms: float) -> BudgetResult:
    """Judges the mean wall time of a run. Undecided if there are no runs."""
    if wall is None:
        return BudgetResult(RUN, budget_ms, Gate.UNDECIDED, "the capture has no runs", None, None)
    return check_mean(RUN, wall, budget_ms)


def _over_levels(summary: Summary, check: Callable[[Level], BudgetResult]) -> BudgetResult:
    result = check(summary.headline)
    others = (level for level in summary.levels if level.frames >= _MIN_LEVEL_FRAMES)
    if any({result.gate, check(level).gate} == {Gate.PASS, Gate.FAIL} for level in others):
        reason = "it is over the budget in only a part of the capture"
        return replace(result, gate=Gate.UNDECIDED, reason=reason)
    return result


def _judge(level: Level, name: str, budget_ms: float) -> BudgetResult:
    own = next((each for each in level.passes if each.name == name != TOTAL), None)
    result = check_mean(
        name, level.total if name == TOTAL else own.stats if own else None, budget_ms
    )
    if own and own.empty:
        reason = "it is empty, so this GPU gives it no time, and it does not gate"
        return replace(result, gate=Gate.PASS, reason=reason)
    if result.gate is not Gate.FAIL and name == TOTAL and level.total_is_partial:
        return replace(result, gate=Gate.UNDECIDED, reason="no frame has a time for every pass")
    return result


def check_mean(name: str, time: Stats | Amount | None, budget_ms: float) -> BudgetResult:
    """Judges a mean by its interval, and is undecided if that includes the budget."""
    mean_ms, ci95_ms = (time.mean_ms, time.ci95_ms) if time else (None, None)
    gate, reason = Gate.UNDECIDED, "its interval includes the budget; record more frames"
    if ci95_ms is None:
        reason = "it has too few timed frames"
    elif ci95_ms[0] > budget_ms:
        gate, reason = Gate.FAIL, "it is over the budget"
    elif ci95_ms[1] <= budget_ms:
        gate, reason = Gate.PASS, "it is within the budget"
    return BudgetResult(name, budget_ms, gate, reason, mean_ms, ci95_ms)
