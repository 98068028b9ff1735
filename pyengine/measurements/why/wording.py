"""Words for the result of `why`: what limits a frame, and what each experiment on it saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.own_streams import narrowed_to
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.stats import mean_ms
from pyengine.analysis.summary import summarize
from pyengine.capture.model import PassType
from pyengine.measurements.why.outliers import is_dense, is_flood
from pyengine.measurements.why.saved import Finding, Kind, WhyResult
from pyengine.present import answer, conditions, runs
from pyengine.present.model import Block, Line, Name, Row, Section, Table, Tone, estimate, time
from pyengine.present.units import counted, duration, elided, interval

_FIRST = {
    Bound.CPU: "The CPU is the limit, so no saving on the GPU will help yet. Make fewer draws, "
    "uploads and objects, and profile the page's JavaScript.",
    Bound.WAIT: "Waiting is the limit, so a saving on the GPU will help little. Read back less "
    "often, or submit the next work before you await anything.",
    Bound.DISPLAY: "The display is the limit, so a saving gives headroom, and no more frames.",
}
_WHICH_LINE = "`gpulens lines` with this --pass and --draw shows which line."
_ADVICE = {
    Kind.FRAGMENT: f"Make the shader cheaper: {_WHICH_LINE}",
    Kind.VERTEX: "Make its vertex shader cheaper, or give it fewer vertices.",
    Kind.OVERDRAW: "Draw fewer or smaller layers, and opaque ones front to back with a depth test.",
    Kind.UNUSED: "Skip the pass until something needs it.",
    Kind.RESOLUTION: "Draw it smaller, and scale it up.",
    Kind.MSAA: "Turn MSAA off, or smooth the edges in a later pass.",
    Kind.KERNEL: f"Make the kernel cheaper: {_WHICH_LINE}",
    Kind.DISPATCHES: "Merge them into fewer, larger dispatches.",
}
_CHANGES = {
    Kind.FRAGMENT: "a trivial shader",
    Kind.VERTEX: "no vertex work",
    Kind.OVERDRAW: "one layer",
    Kind.UNUSED: "no unread output",
    Kind.RESOLUTION: "half the resolution",
    Kind.MSAA: "no MSAA",
    Kind.KERNEL: "an empty kernel",
    Kind.DISPATCHES: "one dispatch",
}
_MOST_LISTED = 8
# Of the replayed frame's time. Beyond it, the live frame ran at another speed.
_SAME_SPEED_WITHIN = 0.15
_NOTABLE_COPIES = 0.1
_NAME_LIMIT = 70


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
    """Returns what limits the live frames or runs, as `report` gives it."""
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
    on_page = conditions.replayed_stream(recorder, result).info.context != "engine"
    copies = level.by_type.get(PassType.COPY) if on_page else None
    return Limit(bound, headline, mean_ms(level.total), copies.per_frame_ms if copies else 0.0)


def sections(recorder: Recorder, result: WhyResult) -> Iterator[Section]:
    """Yields what the command prints."""
    yield first(limit(recorder, result), result)
    yield from savings(result)
    yield conditions.of_replay(recorder, result)


def saved(result: WhyResult, live: Limit | None = None) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    yield Section("", conditions.replay_notes(result.quality))
    if live:
        yield first(live, result)
    yield from savings(result)


def one_line(recorder: Recorder, result: WhyResult) -> str:
    """Returns what limits the frame, and how many findings there are."""
    return f"{limit(recorder, result).headline} {counted(len(result.findings), 'finding')}."


def first(live: Limit, result: WhyResult) -> Section:
    """Returns the opening section: the limit, and what it means for the savings."""
    bound, live_ms = live.bound, live.gpu_ms and live.gpu_ms - live.copies_ms
    tone = Tone.PLAIN if bound is Bound.DISPLAY else Tone.DOUBT
    lines = [Line(_FIRST[bound], tone)] if bound in _FIRST else []
    if live.gpu_ms and live.copies_ms > _NOTABLE_COPIES * live.gpu_ms:
        copies = (
            f"Copies and clears outside passes take {duration(live.copies_ms)} of the GPU's time. "
            "Copy less, or less often: `gpulens record` names them."
        )
        lines.append(Line(copies, Tone.DOUBT))
    if live_ms and abs(live_ms - result.gpu_ms) > _SAME_SPEED_WITHIN * result.gpu_ms > 0:
        other_speed = (
            f"Live, this work took {duration(live_ms)}, and replayed {duration(result.gpu_ms)}. "
            "A GPU's speed follows its load, so go by the share that a fix saves, not by its time."
        )
        lines.append(Line(other_speed, Tone.DOUBT))
    return Section(live.headline, lines)


def savings(result: WhyResult) -> Iterator[Section]:
    """Yields a section for each finding, then the trade-offs and the notes."""
    for finding in result.findings:
        saves = f"{_share(result, finding)} ({duration(finding.saving_ms)})"
        yield Section(
            f"Saves {saves}: {finding.kind}, {_where(finding)}",
            [
                f"{evidence(finding)} 95% interval: {interval(finding.saving.ci95_ms)}.",
                advice(finding),
            ],
        )
    of_frame = f"the {duration(result.gpu_ms)} that the replayed passes take"
    if not result.findings:
        yield Section("Nothing stands out.", [f"No experiment found waste in {of_frame}."])
    if result.trade_offs:
        yield Section("What else would save time", [_table(result, result.trade_offs)])
    notes: list[Block] = [
        Line(f"Not told, {why}", Tone.DOUBT) for why in result.untold[:_MOST_LISTED]
    ]
    if result.findings or result.trade_offs:
        speed = "" if result.quality.software else ", on a GPU kept at full speed"
        overlap = "Savings may overlap, so do not add them up."
        notes.insert(0, f"Shares are of {of_frame}{speed}. {overlap}")
    if result.compute_ms > result.gpu_ms / 2:
        notes.append("Most of the time is in compute passes. `gpulens kernels` times each kernel.")
    if notes:
        yield Section("", notes)


def advice(finding: Finding) -> str:
    """Returns what to change to get a finding's saving."""
    if finding.kind is Kind.VERTEX and is_dense(finding.evidence):
        return "Use a coarser mesh, or levels of detail."
    if finding.kind is Kind.VERTEX and is_flood(finding):
        return "Merge the draws, or draw them as instances."
    if finding.evidence.store_only:
        return 'Set its store operation to "discard".'
    return _ADVICE[finding.kind]


