"""A capture's statistics for a terminal."""

from collections.abc import Sequence

from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.stats import Stats
from pyengine.analysis.summary import Level, Summary, summarize
from pyengine.compare.gate import BudgetResult, Gate
from webapp.host.output.report_measurements import print_measurement
from webapp.host.output.tables import (
    MISSING,
    NAME_LIMIT,
    adapter_line,
    interval_ms,
    milliseconds,
    new_table,
    print_line,
    print_table,
)
from webapp.host.output.terminal import out, plain

_MAX_ROWS = 200
_MAX_LISTED = 10
_WIDTH_WITH_TYPES = 100


def print_report(recorder: Recorder) -> None:
    """The report on the stream with the most timed frames."""
    history = recorder.main
    if history is None:
        print_line("No frames were recorded.")
    else:
        summary = summarize(history.frames, history.clock_step_ns, longest=True)
        print_stream(recorder, history, summary)


def print_stream(recorder: Recorder, history: StreamHistory, summary: Summary) -> None:
    _print_conditions(recorder, history)
    if summary.headline_note:
        print_line(summary.headline_note, "yellow")
    out.print()
    _print_passes(summary.headline)
    _print_levels(summary)
    _print_hitches(history)
    for measurement in recorder.measurements:
        print_measurement(measurement)
    others = [s for s in recorder.streams if s is not history and s.frames]
    if others:
        _heading("Other streams (see one with --stream ID)")
        for stream in others[:_MAX_ROWS]:
            info = stream.info
            about = f"{info.context}, {info.cause}, {len(stream.frames):,} frames"
            print_line(f"{info.id[:NAME_LIMIT]}: {about}")


def print_budgets(results: Sequence[BudgetResult]) -> None:
    if results:
        _heading("Budgets")
    styles = {Gate.PASS: "green", Gate.FAIL: "red", Gate.UNDECIDED: "yellow"}
    for result in results:
        print_line(
            f"{result.gate.upper()}: {result.name} takes {milliseconds(result.mean_ms)} ms "
            f"({interval_ms(result.ci95_ms)}) of {result.budget_ms:g} ms: {result.reason}.",
            styles[result.gate],
        )


def _heading(text: str) -> None:
    out.print()
    print_line(text, "bold")


def _print_conditions(recorder: Recorder, history: StreamHistory) -> None:
    conditions, adapter = recorder.conditions, history.info.adapter
    parts = [(history.info.target or conditions.target)[:200]]
    parts += [f"{name}={value:g}" for name, value in conditions.parameters.items()]
    if conditions.width:
        parts.append(f"{conditions.width}x{conditions.height}")
    parts += [f"{len(history.frames):,} frames", conditions.browser[:200]]
    print_line(", ".join(filter(None, parts)), "bold")
    print_line(f"Adapter: {adapter_line(adapter.name, adapter.software)}")
    step = history.clock_step_ns
    print_line(f"Clock step: {f'{step:,} ns' if step else 'not known'}")
    lost = [f"{count:,} {why} ({why.explanation})" for why, count in history.lost.items()]
    print_line(f"Lost: {'; '.join(lost) or 'nothing'}")


def _print_passes(level: Level) -> None:
    if level.total is None:
        print_line("No pass has a GPU time.", "yellow")
    has_room = not out.is_terminal or out.width >= _WIDTH_WITH_TYPES
    words = ("pass", "type") if has_room else ("pass",)
    figures = ("n", "mean ms", "95% interval", "p50", "p95", "p99", "max", "share")
    table = new_table(words, figures)
    passes = level.passes
    if len(passes) > _MAX_ROWS:
        largest = sorted(passes, key=lambda item: -(item.per_frame_ms or 0))[:_MAX_ROWS]
        names = {item.name for item in largest}
        passes = [item for item in passes if item.name in names]

    def add_row(name: str, kind: str, stats: Stats | None, share: str = "") -> None:
        table.add_row(*(name, kind)[: len(words)], *_figures(stats), share)

    for item in passes:
        share = MISSING if item.share is None else f"{item.share:.1%}"
        add_row(plain(item.name, NAME_LIMIT), item.type.value, item.stats, share)
    table.add_section()
    add_row("total (partial)" if level.total_is_partial else "total", "", level.total)
    for name, stats in (("frame interval", level.frame_interval), ("CPU encode", level.cpu_encode)):
        if stats:
            add_row(name, "", stats)
    print_table(table)
    shown = [level.total, level.frame_interval, level.cpu_encode, *(item.stats for item in passes)]
    if any(stats and stats.below_step for stats in shown):
        print_line("* Within one clock step, where percentiles say nothing. The mean still holds.")
    if level.total_is_partial:
        print_line("No frame has a time for every pass, so the total leaves some out.")
    if len(passes) < len(level.passes):
        print_line(f"These are the {_MAX_ROWS} largest of {len(level.passes):,}; --json has all.")
    if len(level.by_type) > 1:
        parts = (f"{kind} {milliseconds(s.per_frame_ms)} ms" for kind, s in level.by_type.items())
        print_line(f"By type, per frame: {', '.join(parts)}")


def _figures(stats: Stats | None) -> list[str]:
    if stats is None:
        return ["0", *[MISSING] * 6]
    mark = "*" if stats.below_step else ""
    tail = (stats.p50_ms, stats.p95_ms, stats.p99_ms, stats.max_ms)
    head = [f"{stats.samples:,}", milliseconds(stats.mean_ms), interval_ms(stats.ci95_ms)]
    return head + [milliseconds(value) + mark for value in tail]


def _print_levels(summary: Summary) -> None:
    if len(summary.levels) == 1:
        return
    _heading("Levels (--json has every pass of each)")
    ratios = {change.row: change.ratio for change in summary.speed_changes}
    table = new_table(("frames", "began with"), ("total ms", "95% interval"))
    longest = sorted(summary.levels, key=lambda level: -level.frames)[:_MAX_LISTED]
    for level in sorted(longest, key=lambda level: level.rows.start):
        cause = "a change of work" if level.rows.start else "the first frame"
        if ratio := ratios.get(level.rows.start):
            way = f"{ratio:.1f} times slower" if ratio > 1 else f"{1 / ratio:.1f} times faster"
            cause = f"a likely change of GPU speed: {way}"
        table.add_row(
            f"{level.first_frame} to {level.last_frame}", cause, *_figures(level.total)[1:3]
        )
    print_table(table)
    if len(longest) < len(summary.levels):
        print_line(f"These are the {_MAX_LISTED} longest of {len(summary.levels):,}.")


def _print_hitches(history: StreamHistory) -> None:
    hitches = history.hitches
    if not hitches:
        return
    worst = sorted(hitches, key=lambda hitch: hitch.norm_ms - hitch.time_ms)[:_MAX_LISTED]
    count = "" if len(worst) == len(hitches) else f" (the worst {len(worst)}; --json has more)"
    _heading(f"Hitches{count}")
    for hitch in sorted(worst, key=lambda hitch: hitch.frame):
        print_line(
            f"Frame {hitch.frame}: {hitch.side.upper()} {milliseconds(hitch.time_ms)} ms, "
            f"usually {milliseconds(hitch.norm_ms)}; {plain(hitch.cause, 200)}."
        )
