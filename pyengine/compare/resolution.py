"""Keeps passes that a coarse clock cannot judge from holding up the gate for ever.

A 15 µs pass on a 65 µs clock needs some 150,000 frames a side to be known within 2%.
"""

from dataclasses import replace

from pyengine.compare.gate import PASSES, Gate
from pyengine.compare.verdicts import Change, Comparison, Verdict

#: Of what the threshold lets the total grow by, the part that one such pass may hide.
_HIDDEN_SHARE = 0.5
#: A pass is too short if the threshold lets it grow by less than this part of a clock step.
_FINEST_STEPS = 0.1


def left_to_the_total(comparison: Comparison, step_ms: float) -> Comparison:
    """Takes passes too short for the clock out of the gate, if the total has passed it."""
    total, threshold = comparison.total, comparison.threshold_pct
    if PASSES not in comparison.gate_on or total.gate is not Gate.PASS or not total.a_ms:
        return comparison
    allowed_ms = _HIDDEN_SHARE * total.a_ms * threshold / 100
    excused = {
        change.name: growth_ms
        for change in comparison.passes
        if (growth_ms := _most_growth_ms(change, step_ms, threshold)) is not None
        if growth_ms <= allowed_ms
    }
    if not excused:
        return comparison
    which = "1 pass is" if len(excused) == 1 else f"{len(excused)} passes are"
    note = (
        f"{which} too short for this clock to judge at {threshold:g}%, and left to the total. "
        f"None grew by more than {1000 * max(excused.values()):.2g} µs, at 95%."
    )
    passes = [replace(c, gate=None) if c.name in excused else c for c in comparison.passes]
    return replace(comparison, passes=passes, notes=[*comparison.notes, note])


def _most_growth_ms(change: Change, step_ms: float, threshold_pct: float) -> float | None:
    """None unless it is too short, undecided, and not known to be slower."""
    if change.gate is not Gate.UNDECIDED or change.verdict is Verdict.SLOWER:
        return None
    if not (change.a_ms and change.ci95_pct):
        return None
    short = change.a_ms * threshold_pct / 100 < _FINEST_STEPS * step_ms
    return change.a_ms * change.ci95_pct[1] / 100 if short else None
