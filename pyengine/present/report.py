"""The report on one stream of a capture."""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pyengine.analysis.own_streams import source_id, stream_id_of
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import RunSummary, summarize_runs
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import Level, Summary, summarize
from pyengine.capture.model import LostReason
from pyengine.compare.budgets import Checked, Subject
from pyengine.compare.figures import LimitResult
from pyengine.compare.gate import CPU, RUN
from pyengine.measurements import sections as measurements
from pyengine.measurements.why import checkup as checkups
from pyengine.measurements.why import wording as why
from pyengine.present import answer, conditions, hitches, passes, usage
from pyengine.present import runs as run_words
from pyengine.present.model import (
    GATE_TONES,
    MAX_ROWS,
    NAME_LIMIT,
    Block,
    Hinted,
    Line,
    Row,
    Section,
    Table,
    Terms,
    Times,
    Tone,
)
from pyengine.present.units import cell_text, counted, interval, mean, milliseconds, size

_MAX_LISTED = 10
_SCOPES = {
    "frame": "",
    "submit": "For one submit, since the page has no animation and no run was found",
    "run": "For one run, with the passes of each name added up",
}


def of_main_stream(recorder: Recorder, file: str = "FILE") -> list[Section]:
    """Returns the report on a recorder's main stream, with no budgets."""
    history = recorder.main
    if history is None:
        return [Section("", ["No frames were recorded."])]
    summary = summarize(history.frames, history.clock_step_ns, longest=True)
    return list(sections(recorder, history, summary, (), summarize_runs(recorder), file=file))


def sections(
    recorder: Recorder,
    history: StreamHistory,
    summary: Summary,
    budgets: Sequence[Checked] = (),
    runs: RunSummary | None = None,
    *,
    file: str = "FILE",
    unfold: bool = False,
) -> Iterator[Section]:
    """Yields what `report` prints for one stream."""
    subject = Subject.of(recorder, history, summary, runs)
    checkup = checkup_for(recorder, history, runs)
    yield Section("", list(opening(recorder, subject, checkup, file)))
    yield about(recorder, history, subject)
    yield from times(subject, unfold=unfold)
    yield from usage.sections(subject)
    yield from changes(history, subject)
    for measurement in recorder.measurements:
        yield from measurements.sections(measurement, recorder, history, checkup)
    yield from other_streams(recorder, history, runs)
    yield from _budgets(budgets, subject)


def brief(
    recorder: Recorder,
    history: StreamHistory,
    summary: Summary,
    budgets: Sequence[Checked] = (),
    runs: RunSummary | None = None,
) -> list[Section]:
    """Returns what `report --markdown` prints: the limit, the problems and the budgets."""
    checked = _budgets(budgets, Subject.of(recorder, history, summary, runs))
    answered = why.brief(recorder, checkup_for(recorder, history, runs))
    return [*answered, *(section._replace(title="") for section in checked)]


def checkup_for(
    recorder: Recorder, history: StreamHistory, runs: RunSummary | None
) -> checkups.Checkup:
    """Returns the answer for the stream and the runs that the user has chosen."""
    chosen = copy.copy(recorder)
    if runs and runs.name:
        chosen.conditions = replace(recorder.conditions, run_name=runs.name)
    if history is not recorder.main:
        chosen.streams = [history]
        own_id = source_id(history)
        chosen.measurements = [m for m in recorder.measurements if stream_id_of(m) == own_id]
    return checkups.checkup_of(chosen)


def opening(
    recorder: Recorder, subject: Subject, checkup: checkups.Checkup, file: str
) -> Iterator[Block]:
    """Yields the headline, the problems if there are any, and the next step if there is one."""
    yield Line(checkup.headline or "Nothing was measured.", Tone.STRONG)
    if checkup.problems or checkup.result:
        yield from why.lead(checkup).blocks
    step = answer.next_step(subject.summary, subject.runs, recorder.conditions, file)
    if step and not (checkup.result and checkup.problems):
        yield step


def _budgets(budgets: Sequence[Checked], subject: Subject) -> list[Section]:
    return [Section("Budgets", [_budget(result, subject) for result in budgets])] if budgets else []


def cards(subject: Subject, *, times: bool = True) -> list[tuple[str, str, str]]:
    """Returns the leading figures that were measured, each as a name, a value and a note.

    Without `times`, there are only counts and memory.
    """
    level, shape, each = subject.leading.headline, subject.runs and subject.runs.main, subject.each
    timed = {"GPU": level.total, "CPU": level.cpu, "Awaiting": answer.notable_wait(level)}
    if shape:
        timed = dict(
            zip(("Run", "GPU", "Encoding", "Waiting"), (shape.wall, *shape.parts), strict=True)
        )
    found = [
        (name, mean(stats), f"95%: {interval(stats.ci95_ms, stats.margin_ms)}")
        for name, stats in timed.items()
        if stats and times
    ]
    if times and level.fps and not shape:
        found.append(("Frame rate", answer.rate(level), f"{mean(level.period)} a frame"))
    for key in ("draws", "dispatches"):
        if (count := subject.counts[key]).least:
            found.append((key.title(), usage.count_text(count), f"the median for a {each}"))
    if memory := subject.memory:
        found.append(
            ("GPU memory", size(memory.live_bytes), f"{size(memory.peak_bytes)} at the peak")
        )
    return found


def times(subject: Subject, *, unfold: bool = False) -> Iterator[Section]:
    """Yields the times of the runs, if there are any, and then those of the passes."""
    if subject.runs:
        yield Section("", list(run_words.blocks(subject.runs)))
    yield Section(
        _SCOPES[subject.each], list(_passes(subject.leading.headline, subject.each, unfold))
    )


