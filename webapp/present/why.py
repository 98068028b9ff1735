"""What limits a frame, and what each experiment on it saved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.summary import summarize
from pyengine.capture.why import Finding, Kind, WhyResult
from pyengine.replay.why.standing import is_dense, is_flood
from webapp.present import answer, conditions, runs
from webapp.present.model import Block, Line, Name, Row, Section, Table, Tone, time
from webapp.present.units import counted, duration, elided, interval

_FIRST = {
    Bound.CPU: "The CPU is the limit, so no saving on the GPU will help yet. Make fewer draws, "
    "uploads and objects, and profile the page's JavaScript.",
    Bound.WAIT: "Waiting is the limit, so a saving on the GPU will help little. Read back less "
    "often, or submit the next work before you wait.",
    Bound.DISPLAY: "The display is the limit, so a saving gives headroom, and no more frames.",
}
_ADVICE = {
    Kind.FRAGMENT: "Make the shader cheaper: `gpulens lines` shows which line.",
    Kind.VERTEX: "Make its vertex shader cheaper, or give it fewer vertices.",
    Kind.OVERDRAW: "Draw fewer or smaller layers, and opaque ones front to back with a depth test.",
    Kind.UNUSED: "Skip the pass until something needs it.",
    Kind.RESOLUTION: "Draw it smaller, and scale it up.",
    Kind.MSAA: "Turn MSAA off, or smooth the edges in a later pass.",
    Kind.KERNEL: "Make the kernel cheaper: `gpulens lines` shows which line.",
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
_NAME_LIMIT = 70


class Limit(NamedTuple):
    bound: Bound
    headline: str


def limit(recorder: Recorder, result: WhyResult) -> Limit:
    """Of the live frames or runs, as `report` gives it."""
    if summary := summarize_runs(recorder):
        return Limit(summary.main.bound, runs.headline(summary))
    history = conditions.replayed_stream(recorder, result)
    level = summarize(history.frames, history.clock_step_ns).headline
    return Limit(level.bound, answer.headline(level))


def sections(recorder: Recorder, result: WhyResult) -> Iterator[Section]:
    yield first(recorder, result)
    yield from savings(result)
    yield conditions.of_replay(recorder, result)


def saved(result: WhyResult) -> Iterator[Section]:
    yield Section("", conditions.replay_notes(result.quality))
    yield from savings(result)


def first(recorder: Recorder, result: WhyResult) -> Section:
    bound, headline = limit(recorder, result)
    tone = Tone.PLAIN if bound is Bound.DISPLAY else Tone.DOUBT
    return Section(headline, [Line(_FIRST[bound], tone)] if bound in _FIRST else [])


def savings(result: WhyResult) -> Iterator[Section]:
    for finding in result.findings:
        saves = f"{duration(finding.saving_ms)} ({_share(result, finding)})"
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
        notes.insert(0, f"Shares are of {of_frame}. Savings may overlap, so do not add them up.")
    if result.compute_ms > result.gpu_ms / 2:
        notes.append("Most of the time is in compute passes. `gpulens kernels` times each kernel.")
    if notes:
        yield Section("", notes)


def advice(finding: Finding) -> str:
    if finding.kind is Kind.VERTEX and is_dense(finding):
        return "Use a coarser mesh, or levels of detail."
    if finding.kind is Kind.VERTEX and is_flood(finding):
        return "Merge the draws, or draw them as instances."
    if finding.evidence.store_only:
        return 'Set its store operation to "discard".'
    return _ADVICE[finding.kind]


def evidence(finding: Finding) -> str:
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
            return f"This much stays under an empty scissor: {triangles} on {pixels}{each}."
        case Kind.VERTEX:
            return "This much stays under an empty scissor."
        case Kind.OVERDRAW:
            return (
                f"{covered.layers if covered else 0:,.1f} layers, against one, on {pixels}{part}."
            )
        case Kind.UNUSED:
            names = " or ".join(f"'{elided(name, _NAME_LIMIT)}'" for name in facts.unread[:3])
            return f"Nothing bound, copied or loaded {names} in {facts.frames} frames."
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
    return f"{finding.saving_ms / result.gpu_ms:.0%}" if result.gpu_ms else "-"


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
