"""Compares two targets that take turns, and says when there have been enough rounds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise

import numpy as np

from pyengine.analysis.costs import CostTable, Floats, merged_order
from pyengine.analysis.run_summary import as_frames, waits_ms
from pyengine.analysis.runs import Run
from pyengine.analysis.stats import CPU_STEP_NS, step_ms
from pyengine.compare.gate import CPU, DEFAULT_GATE, RUN, TOTAL, WAIT, Gate
from pyengine.compare.loads import AcrossLoads, across_loads, allowances, spread_of
from pyengine.compare.ratios import Ratio, paired_ratios
from pyengine.compare.renumbered import new_names
from pyengine.compare.resolution import left_to_the_total
from pyengine.compare.time_sums import TimeSum, sum_each_series
from pyengine.compare.verdicts import (
    FALSE_ALARM_RATE,
    TAIL_95,
    Change,
    Comparison,
    Evidence,
    Seen,
    Verdict,
    judge,
)
from pyengine.frames.validity import CheckedFrame

_FIRST_LOOK_ROUNDS = 12
_LOOK_GROWTH = 4 / 3
_ROUNDS_OF_A_NEW_LOAD = 8
# Two loads of a random scene agree by chance too often.
_CONFIRMING_LOADS = 3
# While time is left, a pass's doubt must be smaller than this share of what the frame may grow by.
_EARLY_HIDDEN_SHARE = 0.5
# And more rounds must be of little use: the pass may grow by less than this part of a clock step,
# or than so many load-to-load differences.
_FINEST_STEPS, _FINEST_OFFSETS = 0.1, 5
# A change within this share of a pass, plus these milliseconds, may be one load's own.
_SMALL_SHARE, _SMALL_MS = 0.1, 0.005
_NOTHING = TimeSum(0.0, 0)

_ByRound = dict[int, TimeSum]


@dataclass(frozen=True, slots=True)
class Turn:
    """One side's part of a round."""

    #: In GPU order. A pass that ran but got no time has a count of 0.
    passes: dict[str, TimeSum]
    total: TimeSum
    #: No frame had a time for every pass.
    partial: bool = False
    #: The passes that never had anything in them, and so got no time.
    empty: frozenset[str] = frozenset()
    #: By their names in `OTHER_TIMES`.
    times: dict[str, TimeSum] = field(default_factory=dict)

    @classmethod
    def of_runs(cls, runs: Sequence[Run], clock_step_ns: int | None = None) -> "Turn":
        """Returns the turn for these runs, with their wall, CPU and waiting times."""
        frames = as_frames(runs)
        turn = cls.of([frames], clock_step_ns)
        walls, waits = np.array([run.wall_ms for run in runs]), waits_ms(runs, CostTable(frames))
        return replace(turn, times={RUN: _on_cpu(walls), **turn.times, WAIT: _on_cpu(waits)})

    @classmethod
    def of(
        cls, streams: Iterable[Sequence[CheckedFrame]], clock_step_ns: int | None = None
    ) -> "Turn":
        """Returns the turn for each stream's frames. Its total adds up a frame of each."""
        passes: dict[str, TimeSum] = {}
        totals, on_cpu, partial = [], [], False
        empty: set[str] = set()
        step = step_ms(clock_step_ns)
        for table in map(CostTable, streams):
            samples, width = table.samples, len(table.names)
            timed = ~np.isnan(samples.cost_ms)
            time_sums = sum_each_series(samples.column[timed], samples.cost_ms[timed], width, step)
            for name, time_sum in zip(table.names, time_sums, strict=True):
                passes[name] = _added([passes.get(name, _NOTHING), time_sum])
            only_empty = np.setdiff1d(samples.column[samples.empty], samples.column[~samples.empty])
            empty.update(table.names[column] for column in only_empty)
            on_cpu.append(_on_cpu(table.cpu_ms))
            usable = ~np.isnan(table.total_ms)
            if (usable & table.complete).any():
                usable &= table.complete
            elif usable.any():
                partial = True
            if usable.any():
                totals += sum_each_series(
                    np.zeros(usable.sum(), np.intp), table.total_ms[usable], 1, step
                )
        times = {CPU: _a_frame_of_each([time_sum for time_sum in on_cpu if time_sum.samples])}
        return cls(passes, _a_frame_of_each(totals), partial, frozenset(empty), times)

    def renamed(self, names: dict[str, str]) -> "Turn":
        """Returns the turn with its passes renamed from the keys of `names` to the values."""
        passes = {names.get(name, name): time_sum for name, time_sum in self.passes.items()}
        return replace(self, passes=passes, empty=frozenset(names.get(n, n) for n in self.empty))


