"""Statistics of a sequence of frames. docs/numbers.md says what each number means."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyengine.analysis.bottleneck import FASTEST_DISPLAY_MS, Bound, bottleneck
from pyengine.analysis.costs import CostTable
from pyengine.analysis.levels.drift import find_drifts
from pyengine.analysis.levels.speed import SpeedChange, find_speed_changes, work_boundaries
from pyengine.analysis.levels.startup import startup_rows
from pyengine.analysis.periods import periods_ms, start_gaps_ms
from pyengine.analysis.stats import CPU_STEP_NS, Stats, describe, describe_each, mean_ms
from pyengine.capture.model import LostReason, PassInfo, PassType
from pyengine.frames.validity import CheckedFrame

_TRACE_STEP_NS = 1000


@dataclass(frozen=True, slots=True)
class PassSummary:
    """One pass's cost over the frames of a level."""

    #: Unlike `info.name`, no other pass has it.
    name: str
    info: PassInfo
    #: Of the cost each time that the pass ran. None, like the next two, if it got no time.
    stats: Stats | None
    #: The mean cost times how often the pass runs in a frame.
    per_frame_ms: float | None
    share: float | None
    #: It never had anything in it, and the GPU gives such a pass no time.
    empty: bool = False

    @property
    def type(self) -> PassType:
        """What the pass is for, such as shadows or post-processing."""
        return self.info.type


@dataclass(frozen=True, slots=True)
class Share:
    """What one type of pass costs in a frame, and its share of all the passes' cost."""

    per_frame_ms: float
    #: None if every pass read 0.
    share: float | None


class Level:
    """Consecutive frames of the same work at one GPU speed: a flat stretch of the chart.

    No statistic mixes two levels. Each is computed when first asked for.
    """

    def __init__(self, table: CostTable, start: int, stop: int, clock_step_ns: int | None) -> None:
        self._table = table
        self._step_ns = clock_step_ns
        #: Where in the summary's frames this level lies.
        self.rows = slice(start, stop)
        self.frames = stop - start
        self.first_frame = table.numbers[start] if self.frames else None
        self.last_frame = table.numbers[stop - 1] if self.frames else None

    @cached_property
    def passes(self) -> list[PassSummary]:
        """The summary of each pass that ran, in GPU order."""
        table = self._table
        samples = table.samples.between(self.rows.start, self.rows.stop)
        stats = describe_each(samples.column, samples.cost_ms, self._step_ns)
        columns = np.unique(samples.column)
        counts = np.bincount(samples.column, ~samples.empty)[columns]
        sample_counts = dict(zip(columns.tolist(), counts.tolist(), strict=True))
        frames = sum(not frame.raw.lost for frame in table.frames[self.rows])
        per_frame = {key: stats[key].mean_ms * sample_counts[key] / frames for key in stats}
        whole = sum(per_frame.values())
        return [
            PassSummary(
                table.names[key],
                table.infos[key],
                stats.get(key),
                per_frame.get(key),
                per_frame[key] / whole if whole and key in stats else None,
                empty=not sample_counts[key],
            )
            for key in sample_counts
        ]

    @cached_property
    def total_is_partial(self) -> bool:
        """Whether no frame had a time for every pass, so that `total` leaves some out."""
        timed = ~np.isnan(self._table.total_ms[self.rows])
        return bool(timed.any() and not (timed & self._table.complete[self.rows]).any())

    @cached_property
    def total(self) -> Stats | None:
        """Statistics of a frame's GPU time, over the complete frames if there are any."""
        totals = self._table.total_ms[self.rows]
        if not self.total_is_partial:
            totals = totals[self._table.complete[self.rows]]
        return describe(totals, self._step_ns)

    @cached_property
    def frame_interval(self) -> Stats | None:
        """Statistics of the GPU time between a frame's markers, if the source writes them."""
        return describe(self._table.interval_ms[self.rows], self._step_ns)

    @cached_property
    def cpu_encode(self) -> Stats | None:
        """Statistics of the CPU's work for a frame, up to its last submit."""
        return describe(self._table.cpu_encode_ms[self.rows], CPU_STEP_NS)

    @cached_property
    def cpu(self) -> Stats | None:
        """Statistics of the CPU's work for a frame, before and after its last submit."""
        return describe(self._table.cpu_ms[self.rows], CPU_STEP_NS)

    @cached_property
    def browser(self) -> Stats | None:
        """Statistics of the GPU process's work for a frame. None if no trace covers them."""
        return describe(self._table.browser_ms[self.rows], _TRACE_STEP_NS)

    @cached_property
    def wait(self) -> Stats | None:
        """How long a frame was held up by what the page awaited. None if it awaits nothing."""
        waits_ms = self._table.cpu_wait_ms[self.rows]
        return describe(waits_ms, CPU_STEP_NS) if (waits_ms > 0).any() else None

    @cached_property
    def lone(self) -> bool:
        """Whether the frames are single submits, outside any animation."""
        raws = [frame.raw for frame in self._table.frames[self.rows]]
        if any(raw.submit or raw.usage for raw in raws):
            return 2 * sum(raw.submit is not None for raw in raws) > len(raws)
        # An older capture does not say, but no display gives animation frames this fast.
        gaps_ms = start_gaps_ms(self._table, self.rows)
        return bool(gaps_ms.size and np.median(gaps_ms) < FASTEST_DISPLAY_MS)

    @cached_property
    def period(self) -> Stats | None:
        """Statistics of the time from one frame to the next, without pauses."""
        return describe(periods_ms(self._table, self.rows), CPU_STEP_NS)

    @property
    def fps(self) -> float | None:
        """The frames a second. None for lone submits, or if there is no period."""
        period_ms = mean_ms(self.period)
        return 1000 / period_ms if period_ms and not self.lone else None

    @property
    def bound(self) -> Bound:
        """What limits the frame rate."""
        lanes = self.cpu, self.period, self.total, self.wait, self.browser
        bound = bottleneck(*map(mean_ms, lanes))
        return Bound.UNKNOWN if self.lone and bound is Bound.DISPLAY else bound

    def together(self, names: Collection[str]) -> Stats | None:
        """Returns statistics of these passes' summed cost, in frames that timed all that ran."""
        samples, wanted = self._table.samples.between(self.rows.start, self.rows.stop), set(names)
        chosen = (
            np.array([name in wanted for name in self._table.names])[samples.column]
            & ~samples.empty
        )
        _, rows = np.unique(samples.row[chosen], return_inverse=True)
        return describe(np.bincount(rows, samples.cost_ms[chosen]).astype(float), self._step_ns)

    @cached_property
    def by_type(self) -> dict[PassType, Share]:
        """The cost in a frame of each type of pass."""
        times: defaultdict[PassType, float] = defaultdict(float)
        for summary in self.passes:
            if summary.per_frame_ms is not None:
                times[summary.type] += summary.per_frame_ms
        whole = sum(times.values())
        return {kind: Share(time, time / whole if whole else None) for kind, time in times.items()}


