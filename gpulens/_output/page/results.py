"""What the page of each result holds, and in which order."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gpulens._output.page import charts
from gpulens._output.page.frame import marked_frame
from gpulens._output.page.layout import Figure, Page, Part, blocks
from gpulens._output.page.pictures import Gallery
from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import Account, account_of
from pyengine.analysis.lanes.calls import call_costs
from pyengine.analysis.own_streams import narrowed_to
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import summarize
from pyengine.capture.codec import DecodeError
from pyengine.capture.estimate import Replayed
from pyengine.compare.budgets import Subject
from pyengine.compare.sweeps import Swept
from pyengine.compare.verdicts import Outcome
from pyengine.measurements import sections as measurements
from pyengine.measurements.cpu import wording as cpu
from pyengine.measurements.cpu.saved import CPU, CpuResult
from pyengine.measurements.tiles import wording as tiles
from pyengine.measurements.tiles.saved import TilesResult
from pyengine.measurements.why import wording as why
from pyengine.measurements.why.checkup import Checkup, checkup_of
from pyengine.measurements.why.saved import WhyResult
from pyengine.present import comparison, conditions, report, sweep, timeline, usage
from pyengine.present.colors import new_colors
from pyengine.present.model import Line, Numbered, Section, Terms
from pyengine.present.problems.problem import Area
from pyengine.present.problems.wording import shown
from pyengine.present.units import counted
from pyengine.present.views.flame import flame_graphs
from pyengine.present.views.lanes import lane_bars


def capture_page(recorder: Recorder, file: str = "FILE") -> Page:
    """Returns the report of a recording. Its advice calls the capture `file`."""
    history = recorder.main
    if history is None or not history.frames:
        about = Section(conditions.title(recorder.conditions, "0 frames"), [])
        return Page(about, [Line("No frames were recorded.")], list(_measured(recorder)))
    checkup = checkup_of(recorder)
    return _checkup_page(recorder, history, checkup, list(_measured(recorder, checkup)), file)


def _checkup_page(
    recorder: Recorder,
    history: StreamHistory,
    checkup: Checkup,
    measured: Sequence[Part],
    file: str = "FILE",
) -> Page:
    """Returns the report of a checkup.

    The problems lead, beside the frame's picture and lanes. Their evidence follows in order.
    """
    subject, account = _subject(recorder, history), account_of(recorder)
    answer, beside = list(report.opening(recorder, subject, checkup, file)), ""
    if checkup.result and checkup.result.picture:
        beside, colours = marked_frame(checkup.result.picture, shown(checkup.problems))
        answer = [
            _coloured(each, colours) if isinstance(each, Numbered) else each for each in answer
        ]
    # Without samples, the headline is of all the frames, and the cards have its figures.
    sampled = account if account and account.submitting else None
    script: list[Part] = [*_flames(sampled)]
    if sampled:
        basis = f"The mean of {counted(sampled.count, f'steady {sampled.unit}')}."
        beside += f"{lane_bars(sampled)}<small>{basis}</small>"
        if all(each.kind != CPU for each in recorder.measurements):
            script += cpu.tables(sampled, call_costs(sampled, None))
    evidence: dict[tuple[Area, ...], list[Part]] = {
        (Area.SCRIPT, Area.BROWSER): script,
        (Area.GPU, Area.WAIT): [*_times(subject), *measured],
        (Area.HITCH,): [*report.changes(history, subject)],
        (Area.MEMORY,): [*usage.sections(subject), *charts.live_memory(subject)],
    }
    ranked = [Area.GPU] * (checkup.bound is Bound.GPU) + [each.area for each in checkup.problems]
    order = [*(key for area in ranked for key in evidence if area in key), *evidence]
    parts = [part for key in dict.fromkeys(order) for part in evidence[key]]
    parts += report.other_streams(recorder, history, subject.runs)
    about, when = report.about(recorder, history, subject), conditions.when(recorder.conditions)
    return Page(about, answer, parts, report.cards(subject, times=not sampled), when, beside)


def _coloured(listed: Numbered, colours: Mapping[int, str]) -> Numbered:
    numbered = enumerate(listed.items, 1)
    return Numbered([item._replace(color=colours.get(number, "")) for number, item in numbered])


def _flames(account: Account | None) -> Iterator[Figure]:
    if account and (graphs := flame_graphs(account)):
        yield Figure(f"Call stacks of a {account.unit}", graphs)


def _subject(recorder: Recorder, history: StreamHistory) -> Subject:
    summary = summarize(history.frames, history.clock_step_ns, longest=True)
    return Subject.of(recorder, history, summary, summarize_runs(recorder))


def _times(subject: Subject) -> Iterator[Part]:
    """Yields the charts and tables of times. A pass has one colour in all of them."""
    color_of = new_colors()
    yield from charts.gpu_time(subject, color_of)
    *of_runs, (title, of_passes) = report.times(subject)
    yield from (section._replace(title="Runs") for section in of_runs)
    passes = f'<div class="passes">{blocks(of_passes, color_of)}</div>'
    yield Figure(title or "Passes, costliest first", passes)
    for title, content in timeline.sections(subject):
        yield Figure(title, f'<div class="timeline">{blocks(content, color_of)}</div>')
    yield from charts.cpu_time(subject)


def _measured(recorder: Recorder, led: Checkup | None = None) -> Iterator[Part]:
    gallery = Gallery()
    for measurement in recorder.measurements:
        yield from _listed(measurements.sections(measurement, recorder, recorder.main, led))
        # Its section has said that it is damaged.
        with contextlib.suppress(DecodeError):
            yield from gallery.figures(measurements.result_of(measurement))


def _listed(sections: Sequence[Section]) -> Iterator[Section]:
    """Yields the sections. One that is only a title becomes a line under the first."""
    first, *others = sections
    yield first._replace(blocks=[*first.blocks, *(s.title for s in others if not s.blocks)])
    yield from (section for section in others if section.blocks)


def replay_page(
    recorder: Recorder, result: Replayed, sections: Iterable[Section], *, live: bool = True
) -> Page:
    """Returns the report of a replay's result.

    `sections` are those that its command prints. `live` adds the frames before the replay.
    """
    if isinstance(result, WhyResult):
        return _why_page(recorder, result, live=live)
    about = conditions.of_replay(recorder, result)
    rest = [section for section in sections if section != about]
    if isinstance(result, TilesResult):
        unsplit = [section.title for section in rest if not section.blocks]
        rest = [Section(tiles.headline(result), []), *(each for each in rest if each.blocks)]
        rest += [Section("Passes with no tiles", unsplit)] if unsplit else []
    (title, first), *rest = rest or [Section("", [])]
    words = list(itertools.takewhile(lambda block: isinstance(block, str | Line), first))
    rest.insert(0, Section("", first[len(words) :]))
    pictures = list(Gallery().figures(result))
    parts: list[Part] = [*pictures[:1], *rest, *pictures[1:]]
    history = conditions.replayed_stream(recorder, result)
    if live and history.frames:
        parts += [
            part._replace(title=f"Live, before the replay. {part.title}")
            for part in _times(_subject(recorder, history))
        ]
    answer = [Line(title), *words] if title else words
    return Page(about, answer, parts, when=conditions.when(recorder.conditions))


def _why_page(recorder: Recorder, result: WhyResult, *, live: bool) -> Page:
    checkup, recorder = checkup_of(recorder, result), narrowed_to(recorder, result.stream)
    experiments: list[Part] = [
        Section("Experiments on the GPU", conditions.replay_notes(result.quality)),
        *why.details(checkup),
        *why.pictured(result),
        *Gallery().figures(result),
    ]
    experiments = [] if result.failure else experiments
    history = conditions.replayed_stream(recorder, result)
    if not history.frames:
        about = conditions.of_replay(recorder, result)
        return Page(
            about, [Line("No frames were watched."), *why.lead(checkup).blocks], experiments
        )
    page = _checkup_page(recorder, history, checkup, experiments)
    return page if live else page._replace(parts=experiments, cards=())


def watched_page(
    recorder: Recorder, result: object, sections: Sequence[Section], *, live: bool = True
) -> Page:
    """Returns the page of a measurement that replays nothing. `live` adds the frames' charts."""
    (headline, first), *rest, about = sections
    account = result.account if isinstance(result, CpuResult) else None
    parts: list[Part] = [Section("", first), *_flames(account), *rest]
    if live and (history := recorder.main) and history.frames:
        parts += _times(_subject(recorder, history))
    return Page(about, [Line(headline)], parts, when=conditions.when(recorder.conditions))


def comparison_page(outcome: Outcome, *, gating: bool) -> Page:
    """Returns the report of a comparison, with the gate's verdict if `gating`."""
    headline, *evidence = comparison.pictured(outcome.comparison).blocks
    gate = [comparison.gate(outcome.comparison)] if gating else []
    terms = {"A": outcome.a, "B": outcome.b, "Adapter": comparison.conditions(outcome)}
    about = Section(f"{outcome.a} (A) against {outcome.b} (B)", [Terms(terms.items())])
    return Page(about, [headline, *gate], [Section("From A to B", evidence)])


def sweep_page(swept: Swept) -> Page:
    """Returns the report of a sweep."""
    return Page(sweep.about(swept), [Line(sweep.headline(swept))], sweep.sections(swept))