def _on_cpu(times_ms: Floats) -> TimeSum:
    known = times_ms[~np.isnan(times_ms)]
    return sum_each_series(np.zeros(len(known), np.intp), known, 1, step_ms(CPU_STEP_NS))[0]


def _a_frame_of_each(streams: Sequence[TimeSum]) -> TimeSum:
    frames = max((time_sum.samples for time_sum in streams), default=0)
    time_ms = frames * sum(time_sum.time_ms / time_sum.samples for time_sum in streams)
    excess_ms = frames * sum(time_sum.excess_ms / time_sum.samples for time_sum in streams)
    return TimeSum(time_ms, frames, excess_ms)


@dataclass(slots=True)
class Looks:
    """Looks at the data ever more rarely, and spends a share of each error rate on every look."""

    next_round: int = _FIRST_LOOK_ROUNDS
    taken: int = 0

    @property
    def share(self) -> float:
        """This look's share of an error rate. The shares of endless looks add up to 1."""
        return 6 / ((self.taken + 6) * (self.taken + 7))

    @property
    def rest(self) -> float:
        """The shares of this look and of all later ones, which the last look may spend."""
        return 6 / (self.taken + 6)

    def advance(self) -> None:
        """Counts a look, and sets the round of the next one."""
        self.taken += 1
        self.next_round = round(self.next_round * _LOOK_GROWTH)