@dataclass(frozen=True, slots=True)
class Summary:
    """A stream's frames cut into levels, one of which stands for the whole."""

    frames: int
    #: Among these frames alone.
    lost: dict[LostReason, int]
    table: CostTable
    speed_changes: list[SpeedChange]
    #: Oldest first. A change of GPU speed or of the work begins a new one. A drift is one, too.
    levels: list[Level]
    #: The one of `levels` whose figures stand for the whole: `summarize` says which.
    headline: Level
    #: The frames before the first level, in which the page still loaded and compiled.
    startup: Level | None = None

    @property
    def drifts(self) -> dict[int, SpeedChange]:
        """The slow changes of speed, by the row at which each began."""
        return {c.since_row: c for c in self.speed_changes if c.since_row is not None}

    @property
    def headline_note(self) -> str:
        """Which frames the headline covers and why, or nothing if it covers all."""
        if len(self.levels) == 1:
            return ""
        causes = []
        if any(change.since_row is None for change in self.speed_changes):
            causes.append("the GPU likely changed speed")
        if self.drifts:
            causes.append("the GPU's speed likely drifted")
        explained = {row for c in self.speed_changes for row in (c.row, c.since_row)}
        if any(level.rows.start not in explained for level in self.levels[1:]):
            causes.append("the work changed")
        level = self.headline
        return (
            f"Figures are for frames {level.first_frame} to {level.last_frame} only, "
            f"because {' and '.join(causes)}."
        )


def summarize(
    frames: Sequence[CheckedFrame], clock_step_ns: int | None, *, longest: bool = False
) -> Summary:
    """Cuts frames into levels. The headline is the latest steady one, or the `longest`."""
    table = CostTable(frames)
    first = startup_rows(table, clock_step_ns)
    changes = [change for change in find_speed_changes(table, clock_step_ns) if change.row > first]
    ends = [*work_boundaries(frames)[1:], *(change.row for change in changes)]
    bounds = [first, *sorted(row for row in ends if row > first or not first)]
    drifts = {
        drift.since_row: drift
        for rows in itertools.pairwise(bounds)
        for drift in find_drifts(table, *rows, clock_step_ns)
    }
    changes = sorted([*changes, *drifts.values()], key=lambda change: change.row)
    turns = {row for drift in drifts.values() for row in (drift.since_row, drift.row) if row}
    bounds = sorted([*bounds, *turns.difference(bounds)])
    levels = [Level(table, *rows, clock_step_ns) for rows in itertools.pairwise(bounds)]
    has_time = ~np.isnan(table.total_ms)
    steady = [level for level in reversed(levels) if level.rows.start not in drifts]
    timed = [level for level in steady if has_time[level.rows].any()] or levels[-1:]
    headline = max(timed, key=lambda level: level.frames) if longest else timed[0]
    lost = Counter(why for frame in frames for why in frame.lost_reasons)
    startup = Level(table, 0, first, clock_step_ns) if first else None
    return Summary(len(frames), dict(lost), table, changes, levels, headline, startup)
