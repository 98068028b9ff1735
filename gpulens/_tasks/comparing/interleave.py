"""Runs sides in shuffled rounds, until their comparisons are decided or time is up."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from gpulens._errors import Error
from gpulens._listener import option, progress
from gpulens._tasks.comparing.long_turns import LongStage, take_long_turns
from gpulens._tasks.comparing.turns import Side
from pyengine.compare.captures import ONE_SIDE_HAS_RUNS
from pyengine.compare.figures import GROWTH
from pyengine.compare.gate import FRAME, GPU_TIME, OTHER_TIMES, RUN, SLOWDOWN, Gate
from pyengine.compare.loads import LOAD_TO_LOAD_MS
from pyengine.compare.long_rounds import LongRounds
from pyengine.compare.rounds import Rounds, Turn
from pyengine.compare.verdicts import DEFAULT_RULES, Outcome, Rules
from pyengine.protocol import Capability

_WARM_UP_S = 0.4
# Short, so that all sides meet the same load and the same GPU speed.
_TURN_S = 0.17
# On a software adapter encoding one frame disturbs the one that is running. Once frames are
# this slow, single steps give about as many a second, and each has the processor to itself.
_STEP_FROM_MS = 20
# New loads are worth their time only if this much is left for their rounds.
_LEAST_AFTER_RELOAD_S = 3
# Loading is not counted as measuring, so it gets a limit of its own: this share of that time.
_RELOADING_SHARE = 0.5


class Reloading(NamedTuple):
    """How to get new loads of the sides."""

    #: Closes the sides, and returns new ones that have started.
    reload: Callable[[], Sequence[Side]]
    #: How long their first loads took.
    seconds: float


class Played(NamedTuple):
    """The rounds that sides have played in turns, and how they were timed."""

    #: Of each side against the one before it. Each stopped growing when it was decided.
    pairs: list[Rounds]
    #: Every round, with its turns in the order of the sides.
    rounds: list[list[Turn]]
    #: What each time is for: a "frame", a "submit" or a "run".
    each: str
    #: Some sides have runs, and others have none.
    mixed: bool
    clock_step_ns: int | None
    seconds: float
    #: Why it ended before its time, if it did.
    cut_short: str = ""


def interleave(
    a: Side,
    b: Side,
    *,
    threshold_pct: float,
    gating: bool,
    seconds: float,
    rules: Rules = DEFAULT_RULES,
    demos: bool = False,
    reloading: Reloading | None = None,
) -> Outcome:
    """Compares two sides by letting them take turns.

    Both sides must have started. `demos` says that neither runs any code of the user's.
    """
    has_runs = _have_runs([a, b])

    def new_long_rounds() -> LongRounds:
        return LongRounds(threshold_pct, rules.gate_on)

    long = LongStage(new_long_rounds(), 0, hurried=False)
    needed = _needs_long_turns(rules.gate_on, demos)
    if needed:
        long = take_long_turns(a, b, seconds, new_long_rounds, by_runs=all(has_runs))
    page, gate_on = long.rounds.result(), rules.gate_on
    if gating and page.times and page.gate is Gate.FAIL:
        # The short turns have only to fill in the table.
        gate_on = ()
    elif page.times or not gating:
        gate_on = [name for name in gate_on if name in GPU_TIME]
    short_s = max(seconds - long.seconds, _TURN_S)

    def new_rounds() -> Rounds:
        return Rounds(threshold_pct, gating, gate_on=gate_on, load_to_load_ms=LOAD_TO_LOAD_MS)

    played = take_turns([a, b], short_s, new_rounds, has_runs, reloading)
    comparison = replace(played.pairs[0].result(), each=played.each)
    if page.times and bool(page.time(RUN)) == (played.each == "run"):
        comparison = replace(comparison, times=page.times, freezes=page.freezes)
    # A leak, or a scene that moves, gives the same figures only over the same frames.
    frames = min(len(side.counted) for side in (a, b))
    figures = (side.figures(frames, played.each == "run") for side in (a, b))
    comparison = rules.applied(comparison, *figures)
    remedy = f"Give more {option('seconds')}."
    if needed and played.each != "run" and not comparison.time(FRAME):
        comparison.notes.append(f"Too few frames came to compare their period. {remedy}")
    elif long.hurried:
        comparison.notes.append(f"Time was short, so freezes may go unseen. {remedy}")
    if (loads := len(played.pairs[0].load_starts)) > 1:
        comparison.notes.append(f"GPU times are from {loads} loads of each side.")
    if played.cut_short:
        comparison.notes.append(played.cut_short)
    if played.mixed:
        comparison.notes.append(ONE_SIDE_HAS_RUNS)
    comparison.notes.append("GPU times leave out the frames and rounds that a stall interrupted.")
    if a.size != b.size:
        sizes = " and ".join(f"{width}x{height}" for width, height in (a.size, b.size))
        comparison.notes.append(f"The two sides draw at different sizes: {sizes}.")
    if b.adapter != a.adapter:
        comparison.notes.append(f"B runs on another adapter: {b.adapter.name}.")
    return Outcome(
        comparison,
        a.name,
        b.name,
        a.adapter,
        played.clock_step_ns,
        len(played.rounds),
        long.seconds + played.seconds,
    )


def _needs_long_turns(gate_on: Sequence[str], demos: bool) -> bool:
    """Returns whether the gate needs long turns.

    A demo never freezes, and short turns show its CPU time. A leak needs time to show.
    """
    names = (*OTHER_TIMES, GROWTH) if demos else (*OTHER_TIMES, GROWTH, SLOWDOWN)
    return any(name in gate_on for name in names)


def _have_runs(sides: Sequence[Side]) -> list[bool]:
    has_runs = [side.has_runs() for side in sides]
    if (run := sides[0].runs.name) and not all(has_runs):
        side = sides[has_runs.index(False)]
        raise Error(f"{side.name} has no performance.measure '{run}' around its work.")
    return has_runs


def take_turns(
    sides: Sequence[Side],
    seconds: float,
    new_pair: Callable[[], Rounds],
    has_runs: Sequence[bool] | None = None,
    reloading: Reloading | None = None,
) -> Played:
    """Lets the sides take turns, and returns the rounds that they played.

    The sides must have started. `seconds` leaves out loading and warming up.
    """
    began = time.monotonic()
    has_runs, stepped = _warm_up(sides, has_runs)
    reload_s = time.monotonic() - began + reloading.seconds if reloading else math.inf
    for_loading_s = _RELOADING_SHARE * seconds
    of_frames = _stepped_round if stepped else _free_round
    by_runs = all(has_runs)

    pairs, decided = [new_pair() for _ in sides[1:]], set[int]()
    rounds: list[list[Turn]] = []
    step_ns, cut_short, start = None, "", time.monotonic()
    with progress("Comparing") as advance:
        while (elapsed := time.monotonic() - start) < seconds and len(decided) < len(pairs):
            if reloading and pairs[0].wants_reload:
                advance("Loading both sides again", elapsed / seconds)
                began = time.monotonic()
                try:
                    sides = reloading.reload()
                    _warm_up(sides, None if by_runs else has_runs)
                except Error as error:
                    cut_short = f"Loading again failed, so the comparison ended early. {error}"
                    break
                finally:
                    reload_s = time.monotonic() - began
                    start, for_loading_s = start + reload_s, for_loading_s - reload_s
                pairs[0].reloaded()
            advance(f"Round {len(rounds) + 1}", elapsed / seconds)
            turns = (_round_of_runs if by_runs else of_frames)(random.sample(sides, len(sides)))
            if not turns:
                # Those runs were the page's loading, and now it animates.
                by_runs, pairs, decided, rounds = False, [new_pair() for _ in pairs], set(), []
                continue
            rounds.append([turns[side] for side in sides])
            step_ns = max(side.clock_step_ns or 0 for side in sides) or None
            left_s = seconds - (time.monotonic() - start)
            for at, pair in enumerate(pairs):
                pair.clock_step_ns = step_ns
                pair.can_reload = left_s > _LEAST_AFTER_RELOAD_S and reload_s < for_loading_s
                if at not in decided and pair.add(*rounds[-1][at : at + 2]):
                    decided.add(at)
    lone = any(frame.submit for frame in sides[0].counted[-1:])
    each = "run" if by_runs else "submit" if lone else "frame"
    took_s = time.monotonic() - start
    return Played(pairs, rounds, each, len(set(has_runs)) > 1, step_ns, took_s, cut_short)


def _warm_up(sides: Sequence[Side], has_runs: Sequence[bool] | None) -> tuple[Sequence[bool], bool]:
    """Returns which sides have runs, unless that is given, and whether to step single frames."""
    software = sides[0].adapter.software
    all_can = set.intersection(*(set(side.capabilities) for side in sides))
    if Capability.LEAVE_DISPLAY in all_can and not software:
        # A busy GPU keeps its speed, and a rounded clock needs all the samples that it can get.
        for side in sides:
            side.unpace()
    has_runs = has_runs or _have_runs(sides)
    warm = [Turn.of(side.take_turn(_WARM_UP_S)).total for side in sides]
    slow = all(total.time_ms >= _STEP_FROM_MS * total.samples for total in warm)
    return has_runs, Capability.STEP in all_can and software and slow


def _round_of_runs(order: Sequence[Side]) -> dict[Side, Turn]:
    """Returns each side's turn of whole runs, or nothing if any side has no more runs."""
    found = {side: side.whole_runs(_TURN_S) for side in order}
    if not all(found.values()):
        return {}
    return {side: Turn.of_runs(runs, side.clock_step_ns) for side, runs in found.items()}


def _free_round(order: Sequence[Side]) -> dict[Side, Turn]:
    return {side: Turn.of(side.take_turn(_TURN_S), side.clock_step_ns) for side in order}


def _stepped_round(order: Sequence[Side]) -> dict[Side, Turn]:
    """Steps the sides in order and back again, so that a steady drift falls on all alike."""
    there = {side: side.step() for side in order}
    return {side: Turn.of([there[side] + side.step()]) for side in reversed(order)}
