"""The API's `compare`, and its result, which is also what `compare --json` prints."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import msgspec

from gpulens import _arguments
from gpulens._capture import Capture
from gpulens._options import Options, OptionsForGate
from gpulens._output.markdown import comparison_markdown
from gpulens._output.page.layout import Page
from gpulens._output.page.results import comparison_page
from gpulens._requests.compare import CompareRequest
from gpulens._results import Interval, OpenInterval, Result, columns
from gpulens._running import run_task
from gpulens._tasks.captures import Named
from pyengine.capture.codec import made_from
from pyengine.capture.file import StrPath
from pyengine.compare import verdicts
from pyengine.compare.figures import FigureChange
from pyengine.compare.freezes import Freezes
from pyengine.compare.gate import OTHER_TIMES, STARTUP
from pyengine.present import comparison
from pyengine.present.model import Section


@dataclass(frozen=True)
class Change:
    """How one time changed from A to B."""

    name: str
    #: "slower", "faster", "same", "unclear", "added" or "removed".
    verdict: str
    a_ms: float | None
    b_ms: float | None
    change_pct: float | None
    ci95_pct: OpenInterval | None
    #: Wider, to allow for chance among all the passes. "slower" and "faster" rest on this one.
    alarm_pct: OpenInterval | None
    #: "pass", "fail" or "undecided". None if this time does not gate.
    gate: str | None
    #: The smallest measured change at which the gate would have failed, given this much noise.
    detectable_pct: float | None


class CountChange(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a count, or an amount of memory, changed from A to B."""

    name: str
    #: "count" or "bytes".
    unit: str
    a: float | None
    b: float | None
    change: float | None
    gate: str | None
    #: What the direct calls come to, where only the GPU knows the rest on both sides.
    a_direct: float | None = None
    b_direct: float | None = None


class Cause(msgspec.Struct, frozen=True, rename={"pass_name": "pass"}):
    """A draw group or a kernel that takes longer in B."""

    pass_name: str | None
    name: str
    a_ms: float | None
    b_ms: float
    more_ms: float
    ci95_ms: Interval


class _Kept(Result):
    _outcome: verdicts.Outcome


@dataclass(frozen=True, repr=False)
class Comparison(_Kept):
    """Whether B is slower than A, in all and pass by pass. What was not measured is None."""

    a: str
    b: str
    #: "pass", "fail" or "undecided". None unless `fail_above` or `gate` was given.
    gate: str | None
    #: What each time is for: a "frame", a "submit" or a "run".
    each: str
    total: Change
    passes: list[Change]
    cpu: Change | None
    run: Change | None
    wait: Change | None
    #: From one frame's start to the next's.
    frame: Change | None
    #: To the first frame or result. Of targets only if it gates, and of captures from `startup`.
    startup: Change | None
    freezes: list[Freezes]
    #: The names of the times that got slower and did not gate.
    slower_ungated: list[str]
    kernels: list[Change]
    causes: list[Cause]
    figures: list[CountChange]
    adapter: str
    software: bool
    clock_step_ns: int | None
    #: How many turns each target took, and in how long. Both are None for two captures.
    rounds: int | None
    seconds: float | None
    threshold_pct: float
    notes: list[str]

    def _columns(self) -> dict[str, list[Any]]:
        return columns(Change, self.passes, without=["gate", "detectable_pct"])

    def _headline(self) -> str:
        return comparison.headline(self._outcome.comparison).text

    def _sections(self) -> list[Section]:
        return comparison.sections(self._outcome, gating=self.gate is not None)

    def _markdown(self) -> str:
        return comparison_markdown(self._outcome, gating=self.gate is not None)

    def _page(self) -> Page:
        return comparison_page(self._outcome, gating=self.gate is not None)


def compare(
    a: StrPath | Capture,
    b: StrPath | Capture,
    *,
    fail_above: str | float | None = None,
    gate: str | Sequence[str] | None = None,
    seconds: float | None = None,
    run: str | None = None,
    why: bool = False,
    force: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """Say whether B is slower than A: two pages or scenes, which take turns, or two captures.

    `fail_above` is a percentage, as in "5%". A regression raises nothing: see the result's `gate`.
    """
    judging = OptionsForGate(fail_above=fail_above, gate=gate, seconds=seconds, run=run)
    request = CompareRequest(judging, options, why=why, force=force)
    sides = _side(a, "a"), _side(b, "b")
    outcome, notes = run_task(lambda: request.compare(*sides))
    return comparison_of(outcome, gating=request.gating, notes=notes)


def comparison_of(
    outcome: verdicts.Outcome, *, gating: bool, notes: Sequence[str] = ()
) -> Comparison:
    """Returns the public form of an outcome. `notes` are those that were heard on the way."""
    found = outcome.comparison
    names = (*OTHER_TIMES, STARTUP)
    times = {name: change_of(c) if (c := found.time(name)) else None for name in names}
    result = made_from(
        Comparison,
        outcome,
        found,
        gate=found.gate.value if gating else None,
        total=change_of(found.total),
        passes=[change_of(change) for change in found.passes],
        **times,
        slower_ungated=[change.name for change in found.slower_ungated],
        kernels=[change_of(change) for change in found.kernels],
        causes=[
            Cause(c.pass_name, c.name, c.a_ms, c.b_ms, c.growth.mean_ms, c.growth.ci95_ms)
            for c in found.causes
        ],
        figures=[_count_change(change) for change in found.figures],
        adapter=outcome.adapter.name,
        software=outcome.adapter.software,
        notes=[*notes, *found.notes],
    )
    vars(result).update(_outcome=outcome)
    return result


def change_of(change: verdicts.Change) -> Change:
    """Returns the public form of a change."""
    intervals = {"ci95_pct": _open(change.ci95_pct), "alarm_pct": _open(change.alarm_pct)}
    return made_from(Change, change, **intervals)


def _count_change(change: FigureChange) -> CountChange:
    sides = change.a.value, change.b.value, change.difference
    direct = (change.a.direct, change.b.direct) if change.by_direct_calls else ()
    gate = change.gate.value if change.gate else None
    return CountChange(change.name, change.unit.value, *sides, gate, *direct)


def _open(interval: Interval | None) -> OpenInterval | None:
    return (interval[0], None) if interval and math.isinf(interval[1]) else interval


def _side(given: object, name: str) -> str | Named:
    if isinstance(given, Capture):
        return Named(given._name, given._recorder)
    return _arguments.target_text(given, name)
