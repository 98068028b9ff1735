"""What the page of each result holds, and in which order."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence

from gpulens._output.page import charts
from gpulens._output.page.layout import Figure, Page, Part, blocks
from gpulens._output.page.pictures import Gallery
from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.summary import summarize
from pyengine.capture.codec import DecodeError
from pyengine.capture.estimate import Replayed
from pyengine.compare.budgets import Subject
from pyengine.compare.sweeps import Swept
from pyengine.compare.verdicts import Outcome
from pyengine.measurements import sections as measurements
from pyengine.measurements.tiles import wording as tiles
from pyengine.measurements.tiles.saved import TilesResult
from pyengine.measurements.why import wording as why
from pyengine.measurements.why.checkup import Checkup, checkup_of
from pyengine.measurements.why.saved import WhyResult
from pyengine.present import comparison, conditions, report, sweep, timeline, usage
from pyengine.present.colors import new_colors
from pyengine.present.model import Line, Section, Terms


def capture_page(recorder: Recorder, file: str = "FILE") -> Page:
    history = recorder.main
    if history is None or not history.frames:
        about = Section(conditions.title(recorder.conditions, "0 frames"), [])
        return Page(about, [Line("No frames were recorded.")], list(_measured(recorder)))
    subject = _subject(recorder, history)
    checkup = checkup_of(recorder)
    parts = [
        *_times(subject),
        *report.changes(history, subject),
        *_measured(recorder, checkup),
        *usage.sections(subject),
        *charts.live_memory(subject),
        *report.other_streams(recorder, history, subject.runs),
    ]
    lead = list(report.opening(recorder, subject, checkup, file))
    return Page(report.about(recorder, history, subject), lead, parts, report.cards(subject))


def _subject(recorder: Recorder, history: StreamHistory) -> Subject:
    summary = summarize(history.frames, history.clock_step_ns, longest=True)
    return Subject.of(recorder, history, summary, summarize_runs(recorder))


def _times(subject: Subject) -> Iterator[Part]:
    """A pass has one colour in all of them."""
    color_of = new_colors()
    yield from charts.gpu_time(subject, color_of)
    *of_runs, (title, of_passes) = report.times(subject)
    yield from (section._replace(title="Runs") for section in of_runs)
    yield Figure(title or "Passes, costliest first", blocks(of_passes, color_of))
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
    """One that is only a title becomes a line under the first, and not an empty panel."""
    first, *others = sections
    yield first._replace(blocks=[*first.blocks, *(s.title for s in others if not s.blocks)])
    yield from (section for section in others if section.blocks)


def replay_page(
    recorder: Recorder, result: Replayed, sections: Iterable[Section], *, live: bool = True
) -> Page:
    """`sections` are those that its command prints. `live` adds the frames before the replay."""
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
    parts: list[Part]
    if isinstance(result, WhyResult):
        parts = [*why.pictured(result), *rest, *pictures]
    else:
        parts = [*pictures[:1], *rest, *pictures[1:]]
    history = conditions.replayed_stream(recorder, result)
    if live and history.frames:
        parts += [
            part._replace(title=f"Live, before the replay. {part.title}")
            for part in _times(_subject(recorder, history))
        ]
    return Page(about, [Line(title), *words] if title else words, parts)


def watched_page(recorder: Recorder, sections: Sequence[Section], *, live: bool = True) -> Page:
    """Returns the page of a measurement that replays nothing. `live` adds the frames' charts."""
    (headline, first), *rest, about = sections
    parts: list[Part] = [Section("", first), *rest]
    if live and (history := recorder.main) and history.frames:
        parts += _times(_subject(recorder, history))
    return Page(about, [Line(headline)], parts)


def comparison_page(outcome: Outcome, *, gating: bool) -> Page:
    headline, *evidence = comparison.pictured(outcome.comparison).blocks
    gate = [comparison.gate(outcome.comparison)] if gating else []
    terms = {"A": outcome.a, "B": outcome.b, "Adapter": comparison.conditions(outcome)}
    about = Section(f"{outcome.a} (A) against {outcome.b} (B)", [Terms(terms.items())])
    return Page(about, [headline, *gate], [Section("From A to B", evidence)])


def sweep_page(swept: Swept) -> Page:
    return Page(sweep.about(swept), [Line(sweep.headline(swept))], sweep.sections(swept))
