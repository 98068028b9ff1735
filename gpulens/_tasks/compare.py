"""Compares two targets, which take turns in one browser."""

import dataclasses
import time

from gpulens._sources.opener import Opener, Setup, start_opener
from gpulens._sources.target import SceneTarget, Target
from gpulens._tasks.comparing.interleave import Reloading, interleave
from gpulens._tasks.comparing.turns import Side, blaming
from pyengine.compare.verdicts import DEFAULT_RULES, Outcome, Rules


def compare_targets(
    a: Target,
    b: Target,
    setup: Setup,
    *,
    threshold_pct: float,
    gating: bool,
    seconds: float,
    rules: Rules = DEFAULT_RULES,
    run: str | None = None,
) -> Outcome:
    """Compares two targets, which take turns.

    Both run in one browser. A is paused, and off the GPU, before B begins to load.
    """
    with start_opener(setup) as opener:
        loads, began = _Loads(opener, {f"A ({a})": a, f"B ({b})": b}, run), time.monotonic()
        first, second = loads.load()
        outcome = interleave(
            first,
            second,
            threshold_pct=threshold_pct,
            gating=gating,
            seconds=seconds,
            rules=rules,
            demos=all(isinstance(each, SceneTarget) and not each.files for each in (a, b)),
            reloading=Reloading(loads.load, time.monotonic() - began),
        )
    return dataclasses.replace(outcome, a=str(a), b=str(b))


class _Loads:
    """Opens the sides, again and again. Only one load of each is open, since a model is large."""

    def __init__(self, opener: Opener, targets: dict[str, Target], run: str | None) -> None:
        self._opener, self._targets, self._run = opener, targets, run
        self._open: dict[str, Side] = {}

    def load(self) -> list[Side]:
        for side in self._open.values():
            self._opener.close(side.source)
        # Whatever comes of loading first then falls on each side in turn.
        order = list(reversed(self._open) if self._open else self._targets)
        self._open = {
            name: open_side(self._opener, name, self._targets[name], self._run) for name in order
        }
        return [self._open[name] for name in self._targets]


def open_side(opener: Opener, name: str, target: Target, run: str | None) -> Side:
    """Opens a target as one side of a comparison, which has started and is paused again."""
    with blaming(name):
        side = Side(name, opener.open(target), run or "")
    side.start()
    return side
