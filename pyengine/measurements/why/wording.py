"""Words for the result of `why`: what limits a frame, and what each experiment on it saved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.usage.piles import FEWEST_LOOKS
from pyengine.analysis.usage.retention import Retention
from pyengine.capture.tracks import tracks_of
from pyengine.measurements.why.checkup import UNKNOWN_LIMIT, Checkup, Limit, checkup_of
from pyengine.measurements.why.gpu_problems import affordable, where
from pyengine.measurements.why.problems import problems
from pyengine.measurements.why.saved import MORE_SECONDS, Finding, Kind, WhyResult
from pyengine.measurements.why.waste import wording as waste
from pyengine.present import conditions
from pyengine.present.commands import advising, command_on, more_seconds
from pyengine.present.model import Block, Line, Name, Row, Section, Table, Tone, estimate, time
from pyengine.present.problems.problem import Area
from pyengine.present.problems.wording import listed
from pyengine.present.units import counted, duration

_FIRST = {
    Bound.CPU: "The CPU is the limit, so no saving on the GPU will help yet. Make fewer draws, "
    "uploads and objects.",
    Bound.BROWSER: "The browser is the limit, so make fewer calls.",
    Bound.WAIT: "Waiting is the limit, so a saving on the GPU will help little. Read back less "
    "often, or submit the next work before you await anything.",
}
_HEADROOM = "The display is the limit, so a saving in a frame gives headroom, and no more frames."
#: Under these, a saving on the GPU shortens no frame.
_GPU_HAS_ROOM = Bound.DISPLAY, Bound.CPU, Bound.BROWSER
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
_SLOW_FRAME_MS = 17.5
# Of the replayed frame's time. Beyond it, the live frame ran at another speed.
_SAME_SPEED_WITHIN = 0.15
_NOTABLE_COPIES, _LEAST_COPIES_MS = 0.1, 1.0


def sections(recorder: Recorder, result: WhyResult) -> Iterator[Section]:
    """Yields what the command prints. The last section says what was watched."""
    checkup = checkup_of(recorder, result)
    yield lead(checkup)
    yield from details(checkup)
    yield about(recorder, checkup)


def saved(result: WhyResult, live: Limit | None = None) -> Iterator[Section]:
    """Yields a result that a capture's report does not lead with."""
    live = live or UNKNOWN_LIMIT
    checkup = Checkup(live, problems(result, live.bound), result)
    yield Section("", conditions.replay_notes(result.quality))
    yield lead(checkup)
    yield from details(checkup)


def one_line(recorder: Recorder, result: WhyResult) -> str:
    """Returns what limits the frame, and how many problems there are."""
    checkup = checkup_of(recorder, result)
    return f"{checkup.headline} {counted(len(checkup.problems), 'problem')}."


def brief(recorder: Recorder, checkup: Checkup) -> list[Section]:
    """Returns the answer without its details, for a pull request or an agent."""
    return [lead(checkup), about(recorder, checkup)]


def lead(checkup: Checkup) -> Section:
    """Returns the answer: what limits the frame as its title, and then the list of problems."""
    result = checkup.result
    if checkup.problems:
        blocks = list(listed(checkup.problems).blocks)
    elif not result or result.failure:
        blocks = ["The watched frames show no problem."]
    elif checkup.bound is Bound.DISPLAY:
        blocks = [Line("No problem found.", Tone.GOOD)]
    else:
        blocks = ["Nothing stands out."]
    if result and result.failure:
        failure = f"No experiment was made, so nothing is known of savings. {result.failure}"
        blocks.append(Line(failure, Tone.DOUBT))
    return Section(checkup.headline, blocks)


def details(checkup: Checkup) -> Iterator[Section]:
    """Yields what else the experiments found, as far as it changes what to do next."""
    result = checkup.result
    if result is None:
        return
    notes = list(_on_the_limit(checkup, result))
    # A page that keeps the display's rate, and wastes nothing, needs no more words.
    if slight := affordable(result, checkup.bound):
        costs = (f"{where(each)} ({each.kind}, {duration(each.saving_ms)})" for each in slight)
        notes.append(f"Costliest on the GPU, but affordable at this rate: {', '.join(costs)}.")
    if checkup.bound is not Bound.DISPLAY or len(result.findings) > len(slight):
        shows_trade_offs = bool(result.trade_offs) and checkup.bound not in _GPU_HAS_ROOM
        if shows_trade_offs:
            yield Section("What else would save time", [_table(result, result.trade_offs)])
        if result.findings or shows_trade_offs:
            notes += _on_the_shares(checkup, result)
        notes += _on_what_is_left(checkup, result)
    if notes:
        yield Section("", notes)


