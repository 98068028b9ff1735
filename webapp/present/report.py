"""The report on one stream of a capture."""

from collections.abc import Iterator, Sequence

from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.summary import Level, Summary, summarize
from pyengine.capture.contents import Hitch
from pyengine.compare.budgets import Checked, Subject
from pyengine.compare.figures import LimitResult
from webapp.present import conditions, measurements, passes, usage
from webapp.present.model import (
    GATE_TONES,
    MAX_ROWS,
    NAME_LIMIT,
    Block,
    Line,
    Row,
    Section,
    Table,
    Terms,
    Times,
    Tone,
)
from webapp.present.units import cell_text, milliseconds, shortened

_MAX_LISTED = 10


def of_main_stream(recorder: Recorder) -> list[Section]:
    history = recorder.main
    if history is None:
        return [Section("", ["No frames were recorded."])]
    summary = summarize(history.frames, history.clock_step_ns, longest=True)
    return list(sections(recorder, history, summary))


def sections(
    recorder: Recorder,
    history: StreamHistory,
    summary: Summary,
    budgets: Sequence[Checked] = (),
) -> Iterator[Section]:
    yield _conditions(recorder, history, summary)
    yield Section("", list(_passes(summary.headline)))
    yield from usage.sections(Subject(summary, recorder.faults))
    if len(summary.levels) > 1:
        yield Section("Levels (--json has every pass of each)", list(_levels(summary)))
    if history.hitches:
        yield _hitches(history.hitches)
    for measurement in recorder.measurements:
        yield from measurements.sections(measurement)
    if others := [s for s in recorder.streams if s is not history and s.frames]:
        yield Section(
            "Other streams (see one with --stream ID)", [*map(_stream, others[:MAX_ROWS])]
        )
    if budgets:
        yield Section("Budgets", [*map(_budget, budgets)])


def _conditions(recorder: Recorder, history: StreamHistory, summary: Summary) -> Section:
    info = history.info
    lost = [f"{count:,} {why} ({why.explanation})" for why, count in history.lost.items()]
    terms = {
        "Adapter": conditions.adapter(info.adapter.name, info.adapter.software),
        "Clock step": conditions.exact_step(history.clock_step_ns),
        "Lost": "; ".join(lost) or "nothing",
        "WebGPU errors": usage.faults_summary(recorder.faults),
    }
    note = [Line(summary.headline_note, Tone.DOUBT)] if summary.headline_note else []
    title = conditions.title(recorder.conditions, f"{len(history.frames):,} frames", info.target)
    return Section(title, [Terms(terms.items()), *note])


def _passes(level: Level) -> Iterator[Block]:
    if level.total is None:
        yield Line("No pass has a GPU time.", Tone.DOUBT)
    yield passes.table(level)
    shown = [level.total, level.frame_interval, level.cpu_encode, *(p.stats for p in level.passes)]
    if any(stats and stats.below_step for stats in shown):
        yield "* Within one clock step, where percentiles say nothing. The mean still holds."
    if level.total_is_partial:
        yield "No frame has a time for every pass, so the total leaves some out."
    yield from (f"{note} --json has all." for note in passes.left_out(level))
    if len(level.by_type) > 1:
        parts = (f"{kind} {milliseconds(s.per_frame_ms)} ms" for kind, s in level.by_type.items())
        yield f"By type, per frame: {', '.join(parts)}"


def _levels(summary: Summary) -> Iterator[Block]:
    ratios = {change.row: change.ratio for change in summary.speed_changes}
    longest = sorted(summary.levels, key=lambda level: -level.frames)[:_MAX_LISTED]
    rows = []
    for level in sorted(longest, key=lambda level: level.rows.start):
        cause = "a change of work" if level.rows.start else "the first frame"
        if ratio := ratios.get(level.rows.start):
            way = f"{ratio:.1f} times slower" if ratio > 1 else f"{1 / ratio:.1f} times faster"
            cause = f"a likely change of GPU speed: {way}"
        frames = f"{level.first_frame} to {level.last_frame}"
        rows.append(Row([frames, cause, *passes.figures(level.total)[1:3]]))
    yield Table(("frames", "began with"), ("total ms", "95% interval"), rows)
    if len(longest) < len(summary.levels):
        yield f"These are the {_MAX_LISTED} longest of {len(summary.levels):,}."


def _hitches(hitches: Sequence[Hitch]) -> Section:
    worst = sorted(hitches, key=lambda hitch: hitch.norm_ms - hitch.time_ms)[:_MAX_LISTED]
    count = "" if len(worst) == len(hitches) else f" (the worst {len(worst)}; --json has more)"
    lines = [
        f"Frame {hitch.frame}: {hitch.side.upper()} {milliseconds(hitch.time_ms)} ms, "
        f"usually {milliseconds(hitch.norm_ms)}; {shortened(hitch.cause, 200)}."
        for hitch in sorted(worst, key=lambda hitch: hitch.frame)
    ]
    return Section(f"Hitches{count}", lines)


def _stream(stream: StreamHistory) -> str:
    info = stream.info
    return f"{info.id[:NAME_LIMIT]}: {info.context}, {info.cause}, {len(stream.frames):,} frames"


def _budget(result: Checked) -> Line:
    if isinstance(result, LimitResult):
        return usage.limit_line(result)
    interval = cell_text(Times(result.ci95_ms, is_interval=True))
    return Line(
        f"{result.gate.upper()}: {result.name} takes {milliseconds(result.mean_ms)} ms "
        f"({interval}) of {result.budget_ms:g} ms: {result.reason}.",
        GATE_TONES[result.gate],
    )
