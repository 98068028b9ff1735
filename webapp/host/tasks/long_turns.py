"""Runs two sides in long turns at the display's pace, as their users see them."""

import random
import time
from collections.abc import Callable

from pyengine.compare.long_rounds import (
    LongRounds,
    LongTurn,
    long_turn_of_frames,
    long_turn_of_runs,
)
from pyengine.compare.ratios import MIN_ROUNDS
from pyengine.compare.rounds import Turn
from webapp.host.listener import progress
from webapp.host.tasks.turns import Side

_WARM_UP_S = 0.4
# Every such turn holds a freeze that comes once a second.
_TURN_S = 1.0
# A page that never waits for the GPU queues up work, all of which has to end before the next turn.
_MOST_QUEUED_MS = 4000
# The rounds may overrun their time by this much, where stopping would let a slower page pass.
_OVERTIME_S = 20


def take_long_turns(
    a: Side, b: Side, seconds: float, new_rounds: Callable[[], LongRounds], *, by_runs: bool
) -> LongRounds:
    """Both sides must have started. The time budget counts from the end of the warm-up."""
    gpu_ms = max(1, *(Turn.of(side.run(_WARM_UP_S)).total.time_ms for side in (a, b)))
    turn_s = min(_TURN_S, seconds / (2 * MIN_ROUNDS), _WARM_UP_S * _MOST_QUEUED_MS / gpu_ms)
    rounds, start, enough = new_rounds(), time.monotonic(), False
    with progress("Comparing the page's own times") as advance:
        while not enough and _has_time(rounds, time.monotonic() - start, seconds):
            advance(f"Round {len(rounds.turns) + 1}", min(1, (time.monotonic() - start) / seconds))
            turns = {side: _turn(side, turn_s, by_runs) for side in random.sample([a, b], 2)}
            if turns[a] and turns[b]:
                enough = rounds.add(turns[a], turns[b])
            else:
                # Those runs were the page's loading, and now it animates.
                rounds, by_runs = new_rounds(), False
    return rounds


def _has_time(rounds: LongRounds, elapsed_s: float, seconds: float) -> bool:
    """Frames or runs that are too slow for the fewest rounds make every short turn a long one."""
    played = len(rounds.turns)
    if played >= MIN_ROUNDS:
        return elapsed_s < seconds or (elapsed_s < seconds + _OVERTIME_S and rounds.near_failing)
    return not played or elapsed_s / played * MIN_ROUNDS <= seconds + _OVERTIME_S


def _turn(side: Side, seconds: float, by_runs: bool) -> LongTurn:
    """Empty if it has no more runs."""
    if not by_runs:
        return long_turn_of_frames(side.run_unbroken(seconds))
    runs = side.whole_runs(seconds)
    return long_turn_of_runs(runs) if runs else {}
