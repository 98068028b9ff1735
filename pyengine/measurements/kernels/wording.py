"""Words for the result of `kernels`: the time of each kernel in one run or frame."""

from collections.abc import Iterator, Sequence

from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import Estimate
from pyengine.measurements.kernels.saved import KernelsResult, KernelTime, Shape
from pyengine.measurements.kernels.usual_run import LiveTimes, live_times
from pyengine.present import conditions
from pyengine.present.commands import advising, more_seconds, target_words
from pyengine.present.model import (
    ESTIMATE,
    MAX_ROWS,
    Block,
    Cell,
    Line,
    Name,
    Row,
    Section,
    Table,
    Tone,
    estimate,
    time,
)
from pyengine.present.units import counted, duration, elided, percent, size, whole

IN_NOISE = "in noise"
_SIZE = "workgroup size"
_APART = (
    "Time was short, so a pass's dispatches were timed apart and could not "
    "overlap. If the sum is well above the whole, allow more seconds."
)


def sections(
    recorder: Recorder, result: KernelsResult, *, opened: bool = False
) -> Iterator[Section]:
    """Yields what the command prints. `opened` adds each kernel's shapes."""
    live = live_times(recorder, result)
    yield conditions.of_replay(recorder, result)
    yield Section(headline(result), [extent(result, live)])
    yield Section("", [table(result, live), *remarks(result, live, target_words(recorder))])
    for kernel in result.kernels[:MAX_ROWS] if opened else ():
        yield Section(kernel_title(kernel), [shapes(result, kernel)])


def saved(result: KernelsResult, live: LiveTimes | None = None) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    yield Section("", conditions.replay_notes(result.quality))
    yield Section(
        headline(result), [extent(result, live), table(result, live), *remarks(result, live)]
    )


def one_line(recorder: Recorder, result: KernelsResult) -> str:
    """Returns the headline."""
    return headline(result)


def headline(result: KernelsResult) -> str:
    """Returns a sentence that names the costliest kernel."""
    clear = [kernel for kernel in result.kernels if kernel.time and kernel.time.above_noise]
    if not (clear and clear[0].time):
        return "No kernel's time can be told from noise. Allow more seconds."
    top, cost = clear[0], clear[0].time
    return (
        f"Costliest: {elided(top.name, 44)}, {duration(cost.mean_ms, cost.margin_ms)} in "
        f"{counted(top.calls, 'call')}, {percent(result.share(cost))} of the kernels' time."
    )


def extent(result: KernelsResult, live: LiveTimes | None = None) -> str:
    """Returns a sentence on what was replayed, and how long that takes."""
    noun = live.noun if live else "run" if result.run or result.frames > 1 else "frame or run"
    named = f" of '{elided(result.run, 40)}'" if result.run else ""
    text = (
        f"One {noun}{named} has {counted(result.dispatches, 'dispatch', 'es')} in "
        f"{counted(result.passes, 'compute pass', 'es')}"
    )
    times = [f"{duration(result.whole.mean_ms)} on the GPU"] if result.whole else []
    times += [f"{duration(live.wall_ms)} of wall time"] if live and live.wall_ms else []
    return f"{text}: {', and '.join(times)}." if times else f"{text}."


def table(result: KernelsResult, live: LiveTimes | None = None) -> Table:
    """Returns the table of kernels, with the fixed cost and the totals."""
    rows = [
        _row(result, [Name(k.name), _sizes(k), whole(k.pipelines), whole(k.calls)], k.time)
        for k in result.kernels[:MAX_ROWS]
    ]
    fixed = "fixed cost (empty passes)" if result.fixed else "fixed cost (in the kernels)"
    rows.append(Row([fixed, "", "", "", *_figures(result.fixed)]))
    totals = [
        Row(["sum", "", "", whole(result.dispatches), *estimate(result.total)], Tone.STRONG),
        Row(["replayed whole", "", "", "", *estimate(result.whole)], Tone.STRONG),
    ]
    if live and live.gpu_ms:
        totals.append(Row([f"in live {live.noun}s", "", "", "", time(live.gpu_ms)]))
    headings = ("pipelines", "calls", *ESTIMATE, "share")
    found = Table(["kernel", _SIZE], headings, rows, totals, ESTIMATE[0], "pipelines", " ")
    return found if any(map(_sizes, result.kernels)) else found.without(_SIZE)


