"""One frame or run in time, as a table with a bar for each time that a pass ran."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from pyengine.analysis.runs import Run
from pyengine.compare.budgets import Subject
from pyengine.frames.timeline import align, pass_events
from pyengine.frames.validity import CheckedFrame
from pyengine.present import passes
from pyengine.present.model import Block, Name, Row, Section, Table, time
from pyengine.present.units import duration, whole

_MOST_ROWS = 40
#: Bars of a row that are closer than this part of the whole are drawn as one.
_FINEST = 0.002
#: The slowest is shown too if it took this many times as long as the typical one.
_NOTABLY_SLOWER = 2
_ESTIMATED = "Where the GPU's work lies against the CPU's is an estimate: as early as it can be."


class _Bar(NamedTuple):
    name: str
    begin_ms: float
    end_ms: float
    cost_ms: float


def sections(subject: Subject) -> Iterator[Section]:
    """Yields the timeline of the median frame or run, and of a slowest that stands out."""
    table, level, runs = subject.leading.table, subject.leading.headline, subject.runs
    times = np.array([run.wall_ms for run in runs.main.runs]) if runs else table.total_ms
    rows = np.arange(len(times))[level.rows]
    rows = rows[~np.isnan(table.total_ms[rows])]
    if table.complete[rows].any():
        rows = rows[table.complete[rows]]
    if not rows.size:
        return
    ranked = rows[np.argsort(times[rows], kind="stable")]
    chosen = {"a typical": ranked[rows.size // 2]}
    if times[ranked[-1]] > _NOTABLY_SLOWER * times[chosen["a typical"]]:
        chosen["the slowest"] = ranked[-1]
    names = passes.row_names(level)
    for which, row in chosen.items():
        blocks = (
            _of_run(runs.main.runs[row], names) if runs else _of_frame(table.frames[row], names)
        )
        title = f"Timeline of {which} {subject.each}, number {table.numbers[row]:,}"
        yield Section(title, list(blocks))


def _of_frame(frame: CheckedFrame, names: Mapping[str, str]) -> Iterator[Block]:
    origin_ns = min(span[0] for span in frame.spans if span)
    yield from _table(list(_bars(frame, names, origin_ns, 0)), [])


def _of_run(run: Run, names: Mapping[str, str]) -> Iterator[Block]:
    gpu: list[_Bar] = []
    for stream in dict.fromkeys(submit.stream for submit in run.submits):
        frames = [submit.frame for submit in run.submits if submit.stream is stream]
        if placed := align(frames):
            at_ms = stream.info.cpu_origin_ms - run.start_ms + placed.cpu_anchor_ms
            gpu += [b for each in frames for b in _bars(each, names, placed.gpu_anchor_ns, at_ms)]
    cpu = [_Bar("run (wall)", 0, run.wall_ms, run.wall_ms)]
    for submit in run.submits:
        begin, end = submit.start_ms - run.start_ms, submit.end_ms - run.start_ms
        cpu.append(_Bar("submits, on the CPU", begin, end, end - begin))
    yield from _table(gpu, cpu)
    yield _ESTIMATED


def _bars(
    frame: CheckedFrame, names: Mapping[str, str], origin_ns: int, at_ms: float
) -> Iterator[_Bar]:
    for event in pass_events(frame):
        if times := event.times:
            # A run adds up the passes of a name, where a frame numbers them.
            name = names.get(event.name) or names.get(event.info.name, event.name)
            begin_ms = at_ms + (times.begin_ns - origin_ns) / 1e6
            yield _Bar(name, begin_ms, begin_ms + times.duration_ns / 1e6, times.cost_ns / 1e6)


def _table(gpu: list[_Bar], cpu: list[_Bar]) -> Iterator[Block]:
    start = min(bar.begin_ms for bar in gpu + cpu)
    span = max(bar.end_ms for bar in gpu + cpu) - start

    def row(name: str | Name, bars: list[_Bar]) -> Row:
        cells = [name, whole(len(bars)), time(_cost(bars))]
        return Row(cells, marks=_marks(bars, start, span or 1))

    named = _by_name(gpu)
    kept = set(sorted(named, key=lambda name: -_cost(named[name]))[:_MOST_ROWS])
    rows = [row(Name(name), bars) for name, bars in named.items() if name in kept]
    if rest := [bar for bar in gpu if bar.name not in kept]:
        rows.append(row(f"{len(named) - len(kept):,} other passes", rest))
    totals = [row(*item) for item in _by_name(cpu).items()]
    axis = f"{duration(span)} from end to end"
    yield Table(("pass",), ("times", "cost ms"), rows, totals, "cost ms", picture=axis)


def _marks(bars: list[_Bar], start_ms: float, span_ms: float) -> list[tuple[str, float, float]]:
    marks: list[tuple[str, float, float]] = []
    for bar in sorted(bars, key=lambda bar: bar.begin_ms):
        low, high = (bar.begin_ms - start_ms) / span_ms, (bar.end_ms - start_ms) / span_ms
        if marks and low - marks[-1][2] < _FINEST:
            _, low, before = marks.pop()
            high = max(high, before)
        marks.append(("bar", low, high))
    return marks


def _by_name(bars: list[_Bar]) -> dict[str, list[_Bar]]:
    named = defaultdict(list)
    for bar in bars:
        named[bar.name].append(bar)
    return named


def _cost(bars: list[_Bar]) -> float:
    return sum(bar.cost_ms for bar in bars)
