"""Finds freezes that B has and A does not.

A few long frames move a mean by less than they widen its interval, so they need a test of their
own: five frames of 116 ms are no accident if A's longest took 18.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.compare.gate import Gate

#: A freeze is at least this much longer than its side's usual time. Browsers call that a long task.
_FREEZE_MS = 50
#: Any page may miss one refresh of the display.
_REFRESH_MS = 17
_FEWEST_FREEZES = 3
_CHANCE = 0.001
#: One more of A's longest stalls is put down to the machine for every so many freezes of B.
_FREEZES_FOR_A_STALL = 4
#: Where both sides freeze, B has to lose this many times as much time to it.
_CLEARLY_MORE = 2
#: The stalls in one stretch of a recording count as one: a busy machine causes them in bursts.
_STRETCH_MS = 1000


@dataclass(frozen=True, slots=True)
class Freezes:
    """The long frames or runs that B has and A does not."""

    #: The time that shows them: one of `OTHER_TIMES`.
    name: str
    count: int
    #: The median of the frames or runs that froze.
    typical_ms: float
    #: What they add to the mean, beyond what A's own freezes add, as a share of A's mean.
    cost_pct: float
    #: None if they do not gate.
    gate: Gate | None = None


def in_stretches(start_ms: Floats, times_ms: Floats) -> list[Floats]:
    """Cuts an unbroken recording into stretches, which stand in for turns."""
    return np.split(times_ms, np.flatnonzero(np.diff(start_ms // _STRETCH_MS)) + 1)


def find_freezes(name: str, a: Sequence[Floats], b: Sequence[Floats]) -> Freezes | None:
    """Returns B's freezes, if they are beyond chance. Each side is times in ms, by turn."""
    a, b = ([known for turn in side if len(known := turn[~np.isnan(turn)])] for side in (a, b))
    if not (a and b):
        return None
    all_a, all_b = np.concatenate(a), np.concatenate(b)
    usual_a, usual_b = np.median(all_a), np.median(all_b)
    lost_a, lost_b = (
        np.where(excess >= _FREEZE_MS, excess, 0) for excess in (all_a - usual_a, all_b - usual_b)
    )
    if lost_b.mean() <= _CLEARLY_MORE * lost_a.mean() or not all_a.any():
        return None
    worst_a = sorted((float(turn.max() - usual_a) for turn in a), reverse=True)
    worst_b = sorted((float(turn.max() - usual_b) for turn in b), reverse=True)
    if not _beyond_chance(worst_a, worst_b):
        return None
    frozen = all_b[lost_b > 0]
    cost = (lost_b.mean() - lost_a.mean()) / all_a.mean()
    return Freezes(name, len(frozen), float(np.median(frozen)), float(100 * cost))


def _beyond_chance(worst_a: list[float], worst_b: list[float]) -> bool:
    """Takes the longest stall of each turn, longest first.

    If the machine caused the stalls, each is B's by the toss of a coin. They are taken to have a
    very heavy tail, in which one that is n times as long is only n times as rare.
    """
    for count, stall_ms in enumerate(worst_b, 1):
        if stall_ms < _FREEZE_MS:
            break
        if count < _FEWEST_FREEZES:
            continue
        for excused, rival_ms in enumerate(worst_a[: 1 + count // _FREEZES_FOR_A_STALL]):
            times_as_long = stall_ms / max(rival_ms, _REFRESH_MS)
            each = len(worst_b) / (len(worst_b) + len(worst_a) * times_as_long)
            log_chance = math.log(math.comb(count + excused, excused)) + count * math.log(each)
            if stall_ms > rival_ms and log_chance < math.log(_CHANCE):
                return True
    return False
