"""Each pass's change, with its interval drawn against the threshold."""

import math

from pyengine.compare.captures import Change, Comparison
from webapp.dashboard.state.colors import PassColors
from webapp.dashboard.text import MISSING, duration, escaped

_HEADINGS = ("Pass", "Verdict", "Faster or slower", "Baseline", "Now", "Change", "95% interval")
_MAX_ROWS = 250
_WIDEST_SCALE_PCT = 100


def comparison_markup(comparison: Comparison, colors: PassColors) -> str:
    changes = comparison.passes[:_MAX_ROWS]
    bounds = [abs(bound) for change in changes for bound in change.ci95_pct or ()]
    scale = min(_WIDEST_SCALE_PCT, max([2 * comparison.threshold_pct, *bounds]))
    rows = [_row(comparison.total, "transparent", scale, comparison.threshold_pct)]
    rows += [_row(c, colors[c.name], scale, comparison.threshold_pct) for c in changes]
    head = "".join(f'<th scope="col">{heading}</th>' for heading in _HEADINGS)
    notes = [
        f"The bars span \N{PLUS-MINUS SIGN}{scale:.0f}%. A pass is the same when its interval "
        f"lies in the shaded \N{PLUS-MINUS SIGN}{comparison.threshold_pct:g}%.",
        *comparison.notes,
    ]
    if len(comparison.passes) > _MAX_ROWS:
        notes.append(f"These are the first {_MAX_ROWS} of {len(comparison.passes):,} passes.")
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>" + "".join(
        f"<p>{escaped(note, 1000)}</p>" for note in notes
    )


def _row(change: Change, color: str, scale_pct: float, threshold_pct: float) -> str:
    def mark(css_class: str, low: float, high: float) -> str:
        left, right = (min(1, max(0, 0.5 + pct / scale_pct / 2)) for pct in (low, high))
        return f'<u class="{css_class}" style="left:{left:.1%};width:{right - left:.1%}"></u>'

    marks, interval = mark("band", -threshold_pct, threshold_pct), MISSING
    if change.ci95_pct and change.change_pct is not None:
        marks += mark("range", *change.ci95_pct) + mark("point", *[change.change_pct] * 2)
        interval = " to ".join(map(_signed, change.ci95_pct))
    return (
        f'<tr class="{change.verdict}"><th scope="row"><i style="background:{color}"></i>'
        f'{escaped(change.name, 80)}</th><td class="verdict">{change.verdict}</td>'
        f'<td><div class="whisker">{marks}</div></td><td>{duration(change.a_ms)}</td>'
        f'<td>{duration(change.b_ms)}</td><td class="mean">{_signed(change.change_pct)}</td>'
        f"<td>{interval}</td></tr>"
    )


def _signed(pct: float | None) -> str:
    if pct is None:
        return MISSING
    return f"{pct:+.1f}%" if math.isfinite(pct) else "unbounded"
