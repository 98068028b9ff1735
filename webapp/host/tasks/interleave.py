"""Runs two sides in rounds, until the comparison is decided or time is up."""

import random
import time
from dataclasses import replace

from pyengine.compare.captures import ONE_SIDE_HAS_RUNS
from pyengine.compare.rounds import Rounds, Turn
from pyengine.compare.verdicts import DEFAULT_RULES, Outcome, Rules
from pyengine.protocol import Capability
from webapp.host.errors import HostError
from webapp.host.listener import progress
from webapp.host.tasks.turns import Side

_WARM_UP_S = 0.4
# Short, so that both sides meet the same load and the same GPU speed.
_TURN_S = 0.17
# On a software adapter encoding one frame disturbs the one that is running. Once frames are
# this slow, single steps give about as many a second, and each has the processor to itself.
_STEP_FROM_MS = 20


def interleave(
    a: Side,
    b: Side,
    *,
    threshold_pct: float,
    gating: bool,
    seconds: float,
    rules: Rules = DEFAULT_RULES,
) -> Outcome:
    """Both sides must have started. The time budget counts from the end of the warm-up."""
    assert a.recorder.latest and b.recorder.latest
    adapter = a.recorder.latest.info.adapter
    both_can = set(a.capabilities) & set(b.capabilities)
    if Capability.LEAVE_DISPLAY in both_can and not adapter.software:
        # A busy GPU keeps its speed, and a rounded clock needs all the samples that it can get.
        a.unpace()
        b.unpace()
    has_runs = [side.has_runs() for side in (a, b)]
    if a.runs.name and not all(has_runs):
        side = b if has_runs[0] else a
        raise HostError(f"{side.name} has no performance.measure '{a.runs.name}' around its work.")
    warm = [Turn.of(side.run(_WARM_UP_S)).total for side in (a, b)]
    slow = all(total.time_ms >= _STEP_FROM_MS * total.samples for total in warm)
    stepping = Capability.STEP in both_can and adapter.software and slow
    by_runs = all(has_runs)

    rounds = Rounds(threshold_pct, gating, gate_on=rules.gate_on)
    start = time.monotonic()
    with progress("Comparing") as advance:
        while (elapsed := time.monotonic() - start) < seconds:
            advance(f"Round {len(rounds.turns) + 1}", elapsed / seconds)
            first, second = random.sample((a, b), 2)
            if not by_runs:
                turns = _stepped_round(first, second) if stepping else _free_round(first, second)
            elif not (turns := _round_of_runs(first, second)):
                # Those runs were the page's loading, and now it animates.
                by_runs, rounds = False, Rounds(threshold_pct, gating, gate_on=rules.gate_on)
                continue
            rounds.clock_step_ns = max(a.clock_step_ns or 0, b.clock_step_ns or 0) or None
            if rounds.add(turns[a], turns[b]):
                break
    # A leak, or a scene that moves, gives the same figures only over the same frames.
    frames = min(len(side.counted) for side in (a, b))
    comparison = rules.applied(rounds.result(), *(side.figures(frames, by_runs) for side in (a, b)))
    lone = any(frame.submit for frame in a.counted[-1:])
    comparison = replace(comparison, each="run" if by_runs else "submit" if lone else "frame")
    if has_runs[0] != has_runs[1]:
        comparison.notes.append(ONE_SIDE_HAS_RUNS)
    comparison.notes.append("A change leaves out stalls, so it may differ from B over A.")
    if a.size != b.size:
        sizes = " and ".join(f"{width}x{height}" for width, height in (a.size, b.size))
        comparison.notes.append(f"The two sides draw at different sizes: {sizes}.")
    if (other := b.recorder.latest.info.adapter) != adapter:
        comparison.notes.append(f"B runs on another adapter: {other.name}.")
    elapsed = time.monotonic() - start
    return Outcome(
        comparison, a.name, b.name, adapter, rounds.clock_step_ns, len(rounds.turns), elapsed
    )


def _round_of_runs(first: Side, second: Side) -> dict[Side, Turn]:
    """Empty if either has no more runs."""
    found = {side: side.whole_runs(_TURN_S) for side in (first, second)}
    if not all(found.values()):
        return {}
    return {side: Turn.of_runs(runs, side.clock_step_ns) for side, runs in found.items()}


def _free_round(first: Side, second: Side) -> dict[Side, Turn]:
    return {side: Turn.of(side.run(_TURN_S), side.clock_step_ns) for side in (first, second)}


def _stepped_round(first: Side, second: Side) -> dict[Side, Turn]:
    """First, second, second, first: a steady drift then falls on both alike."""
    opening, middle, closing = first.step(), second.step() + second.step(), first.step()
    return {first: Turn.of([opening + closing]), second: Turn.of([middle])}
