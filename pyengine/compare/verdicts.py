"""Turns estimated ratios into verdicts and a gate. docs/compare.md gives the rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from pyengine.capture.estimate import Estimate
from pyengine.capture.model import AdapterInfo
from pyengine.compare.figures import FigureChange, Figures, compare_figures
from pyengine.compare.freezes import Freezes
from pyengine.compare.gate import (
    CPU,
    DEFAULT_GATE,
    OTHER_TIMES,
    PAGE_TIMES,
    PASSES,
    SLOWDOWN,
    STARTUP,
    TOTAL,
    Gate,
    strictest,
)
from pyengine.compare.ratios import Ratio

DEFAULT_THRESHOLD_PCT = 5.0
#: The chance that anything at all is called slower or faster when nothing changed.
FALSE_ALARM_RATE = 0.01
TAIL_95 = 0.025
_GATING_SHARE = 0.01
_MOST_NAMED = 5
# Two loads of one page are compiled and scheduled differently, and no interval holds that.
# So a slowdown has to exceed this many milliseconds, plus this share of A's CPU time.
_LOAD_TO_LOAD_MS = 0.5
_LOAD_TO_LOAD_SHARE = 0.1


class Verdict(StrEnum):
    """What a comparison says of one pass or time in B, against A."""

    SLOWER = "slower"
    FASTER = "faster"
    SAME = "same"
    UNCLEAR = "unclear"
    ADDED = "added"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Seen:
    """A pass, or the total, on one side. The values are None if it ran but never got a time."""

    mean_ms: float | None
    share: float | None
    #: It never had anything in it, and the GPU gives such a pass no time.
    empty: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    """What was measured of one pass or time on both sides, before it is judged."""

    name: str
    #: None on a side that does not have this pass.
    a: Seen | None
    b: Seen | None
    ratio: Ratio | None
    #: False if something besides the code may explain the ratio, so that it decides nothing.
    trusted: bool = True


@dataclass(frozen=True, slots=True)
class Change:
    """How one time changed from A to B. An upper bound is infinite if A's is close to 0."""

    name: str
    verdict: Verdict
    a_ms: float | None
    b_ms: float | None
    #: Always `b_ms` over `a_ms`.
    change_pct: float | None = None
    ci95_pct: tuple[float, float] | None = None
    #: Wider, to allow for every pass and every look at the data. Alarms rest on this one.
    alarm_pct: tuple[float, float] | None = None
    #: None if it does not gate: it is tiny, empty, or on one side only.
    gate: Gate | None = None
    #: The smallest measured change at which the gate would have failed, given this much noise.
    detectable_pct: float | None = None

    @property
    def leans_slower(self) -> bool:
        """Whether the verdict is slower, or is unclear with a 95% interval above 0."""
        if self.verdict is Verdict.UNCLEAR and self.ci95_pct:
            return self.ci95_pct[0] > 0
        return self.verdict is Verdict.SLOWER

    @property
    def looks_clearer_than_it_is(self) -> bool:
        """Whether the verdict is unclear although the 95% interval leaves out 0."""
        low, high = self.ci95_pct or (0, 0)
        return self.verdict is Verdict.UNCLEAR and not low <= 0 <= high

    @property
    def deciding_pct(self) -> tuple[float, float] | None:
        """The interval to show beside the verdict: the 95% one, unless the two would disagree.

        None if the doubt is not about chance, as when the GPU changed its speed.
        """
        if not self.looks_clearer_than_it_is:
            return self.ci95_pct
        return (
            self.alarm_pct
            if self.alarm_pct and self.alarm_pct[0] <= 0 <= self.alarm_pct[1]
            else None
        )


@dataclass(frozen=True, slots=True)
class Cause:
    """A draw group or a kernel that takes longer in B."""

    #: None for a kernel, which is added up over the passes.
    pass_name: str | None
    name: str
    #: None if A has no time for it.
    a_ms: float | None
    b_ms: float
    growth: Estimate


