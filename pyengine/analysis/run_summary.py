"""Statistics of runs. Those of unlike shape are never mixed, and the first stands apart."""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyengine.analysis.bottleneck import Bound, run_bottleneck
from pyengine.analysis.costs import CostTable, Floats
from pyengine.analysis.hitches.causes import Explainer
from pyengine.analysis.hitches.detector import HitchDetector
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import Run, find_runs, is_animated
from pyengine.analysis.stats import CPU_STEP_NS, Stats, describe, mean_ms
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import Summary, summarize
from pyengine.capture.block import Layout
from pyengine.capture.contents import Hitch
from pyengine.capture.model import CpuEventKind, LostReason, PassInfo, RawFrame
from pyengine.frames.durations import costs_ns
from pyengine.frames.validity import CheckedFrame
from pyengine.grouping import grouped

#: A cache that grows makes each token a little larger than the last. A prompt is far larger.
_UNLIKE_RATIO = 1.2
_COUNTS = (
    *("draws", "dispatches", "triangles", "indirect_draws"),
    *("indexed_strip_triangles", "uncounted_calls", "most_uncounted_draws"),
)


def commands(run: Run) -> int:
    """Returns how many draws and dispatches the run has."""
    return sum(p.draws + p.dispatches for submit in run.submits for p in submit.frame.raw.passes)


def workgroups(run: Run) -> int:
    """Returns how many workgroups the run's direct dispatches have."""
    return sum(lone.workgroups for submit in run.submits if (lone := submit.frame.raw.submit))


def as_frames(runs: Sequence[Run]) -> list[CheckedFrame]:
    """Returns each run as one frame, so that whatever sums frames up can do so for runs.

    It has one pass for each name, with the cost of all the run's passes of that name.
    Its timestamps only carry those costs, end to end.
    """
    layouts: dict[Layout, Layout] = {}
    return [_as_frame(run, layouts) for run in runs]


def _as_frame(run: Run, layouts: dict[Layout, Layout]) -> CheckedFrame:
    alike: defaultdict[str, list[PassInfo]] = defaultdict(list)
    costs: Counter[str] = Counter()
    untimed: dict[str, LostReason] = {}
    frames = [submit.frame for submit in run.submits]
    for frame in frames:
        pairs = zip(frame.raw.passes, costs_ns(frame.spans, frame.earlier_end_ns), strict=True)
        for index, (info, cost) in enumerate(pairs):
            alike[info.name].append(info)
            if cost is not None:
                costs[info.name] += cost
            elif (why := frame.lost.get(index)) and why is not LostReason.EMPTY:
                untimed[info.name] = why
    layout = tuple(map(_added, alike.values()))
    edges = itertools.accumulate((costs[name] for name in alike), initial=1)
    whole = next((frame.raw.lost for frame in frames if frame.raw.lost), None)
    raw = RawFrame(
        run.number,
        layouts.setdefault(layout, layout),
        [] if whole else [stamp for span in itertools.pairwise(edges) for stamp in span],
        run.start_ms,
        run.cpu_ms,
        lost=whole,
        cpu_events=tuple(
            e for f in frames for e in f.raw.cpu_events if e.kind is not CpuEventKind.READBACK
        ),
    )
    lost = {
        index: untimed.get(name, LostReason.EMPTY)
        for index, name in enumerate(alike)
        if not whole and (name in untimed or name not in costs)
    }
    traced = [frame.browser_ms for frame in frames if frame.browser_ms is not None]
    return CheckedFrame(raw, lost, browser_ms=sum(traced) if len(traced) == len(frames) else None)


def _added(infos: list[PassInfo]) -> PassInfo:
    columns = {key: [getattr(info, key) for info in infos] for key in _COUNTS}
    sums: dict[str, Any] = {
        key: None if None in each else sum(each) for key, each in columns.items()
    }
    uncounted = any(info.uncounted_draws for info in infos)
    return dataclasses.replace(infos[0], uncounted_draws=uncounted, **sums)


def waits_ms(runs: Sequence[Run], table: CostTable) -> Floats:
    """Returns each run's wall time less its CPU and GPU times. Overlap makes it too short."""
    left = np.array([run.wall_ms - run.cpu_ms for run in runs]) - table.total_ms
    return np.where(table.complete, np.maximum(0, left), np.nan)


