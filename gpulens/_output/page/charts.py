"""Columns over frames, in SVG that stretches to any width while its words keep their size."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gpulens._output.page.layout import Figure, blocks, swatches
from pyengine.analysis.costs import Floats
from pyengine.compare.budgets import Subject
from pyengine.present import passes, stack
from pyengine.present.colors import OTHER
from pyengine.present.html import ColorOf
from pyengine.present.units import duration, escaped, shortened, size

_HEIGHT = 1000
_MOST_IN_HINT = 5
_STEPS = 4


class Columns(NamedTuple):
    """The data of a chart of stacked columns."""

    #: What each column is called, as in "frame 12".
    labels: Sequence[str]
    #: Of each band, from the bottom.
    colours: Sequence[str]
    #: Columns by bands. NaN was not measured.
    values: Floats
    unit: Callable[[float], str]


def gpu_time(subject: Subject, color_of: ColorOf) -> Iterator[Figure]:
    """Yields the chart of each frame's GPU time by pass, if any frame has a time."""
    summary, each = subject.leading, subject.each
    table = summary.table
    if np.isnan(table.total_ms).all():
        return
    rows, width = stack.slowest_of_each_column(np.arange(len(table.numbers)), table.total_ms)
    in_rows = passes.row_names(summary.headline)
    names, costs, folded = stack.bands(table, rows, [in_rows.get(n, n) for n in table.names])
    colours = [*map(color_of, names[: len(names) - folded]), *[OTHER] * folded]
    labels = [f"{each} {table.numbers[row]:,}" for row in rows]
    starts = [level.rows.start / width for level in summary.levels if level.rows.start]
    notes = _thinned(width, f"slowest of {width:,} {each}s")
    notes += ["A dashed line ends the start-up, or begins another level."] * bool(starts)
    if not table.complete[rows].all():
        notes.append("A pass that got no time is missing from its column.")
    chart = _chart(Columns(labels, colours, costs, duration), notes, names, starts)
    yield Figure(f"GPU time of each {each}", chart)


def cpu_time(subject: Subject) -> Iterator[Figure]:
    """Yields the chart of each frame's CPU time, or of each run's wall time."""
    table, each = subject.leading.table, subject.each
    if subject.runs:
        walls = np.array([run.wall_ms for run in subject.runs.main.runs])
        yield from _series("Wall time of each run", each, table.numbers, walls, duration)
    else:
        yield from _series(f"CPU time of each {each}", each, table.numbers, table.cpu_ms, duration)


def live_memory(subject: Subject) -> Iterator[Figure]:
    """Yields the chart of the live GPU memory, if that changes."""
    if (memory := subject.memory) and np.ptp(memory.bytes_by_frame):
        each = "frame" if subject.each == "frame" else "submit"
        numbers = memory.numbers.astype(int).tolist()
        yield from _series("", each, numbers, memory.bytes_by_frame, size)


def _series(
    title: str, each: str, numbers: Sequence[int], values: Floats, unit: Callable[[float], str]
) -> Iterator[Figure]:
    if np.nansum(values):
        rows, width = stack.slowest_of_each_column(np.arange(values.size), values)
        labels = [f"{each} {numbers[row]:,}" for row in rows]
        columns = Columns(labels, ["#8893a6"], values[rows, None], unit)
        yield Figure(title, _chart(columns, _thinned(width, f"highest of {width:,} {each}s")))


def _thinned(width: int, words: str) -> list[str]:
    return [f"Each column is the {words}."] * (width > 1)


def _chart(
    columns: Columns, notes: list[str], names: Sequence[str] = (), marks: Sequence[float] = ()
) -> str:
    """Returns a chart's markup. With `names` for its bands it is taller, and has a legend."""
    labels, colours, values, unit = columns
    tops = np.nancumsum(values, axis=1)
    peak = float(tops[:, -1].max())
    # One hitch must not flatten every other column.
    step = _round_up(min(peak, 3 * float(np.percentile(tops[:, -1], 90)) or peak) / _STEPS)
    top = step * _STEPS
    if peak > top:
        notes = [*notes, f"Taller columns are cut off; the tallest is {unit(peak)}."]
    heights = np.rint(_HEIGHT * (1 - np.minimum(tops / top, 1))).astype(int)
    count = len(labels)
    grid = "".join(f"M0 {_HEIGHT * at // _STEPS}h{count}" for at in range(_STEPS + 1))
    # Each band reaches the bottom, and the next lower one is drawn over it.
    areas = [
        f'<path fill="{colour}" d="M0 {_HEIGHT}{"".join(f"V{y}h1" for y in ys)}V{_HEIGHT}z"/>'
        for colour, ys in zip(colours, heights.T.tolist(), strict=True)
    ]
    hints = (
        f'<rect x="{at}" width="1" height="{_HEIGHT}">'
        f"<title>{escaped(_hint(label, values[at], names, unit), 500)}</title></rect>"
        for at, label in enumerate(labels)
    )
    dashes = "".join(f"M{x:.1f} 0V{_HEIGHT}" for x in marks)
    axis = [unit(step * at) if at else "0" for at in range(0, _STEPS + 1, 1 if names else 2)]
    return (
        f'<div class="chart{"" if names else " low"}"><div class="axis">{spans(axis)}</div>'
        f'<svg viewBox="0 0 {count} {_HEIGHT}" preserveAspectRatio="none" role="img" '
        f'aria-label="From {labels[0]} to {labels[-1]}, up to {unit(peak)}">'
        f'<path class="grid" d="{grid}"/>{"".join(reversed(areas))}'
        f'<path class="mark" d="{dashes}"/>{"".join(hints)}</svg>'
        f'<div class="ticks">{spans(list(dict.fromkeys((labels[0], labels[-1]))))}</div></div>'
        + (swatches(zip(names, colours, strict=True)) if names else "")
        + blocks([" ".join(notes)] * bool(notes))
    )


def spans(words: Sequence[str]) -> str:
    """Returns each word, escaped, in a `span` element."""
    return "".join(f"<span>{escaped(word)}</span>" for word in words)


def _hint(label: str, values: Floats, names: Sequence[str], unit: Callable[[float], str]) -> str:
    known = np.flatnonzero(~np.isnan(values))
    if not known.size:
        return f"{label}: not measured"
    largest = known[np.argsort(-values[known])][: _MOST_IN_HINT if names else 0]
    parts = (f"{shortened(names[at], 40)}: {unit(values[at])}" for at in largest)
    return "\n".join([f"{label}: {unit(values[known].sum())}", *parts])


def _round_up(value: float) -> float:
    """Rounds an axis's step up to one whose multiples are short to write."""
    if not value:
        return 0.001
    decade = 10.0 ** math.floor(math.log10(value))
    return next(n * decade for n in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15) if n * decade >= value)
