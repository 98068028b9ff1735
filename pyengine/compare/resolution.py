"""Keeps a pass from holding up the gate when its doubt does not matter to the frame.

Two loads of a page differ by 3% in a 30 µs pass, and a 15 µs pass on a 65 µs clock needs some
150,000 frames a side to be known within 2%. Neither can slow a frame of 1 ms by 2%.
"""

import math
from dataclasses import replace

from pyengine.compare.gate import PASSES, Gate
from pyengine.compare.verdicts import Change, Comparison, Verdict


def left_to_the_total(
    comparison: Comparison, share: float = 1, finest_ms: float = math.inf
) -> Comparison:
    """Takes undecided passes that cannot have grown by much out of the gate, if the total passed.

    One pass may hide `share` of what the threshold lets the total grow by. With `finest_ms`,
    only those passes count which the threshold lets grow by less than that.
    """
    total, threshold = comparison.total, comparison.threshold_pct
    if PASSES not in comparison.gate_on or total.gate is not Gate.PASS or not total.a_ms:
        return comparison
    allowed_ms = share * total.a_ms * threshold / 100
    excused = {
        change.name: growth_ms
        for change in comparison.passes
        if (growth_ms := _most_growth_ms(change, threshold)) is not None
        if growth_ms <= allowed_ms and (change.a_ms or 0) * threshold / 100 < finest_ms
    }
    if not excused:
        return comparison
    which = "1 pass is" if len(excused) == 1 else f"{len(excused)} passes are"
    note = (
        f"{which} in doubt at {threshold:g}%, by too little to matter to the total. "
        f"None grew by more than {1000 * max(excused.values()):,.1f} µs, at 95%."
    )
    passes = [replace(c, gate=None) if c.name in excused else c for c in comparison.passes]
    return replace(comparison, passes=passes, notes=[*comparison.notes, note])


def _most_growth_ms(change: Change, threshold_pct: float) -> float | None:
    """Returns the most that an undecided time may have grown by.

    It returns None for a decided one, or one clearly slower by what may be over the threshold.
    """
    if change.gate is not Gate.UNDECIDED or not (change.a_ms and change.ci95_pct):
        return None
    if change.verdict is Verdict.SLOWER and (change.change_pct or 0) > threshold_pct:
        return None
    return change.a_ms * change.ci95_pct[1] / 100