class Shape:
    """Runs of the same work. The figures are those of the headline level of `summary`."""

    def __init__(self, runs: list[Run], *, longest: bool = True) -> None:
        self.runs = runs
        self.clock_step_ns = max(run.submits[0].stream.clock_step_ns or 0 for run in runs) or None
        self._longest = longest
        typical = sorted(runs, key=commands)[len(runs) // 2]
        self.submits, self.commands = len(typical.submits), commands(typical)
        self.workgroups = workgroups(typical)

    @cached_property
    def summary(self) -> Summary:
        """Statistics of the runs, with each run taken as one frame."""
        return summarize(as_frames(self.runs), self.clock_step_ns, longest=self._longest)

    @property
    def counted(self) -> list[Run]:
        """The runs that the figures cover: those of the headline level."""
        return self.runs[self.summary.headline.rows]

    @cached_property
    def wall(self) -> Stats:
        """Statistics of the time from a run's start to its end."""
        stats = describe(np.array([run.wall_ms for run in self.counted]), CPU_STEP_NS)
        assert stats
        return stats

    @property
    def gpu(self) -> Stats | None:
        """Statistics of a run's GPU time."""
        return self.summary.headline.total

    @property
    def cpu(self) -> Stats | None:
        """Statistics of the time that the page's thread works for a run."""
        return self.summary.headline.cpu_encode

    @property
    def browser(self) -> Stats | None:
        """Statistics of the GPU process's work for a run. Some of it lies within `wait`."""
        return self.summary.headline.browser

    @cached_property
    def wait(self) -> Stats | None:
        """Statistics of what is left of a run after its CPU and GPU times."""
        waits = waits_ms(self.runs, self.summary.table)
        return describe(waits[self.summary.headline.rows], CPU_STEP_NS)

    @property
    def parts(self) -> tuple[Stats | None, Stats | None, Stats | None]:
        """The `gpu`, `cpu` and `wait` statistics, in that order."""
        return self.gpu, self.cpu, self.wait

    @property
    def bound(self) -> Bound:
        """What takes the most of a run."""
        return run_bottleneck(*map(mean_ms, (self.cpu, self.gpu, self.wait, self.browser)))

    @cached_property
    def hitches(self) -> list[Hitch]:
        """The runs that took far longer than those before them."""
        detector = HitchDetector(animated=False)
        for frame in self.summary.table.frames:
            detector.add(frame, self.clock_step_ns)
        stream = self.runs[0].submits[0].stream.info
        return [Explainer().explained(hitch, stream) for hitch in detector.hitches]


@dataclass(frozen=True, slots=True)
class RunSummary:
    """A page's runs: the first by itself, and the others grouped by their shape."""

    #: Every run, the first included.
    count: int
    #: Of the first run alone. It is also the only shape, if there is no other run.
    first: Shape
    #: The commonest first: that one's figures stand for the page.
    shapes: list[Shape]
    #: Those that had a part in a run.
    streams: list[StreamHistory]
    #: The `performance.measure` that marked them, if any did.
    name: str

    @property
    def main(self) -> Shape:
        """The commonest shape, whose figures stand for the page."""
        return self.shapes[0]

    @property
    def all(self) -> list[Run]:
        """Every run of every shape, oldest first."""
        runs = {run.number: run for shape in (self.first, *self.shapes) for run in shape.runs}
        return [runs[number] for number in sorted(runs)]


def summarize_runs(
    recorder: Recorder,
    name: str | None = None,
    *,
    stream: StreamHistory | None = None,
    longest: bool = True,
) -> RunSummary | None:
    """Sums up the runs of every device, or of `stream`. None if it animates or has none."""
    name = recorder.conditions.run_name if name is None else name
    main = stream or recorder.main
    if main is None or is_animated(main.frames):
        return None
    alike = [each for each in recorder.streams if each.info.adapter == main.info.adapter]
    runs = find_runs([stream] if stream else alike, name)
    if not runs:
        return None
    shapes = [Shape(group, longest=longest) for group in by_shape(runs[1:] or runs)]
    streams = list(dict.fromkeys(submit.stream for run in runs for submit in run.submits))
    return RunSummary(len(runs), Shape(runs[:1]), shapes, streams, name)


def by_shape(runs: Sequence[Run]) -> list[list[Run]]:
    """Groups runs that do the same work: the commonest group first, and each oldest first."""
    by_names = grouped(runs, lambda run: frozenset(p.name for f in run.frames for p in f.passes))
    groups = list(by_names.values())
    for size in (commands, workgroups):
        groups = [part for group in groups for part in _split_at_gaps(group, size)]
    groups.sort(key=lambda group: (-len(group), -sum(run.wall_ms for run in group)))
    return [sorted(group, key=lambda run: run.start_ms) for group in groups]


def _split_at_gaps(runs: list[Run], size: Callable[[Run], int]) -> Iterator[list[Run]]:
    ordered = sorted(runs, key=size)
    sizes = [size(run) for run in ordered]
    gaps = [at for at in range(1, len(runs)) if sizes[at] > _UNLIKE_RATIO * sizes[at - 1] + 1]
    return (ordered[start:stop] for start, stop in itertools.pairwise([0, *gaps, len(runs)]))
