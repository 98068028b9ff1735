"""What a gate can say, and the gate on absolute budgets."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    # The command line names a `Gate` before it has loaded NumPy.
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
    return _check_levels(summary, name, budget_ms, _stats, _judge)


def check_cpu_budget(summary: Summary, budget_ms: float) -> BudgetResult:
    """Judges the mean CPU time of a frame."""

    def judge(level: Level, _name: str, budget_ms: float) -> tuple[Gate, str]:
        return _judge_mean(level.cpu, budget_ms)

    return _check_levels(summary, CPU, budget_ms, lambda level, _name: level.cpu, judge)


def check_run_budget(wall: Stats | None, budget_ms: float) -> BudgetResult:
    """Judges the mean wall time of a run. Undecided if there are no runs."""
    if wall is None:
        return BudgetResult(RUN, budget_ms, Gate.UNDECIDED, "the capture has no runs", None, None)
    return BudgetResult(RUN, budget_ms, *_judge_mean(wall, budget_ms), wall.mean_ms, wall.ci95_ms)


def _check_levels(
    summary: Summary,
    name: str,
    budget_ms: float,
    stats_of: Callable[[Level, str], Stats | None],
    judge: Callable[[Level, str, float], tuple[Gate, str]],
) -> BudgetResult:
    gate, reason = judge(summary.headline, name, budget_ms)
    others = (level for level in summary.levels if level.frames >= _MIN_LEVEL_FRAMES)
    opposed = {Gate.PASS, Gate.FAIL}
    if any({gate, judge(level, name, budget_ms)[0]} == opposed for level in others):
        gate, reason = Gate.UNDECIDED, "it is over the budget in only a part of the capture"
    stats = stats_of(summary.headline, name)
    mean, interval = (stats.mean_ms, stats.ci95_ms) if stats else (None, None)
    return BudgetResult(name, budget_ms, gate, reason, mean, interval)


def _stats(level: Level, name: str) -> Stats | None:
    if name == TOTAL:
        return level.total
    return next((summary.stats for summary in level.passes if summary.name == name), None)


def _judge(level: Level, name: str, budget_ms: float) -> tuple[Gate, str]:
    if name != TOTAL and any(each.empty and each.name == name for each in level.passes):
        return Gate.PASS, "it is empty, so this GPU gives it no time, and it does not gate"
    stats = _stats(level, name)
    gate, reason = _judge_mean(stats, budget_ms)
    if gate is not Gate.FAIL and name == TOTAL and level.total_is_partial:
        return Gate.UNDECIDED, "no frame has a time for every pass"
    return gate, reason


def _judge_mean(stats: Stats | None, budget_ms: float) -> tuple[Gate, str]:
    if stats is None or stats.ci95_ms is None:
        return Gate.UNDECIDED, "it has too few timed frames"
    low, high = stats.ci95_ms
    if low > budget_ms:
        return Gate.FAIL, "it is over the budget"
    if high <= budget_ms:
        return Gate.PASS, "it is within the budget"
    return Gate.UNDECIDED, "its interval includes the budget; record more frames"
