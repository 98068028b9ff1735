"""Tells a leak from loading and from a pool, given the live bytes of one label over time.

A "rise" is a sample from which on more is kept than ever before.
"""

from typing import NamedTuple

import numpy as np

from pyengine.analysis.costs import Floats, Indices

_FEWEST_RISES = 4
#: Rises this many can come at random. Fewer must come at an even pace, or they may be a cache.
_MANY_RISES = 6
#: Two bursts are loading and one event, such as a resize. From three on, more may follow.
_FEWEST_BURSTS = 3
#: Rises that are at most this many samples apart have one cause.
_LOADING_WAIT = 3
#: Growth has ended if rises at random would leave so long a quiet less often than this.
_LEAST_CHANCE = 0.001
#: The mean place of a leak's rises is half way through the recording, and seldom before this.
_LEAST_CENTRE = 0.45


class Growth(NamedTuple):
    """Bounds on growth in bytes a frame. If they differ, it may be a leak or long loading."""

    least: float = 0
    most: float = 0


def growth_of(numbers: Floats, live: Floats, *, long_enough: bool = True) -> Growth:
    """Returns how fast `live` bytes grow over frame `numbers`. A leak needs `long_enough`."""
    # What came after a late fall may yet be given back.
    settled = int(np.flatnonzero(np.diff(live) < 0).max(initial=0)) + 2
    if settled > len(live) * 3 // 4:
        numbers, live = numbers[:settled], live[:settled]
    kept = np.minimum.accumulate(live[::-1])[::-1]
    rises = np.flatnonzero(np.diff(kept) > 0) + 1
    middle = len(live) // 2
    late = rises[rises >= middle]
    if len(rises) < 2 or not late.size or numbers[-1] <= numbers[middle - 1]:
        return Growth()
    if _rose_by_chance(live, len(late)):
        return Growth()
    possible = _streak(live, rises, np.diff(rises[-len(late) - 1 :]).max())
    streak = _streak(live, rises, np.diff(late).max()) if len(late) > 1 else late[:0]
    steady = long_enough and _is_steady(streak, late, len(live))
    if steady and (rate := _rate(numbers, live, kept, late)):
        return Growth(rate, rate)
    late_rate = float((kept[-1] - kept[middle - 1]) / (numbers[-1] - numbers[middle - 1]))
    at_random = _may_come_at_random(live, rises)
    if long_enough and at_random and _keeps_coming(rises, len(live)):
        return Growth(late_rate, late_rate)
    bursts = len(_waits_between_bursts(possible)) + 1
    if at_random or len(streak) >= _FEWEST_RISES or bursts >= min(_FEWEST_BURSTS, len(live) - 1):
        return Growth(0, late_rate)
    return Growth()


def _may_come_at_random(live: Floats, rises: Indices) -> bool:
    """Whether the quiet since the last rise could be one more wait of a leak with no even pace."""
    if (np.diff(live[len(live) // 4 :]) < 0).any():
        return False
    apart = 1 + np.count_nonzero(np.diff(rises) > _LOADING_WAIT)
    return bool(apart >= _FEWEST_BURSTS and (rises[-1] / len(live)) ** len(rises) > _LEAST_CHANCE)


def _keeps_coming(rises: Indices, length: int) -> bool:
    """Whether uneven rises fall all over the recording. Those of a cache crowd into its start."""
    waits = np.diff(rises)
    uneven = 2 * waits.std() > waits.mean()
    apart = 1 + np.count_nonzero(waits > _LOADING_WAIT)
    in_each_quarter = len(set(4 * rises // length)) == 4
    spread = in_each_quarter and rises.mean() >= _LEAST_CENTRE * length
    return bool(uneven and apart > _MANY_RISES and spread)


def _rose_by_chance(live: Floats, late_rises: int) -> bool:
    """Returns whether the rises of the live objects are chance, and no leak.

    Objects that come and go make a few rises. A leak lifts their floor and ceiling alike.
    """
    if not (np.diff(live[len(live) // 2 :]) < 0).any():
        return False
    quarters = np.array_split(live, min(4, len(live)))[1:]
    floors = np.diff([quarter.min() for quarter in quarters])
    ceilings = np.diff([quarter.max() for quarter in quarters])
    if late_rises >= 2 * _MANY_RISES:
        return bool(floors.min() <= 0)
    steps = np.r_[floors, ceilings]
    return bool(3 * steps.min() <= steps.max())


def _streak(live: Floats, rises: Indices, usual_wait: int) -> Indices:
    """The rises since the last long pause. Empty if they have ended, or only refill a pool."""
    pauses = np.diff([*rises, len(live) - 1]) > 2 * usual_wait
    streak = rises[np.flatnonzero(pauses).max(initial=-1) + 1 :]
    return streak[:0] if streak.size and _refills(live, int(streak[0])) else streak


def _refills(live: Floats, start: int) -> bool:
    """Whether it was this full before `start`, other than for a moment of loading."""
    top = int(live[:start].argmax())
    if live[start:].max() > live[top]:
        return False
    if start > len(live) // 2:
        return True
    # A pool fills at the same pace each time, and is some way towards full again.
    gained, frames = live[start:].max() - live[start - 1], len(live) - start
    since = max(0, top - frames)
    pace_then = (live[top] - live[since]) / max(1, top - since)
    return bool(1 / 3 <= pace_then * frames / gained <= 3 and live[top] - live[start] < 10 * gained)


def _is_steady(streak: Indices, late: Indices, length: int) -> bool:
    if len(streak) < _FEWEST_RISES or streak[0] > length // 2:
        return False
    waits = np.diff(late)
    next_is_overdue = length - 1 - late[-1] > waits.max() + np.ptp(waits)
    last_quarter = np.count_nonzero(late >= length * 3 // 4)
    if next_is_overdue or 5 * last_quarter < len(late):
        return False
    late_bursts = len(_waits_between_bursts(streak[-len(late) - 1 :]))
    if len(late) >= _MANY_RISES and (late_bursts >= _FEWEST_BURSTS or len(late) >= length // 4):
        return True
    waits = _waits_between_bursts(streak)
    last = waits[-max(_FEWEST_RISES - 1, late_bursts) :]
    slows_down = (np.diff(waits) > 0).all() and waits[-1] > 1.2 * waits[0]
    return len(last) >= _FEWEST_RISES - 1 and 2 * last.min() > last.max() and not slows_down


def _waits_between_bursts(rises: Indices) -> Indices:
    """Returns the waits between bursts of rises.

    Rises that come close together, against the longest wait, are one burst.
    """
    waits = np.diff(rises)
    between: Indices = waits[waits > waits.max(initial=0) / 4]
    return between


def _rate(numbers: Floats, live: Floats, kept: Floats, late: Indices) -> float:
    # What came after the last fall may yet be given back.
    settled = late[late <= np.flatnonzero(np.diff(live) < 0).max(initial=-1) + 1]
    rises = settled if len(settled) > 1 else late
    # Just before a rise, nothing is live that will be given back.
    first, last = (rises[1:] - 1 if len(rises) > 2 else rises)[[0, -1]]
    if numbers[last] <= numbers[first]:
        return 0
    rate = float((kept[last] - kept[first]) / (numbers[last] - numbers[first]))
    return int(rate) if rate.is_integer() else rate