def about(recorder: Recorder, checkup: Checkup) -> Section:
    """Returns how long the target was watched and on what, and any doubts about the experiments."""
    blocks: list[Block] = []
    if main := recorder.main:
        adapter = conditions.adapter(main.info.adapter.name, main.info.adapter.software)
        ran = conditions.what_ran(recorder.conditions), recorder.conditions.browser[:200], adapter
        blocks.append(f"{checkup.watched} {', '.join(filter(None, ran))}".strip())
    doubts = conditions.notes(recorder.conditions)
    # A watch that ends early for want of growth keeps no sites.
    watches = tracks_of(recorder.lanes.other_tracks, Retention)
    if any(each.sites and len(each.frames) < FEWEST_LOOKS for each in watches):
        doubts.append("The page was too slow to finish the search for leaks, so it may have more.")
    if (result := checkup.result) and (result.findings or checkup.bound not in _GPU_HAS_ROOM):
        doubts += replace(result.quality, software=False).notes
    return Section("", [*blocks, *(Line(text, Tone.DOUBT) for text in doubts)])


def _on_the_limit(checkup: Checkup, result: WhyResult) -> Iterator[Block]:
    live, bound, areas = checkup.limit, checkup.bound, {each.area for each in checkup.problems}
    if bound is Bound.DISPLAY and not areas.isdisjoint((Area.GPU, *_OFF_GPU)):
        yield _HEADROOM
    if bound in _FIRST and areas.isdisjoint(_OFF_GPU):
        # Only a page has functions and calls to list.
        profiled = checkup.target if result.stream and bound is not Bound.WAIT else ()
        yield Line(advising(_FIRST[bound], profiled, "cpu"), Tone.DOUBT)
    if bound is Bound.UNKNOWN and live.gpu_ms and (live.period_ms or 0) > _SLOW_FRAME_MS:
        yield "No lane fills the frame. The page may pace itself, or the machine may be busy."
    calls_ms = result.calls.frame_ms if result.calls and result.calls.fixes else None
    if calls_ms and live.period_ms and calls_ms > (1 + _SAME_SPEED_WITHIN) * live.period_ms:
        slower = (
            f"Made again, the calls took {duration(calls_ms)}, and a whole live frame only "
            f"{duration(live.period_ms)}. So go by the share of them that a fix saves."
        )
        yield Line(slower, Tone.DOUBT)
    if live.gpu_ms and live.copies_ms > max(_LEAST_COPIES_MS, _NOTABLE_COPIES * live.gpu_ms):
        copies = (
            f"Copies and clears outside passes take {duration(live.copies_ms)} of the GPU's time. "
            "Copy less, or less often. A recording names them."
        )
        yield Line(advising(copies, checkup.target, "record"), Tone.DOUBT)


def _on_the_shares(checkup: Checkup, result: WhyResult) -> Iterator[Block]:
    speed = "" if result.quality.software else ", on a GPU kept at full speed"
    yield (
        f"Shares are of the {duration(result.gpu_ms)} that the replayed passes take{speed}. "
        "Savings may overlap, so do not add them up."
    )
    live_ms = checkup.limit.gpu_ms and checkup.limit.gpu_ms - checkup.limit.copies_ms
    if live_ms and abs(live_ms - result.gpu_ms) > _SAME_SPEED_WITHIN * result.gpu_ms > 0:
        other_speed = (
            f"Live, this work took {duration(live_ms)}. A GPU's speed follows its load, so go by "
            "the share that a fix saves, not by its time."
        )
        yield Line(other_speed, Tone.DOUBT)


def _on_what_is_left(checkup: Checkup, result: WhyResult) -> Iterator[Block]:
    target = checkup.target
    yield from (Line(f"Not told, {why}", Tone.DOUBT) for why in result.untold[:_MOST_LISTED])
    if target and any(why.endswith(MORE_SECONDS) for why in result.untold):
        yield f"With more time: {command_on(target, 'why', more_seconds(result.seconds))}"
    if checkup.bound in _GPU_HAS_ROOM:
        return
    if result.compute_ms > result.gpu_ms / 2:
        text = "Most of the time is in compute passes, whose kernels can be timed one by one."
        yield advising(text, target, "kernels")
    elif checkup.bound is Bound.GPU and not (result.findings or result.failure):
        text = "No experiment found waste on the GPU, so draw less. Each draw can be timed."
        yield advising(text, target, "draws")


def _share(result: WhyResult, finding: Finding) -> str:
    share = result.share(finding)
    return "-" if share is None else f"{share:.0%}"


def _table(result: WhyResult, findings: Sequence[Finding]) -> Table:
    rows = [
        Row(
            [
                waste.CHANGES_BY_FIX[fix] if (fix := each.evidence.fix) else _CHANGES[each.kind],
                Name(each.pass_name),
                Name(each.draw or ""),
                time(each.saving_ms),
                time(each.saving.margin_ms),
                _share(result, each),
            ]
        )
        for each in findings[:_MOST_LISTED]
    ]
    figures = ("saves ms", "+/- 95%", "share")
    return Table(("with", "pass", "draw"), figures, rows, lead="saves ms", shortest_name=24)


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
