"""Each pass's change from A to B, and what the gate makes of it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pyengine.analysis.families import FEWEST_MEMBERS, families
from pyengine.capture.labels import first_of
from pyengine.compare.causes import START
from pyengine.compare.freezes import Freezes
from pyengine.compare.gate import CPU, FRAME, PASSES, RUN, STARTUP, TOTAL, WAIT, Gate
from pyengine.compare.script_causes import SCRIPT
from pyengine.compare.verdicts import FALSE_ALARM_RATE, Change, Comparison, Outcome, Verdict
from pyengine.present import usage
from pyengine.present.conditions import adapter, exact_step
from pyengine.present.model import (
    GATE_TONES,
    MAX_ROWS,
    NAME_LIMIT,
    Cell,
    Line,
    Name,
    Row,
    Section,
    Table,
    Tone,
    estimate,
    time,
)
from pyengine.present.passes import family_name
from pyengine.present.units import MISSING, duration, elided, shortened

_TONES = {Verdict.SLOWER: Tone.BAD, Verdict.FASTER: Tone.GOOD, Verdict.UNCLEAR: Tone.DOUBT}
_MOVED = (Verdict.SLOWER, Verdict.FASTER)
_LABELS = {
    RUN: "run (wall)",
    CPU: "CPU",
    WAIT: "waiting",
    FRAME: "frame period",
    STARTUP: "start-up",
}
_GATED = {
    TOTAL: "the total",
    CPU: "CPU time",
    RUN: "a run",
    FRAME: "the frame period",
    STARTUP: "start-up",
}
_MAX_NAMED = 3
_MAX_UNGATED = 6
_WIDEST_SCALE_PCT = 100
# A bound beyond this comes of too few rounds, and its digits mean nothing.
_LARGEST_BOUND_PCT = 1000
_ALARM_LEVEL = f"at {1 - FALSE_ALARM_RATE:.0%}+"


def sections(outcome: Outcome, *, gating: bool) -> list[Section]:
    """Returns what `compare` prints."""
    comparison = outcome.comparison
    return [
        Section("", [headline(comparison)]),
        Section(f"A: {outcome.a}", [Line(f"B: {outcome.b}", Tone.STRONG), conditions(outcome)]),
        Section("", [table(comparison)]),
        *(Section("", [each]) for each in more_tables(comparison)),
        Section("", [*notes(comparison), *([gate(comparison)] if gating else [])]),
    ]


def pictured(comparison: Comparison) -> Section:
    """Returns the comparison for a renderer that draws the table's marks."""
    folded = replace(comparison, passes=_folded(comparison))
    scale = f"The bars span {_scale_pct(folded):.0f}% either way. The shaded band is 'same'."
    changes = (*comparison.passes, *_totals(comparison))
    if any(change.verdict is Verdict.UNCLEAR for change in changes):
        scale += " Unclear means that chance could explain the change, wherever its dot lies."
    if len(folded.passes) < len(comparison.passes):
        scale += (
            " Steps of one thing share a row if they have one verdict. Their sum has no interval."
        )
    first, others = table(folded), more_tables(folded)
    return Section("", [headline(comparison), first, scale, *others, *notes(comparison)])


def _folded(comparison: Comparison) -> list[Change]:
    """Returns the passes, with a family's members of one verdict added up. One that fails stays."""
    by_name = {change.name: change for change in comparison.passes}
    whole_ms = comparison.total.b_ms or math.inf
    for shared, members in families({n: (c.b_ms or 0) / whole_ms for n, c in by_name.items()}):
        by_verdict = defaultdict(list)
        for change in map(by_name.__getitem__, members):
            if change.gate is not Gate.FAIL and None not in (change.a_ms, change.b_ms):
                by_verdict[change.verdict].append(change)
        for verdict, alike in by_verdict.items():
            if len(alike) >= FEWEST_MEMBERS:
                a_ms, b_ms = sum(c.a_ms or 0 for c in alike), sum(c.b_ms or 0 for c in alike)
                change_pct = 100 * (b_ms / a_ms - 1) if a_ms else None
                row = Change(family_name(shared, len(alike)), verdict, a_ms, b_ms, change_pct)
                by_name |= {change.name: row for change in alike}
    return list({id(row): row for row in by_name.values()}.values())


