"""Words for the result of `why`: what limits a frame, and what each experiment on it saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import account_of
from pyengine.analysis.own_streams import narrowed_to
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.stats import mean_ms
from pyengine.analysis.summary import summarize
from pyengine.capture.model import PassType
from pyengine.measurements.why.gpu_problems import where
from pyengine.measurements.why.problems import problems
from pyengine.measurements.why.saved import MORE_SECONDS, Finding, Kind, WhyResult
from pyengine.measurements.why.waste import wording as waste
from pyengine.present import answer, conditions, lanes, runs
from pyengine.present.commands import advising, command_on, more_seconds, target_words
from pyengine.present.model import Block, Line, Name, Row, Section, Table, Tone, estimate, time
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.problems.wording import listed
from pyengine.present.units import counted, duration, elided

_FIRST = {
    Bound.CPU: "The CPU is the limit, so no saving on the GPU will help yet. Make fewer draws, "
    "uploads and objects.",
    Bound.BROWSER: "The browser is the limit, so make fewer calls.",
    Bound.WAIT: "Waiting is the limit, so a saving on the GPU will help little. Read back less "
    "often, or submit the next work before you await anything.",
    Bound.DISPLAY: "The display is the limit, so a saving gives headroom, and no more frames.",
}
_OFF_GPU = Area.SCRIPT, Area.BROWSER, Area.WAIT
_CHANGES = {
    Kind.FRAGMENT: "a trivial shader",
    Kind.VERTEX: "no vertex work",
    Kind.OVERDRAW: "one layer",
    Kind.UNUSED: "no unread output",
    Kind.RESOLUTION: "half the resolution",
    Kind.MSAA: "no MSAA",
    Kind.KERNEL: "an empty kernel",
    Kind.DISPATCHES: "one dispatch",
    **waste.CHANGES,
}
_MOST_LISTED = 8
# Of the replayed frame's time. Beyond it, the live frame ran at another speed.
_SAME_SPEED_WITHIN = 0.15
_NOTABLE_COPIES = 0.1


@dataclass(frozen=True, slots=True)
class Limit:
    """What limits the live frames or runs, and their time on the GPU."""

    bound: Bound
    headline: str
    #: Of a live frame or run.
    gpu_ms: float | None
    #: The part of that in a page's copies outside passes, which replay does not time.
    copies_ms: float = 0.0


def limit(recorder: Recorder, result: WhyResult) -> Limit:
    """Returns what limits the live frames or runs: by their samples, if they have any."""
    recorder = narrowed_to(recorder, result.stream)
    if summary := summarize_runs(recorder):
        level, bound, headline = (
            summary.main.summary.headline,
            summary.main.bound,
            runs.headline(summary),
        )
    else:
        history = conditions.replayed_stream(recorder, result)
        level = summarize(history.frames, history.clock_step_ns).headline
        bound, headline = level.bound, answer.headline(level)
    if recorder.lanes.threads and (account := account_of(recorder)) and account.submitting:
        bound, headline = account.bound, lanes.headline(account)
    on_page = conditions.replayed_stream(recorder, result).info.context != "engine"
    copies = level.by_type.get(PassType.COPY) if on_page else None
    return Limit(bound, headline, mean_ms(level.total), copies.per_frame_ms if copies else 0.0)


def sections(recorder: Recorder, result: WhyResult) -> Iterator[Section]:
    """Yields what the command prints."""
    live = limit(recorder, result)
    found = problems(result, live.bound, recorder)
    target = target_words(recorder)
    yield first(live, result, found, target)
    yield from savings(result, found, target)
    yield conditions.of_replay(recorder, result)


def saved(result: WhyResult, live: Limit | None = None) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    yield Section("", conditions.replay_notes(result.quality))
    if live:
        yield first(live, result)
    yield from savings(result, problems(result, live.bound if live else Bound.UNKNOWN))


def one_line(recorder: Recorder, result: WhyResult) -> str:
    """Returns what limits the frame, and how many problems there are."""
    live = limit(recorder, result)
    return f"{live.headline} {counted(len(problems(result, live.bound, recorder)), 'problem')}."


def first(
    live: Limit, result: WhyResult, found: Sequence[Problem] = (), target: Sequence[str] = ()
) -> Section:
    """Returns the opening section: the limit, and what it means for the savings."""
    bound, live_ms = live.bound, live.gpu_ms and live.gpu_ms - live.copies_ms
    tone = Tone.PLAIN if bound is Bound.DISPLAY else Tone.DOUBT
    is_explained = bound is not Bound.DISPLAY and any(each.area in _OFF_GPU for each in found)
    # Only a page has functions and calls to list.
    profiled = target if result.stream and bound in (Bound.CPU, Bound.BROWSER) else ()
    lines = []
    if bound in _FIRST and not is_explained:
        lines.append(Line(advising(_FIRST[bound], profiled, "cpu"), tone))
    if live.gpu_ms and live.copies_ms > _NOTABLE_COPIES * live.gpu_ms:
        copies = (
            f"Copies and clears outside passes take {duration(live.copies_ms)} of the GPU's time. "
            "Copy less, or less often. A recording names them."
        )
        lines.append(Line(advising(copies, target, "record"), Tone.DOUBT))
    has_shares = result.findings or result.trade_offs
    if (
        has_shares
        and live_ms
        and abs(live_ms - result.gpu_ms) > _SAME_SPEED_WITHIN * result.gpu_ms > 0
    ):
        other_speed = (
            f"Live, this work took {duration(live_ms)}, and replayed {duration(result.gpu_ms)}. "
            "A GPU's speed follows its load, so go by the share that a fix saves, not by its time."
        )
        lines.append(Line(other_speed, Tone.DOUBT))
    return Section(live.headline, lines)


def savings(
    result: WhyResult, found: Sequence[Problem], target: Sequence[str] = ()
) -> Iterator[Section]:
    """Yields the list of problems, then the trade-offs and the notes."""
    of_frame = f"the {duration(result.gpu_ms)} that the replayed passes take"
    if found:
        yield listed(found)
    else:
        yield Section("Nothing stands out.", [f"No experiment found waste in {of_frame}."])
    if result.trade_offs:
        yield Section("What else would save time", [_table(result, result.trade_offs)])
    notes: list[Block] = [
        Line(f"Not told, {why}", Tone.DOUBT) for why in result.untold[:_MOST_LISTED]
    ]
    if target and any(why.endswith(MORE_SECONDS) for why in result.untold):
        notes.append(f"With more time: {command_on(target, 'why', more_seconds(result.seconds))}")
    if result.findings or result.trade_offs:
        speed = "" if result.quality.software else ", on a GPU kept at full speed"
        overlap = "Savings may overlap, so do not add them up."
        notes.insert(0, f"Shares are of {of_frame}{speed}. {overlap}")
    if result.compute_ms > result.gpu_ms / 2:
        text = "Most of the time is in compute passes, whose kernels can be timed one by one."
        notes.append(advising(text, target, "kernels"))
    if notes:
        yield Section("", notes)


def _share(result: WhyResult, finding: Finding) -> str:
    share = result.share(finding)
    return "-" if share is None else f"{share:.0%}"


def _table(result: WhyResult, findings: Sequence[Finding]) -> Table:
    rows = [
        Row(
            [
                waste.CHANGES_BY_FIX[fix] if (fix := each.evidence.fix) else _CHANGES[each.kind],
                Name(elided(each.pass_name, 30)),
                Name(elided(each.draw or "", 40)),
                time(each.saving_ms),
                time(each.saving.margin_ms),
                _share(result, each),
            ]
        )
        for each in findings[:_MOST_LISTED]
    ]
    return Table(("with", "pass", "draw"), ("saves ms", "+/- 95%", "share"), rows, lead="saves ms")


def pictured(result: WhyResult) -> Iterator[Section]:
    """Yields the findings side by side, for a renderer that draws a table's marks."""
    rows = [
        Row(
            [f"{each.kind}, {where(each)}", *estimate(each.saving), _share(result, each)],
            marks=[("bar", 0, min(1, each.saving_ms / result.gpu_ms))] if result.gpu_ms else [],
        )
        for each in result.findings
    ]
    if rows:
        figures = ("saves ms", "95% interval", "share")
        table = Table(("finding",), figures, rows, lead="share", picture="of the replayed time")
        yield Section("What each fix would save", [table])