def evidence(finding: Finding) -> str:
    """Returns a sentence on what a finding's experiment compared."""
    facts, covered = finding.evidence, finding.evidence.coverage
    width, height = facts.size or (0, 0)
    pixels = counted(covered.pixels, "pixel") if covered else "the same pixels"
    part = f", {covered.pixels / (width * height):.1%} of the target" if covered and width else ""
    dispatches = counted(facts.count or 0, "dispatch", "es")
    match finding.kind:
        case Kind.FRAGMENT:
            return f"Its fragment shader, against a trivial one on {pixels}{part}."
        case Kind.VERTEX if facts.triangles and covered:
            each = f", {facts.triangles / covered.pixels:,.2f} for each" if covered.pixels else ""
            triangles = counted(facts.triangles, "triangle")
            if facts.filling_ms is None:
                return f"This much stays under an empty scissor: {triangles} on {pixels}{each}."
            if finding.saving_ms <= facts.filling_ms:
                return f"{triangles} on {pixels}{each}. It goes when they merge into larger ones."
            stays = duration(finding.saving_ms - facts.filling_ms)
            return (
                f"{triangles} on {pixels}{each}. {stays} stays under an empty scissor, "
                "and the rest goes when they merge into larger ones."
            )
        case Kind.VERTEX:
            return "This much stays under an empty scissor."
        case Kind.OVERDRAW:
            return (
                f"{covered.layers if covered else 0:,.1f} layers, against one, on {pixels}{part}."
            )
        case Kind.UNUSED:
            names = " or ".join(f"'{elided(name, _NAME_LIMIT)}'" for name in facts.unread[:3])
            return f"Nothing else read {names} in {facts.frames} frames."
        case Kind.RESOLUTION:
            return f"The pass at {width}x{height}, against {width // 2}x{height // 2}."
        case Kind.MSAA:
            return "The pass as it is, against one sample for each pixel."
        case Kind.KERNEL:
            return f"The kernel, against an empty one, in {dispatches}."
    return f"It takes this much just to launch {dispatches}."


def _where(finding: Finding) -> str:
    names = filter(None, dict.fromkeys((finding.pass_name, finding.draw)))
    return " / ".join(elided(name, _NAME_LIMIT) for name in names)


def _share(result: WhyResult, finding: Finding) -> str:
    share = result.share(finding)
    return "-" if share is None else f"{share:.0%}"


def _table(result: WhyResult, findings: Sequence[Finding]) -> Table:
    rows = [
        Row(
            [
                _CHANGES[each.kind],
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
            [f"{each.kind}, {_where(each)}", *estimate(each.saving), _share(result, each)],
            marks=[("bar", 0, min(1, each.saving_ms / result.gpu_ms))] if result.gpu_ms else [],
        )
        for each in result.findings
    ]
    if rows:
        figures = ("saves ms", "95% interval", "share")
        table = Table(("finding",), figures, rows, lead="share", picture="of the replayed time")
        yield Section("What each fix would save", [table])
