"""`compare`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from gpulens import _arguments
from gpulens._capture import Capture
from gpulens._options import Options
from gpulens._output.page.layout import Page
from gpulens._output.page.results import comparison_page
from gpulens._output.report_json import comparison_json
from gpulens._results import Interval, OpenInterval, Result, columns, from_json
from gpulens._running import run_task
from gpulens._tasks.captures import Named
from gpulens._tasks.comparing.request import CompareRequest
from pyengine.capture.file import StrPath
from pyengine.compare.verdicts import Outcome
from pyengine.present import comparison


@dataclass(frozen=True)
class Change:
    """Of a time, from A to B."""

    name: str
    #: "slower", "faster", "same", "unclear", "added" or "removed".
    verdict: str
    a_ms: float | None
    b_ms: float | None
    change_pct: float | None
    ci95_pct: OpenInterval | None
    #: Wider, to allow for chance among all the passes. "slower" and "faster" rest on this one.
    alarm_pct: OpenInterval | None = None


@dataclass(frozen=True)
class CountChange:
    name: str
    #: "count" or "bytes".
    unit: str
    a: float | None
    b: float | None
    change: float | None


@dataclass(frozen=True)
class Cause:
    """A draw group or a kernel that takes longer in B."""

    pass_name: str | None
    name: str
    a_ms: float | None
    b_ms: float
    more_ms: float
    ci95_ms: Interval


@dataclass(frozen=True)
class Freezes:
    """Long frames or runs that B has and A does not."""

    #: The time that shows them: "frame", "run" or "cpu".
    name: str
    count: int
    typical_ms: float
    #: What they add to that time's mean.
    cost_pct: float


class _Kept(Result):
    _outcome: Outcome


@dataclass(frozen=True, repr=False)
class Comparison(_Kept):
    """The figures of `gpulens compare --json`. None was not measured."""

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
    #: From one frame's start to the next's.
    frame: Change | None
    freezes: list[Freezes]
    #: The names of the times that got slower and did not gate.
    slower_ungated: list[str]
    kernels: list[Change]
    causes: list[Cause]
    figures: list[CountChange]
    adapter: str
    software: bool
    notes: list[str]

    def _columns(self) -> dict[str, list[Any]]:
        return columns(Change, self.passes)

    def _headline(self) -> str:
        return comparison.headline(self._outcome.comparison).text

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
    """Whether B is slower than A: two pages or scenes, which take turns, or two captures.

    `fail_above` is a percentage, as in "5%". A regression raises nothing: see the result's `gate`.
    """
    request = CompareRequest(
        fail_above=fail_above,
        gate=gate,
        seconds=seconds,
        run=run,
        why=why,
        force=force,
        options=options,
    )
    sides = _side(a, "a"), _side(b, "b")
    outcome, notes = run_task(lambda: request.compare(*sides))
    data = comparison_json(outcome, gating=request.gating)
    return from_json(Comparison, data | {"notes": notes + data["notes"]}, _outcome=outcome)


def _side(given: object, name: str) -> str | Named:
    if isinstance(given, Capture):
        return Named(given._name, given._recorder)
    return _arguments.target_text(given, name)
