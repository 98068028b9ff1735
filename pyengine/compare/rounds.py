"""Compares two targets that take turns, and says when there have been enough rounds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from pyengine.analysis.costs import CostTable, Floats, merged_order
from pyengine.analysis.run_summary import as_frames, waits_ms
from pyengine.analysis.runs import Run
from pyengine.analysis.stats import CPU_STEP_NS, step_ms
from pyengine.compare.gate import CPU, DEFAULT_GATE, RUN, TOTAL, WAIT, Gate
from pyengine.compare.ratios import Ratio, paired_ratios
from pyengine.compare.renumbered import new_names
from pyengine.compare.resolution import left_to_the_total
from pyengine.compare.time_sums import TimeSum, sum_each_series
from pyengine.compare.verdicts import (
    FALSE_ALARM_RATE,
    TAIL_95,
    Comparison,
    Evidence,
    Seen,
    Verdict,
    judge,
)
from pyengine.frames.validity import CheckedFrame

_FIRST_LOOK_ROUNDS = 12
_LOOK_GROWTH = 4 / 3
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
    _looks: Looks = field(default_factory=Looks)

    def add(self, a: Turn, b: Turn) -> bool:
        """Adds a round, and returns whether there have been enough. If so, add no more."""
        self.turns.append((a, b))
        if len(self.turns) < self._looks.next_round:
            return False
        early = self._judge(TAIL_95 * self._looks.share).gated(self.gate_on)
        if self.gating:
            decided = early.gate is not Gate.UNDECIDED
        else:
            decided = all(change.verdict is not Verdict.UNCLEAR for change in early.gating)
            # A model has dozens of small passes, and one that does more work need not wait for all.
            if run := early.time(RUN):
                moved = early.total.verdict in (Verdict.SLOWER, Verdict.FASTER)
                decided = (decided or moved) and run.verdict is not Verdict.UNCLEAR
        if not decided:
            self._looks.advance()
        return decided

    def result(self) -> Comparison:
        """Returns the comparison. Call it once: when `add` says so, or when time is up."""
        comparison = self._judge(TAIL_95).gated(self.gate_on)
        return left_to_the_total(comparison, step_ms(self.clock_step_ns))

    def _judge(self, tail: float) -> Comparison:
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
        of_total, *of_passes = _ratios(series, step)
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
        alarm_rate = FALSE_ALARM_RATE * self._looks.share
        before, after = (_by_name([turn.times for turn in side]) for side in sides)
        cpu_step = step_ms(CPU_STEP_NS)
        times = [
            Evidence(name, _seen(was, None), _seen(now, None), _ratios([(was, now)], cpu_step)[0])
            for name, was in before.items()
            if (now := after.get(name)) and _added(was.values()).samples
        ]
        return judge(
            passes, total, self.threshold_pct, notes, times=times, alarm_rate=alarm_rate, tail=tail
        )


def _added(time_sums: Iterable[TimeSum]) -> TimeSum:
    return TimeSum(*map(sum, zip(_NOTHING, *time_sums, strict=True)))


def _by_name(turns: Sequence[dict[str, TimeSum]]) -> dict[str, _ByRound]:
    """For each name, its sums by round."""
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
    """Of each series, from its two sides. Those with as many rounds are worked out together."""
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
    """A's and B's in turn. A pass that runs now and then is pooled until both sides have a time."""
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
