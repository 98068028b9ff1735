"""What a report says first: what limits the frame or the run, and what to try next."""

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.levels.speed import SpeedChange
from pyengine.analysis.run_summary import RunSummary
from pyengine.analysis.stats import Stats, mean_ms
from pyengine.analysis.summary import Level, Summary
from pyengine.analysis.targets import target_sizes
from pyengine.capture.model import Conditions, WorkKind
from pyengine.present.commands import command, recorded_target
from pyengine.present.units import counted, duration, mean

#: What limits a frame, and what that means.
LIMITS = {
    Bound.CPU: ("CPU-bound", "the page's own work fills the frame"),
    Bound.GPU: ("GPU-bound", "GPU work fills the frame"),
    Bound.BROWSER: ("Browser-bound", "the browser's work on the page's calls fills the frame"),
    Bound.WAIT: ("Wait-bound", "the page awaits something for most of the frame"),
    Bound.DISPLAY: ("Display-bound", "CPU and GPU have time to spare"),
}
_NOTABLE_SHARE = 0.1


def headline(level: Level) -> str:
    """Returns the first sentence of a report: the limit, the times of a frame, and the rate."""
    each = "submit" if level.lone else "frame"
    parts = [f"{mean(level.total)} a {each} on the GPU"] if level.total else []
    if level.cpu:
        parts.append(f"{mean(level.cpu)}{'' if parts else f' a {each}'} on the CPU")
    if level.browser:
        parts.append(f"{mean(level.browser)} in the browser")
    if wait := notable_wait(level):
        parts.append(f"{mean(wait)} waiting")
    if level.fps:
        parts.append(rate(level))
    if not parts:
        return "Nothing was measured."
    limit = LIMITS[level.bound][0] if level.bound in LIMITS else "No clear limit"
    return f"{limit}: {', '.join(parts)}."


def notable_wait(level: Level) -> Stats | None:
    """Returns the time of the page's awaits, unless it is too small a part to mention."""
    least_ms = _NOTABLE_SHARE * (mean_ms(level.period) or 0)
    return level.wait if level.wait and level.wait.mean_ms > least_ms else None


def rate(level: Level) -> str:
    """Returns the frame rate, with a decimal only where that is meaningful."""
    assert level.fps and level.period
    margin = level.fps * (level.period.margin_ms or level.period.mean_ms) / level.period.mean_ms
    return f"{level.fps:,.{1 if margin < 2 or level.fps < 10 else 0}f} fps"


def next_step(summary: Summary, runs: RunSummary | None, conditions: Conditions, file: str) -> str:
    """Returns the command that would look further into the limit, as advice, or an empty text."""
    level = runs.main.summary.headline if runs else summary.headline
    bound = runs.main.bound if runs else level.bound
    passes = [item for item in level.passes if item.info.kind is not WorkKind.COPY]
    costliest = max(passes, key=lambda item: item.per_frame_ms or 0, default=None)
    if bound in (Bound.CPU, Bound.BROWSER) and level.browser and conditions.target:
        return f"Next, for the functions and calls: {command('cpu', *recorded_target(conditions))}"
    if bound in (Bound.CPU, Bound.BROWSER, Bound.WAIT):
        export = command("export", file, "-o", "trace.json")
        return f"Next, to see the uploads, compilation and waits in Perfetto: {export}"
    if costliest is None or costliest.stats is None or not conditions.target:
        return ""
    target = recorded_target(conditions)
    if costliest.info.kind is WorkKind.COMPUTE:
        return f"Next, for the time of each kernel: {command('kernels', *target)}"
    draws = command("draws", *target, f"--pass={costliest.name}")
    return f"Next, for the draws of the costliest pass: {draws}"


def targets(level: Level) -> str:
    """Returns the sizes drawn to, as in "1920x1080 (canvas), 2048x2048 and 5 other sizes"."""
    sizes = target_sizes(level)
    named = [f"{each.width}x{each.height}{' (canvas)' * each.canvas}" for each in sizes[:3]]
    return ", ".join(named) + (f" and {counted(len(sizes) - 3, 'other size')}" * (len(sizes) > 3))


def startup(summary: Summary) -> str:
    """Returns a phrase on the first frames that are kept out of the figures, or an empty text."""
    if (level := summary.startup) is None:
        return ""
    worst = [
        f"{duration(stats.max_ms)} on the {side}"
        for side, stats in (("GPU", level.total), ("CPU", level.cpu))
        if stats
    ]
    took = f", up to {' and '.join(worst)}" if worst else ""
    return f"{counted(level.frames, 'frame')}{took}, kept out of the figures"


def speed_words(change: SpeedChange) -> tuple[str, str]:
    """Returns two phrases on a change of the GPU's speed: what happened, and by how much."""
    size, way = (change.ratio, "slower") if change.ratio > 1 else (1 / change.ratio, "faster")
    if change.since_row is None:
        return "a likely change of GPU speed", f"{size:.1f} times {way}"
    return "a likely drift of GPU speed", f"{size:.2f} times {way}"