def kernel_title(kernel: KernelTime) -> str:
    """Returns the heading over one kernel's shapes."""
    calls, pipelines = counted(kernel.calls, "call"), counted(kernel.pipelines, "pipeline")
    return f"{elided(kernel.name, 60)}: {calls} of {pipelines}"


def shapes(result: KernelsResult, kernel: KernelTime) -> Table:
    """Returns the table of one kernel's shapes."""
    rows = [
        _row(result, [*_facts(shape), whole(shape.calls)], shape.time)
        for shape in kernel.shapes[:MAX_ROWS]
    ]
    headings = ("bound", "calls", *ESTIMATE, "share")
    found = Table(["pipeline", "workgroups", _SIZE, "node"], headings, rows, lead=ESTIMATE[0])
    found = found if _sizes(kernel) else found.without(_SIZE)
    return found if any(map(_node, kernel.shapes)) else found.without("node")


def remarks(
    result: KernelsResult, live: LiveTimes | None = None, target: Sequence[str] = ()
) -> list[Block]:
    """Returns what the table leaves out, and any doubt. With a `target`, advice has a command."""
    run = [f"--run={result.run}"] if result.run else []
    apart = advising(_APART, target, "kernels", *run, more_seconds(result.seconds))
    said: list[Block] = [Line(apart, Tone.DOUBT)] if result.timed_apart else []
    if len(result.kernels) > MAX_ROWS:
        said.append(f"These are the {MAX_ROWS} costliest of {len(result.kernels):,} kernels.")
    if result.render_passes:
        said.append(f"Left out: {counted(result.render_passes, 'render pass', 'es')}.")
    if live and live.first:
        said.append(Line("The live times are of the first run, with its compilation.", Tone.DOUBT))
    elif live and live.gpu_ms:
        said.append("Replay keeps the GPU busy. Live, a lightly loaded GPU may slow down.")
    return said


def _row(result: KernelsResult, cells: list[Cell], value: Estimate | None) -> Row:
    share = result.share(value) if value and value.above_noise else None
    marks = [("bar", 0.0, min(1, share))] if share else []
    return Row([*cells, *_figures(value), percent(share)], marks=marks)


def _figures(value: Estimate | None) -> tuple[Cell, Cell]:
    """Returns a time's cells. Of one that cannot be told from 0, only the interval is known."""
    mean, interval = estimate(value)
    return IN_NOISE if value and not value.above_noise else mean, interval


def _facts(shape: Shape) -> tuple[Cell, ...]:
    counts = " x ".join(map(whole, shape.workgroups)) if shape.workgroups else "unknown (indirect)"
    bound = "unknown" if shape.bound_bytes is None else size(shape.bound_bytes)
    return str(shape.pipeline), counts, _sides(shape.workgroup_size), Name(_node(shape)), bound


def _sides(sides: Sequence[int] | None) -> str:
    return "x".join(map(str, sides or ()))


def _sizes(kernel: KernelTime) -> str:
    """Returns the costliest shape's workgroup size, with a mark if the kernel has others."""
    others = len({shape.workgroup_size for shape in kernel.shapes}) > 1
    return _sides(kernel.workgroup_size) + " and others" * (others and bool(kernel.workgroup_size))


def _node(shape: Shape) -> str:
    """Returns the label of a shape's first node, and how many more it has.

    A label has its tensors' shapes in it, so they are not shown again.
    """
    more = f" and {len(shape.nodes) - 1} more" if shape.nodes[1:] else ""
    return elided(shape.nodes[0], 48) + more if shape.nodes else ""
