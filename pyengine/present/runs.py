"""The runs of a page with no animation: how long one takes, and where that time goes."""

from collections.abc import Iterator

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.run_summary import RunSummary, Shape
from pyengine.analysis.stats import Stats
from pyengine.capture.model import CpuEventKind
from pyengine.present.model import Block, Cell, Row, Table, Tone, estimate_of, time
from pyengine.present.units import counted, mean

#: What limits a run, and what that means.
LIMITS = {
    Bound.GPU: ("GPU-bound", "GPU work takes most of a run"),
    Bound.CPU: ("CPU-bound", "encoding takes most of a run"),
    Bound.BROWSER: ("Browser-bound", "the browser's work on the calls takes most of a run"),
    Bound.WAIT: ("Wait-bound", "most of a run is spent waiting"),
}
_MOST_SHAPES = 10


def headline(runs: RunSummary) -> str:
    """Returns the first sentence of a report on runs: the limit, and the times of one run."""
    shape = runs.main
    parts = {"on the GPU": shape.gpu, "encoding": shape.cpu, "waiting": shape.wait}
    split = ", ".join(f"{mean(stats)} {words}" for words, stats in parts.items() if stats)
    which = "a run" if runs.count > 1 else "the only run"
    text = f"{which} takes {mean(shape.wall)}: {split}."
    if shape.browser:
        text += f" Meanwhile the browser works {mean(shape.browser)} on its calls."
    limit = LIMITS.get(shape.bound)
    return f"{limit[0]}: {text}" if limit else text[0].upper() + text[1:]


def title(runs: RunSummary) -> str:
    """Returns how many runs there were, of what, and on how many devices."""
    named = f" of '{runs.name}'" if runs.name else ""
    devices = f" on {len(runs.streams):,} devices" if len(runs.streams) > 1 else ""
    return counted(runs.count, "run") + named + devices


def scope(runs: RunSummary, with_first: bool) -> str:
    """Returns sentences on which runs the figures cover, and which stand apart."""
    text = f"Figures are for one run, from {counted(runs.main.wall.samples, 'run')} of one shape."
    apart = [f"{counted(len(s.runs), 'run')} of {mean(s.wall)}" for s in runs.shapes[1:4]]
    if with_first and runs.count > 1:
        apart.insert(0, f"the first, of {mean(runs.first.wall)}")
    return f"{text} Apart: {'; '.join(apart)}." if apart else text


def blocks(runs: RunSummary) -> Iterator[Block]:
    """Yields the table with a row for each shape of run, and for the first run."""
    shapes = runs.shapes[:_MOST_SHAPES] if runs.count > 1 else []
    rows = [_row("other shape" if at else "usual", shape) for at, shape in enumerate(shapes)]
    compiled = any(
        event.kind is CpuEventKind.PIPELINE
        for event in runs.first.summary.table.frames[0].raw.cpu_events
    )
    rows.append(_row("first, compiling" if compiled else "first", runs.first))
    rows[0] = rows[0]._replace(tone=Tone.STRONG)
    times = ("wall ms", "95% interval", "GPU ms", "encoding ms", "waiting ms")
    figures = ("n", "submits", "workgroups", *times)
    yield Table(("run",), figures, rows, lead="wall ms", minor="workgroups")
    if len(runs.shapes) > _MOST_SHAPES:
        yield f"These are the {_MOST_SHAPES} commonest of {len(runs.shapes):,} shapes."
    main = runs.main
    if main.gpu and main.cpu and main.gpu.mean_ms + main.cpu.mean_ms > 1.02 * main.wall.mean_ms:
        yield "The GPU works while the page encodes, so the parts add up to more than the run."
    if len(main.summary.levels) > 1:
        yield (
            f"Figures are for {main.wall.samples:,} of the {len(main.runs):,} usual runs, "
            "because the GPU likely changed speed."
        )


def _row(name: str, shape: Shape) -> Row:
    counts = (f"{count:,}" for count in (shape.wall.samples, shape.submits, shape.workgroups))
    return Row([name, *counts, *estimate_of(shape.wall), *map(_part, shape.parts)])


def _part(stats: Stats | None) -> Cell:
    return estimate_of(stats)[0] if stats else time(None)
