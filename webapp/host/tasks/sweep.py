"""Runs one target at several values of a parameter, which take turns as two compared ones do."""

from collections.abc import Sequence

from pyengine.compare.gate import TOTAL
from pyengine.compare.rounds import Rounds
from pyengine.compare.sweeps import Swept, points
from pyengine.compare.verdicts import DEFAULT_THRESHOLD_PCT
from webapp.host.errors import InputError
from webapp.host.sources.opener import Setup, start_opener
from webapp.host.sources.target import Target
from webapp.host.tasks.compare import open_side
from webapp.host.tasks.interleave import take_turns
from webapp.host.tasks.turns import Side

#: Each stays open in a tab of its own, with its share of the GPU's memory.
MAX_VALUES = 16


def sweep_target(
    target: Target,
    parameter: str,
    values: Sequence[str],
    setup: Setup,
    *,
    seconds: float,
    run: str | None = None,
) -> Swept:
    if not 2 <= len(values) <= MAX_VALUES:
        raise InputError(f"Give '{parameter}' from 2 to {MAX_VALUES} values.")
    if twice := [value for value in values if values.count(value) > 1]:
        raise InputError(f"'{parameter}' has the value {twice[0]} twice. Keep one.")
    with start_opener(setup) as opener:
        sides = [
            open_side(opener, f"{parameter}={value}", target.given(parameter, value), run)
            for value in values
        ]
        return sweep_sides(str(target), parameter, dict(zip(values, sides, strict=True)), seconds)


def sweep_sides(target: str, parameter: str, sides: dict[str, Side], seconds: float) -> Swept:
    """The sides go by value, and must have started."""
    first, *others = sides.values()
    played = take_turns(
        [first, *others],
        seconds,
        lambda: Rounds(DEFAULT_THRESHOLD_PCT, gating=False, gate_on=(TOTAL,)),
    )
    doubts = {
        "Only some values have runs, so no run was timed.": played.mixed,
        "Not all values ran on this adapter.": any(s.adapter != first.adapter for s in others),
        "Some passes never got a time, so a total leaves them out.": any(
            all(turn.partial for turn in turns) for turns in zip(*played.rounds, strict=True)
        ),
    }
    return Swept(
        target,
        parameter,
        points(list(sides), played.rounds, played.pairs, played.clock_step_ns),
        played.each,
        [note for note, holds in doubts.items() if holds],
        first.adapter,
        played.clock_step_ns,
        len(played.rounds),
        played.seconds,
    )