@dataclass(slots=True)
class Rounds:
    """The short turns of two sides, from which their GPU times are compared."""

    threshold_pct: float
    #: Stop once the gate is decided, rather than once every pass that matters has a verdict.
    gating: bool = True
    clock_step_ns: int | None = None
    turns: list[tuple[Turn, Turn]] = field(default_factory=list)
    gate_on: Sequence[str] = DEFAULT_GATE
    #: The standard deviation to allow for, between a pass's times in two loads.
    load_to_load_ms: float = 0
    #: Whether the caller could load both sides again after the coming round.
    can_reload: bool = False
    #: Set by `add`, when new loads would tell more than further rounds of these.
    wants_reload: bool = False
    #: The first round of each pair of loads.
    load_starts: list[int] = field(default_factory=lambda: [0])
    _looks: Looks = field(default_factory=Looks)
    _stopped: bool = False

    def add(self, a: Turn, b: Turn) -> bool:
        """Adds a round, and returns whether there have been enough. If so, add no more."""
        self.turns.append((a, b))
        if len(self.turns) < self._looks.next_round:
            return False
        share = self._looks.share
        early, need_loads = self._judge(TAIL_95 * share, share)
        step = step_ms(self.clock_step_ns)
        finest_ms = max(_FINEST_STEPS * step, _FINEST_OFFSETS * self.load_to_load_ms)
        early = left_to_the_total(early, _EARLY_HIDDEN_SHARE, finest_ms)
        if self._is_decided(early):
            self.wants_reload = self.can_reload and self._needs_confirming(early)
            self._stopped = not self.wants_reload
        else:
            in_doubt = {change.name for change in early.gating if self._is_open(change)}
            self.wants_reload = self.can_reload and bool(in_doubt & need_loads)
        if not self._stopped:
            self._looks.advance()
        return self._stopped

    def reloaded(self) -> None:
        """Notes that the coming rounds are of new loads of both sides."""
        self.wants_reload = False
        self.load_starts.append(len(self.turns))
        soonest = len(self.turns) + _ROUNDS_OF_A_NEW_LOAD
        self._looks.next_round = max(self._looks.next_round, soonest)

    def result(self) -> Comparison:
        """Returns the comparison. Call it once: when `add` says so, or when time is up."""
        share = self._looks.share if self._stopped else self._looks.rest
        return left_to_the_total(self._judge(TAIL_95, share)[0])

    def _is_open(self, change: Change) -> bool:
        return change.gate is Gate.UNDECIDED if self.gating else change.verdict is Verdict.UNCLEAR

    def _is_decided(self, early: Comparison) -> bool:
        if early.gate is Gate.FAIL and self.gating:
            return True
        settled = not any(map(self._is_open, early.gating))
        if self.gating:
            return settled and early.gate is Gate.PASS and not self._may_yet_fail()
        # A model has dozens of small passes, and one that does more work need not wait for all.
        if run := early.time(RUN):
            moved = early.total.verdict in (Verdict.SLOWER, Verdict.FASTER)
            return (settled or moved) and run.verdict is not Verdict.UNCLEAR
        return settled

    def _may_yet_fail(self) -> bool:
        """Whether a pass that could be left to the total looks slower than the threshold allows."""
        changes = self._judge(TAIL_95, self._looks.share)[0].gating
        return any(c.ci95_pct and c.ci95_pct[0] > self.threshold_pct for c in changes)

    def _needs_confirming(self, early: Comparison) -> bool:
        """Whether the decision rests on small changes that too few loads have shown."""
        if self.gating:
            moved = [change for change in early.gating if change.gate is Gate.FAIL]
        else:
            moved = [c for c in early.gating if c.verdict in (Verdict.SLOWER, Verdict.FASTER)]
        sizes = [(c.a_ms or 0, abs((c.b_ms or 0) - (c.a_ms or 0))) for c in moved]
        share = _SMALL_SHARE + self.threshold_pct / 100
        small = all(change_ms < share * a_ms + _SMALL_MS for a_ms, change_ms in sizes)
        return len(self.load_starts) < _CONFIRMING_LOADS and bool(moved) and small

    def _across_loads(
        self, series: Sequence[tuple[_ByRound, _ByRound]], step: float
    ) -> list[AcrossLoads | None]:
        """Returns the ratio of each series. The first is the total, and the others its passes."""
        pooled, count = _ratios(series, step), len(self.turns)
        loads = [range(*ends) for ends in pairwise([*self.load_starts, count])]
        weight = sum(len(load) ** 2 for load in loads) / max(1, count) ** 2
        by_load = [
            _ratios([(_during(a, load), _during(b, load)) for a, b in series], step)
            for load in (loads if loads[1:] else ())
        ]
        total, *passes = (
            spread_of(ratio, list(filter(None, own)), weight) if ratio else None
            for ratio, *own in zip(pooled, *by_load, strict=True)
        )
        of_total, of_one = allowances(list(filter(None, passes)), weight * self.load_to_load_ms**2)
        allowed = [(total, of_total), *((each, of_one) for each in passes)]
        return [across_loads(each, allowance) if each else None for each, allowance in allowed]

    def _judge(self, tail: float, alarm_share: float) -> tuple[Comparison, set[str]]:
        """Returns the gated comparison, and the names of the times that need more loads."""
        step = step_ms(self.clock_step_ns)
        sides = [[pair[side] for pair in self.turns] for side in (0, 1)]
        renamed = new_names(*({name for turn in side for name in turn.passes} for side in sides))
        if renamed:
            sides[0] = [turn.renamed(renamed) for turn in sides[0]]
        in_a, in_b = (_by_name([turn.passes for turn in side]) for side in sides)
        whole_a, whole_b = (
            _added(time_sum for turn in side for time_sum in turn.passes.values()).time_ms
            for side in sides
        )
        empty_a, empty_b = ({name for turn in side for name in turn.empty} for side in sides)
        # Partial totals stand in only when a side has no others.
        whole = all(any(turn.total.samples and not turn.partial for turn in side) for side in sides)
        total_a, total_b = (
            {index: t.total for index, t in enumerate(side) if not (whole and t.partial)}
            for side in sides
        )
        shared = [name for name in in_a if name in in_b]
        series = [(total_a, total_b), *((in_a[name], in_b[name]) for name in shared)]
        found = self._across_loads(series, step)
        named = zip([TOTAL, *shared], found, strict=True)
        need_loads = {name for name, each in named if each and each.needs_loads}
        of_total, *of_passes = (each.ratio if each else None for each in found)
        ratios = dict(zip(shared, of_passes, strict=True))
        orders = dict.fromkeys(tuple(turn.passes) for turn in sides[1] + sides[0])
        passes = [
            Evidence(
                name,
                _seen(in_a[name], whole_a, name in empty_a) if name in in_a else None,
                _seen(in_b[name], whole_b, name in empty_b) if name in in_b else None,
                ratios.get(name),
            )
            for name in merged_order(orders)
        ]
        total = Evidence(TOTAL, _seen(total_a, None), _seen(total_b, None), of_total, whole)
        notes = [] if whole else ["Some passes never got a time, so the total leaves them out."]
        alarm_rate = FALSE_ALARM_RATE * alarm_share
        before, after = (_by_name([turn.times for turn in side]) for side in sides)
        cpu_step = step_ms(CPU_STEP_NS)
        times = [
            Evidence(name, _seen(was, None), _seen(now, None), _ratios([(was, now)], cpu_step)[0])
            for name, was in before.items()
            if (now := after.get(name)) and _added(was.values()).samples
        ]
        comparison = judge(
            passes, total, self.threshold_pct, notes, times=times, alarm_rate=alarm_rate, tail=tail
        )
        return comparison.gated(self.gate_on), need_loads


