"""Runs two sides in long turns at the display's pace, as their users see them."""

import random
import time
from collections.abc import Callable
from typing import NamedTuple

from gpulens._listener import progress
from gpulens._tasks.comparing.turns import Side
from pyengine.compare.long_rounds import (
    LongRounds,
    LongTurn,
    long_turn_of_frames,
    long_turn_of_runs,
)
from pyengine.compare.ratios import MIN_ROUNDS
from pyengine.compare.rounds import Turn

_WARM_UP_S = 0.4
# Every such turn holds a freeze that comes once a second, and it takes four freezes to be sure.
_TURN_S = 1.0
_SHORTEST_TURN_S = 0.1
# A page that never waits for the GPU queues up work, all of which has to end before the next turn.
_MOST_QUEUED_MS = 4000
# The shares of a comparison's time that these rounds may take. The larger is for the fewest
# rounds, and for where stopping would let a slower page pass.
_USUAL_SHARE, _LARGEST_SHARE = 0.5, 0.75


class LongStage(NamedTuple):
    """The rounds of long turns that a comparison played, and how long they took."""

    rounds: LongRounds
    #: From the end of the warm-up.
    seconds: float
    #: The time allowed was too short for turns of the full length.
    hurried: bool


def take_long_turns(
    a: Side, b: Side, seconds: float, new_rounds: Callable[[], LongRounds], *, by_runs: bool
) -> LongStage:
    """Lets two sides take turns that are long enough to show the page's own times.

    Both sides must have started. `seconds` is the time for the whole comparison.
    """
    gpu_ms = max(1, *(Turn.of(side.take_turn(_WARM_UP_S)).total.time_ms for side in (a, b)))
    full_s = min(_TURN_S, _WARM_UP_S * _MOST_QUEUED_MS / gpu_ms)
    rounds, start, enough, hurried = new_rounds(), time.monotonic(), False, False
    elapsed_s = overhead_s = 0.0
    with progress("Comparing the page's own times") as advance:
        while not enough and (room_s := _room_for_a_turn_s(rounds, elapsed_s, overhead_s, seconds)):
            advance(f"Round {len(rounds.turns) + 1}", elapsed_s / seconds)
            turn_s, hurried = min(full_s, room_s), hurried or room_s < full_s
            turns = {side: _turn(side, turn_s, by_runs) for side in random.sample([a, b], 2)}
            if turns[a] and turns[b]:
                enough = rounds.add(turns[a], turns[b])
            else:
                # Those runs were the page's loading, and now it animates.
                rounds, by_runs = new_rounds(), False
            before_s, elapsed_s = elapsed_s, time.monotonic() - start
            overhead_s = max(0, elapsed_s - before_s - 2 * turn_s)
    return LongStage(rounds, elapsed_s, hurried)


def _room_for_a_turn_s(
    rounds: LongRounds, elapsed_s: float, overhead_s: float, seconds: float
) -> float:
    """Returns how long each turn of the next round may be, or 0 if there is no time for one.

    `overhead_s` is what a round takes beyond its turns: pausing, and ending slow frames or runs.
    """
    missing = MIN_ROUNDS - len(rounds.turns)
    share = _LARGEST_SHARE if missing > 0 or rounds.near_failing else _USUAL_SHARE
    room_s = ((share * seconds - elapsed_s) / max(1, missing) - overhead_s) / 2
    return room_s if room_s >= (_SHORTEST_TURN_S if missing > 0 else _TURN_S) else 0


def _turn(side: Side, seconds: float, by_runs: bool) -> LongTurn:
    """Runs one side for a long turn, which is empty if the side has no more runs."""
    if not by_runs:
        return long_turn_of_frames(side.take_unbroken_turn(seconds))
    runs = side.whole_runs(seconds)
    return long_turn_of_runs(runs) if runs else {}
