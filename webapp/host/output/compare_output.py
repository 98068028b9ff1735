"""A comparison as a terminal table, as Markdown for a pull request, and as JSON."""

import math
import re
from typing import Any

from pyengine.capture.codec import encode
from pyengine.compare.gate import Gate
from pyengine.compare.verdicts import Change, Comparison, Verdict
from webapp.host.output.tables import (
    MISSING,
    NAME_LIMIT,
    adapter_line,
    milliseconds,
    new_table,
    print_line,
    print_table,
)
from webapp.host.output.terminal import out, plain
from webapp.host.tasks.interleave import Outcome

_WORDS = ("pass", "verdict")
_FIGURES = ("A ms", "B ms", "change", "95% interval")
_VERDICT_STYLES = {Verdict.SLOWER: "red", Verdict.FASTER: "green", Verdict.UNCLEAR: "yellow"}
_GATE_STYLES = {Gate.PASS: "green", Gate.FAIL: "red", Gate.UNDECIDED: "yellow"}
_MAX_ROWS = 200
_MAX_NAMED = 3


def print_comparison(outcome: Outcome, *, gating: bool) -> None:
    comparison = outcome.comparison
    print_line(f"A: {outcome.a}", "bold")
    print_line(f"B: {outcome.b}", "bold")
    print_line(_conditions(outcome))
    out.print()
    table = new_table(_WORDS, _FIGURES)
    for change in _shown(comparison):
        if change is comparison.total:
            table.add_section()
        name = plain(change.name, NAME_LIMIT)
        table.add_row(name, *_cells(change), style=_VERDICT_STYLES.get(change.verdict))
    print_table(table)
    out.print()
    for line in _notes(comparison):
        print_line(line)
    if gating:
        print_line(_gate_line(comparison), f"bold {_GATE_STYLES[comparison.gate]}")


def comparison_markdown(outcome: Outcome, *, gating: bool) -> str:
    comparison = outcome.comparison
    lines = [f"### GPU time: {_code(outcome.a, 200)} (A) against {_code(outcome.b, 200)} (B)", ""]
    if gating:
        lines += [f"**{_escaped(_gate_line(comparison))}**", ""]
    rows = [_WORDS + _FIGURES, (":--",) * len(_WORDS) + ("--:",) * len(_FIGURES)]
    for change in _shown(comparison):
        name = "**total**" if change is comparison.total else _code(change.name, NAME_LIMIT)
        verdict, *figures = _cells(change)
        verdict = f"**{verdict}**" if change.verdict is Verdict.SLOWER else verdict
        rows.append((name.replace("|", "\\|"), verdict, *figures))
    lines += [f"| {' | '.join(row)} |" for row in rows]
    lines += ["", *(f"- {_escaped(line)}" for line in (_conditions(outcome), *_notes(comparison)))]
    return "\n".join(lines)


def comparison_json(outcome: Outcome, *, gating: bool) -> dict[str, Any]:
    comparison = outcome.comparison
    return {
        "a": outcome.a,
        "b": outcome.b,
        "adapter": outcome.adapter.name,
        "software": outcome.adapter.software,
        "clock_step_ns": outcome.clock_step_ns,
        "rounds": outcome.rounds,
        "seconds": outcome.seconds,
        "threshold_pct": comparison.threshold_pct,
        "gate": comparison.gate.value if gating else None,
        "passes": [_change_json(change) for change in comparison.passes],
        "total": _change_json(comparison.total),
        "notes": comparison.notes,
    }


def _change_json(change: Change) -> dict[str, Any]:
    row: dict[str, Any] = encode(change)
    for key in ("ci95_pct", "alarm_pct"):
        if row[key] and math.isinf(row[key][1]):
            row[key][1] = None
    return row


def _shown(comparison: Comparison) -> list[Change]:
    """A page may have thousands of passes, and a pull request takes only so much text."""
    urgent = sorted(comparison.passes, key=lambda c: (c.gate is not Gate.FAIL, -(c.b_ms or 0)))
    names = {change.name for change in urgent[:_MAX_ROWS]}
    return [*(change for change in comparison.passes if change.name in names), comparison.total]


def _cells(change: Change) -> list[str]:
    times = milliseconds(change.a_ms), milliseconds(change.b_ms)
    interval = " to ".join(map(_percent, change.ci95_pct)) if change.ci95_pct else MISSING
    return [change.verdict.value, *times, _percent(change.change_pct), interval]


def _percent(value: float | None) -> str:
    if value is None:
        return MISSING
    return "no limit" if math.isinf(value) else f"{value:+.1f}%"


def _conditions(outcome: Outcome) -> str:
    parts = [adapter_line(outcome.adapter.name, outcome.adapter.software)]
    if outcome.clock_step_ns:
        parts.append(f"clock step {outcome.clock_step_ns:,} ns")
    if outcome.rounds is not None:
        parts.append(f"{outcome.rounds} rounds in {outcome.seconds:.0f} s")
    return ", ".join(parts)


def _notes(comparison: Comparison) -> list[str]:
    notes = [f"Same means within {comparison.threshold_pct:g}% either way.", *comparison.notes]
    if len(comparison.passes) > _MAX_ROWS:
        notes.append(f"{_MAX_ROWS} of {len(comparison.passes):,} passes are shown; JSON has all.")
    return notes


def _gate_line(comparison: Comparison) -> str:
    gate, limit = comparison.gate, f"{comparison.threshold_pct:g}%"
    if gate is Gate.PASS:
        return f"PASS: no pass that gates, nor the total, is more than {limit} slower."
    deciding = [change for change in comparison.gating if change.gate is gate]
    names = ", ".join(plain(change.name, NAME_LIMIT) for change in deciding[:_MAX_NAMED])
    if len(deciding) > _MAX_NAMED:
        names += f" and {len(deciding) - _MAX_NAMED} more"
    if gate is Gate.FAIL:
        return f"FAIL: more than {limit} slower: {names}."
    detectable = [change.detectable_pct for change in deciding if change.detectable_pct is not None]
    reach = "There is too little usable data to detect a change of any size."
    if len(detectable) == len(deciding):
        reach = f"This run could have detected a slowing of about {max(detectable):.3g}% or more."
    return f"UNDECIDED at {limit}: {names}. {reach} Measure for longer, or on a quieter machine."


def _code(text: str, limit: int) -> str:
    """In a code span, a name can be neither markup, nor a link, nor a mention."""
    text = plain(text, limit)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text else f"`{text}`"


def _escaped(text: str) -> str:
    # No backslash stops a mention or an issue link, but a word joiner after the sign does.
    escaped = re.sub(r"[\\`*_\[\]<>&|~$]", r"\\\g<0>", plain(text))
    return re.sub(r"[@#]|:(?=//)", r"\g<0>&#8288;", escaped)