@dataclass(frozen=True, slots=True)
class Comparison:
    """The changes from A to B in every pass, time and figure, and the gate on them."""

    #: In GPU order.
    passes: list[Change]
    total: Change
    threshold_pct: float
    notes: list[str]
    #: Counts and memory.
    figures: list[FigureChange] = field(default_factory=list)
    #: The names of what decides the gate.
    gate_on: Sequence[str] = DEFAULT_GATE
    #: Those of `OTHER_TIMES`, and `STARTUP`, that both sides have.
    times: list[Change] = field(default_factory=list)
    #: What each time is for: a "frame", a "submit" or a "run".
    each: str = "frame"
    #: By name, costliest first, if both sides are captures that hold kernels. They do not gate.
    kernels: list[Change] = field(default_factory=list)
    #: Of the passes that got slower, if those were asked for. They do not gate.
    causes: list[Cause] = field(default_factory=list)
    #: Those that only B has, once for each time that shows them.
    freezes: list[Freezes] = field(default_factory=list)
    #: The share by which CPU time may differ between the two sides although the code is the same.
    cpu_spread: float = _LOAD_TO_LOAD_SHARE

    def time(self, name: str) -> Change | None:
        """Returns the change in one of `OTHER_TIMES`, or None if a side lacks it."""
        return next((change for change in self.times if change.name == name), None)

    def gated(self, gate_on: Sequence[str]) -> "Comparison":
        """Returns it gated on these names. A time named itself keeps the GPU's strict rule."""
        watched = PAGE_TIMES if SLOWDOWN in gate_on else ()
        times = [
            replace(c, gate=self._slowdown_gate(c))
            if c.name in watched and c.name not in gate_on
            else c
            for c in self.times
        ]
        freezes = [
            replace(each, gate=Gate.FAIL)
            if each.name in (*watched, *gate_on) and each.cost_pct > self.threshold_pct
            else each
            for each in self.freezes
        ]
        return replace(self, gate_on=gate_on, times=times, freezes=freezes)

    def slowdown_limit_pct(self, change: Change) -> float:
        """The threshold, or more where two loads of one page could differ by that much."""
        cpu = self.time(CPU)
        allowed_ms = _LOAD_TO_LOAD_MS + self.cpu_spread * ((cpu and cpu.a_ms) or 0)
        return max(self.threshold_pct, 100 * allowed_ms / change.a_ms if change.a_ms else math.inf)

    def _slowdown_gate(self, change: Change) -> Gate | None:
        """Returns the gate on one slowdown.

        It is None where the change neither fails nor is within the threshold: noise decides
        nothing.
        """
        if not change.ci95_pct:
            return None
        low, high = change.ci95_pct
        if change.verdict is Verdict.SLOWER and low > self.slowdown_limit_pct(change):
            return Gate.FAIL
        return Gate.PASS if high <= self.threshold_pct else None

    @property
    def gating(self) -> list[Change]:
        """The times that decide the gate."""
        times = {PASSES: self.passes, TOTAL: [self.total]} | {c.name: [c] for c in self.times}
        names = (*self.gate_on, *(PAGE_TIMES if SLOWDOWN in self.gate_on else ()))
        asked = (changes for name, changes in times.items() if name in names)
        return [change for changes in asked for change in changes if change.gate]

    @property
    def gate(self) -> Gate:
        """The strictest outcome of all that gates. A gating time that is missing is undecided."""
        gates = [change.gate for change in self.gating] + [each.gate for each in self.figures]
        gates += [each.gate for each in self.freezes]
        return strictest(filter(None, gates + [Gate.UNDECIDED for _ in self.unmeasured]))

    @property
    def slower_ungated(self) -> list[Change]:
        """The times that grew by more than the threshold and do not hold up the gate, worst first.

        Those that lean slower are among them, since a narrow gate stops before they are clear.
        """
        deciding = {id(change) for change in self.gating if change.gate is not Gate.PASS}
        frozen = {each.name for each in self.freezes if each.gate}
        times = [c for c in self.times if c.name in PAGE_TIMES and c.name not in frozen]
        slower = [
            change
            for change in (*self.passes, self.total, *times)
            if change.leans_slower and id(change) not in deciding
            if change.change_pct is None or change.change_pct > self.threshold_pct
        ]
        return sorted(
            slower, key=lambda c: (c.verdict is Verdict.UNCLEAR, (c.a_ms or 0) - (c.b_ms or 0))
        )

    @property
    def unmeasured(self) -> list[str]:
        """Times that are to decide the gate, and that a side does not have."""
        names = (*OTHER_TIMES, STARTUP)
        return [name for name in names if name in self.gate_on and not self.time(name)]