def _during(time_sums: _ByRound, rounds: range) -> _ByRound:
    return {index: time_sums[index] for index in rounds if index in time_sums}


def _added(time_sums: Iterable[TimeSum]) -> TimeSum:
    return TimeSum(*map(sum, zip(_NOTHING, *time_sums, strict=True)))


def _by_name(turns: Sequence[dict[str, TimeSum]]) -> dict[str, _ByRound]:
    """Returns each name's sums by round."""
    passes: defaultdict[str, _ByRound] = defaultdict(dict)
    for index, turn in enumerate(turns):
        for name, time_sum in turn.items():
            passes[name][index] = time_sum
    return dict(passes)


def _seen(time_sums: _ByRound, whole_ms: float | None, empty: bool = False) -> Seen:
    time_ms, count, _ = _added(time_sums.values())
    if not count:
        return Seen(None, None, empty)
    return Seen(time_ms / count, time_ms / whole_ms if whole_ms else None)


def _ratios(series: Sequence[tuple[_ByRound, _ByRound]], step: float) -> list[Ratio | None]:
    """Returns the ratio of each series' two sides.

    Series with as many rounds are worked out together.
    """
    by_length: defaultdict[int, dict[int, list[TimeSum]]] = defaultdict(dict)
    for at, (a, b) in enumerate(series):
        time_sums = _paired(a, b)
        by_length[len(time_sums) // 2][at] = time_sums
    ratios: dict[int, Ratio | None] = {}
    for rounds, group in by_length.items():
        values = np.fromiter(chain.from_iterable(chain.from_iterable(group.values())), float)
        time_ms, counts, excess_ms = values.reshape(len(group), rounds, 2, 3).transpose(3, 2, 0, 1)
        samples = counts.min(axis=0).sum(axis=1)
        found = paired_ratios(time_ms / counts, (time_ms - excess_ms) / counts, step, samples)
        ratios.update(zip(group, found, strict=True))
    return [ratios[at] for at in range(len(series))]


def _paired(a: _ByRound, b: _ByRound) -> list[TimeSum]:
    """Returns A's and B's sums in turn.

    A pass that runs now and then is pooled until both sides have a time.
    """
    time_sums: list[TimeSum] = []
    pooled_a = pooled_b = _NOTHING
    for index in sorted(a.keys() | b.keys()):
        own_a, own_b = a.get(index, _NOTHING), b.get(index, _NOTHING)
        pooled_a = _added([pooled_a, own_a]) if pooled_a.samples else own_a
        pooled_b = _added([pooled_b, own_b]) if pooled_b.samples else own_b
        if pooled_a.samples and pooled_b.samples:
            time_sums += pooled_a, pooled_b
            pooled_a = pooled_b = _NOTHING
    return time_sums
