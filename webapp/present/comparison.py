"""Each pass's change from A to B, and what the gate makes of it."""

from collections.abc import Iterator

from pyengine.compare.gate import PASSES, TOTAL, Gate
from pyengine.compare.verdicts import Change, Comparison, Outcome, Verdict
from webapp.present import usage
from webapp.present.conditions import adapter, exact_step
from webapp.present.model import (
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
    time,
)
from webapp.present.units import MISSING, shortened

_TONES = {Verdict.SLOWER: Tone.BAD, Verdict.FASTER: Tone.GOOD, Verdict.UNCLEAR: Tone.DOUBT}
_MAX_NAMED = 3
_WIDEST_SCALE_PCT = 100
# A bound beyond this comes of too few rounds, and its digits mean nothing.
_LARGEST_BOUND_PCT = 1000


def sections(outcome: Outcome, *, gating: bool) -> list[Section]:
    comparison = outcome.comparison
    return [
        Section(f"A: {outcome.a}", [Line(f"B: {outcome.b}", Tone.STRONG), conditions(outcome)]),
        Section("", [table(comparison)]),
        *(Section("", [each]) for each in counted(comparison)),
        Section("", [*notes(comparison), *([gate(comparison)] if gating else [])]),
    ]


def pictured(comparison: Comparison) -> Section:
    """For a renderer that draws the table's marks."""
    scale = f"The bars span {_scale_pct(comparison):.0f}% either way. The shaded band is 'same'."
    return Section("", [table(comparison), scale, *counted(comparison), *notes(comparison)])


def conditions(outcome: Outcome) -> str:
    parts = [adapter(outcome.adapter.name, outcome.adapter.software)]
    if outcome.clock_step_ns:
        parts.append(f"clock step {exact_step(outcome.clock_step_ns)}")
    if outcome.rounds is not None:
        parts.append(f"{outcome.rounds} rounds in {outcome.seconds:.0f} s")
    return ", ".join(parts)


def table(comparison: Comparison) -> Table:
    """In GPU order. Of too many passes, those that fail the gate and then the costliest."""
    urgent = sorted(comparison.passes, key=lambda c: (c.gate is not Gate.FAIL, -(c.b_ms or 0)))
    names = {change.name for change in urgent[:MAX_ROWS]}
    scale, band = _scale_pct(comparison), comparison.threshold_pct
    rows = [_row(Name(c.name), c, scale, band) for c in comparison.passes if c.name in names]
    total = _row(comparison.total.name, comparison.total, scale, band)
    figures = ("A ms", "B ms", "change", "95% interval")
    return Table(("pass", "verdict"), figures, rows, [total], "change", picture="faster or slower")


def counted(comparison: Comparison) -> list[Table]:
    """The table of counts and memory, if there are any."""
    figures = usage.changes_table(comparison.figures)
    return [figures] if figures.rows else []


def _scale_pct(comparison: Comparison) -> float:
    """How far the table's picture reaches, either way."""
    bounds = [abs(bound) for change in comparison.passes for bound in change.ci95_pct or ()]
    return min(_WIDEST_SCALE_PCT, max([2 * comparison.threshold_pct, *bounds])) or 1


def notes(comparison: Comparison) -> list[str]:
    lines = [f"Same means within {comparison.threshold_pct:g}% either way.", *comparison.notes]
    lines += _why_unclear(comparison)
    if len(comparison.passes) > MAX_ROWS:
        lines.append(f"{MAX_ROWS} of {len(comparison.passes):,} passes are shown; JSON has all.")
    return lines


def gate(comparison: Comparison) -> Line:
    return Line(_gate_words(comparison), GATE_TONES[comparison.gate])


def _row(name: Cell, change: Change, scale: float, band: float) -> Row:
    def mark(kind: str, *ends_pct: float) -> tuple[str, float, float]:
        low, high = (min(1, max(0, 0.5 + pct / scale / 2)) for pct in ends_pct)
        return kind, low, high

    marks = [mark("band", -band, band)]
    if change.ci95_pct and change.change_pct is not None:
        marks += [mark("range", *change.ci95_pct), mark("point", *[change.change_pct] * 2)]
    interval = _interval(change.ci95_pct, change)
    figures = time(change.a_ms), time(change.b_ms), _signed(change.change_pct), interval
    tone = _TONES.get(change.verdict, Tone.PLAIN)
    return Row([name, change.verdict.value, *figures], tone, marks)


def _signed(pct: float | None) -> str:
    return MISSING if pct is None else f"{pct:+,.1f}%"


def _interval(bounds: tuple[float, float] | None, change: Change) -> str:
    if bounds is None:
        return MISSING
    low, high = bounds
    largest = max(_LARGEST_BOUND_PCT, 10 * (change.change_pct or 0))
    return f"{_signed(low)} to {'no limit' if high > largest else _signed(high)}"


def _why_unclear(comparison: Comparison) -> Iterator[str]:
    """Where the interval in the table looks clear. The other one decides."""
    doubted = [
        f"{shortened(c.name, NAME_LIMIT)} ({_interval(c.alarm_pct, c)})"
        for c in (*comparison.passes, comparison.total)
        if c.verdict is Verdict.UNCLEAR and c.ci95_pct and c.alarm_pct
        if c.alarm_pct[0] <= 0 <= c.alarm_pct[1] and not c.ci95_pct[0] <= 0 <= c.ci95_pct[1]
    ]
    if doubted:
        yield (
            "Slower and faster need a wider interval than the one shown, to allow for chance "
            f"among all the passes. That one still includes no change for: {_listed(doubted)}."
        )


def _listed(items: list[str]) -> str:
    more = f" and {len(items) - _MAX_NAMED} more" if len(items) > _MAX_NAMED else ""
    return ", ".join(items[:_MAX_NAMED]) + more


def _gate_words(comparison: Comparison) -> str:
    overall = comparison.gate
    figures = ", ".join(usage.change_words(c) for c in comparison.figures if c.gate is overall)
    if not any(change.gate is overall for change in comparison.gating) and figures:
        unknown = " A count that is unknown, or was not recorded, decides nothing."
        return f"{overall.upper()}: {figures}.{unknown if overall is Gate.UNDECIDED else ''}"
    return _time_words(comparison) + (f" Also: {figures}." if figures else "")


def _time_words(comparison: Comparison) -> str:
    overall, limit = comparison.gate, f"{comparison.threshold_pct:g}%"
    if overall is Gate.PASS:
        if PASSES not in comparison.gate_on:
            return f"PASS: the total is not more than {limit} slower."
        total = ", nor the total," if TOTAL in comparison.gate_on else ""
        return f"PASS: no pass that gates{total} is more than {limit} slower."
    deciding = [change for change in comparison.gating if change.gate is overall]
    names = _listed([shortened(change.name, NAME_LIMIT) for change in deciding])
    if overall is Gate.FAIL:
        return f"FAIL: more than {limit} slower: {names}."
    detectable = [change.detectable_pct for change in deciding if change.detectable_pct is not None]
    reach = "There is too little usable data to detect a change of any likely size."
    if len(detectable) == len(deciding) and max(detectable) < _LARGEST_BOUND_PCT:
        about = float(f"{max(detectable):.3g}")
        reach = f"This run could have detected a slowing of about {about:g}% or more."
    return f"UNDECIDED at {limit}: {names}. {reach} Measure for longer, or on a quieter machine."