def headline(comparison: Comparison) -> Line:
    """Returns the overall result, before any doubt about single passes."""
    lead, *others = _totals(comparison)
    told = [lead, *(c for c in others if c is comparison.total or c.verdict in _MOVED)]
    told = [change for change in told if change.name != WAIT]
    told.sort(key=lambda c: (c.name != RUN, c.verdict not in _MOVED))
    text = " ".join(_sentence(change, comparison) for change in told)
    if freezes := _clearest(comparison.freezes):
        return Line(f"{_freeze_words(freezes)}. {text}", Tone.BAD)
    return Line(text, _TONES.get(told[0].verdict, Tone.STRONG))


def _clearest(freezes: list[Freezes]) -> Freezes | None:
    """Returns the freezes to speak of.

    The same freezes may show in CPU time too, but a user feels the frame or the run.
    """
    return min(freezes, key=lambda each: each.name == CPU, default=None)


def _freeze_words(freezes: Freezes) -> str:
    return f"B froze {freezes.count:,} times for about {duration(freezes.typical_ms)}"


def _totals(comparison: Comparison) -> list[Change]:
    """Returns the changes of the totals. A run's wall time leads, where there is one."""
    return sorted([comparison.total, *comparison.times], key=lambda change: change.name != RUN)


def _sentence(change: Change, comparison: Comparison) -> str:
    side = "CPU" if change.name == CPU else "GPU"
    what = "A run" if change.name == RUN else f"{side} time for a {comparison.each}"
    if change.name == FRAME:
        what = "The frame period"
    elif change.name == STARTUP:
        what = "Start-up"
    times = f"{duration(change.a_ms)} in A, {duration(change.b_ms)} in B"
    if change.verdict is Verdict.SAME:
        return f"{what} is the same, within {comparison.threshold_pct:g}%: {times}."
    if change.verdict not in _MOVED:
        return f"{what} has no clear change: {times}."
    ratio = None if change.change_pct is None else 1 + change.change_pct / 100
    amount = ""
    if ratio and max(ratio, 1 / ratio) >= 2:
        amount = f"{max(ratio, 1 / ratio):,.1f} times "
    elif ratio:
        amount = f"{abs(ratio - 1):.1%} "
    return f"{what} is {amount}{change.verdict}: {times}."


def conditions(outcome: Outcome) -> str:
    """Returns the adapter, its clock's step, and how many rounds were played."""
    parts = [adapter(outcome.adapter.name, outcome.adapter.software)]
    if outcome.clock_step_ns:
        parts.append(f"clock step {exact_step(outcome.clock_step_ns)}")
    if outcome.rounds is not None:
        parts.append(f"{outcome.rounds} rounds in {outcome.seconds:.0f} s")
    return ", ".join(parts)


def table(comparison: Comparison) -> Table:
    """Returns the passes in GPU order. Of too many, it keeps the failing and the costliest."""
    urgent = sorted(comparison.passes, key=lambda c: (c.gate is not Gate.FAIL, -(c.b_ms or 0)))
    names = {change.name for change in urgent[:MAX_ROWS]}
    scale, band = _scale_pct(comparison), comparison.threshold_pct
    rows = [_row(Name(c.name), c, scale, band) for c in comparison.passes if c.name in names]
    totals = [_row(_LABELS.get(c.name, c.name), c, scale, band) for c in _totals(comparison)]
    figures = ("A ms", "B ms", "change", "95% interval")
    return Table(("pass", "verdict"), figures, rows, totals, "change", picture="faster or slower")