@dataclass(frozen=True, slots=True)
class Rules:
    """What decides a comparison's gate."""

    gate_on: Sequence[str] = DEFAULT_GATE
    #: How much a count or a size may grow. They have no noise to allow for.
    figures_pct: float = 0.0

    def applied(self, comparison: Comparison, a: Figures, b: Figures) -> Comparison:
        """Returns the comparison with both sides' figures, and gated by these rules."""
        figures = compare_figures(a, b, self.gate_on, self.figures_pct)
        return replace(comparison.gated(self.gate_on), figures=figures)


DEFAULT_RULES = Rules()


@dataclass(frozen=True, slots=True)
class Outcome:
    """A comparison, and how it came about."""

    comparison: Comparison
    a: str
    b: str
    adapter: AdapterInfo
    clock_step_ns: int | None
    #: Both None for two captures.
    rounds: int | None = None
    seconds: float | None = None


def judge(
    passes: Sequence[Evidence],
    total: Evidence,
    threshold_pct: float,
    notes: list[str],
    *,
    times: Sequence[Evidence] = (),
    alarm_rate: float = FALSE_ALARM_RATE,
    tail: float = TAIL_95,
) -> Comparison:
    """Returns the verdict and the gate of each pass, the total and the other times.

    Only an alarm needs a correction for many passes: to pass, each has to clear by itself.
    """
    tests = 1 + sum(evidence.ratio is not None for evidence in passes)
    # Half of the alarms are shared out equally, and half by time, since long passes matter most.
    times_ms = [evidence.ratio.a if evidence.ratio else 0 for evidence in (*passes, total)]
    all_ms = sum(times_ms)
    shares = [(1 / tests + (ms / all_ms if all_ms else 1 / tests)) / 2 for ms in times_ms]
    *changes, overall = (
        _change(evidence, threshold_pct, alarm_rate / 2 * share, tail)
        for evidence, share in zip((*passes, total), shares, strict=True)
    )
    if empty := [e.name for e in passes if any(side and side.empty for side in (e.a, e.b))]:
        names = ", ".join(empty[:_MOST_NAMED]) + (" and others" if empty[_MOST_NAMED:] else "")
        notes = [*notes, f"This GPU gives an empty pass no time, so these do not gate: {names}."]
    others = [
        _change(each, threshold_pct, alarm_rate / 2 / (tests + len(times)), tail) for each in times
    ]
    return Comparison(changes, overall, threshold_pct, notes, times=others)


def _change(evidence: Evidence, threshold: float, alarm_tail: float, tail: float) -> Change:
    name, a, b, ratio = evidence.name, evidence.a, evidence.b, evidence.ratio
    a_ms, b_ms = a.mean_ms if a else None, b.mean_ms if b else None
    if a is None or b is None:
        return Change(name, Verdict.REMOVED if a else Verdict.ADDED, a_ms, b_ms)
    gates = any(side.share is None or side.share >= _GATING_SHARE for side in (a, b))
    gates = gates and not (a.empty or b.empty)
    if ratio is None:
        return Change(name, Verdict.UNCLEAR, a_ms, b_ms, gate=Gate.UNDECIDED if gates else None)

    low, high = map(_percent, ratio.interval(tail))
    alarm_low, alarm_high = map(_percent, ratio.interval(alarm_tail))
    verdict, gate, detectable = Verdict.UNCLEAR, Gate.UNDECIDED, None
    if evidence.trusted:
        if -threshold <= low and high <= threshold:
            verdict = Verdict.SAME
        elif alarm_low > 0:
            verdict = Verdict.SLOWER
        elif alarm_high < 0:
            verdict = Verdict.FASTER
        if alarm_low > 0 and low > threshold:
            gate = Gate.FAIL
        elif high <= threshold:
            gate = Gate.PASS
        if ratio.value and alarm_low > -100:
            needed = max(100 / (100 + alarm_low), (100 + threshold) / (100 + max(low, alarm_low)))
            detectable = _percent(ratio.value * needed)
    figures = ratio.a, ratio.b, None if ratio.value is None else _percent(ratio.value)
    intervals = (low, high), (alarm_low, alarm_high)
    return Change(name, verdict, *figures, *intervals, gate if gates else None, detectable)


def _percent(ratio: float) -> float:
    return float(100 * (ratio - 1))