def changes(history: StreamHistory, subject: Subject) -> Iterator[Section]:
    """Yields the levels and the hitches, if there are any."""
    summary, runs = subject.summary, subject.runs
    if len(summary.levels) > 1 and not runs:
        yield Section(Hinted("Levels", " (--json has every pass of each)"), list(_levels(summary)))
    if found := runs.main.hitches if runs else history.hitches:
        yield hitches.section(found, subject.each, subject.smoothness)


def other_streams(
    recorder: Recorder, history: StreamHistory, runs: RunSummary | None
) -> Iterator[Section]:
    """Yields a list of the streams that the report does not cover, if there are any."""
    covered = runs.streams if runs else [history]
    if others := [s for s in recorder.streams if s not in covered and s.frames]:
        yield Section(
            Hinted("Other streams", " (see one with --stream ID)"),
            [*map(_stream, others[:MAX_ROWS])],
        )


def about(recorder: Recorder, history: StreamHistory, subject: Subject) -> Section:
    """Returns the section that says what was recorded, and on what."""
    info, summary, runs = history.info, subject.leading, subject.runs
    streams = runs.streams if runs else [history]
    missed = sum((stream.lost for stream in streams), Counter[LostReason]())
    lost = [f"{count:,} {why} ({why.explanation})" for why, count in missed.items()]
    terms = {
        "Adapter": conditions.adapter(info.adapter.name, info.adapter.software),
        "Clock step": conditions.exact_step(history.clock_step_ns),
        "Targets": answer.targets(summary.headline),
        "Start-up": "" if runs else answer.startup(summary),
        "Lost": "; ".join(lost) or "nothing",
        "WebGPU errors": usage.faults_summary(recorder.faults),
    }
    note = [Line(summary.headline_note, Tone.DOUBT)] if summary.headline_note and not runs else []
    note += [Line(text, Tone.DOUBT) for text in conditions.notes(recorder.conditions)]
    count = sum(len(stream.frames) for stream in streams)
    length = counted(count, "frame" if subject.each == "frame" else "submit")
    shown = conditions.as_drawn(recorder.conditions, history, summary.headline)
    target = conditions.stream_target(recorder.conditions, info)
    title = conditions.title(
        shown, f"{run_words.title(runs)} in {length}" if runs else length, target
    )
    return Section(title, [Terms([pair for pair in terms.items() if pair[1]]), *note])


def _passes(level: Level, each: str, unfold: bool) -> Iterator[Block]:
    if level.total is None:
        yield Line("No pass has a GPU time.", Tone.DOUBT)
    yield passes.table(level, by_cost=True, unfold=unfold)
    if not unfold and passes.has_families(level):
        yield Hinted("Passes that are steps of one thing share a row.", " --unfold lists each.")
    shown = [level.total, level.frame_interval, level.cpu_encode, *(p.stats for p in level.passes)]
    if any(stats and stats.below_step for stats in shown):
        yield "* Within one clock step, where percentiles say nothing. The mean still holds."
    if level.total_is_partial:
        yield "No frame has a time for every pass, so the total leaves some out."
    yield from (Hinted(note, " --json has all.") for note in passes.left_out(level, unfold=unfold))
    if len(level.by_type) > 1:
        parts = (f"{kind} {milliseconds(s.per_frame_ms)} ms" for kind, s in level.by_type.items())
        yield f"By type, per {each}: {', '.join(parts)}"


def _levels(summary: Summary) -> Iterator[Block]:
    changes = {change.row: change for change in summary.speed_changes}
    longest = sorted(summary.levels, key=lambda level: -level.frames)[:_MAX_LISTED]
    rows = []
    for level in sorted(longest, key=lambda level: level.rows.start):
        cause = "a change of work" if level.rows.start else "the first frame"
        figures = passes.figures(level.total)[1:3]
        if drift := summary.drifts.get(level.rows.start):
            # Its frames share no one time for an interval to hold.
            cause, figures = ": ".join(answer.speed_words(drift)), [figures[0], ""]
        elif change := changes.get(level.rows.start):
            sudden = change.since_row is None
            cause = ": ".join(answer.speed_words(change)) if sudden else "the end of that drift"
        rows.append(Row([f"{level.first_frame} to {level.last_frame}", cause, *figures]))
    yield Table(("frames", "began with"), ("total ms", "95% interval"), rows)
    if len(longest) < len(summary.levels):
        yield f"These are the {_MAX_LISTED} longest of {len(summary.levels):,}."


def _stream(stream: StreamHistory) -> str:
    info = stream.info
    return f"{info.id[:NAME_LIMIT]}: {info.context}, {info.cause}, {len(stream.frames):,} frames"


def _budget(result: Checked, subject: Subject) -> Line:
    if isinstance(result, LimitResult):
        return usage.limit_line(result)
    bounds = cell_text(Times(result.ci95_ms, is_interval=True))
    is_pass = result.name in subject.summary.table.names
    of_a_run = subject.runs and result.name.strip().lower() in (RUN, CPU) and not is_pass
    scope = " for one submit" if subject.summary.headline.lone and not of_a_run else ""
    return Line(
        f"{result.gate.upper()}: {result.name} takes {milliseconds(result.mean_ms)} ms{scope} "
        f"({bounds}) of {result.budget_ms:g} ms: {result.reason}.",
        GATE_TONES[result.gate],
    )