def more_tables(comparison: Comparison) -> list[Table]:
    """Returns the tables of causes, of kernels, and of counts and memory, if there are any."""
    scale, band = _scale_pct(comparison), comparison.threshold_pct
    rows = [_row(Name(c.name), c, scale, band) for c in comparison.kernels[:MAX_ROWS]]
    words = ("kernel, replayed", "verdict")
    kernels = table(comparison)._replace(words=words, rows=rows, totals=())
    tables = (_causes(comparison), kernels, usage.changes_table(comparison.figures))
    return [each for each in tables if each.rows]


def _causes(comparison: Comparison) -> Table:
    rows = [
        Row(
            [
                MISSING if cause.pass_name is None else Name(cause.pass_name),
                Name(elided(cause.name, NAME_LIMIT)),
                time(cause.a_ms),
                time(cause.b_ms),
                *estimate(cause.growth),
            ]
        )
        for cause in comparison.causes[:MAX_ROWS]
    ]
    figures = ("A ms", "B ms", "more ms", "95% interval")
    of_passes = all(c.pass_name not in (SCRIPT, START) for c in comparison.causes)
    slower = "slower pass" if of_passes else "slower"
    return Table((slower, "because of"), figures, rows, lead="more ms")


def _scale_pct(comparison: Comparison) -> float:
    """How far the table's picture reaches, either way."""
    bounds = [abs(bound) for change in comparison.passes for bound in change.deciding_pct or ()]
    return min(_WIDEST_SCALE_PCT, max([2 * comparison.threshold_pct, *bounds])) or 1


def notes(comparison: Comparison) -> list[str]:
    """Returns the sentences that say how to read the table."""
    lines = [f"Same means within {comparison.threshold_pct:g}% either way.", *comparison.notes]
    if comparison.each == "run":
        lines.append("Times are for one run, with the passes of each name added up.")
    elif comparison.each == "submit":
        lines.append("Times are for one submit.")
    lines += _why_unclear(comparison)
    if len(comparison.passes) > MAX_ROWS:
        lines.append(f"{MAX_ROWS} of {len(comparison.passes):,} passes are shown; JSON has all.")
    return lines


def gate(comparison: Comparison) -> Line:
    """Returns the gate's verdict. A pass is not shown as good while something else got slower."""
    ungated = ungated_words(comparison)
    doubtful = ungated and comparison.gate is Gate.PASS
    tone = Tone.DOUBT if doubtful else GATE_TONES[comparison.gate]
    return Line(f"{_gate_words(comparison)} {ungated}".strip(), tone)


def ungated_words(comparison: Comparison) -> str:
    """Returns sentences on what got slower and did not gate, or an empty text."""
    items = [
        f"{_called(change, comparison)} "
        + ("from 0" if change.change_pct is None else signed(change.change_pct))
        + (" (unclear)" if change.verdict is Verdict.UNCLEAR else "")
        for change in comparison.slower_ungated
    ]
    sentences = [f"Slower, but did not gate: {first_of(items, _MAX_UNGATED)}."] if items else []
    freezes = _clearest(comparison.freezes)
    if freezes and not any(each.gate for each in comparison.freezes):
        sentences.append(f"{_freeze_words(freezes)}, which did not gate.")
    return " ".join(sentences)


def _called(change: Change, comparison: Comparison) -> str:
    """Returns a change's name in a sentence. A pass may itself be called "cpu" or "frame"."""
    if any(change is each for each in comparison.times):
        return _GATED.get(change.name, change.name)
    return shortened(change.name, NAME_LIMIT)


