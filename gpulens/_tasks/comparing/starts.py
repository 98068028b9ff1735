"""Times each side's start, in turns. Every load is a first visit, in a new browser."""

import time
from collections.abc import Sequence
from dataclasses import replace

from gpulens._errors import Error
from gpulens._sources.opener import Setup
from gpulens._sources.target import Target
from gpulens._tasks.comparing.turns import blaming
from gpulens._tasks.watching.visits import TIMING, visit
from pyengine.analysis.startup.ending import first_result
from pyengine.compare.gate import STARTUP, Gate
from pyengine.compare.starts import with_starts
from pyengine.compare.verdicts import Outcome

#: The gate is asked once each side has had so many loads.
_LOOKS = (4, 7, 12, 20)
#: How long each load goes on after its first frame, for the page to hear that it is done.
_LINGER_S = 0.1


def with_startup(
    outcome: Outcome, targets: Sequence[Target], setup: Setup, seconds: float, run: str | None
) -> Outcome:
    """Returns the outcome with `startup` gating too. The first look may take over `seconds`."""
    setup, began_at = setup.collecting(*TIMING), time.monotonic()
    found = replace(outcome.comparison, gate_on=[*outcome.comparison.gate_on, STARTUP])
    a_ms, b_ms = list[float](), list[float]()
    sides = list(zip("AB", targets, (a_ms, b_ms), strict=True))
    for loads in range(1, _LOOKS[-1] + 1):
        for side, target, times_ms in sides:
            with blaming(f"{side} ({target})"):
                times_ms.append(_start_ms(target, setup, run))
        sides.reverse()
        judged = with_starts(found, a_ms, b_ms, len(_LOOKS))
        is_decided = loads in _LOOKS and judged.times[-1].gate is not Gate.UNDECIDED
        if is_decided or (loads >= _LOOKS[0] and time.monotonic() - began_at > seconds):
            break
    told = f"Start-up is from {len(a_ms)} first visits to each side, each in a new browser."
    return replace(outcome, comparison=replace(judged, notes=[*judged.notes, told]))


def _start_ms(target: Target, setup: Setup, run: str | None) -> float:
    (recorder,) = visit(target, setup, _LINGER_S, run, returns=False)
    if ending := first_result(recorder):
        return ending.ms
    raise Error("The page gave no first frame or result. `gpulens startup` says more.")
