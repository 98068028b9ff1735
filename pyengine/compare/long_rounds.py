"""Compares the page's own times in long turns: the frame period, CPU time and a run's wall time.

The short turns that suit the GPU's times would miss a freeze that comes once a second.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pyengine.analysis.costs import CostTable, Floats
from pyengine.analysis.run_summary import as_frames, waits_ms
from pyengine.analysis.runs import Run
from pyengine.analysis.stats import CPU_STEP_NS, step_ms
from pyengine.compare.freezes import find_freezes
from pyengine.compare.gate import (
    CPU,
    DEFAULT_GATE,
    FRAME,
    PAGE_TIMES,
    RUN,
    SLOWDOWN,
    TOTAL,
    WAIT,
    Gate,
)
from pyengine.compare.ratios import MIN_ROUNDS, ratio_of_paired_means
from pyengine.compare.rounds import Looks
from pyengine.compare.verdicts import (
    FALSE_ALARM_RATE,
    TAIL_95,
    Change,
    Comparison,
    Evidence,
    Seen,
    judge,
)
from pyengine.frames.validity import CheckedFrame

#: Every time of one turn in milliseconds, by its name in `OTHER_TIMES`.
LongTurn = dict[str, Floats]


def long_turn_of_frames(streams: Sequence[Sequence[CheckedFrame]]) -> LongTurn:
    """Returns the busiest stream's CPU times and frame gaps. It may not span a pause."""
    table = CostTable(max(streams, key=len, default=[]))
    return {CPU: table.cpu_ms, FRAME: frame_gaps(table)[1]}


def long_turn_of_runs(runs: Sequence[Run]) -> LongTurn:
    """Returns the wall, CPU and waiting time of each run."""
    table = CostTable(as_frames(runs))
    walls = np.array([run.wall_ms for run in runs])
    return {RUN: walls, CPU: table.cpu_ms, WAIT: waits_ms(runs, table)}


def frame_gaps(table: CostTable, rows: slice = slice(None)) -> tuple[Floats, Floats]:
    """Returns when each frame began, and the time until the next one did, however long."""
    start_ms, consecutive = table.cpu_start_ms[rows], np.diff(table.numbers[rows]) == 1
    return start_ms[:-1][consecutive], np.diff(start_ms)[consecutive]


@dataclass(slots=True)
class LongRounds:
    """The long turns of two sides. Nothing is trimmed, since slow frames are what they seek."""

    threshold_pct: float
    gate_on: Sequence[str] = DEFAULT_GATE
    turns: list[tuple[LongTurn, LongTurn]] = field(default_factory=list)
    _looks: Looks = field(default_factory=lambda: Looks(MIN_ROUNDS))

    def add(self, a: LongTurn, b: LongTurn) -> bool:
        """Adds a round, and returns whether there have been enough. If so, add no more."""
        self.turns.append((a, b))
        if len(self.turns) < self._looks.next_round:
            return False
        early = self._judge(TAIL_95 * self._looks.share)
        enough = early.gate is Gate.FAIL or all(self._is_settled(c, early) for c in early.times)
        if not enough:
            self._looks.advance()
        return enough

    def result(self) -> Comparison:
        """Returns a comparison with no GPU times: only `times`, `freezes` and their gate."""
        return self._judge(TAIL_95)

    @property
    def near_failing(self) -> bool:
        """Whether a time that may gate looks slower than allowed, clearly or not."""
        result = self.result()
        return SLOWDOWN in self.gate_on and any(
            change.leans_slower and (change.change_pct or 0) > result.slowdown_limit_pct(change)
            for change in result.times
            if change.name in PAGE_TIMES
        )

    def _is_settled(self, change: Change, early: Comparison) -> bool:
        """Returns whether a time needs no more rounds.

        A time that gates by name needs a decision. Others need to show no sign of slowing.
        """
        if change.name in self.gate_on:
            return change.gate is not Gate.UNDECIDED
        watched = SLOWDOWN in self.gate_on and change.name in PAGE_TIMES
        if not (watched and change.ci95_pct) or change.change_pct is None:
            return True
        limit_pct = early.slowdown_limit_pct(change)
        return change.change_pct <= limit_pct / 2 or change.ci95_pct[1] <= limit_pct

    def _judge(self, tail: float) -> Comparison:
        times, freezes = [], []
        for name in self.turns[0][0] if self.turns else ():
            known = [[turn[name][~np.isnan(turn[name])] for turn in pair] for pair in self.turns]
            pairs = [pair for pair in known if all(map(len, pair))]
            if len(pairs) < MIN_ROUNDS:
                continue
            a, b = zip(*pairs, strict=True)
            means_ms = np.array([[turn.mean() for turn in side] for side in (a, b)])
            samples = sum(min(map(len, pair)) for pair in pairs)
            ratio = ratio_of_paired_means(means_ms, step_ms(CPU_STEP_NS), samples)
            times.append(Evidence(name, Seen(ratio.a, None), Seen(ratio.b, None), ratio))
            if name in PAGE_TIMES and (found := find_freezes(name, a, b)):
                freezes.append(found)
        no_total = Evidence(TOTAL, None, None, None)
        alarm_rate = FALSE_ALARM_RATE * self._looks.share
        comparison = judge(
            [], no_total, self.threshold_pct, [], times=times, alarm_rate=alarm_rate, tail=tail
        )
        return replace(comparison, freezes=freezes).gated(self.gate_on)