def _row(name: Cell, change: Change, scale: float, band: float) -> Row:
    def mark(kind: str, *ends_pct: float) -> tuple[str, float, float]:
        low, high = (min(1, max(0, 0.5 + pct / scale / 2)) for pct in ends_pct)
        return kind, low, high

    marks = [mark("band", -band, band)]
    if (bounds := change.deciding_pct) and change.change_pct is not None:
        marks += [mark("range", *bounds), mark("point", *[change.change_pct] * 2)]
    interval = _interval(change)
    figures = time(change.a_ms), time(change.b_ms), signed(change.change_pct), interval
    tone = _TONES.get(change.verdict, Tone.PLAIN)
    return Row([name, change.verdict.value, *figures], tone, marks)


def in_words(change: Change) -> str:
    """Returns a change as in "slower: +12.0% (+9.1% to +15.2%)"."""
    if change.change_pct is None:
        return change.verdict.value
    return f"{change.verdict}: {signed(change.change_pct)} ({_interval(change)})"


def signed(pct: float | None) -> str:
    """Returns a change as in "+12.0%"."""
    return MISSING if pct is None else f"{pct:+,.1f}%"


def _interval(change: Change) -> str:
    """Words the interval that the verdict rests on, with its level if that is not 95%."""
    if change.deciding_pct is None:
        return MISSING
    low, high = change.deciding_pct
    largest = max(_LARGEST_BOUND_PCT, 10 * (change.change_pct or 0))
    bounds = f"{signed(low)} to {'no limit' if high > largest else signed(high)}"
    return f"{bounds} {_ALARM_LEVEL}" if change.looks_clearer_than_it_is else bounds


def _why_unclear(comparison: Comparison) -> Iterator[str]:
    changes = (*comparison.passes, *_totals(comparison), *comparison.kernels)
    if any(change.looks_clearer_than_it_is and change.deciding_pct for change in changes):
        yield (
            f"Slower and faster need an interval {_ALARM_LEVEL}, which allows for chance among all "
            "the passes. An unclear row shows that one where its 95% interval leaves out 0."
        )


def _gate_words(comparison: Comparison) -> str:
    overall = comparison.gate
    if comparison.unmeasured and overall is Gate.UNDECIDED:
        return f"UNDECIDED: not both sides have a time for: {', '.join(comparison.unmeasured)}."
    figures = ", ".join(usage.change_words(c) for c in comparison.figures if c.gate is overall)
    by_times = any(change.gate is overall for change in comparison.gating)
    frozen = _clearest([each for each in comparison.freezes if each.gate])
    others = "; ".join(filter(None, [_freeze_words(frozen) if frozen else "", figures]))
    if others and not by_times:
        unknown = " A count that is unknown, or was not recorded, decides nothing."
        return f"{overall.upper()}: {others}.{unknown if overall is Gate.UNDECIDED else ''}"
    return _time_words(comparison) + (f" Also: {others}." if others else "")


def _time_words(comparison: Comparison) -> str:
    overall, limit = comparison.gate, f"{comparison.threshold_pct:g}%"
    if overall is Gate.PASS:
        if PASSES not in comparison.gate_on:
            names = " or ".join(
                words for name, words in _GATED.items() if name in comparison.gate_on
            )
            if not names:
                return f"PASS: no frame, run or CPU time is clearly more than {limit} slower."
            return f"PASS: {names} is not more than {limit} slower."
        total = ", nor the total," if TOTAL in comparison.gate_on else ""
        return f"PASS: no pass that gates{total} is more than {limit} slower."
    deciding = [change for change in comparison.gating if change.gate is overall]
    names = first_of([_called(change, comparison) for change in deciding], _MAX_NAMED)
    if overall is Gate.FAIL:
        return f"FAIL: more than {limit} slower: {names}."
    detectable = [change.detectable_pct for change in deciding if change.detectable_pct is not None]
    reach = "There is too little usable data to detect a change of any likely size."
    if len(detectable) == len(deciding) and max(detectable) < _LARGEST_BOUND_PCT:
        about = float(f"{max(detectable):.3g}")
        reach = f"This comparison could have detected a slowing of about {about:g}% or more."
    return f"UNDECIDED at {limit}: {names}. {reach} Measure for longer, or on a quieter machine."
