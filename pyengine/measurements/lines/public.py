"""The result of `lines`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import made_from
from pyengine.capture.estimate import Estimate
from pyengine.capture.location import CodeLocation
from pyengine.measurements.lines.saved import OTHER_WORK, LinesResult, LineTime
from pyengine.measurements.public import (
    Identified,
    Interval,
    Replay,
    Timed,
    identity_fields,
    timed,
    totals,
)


@dataclass(frozen=True, kw_only=True)
class Statement(Timed):
    """One statement. The time of a loop, a branch or a call includes the statements inside it."""

    #: From 1, in the module's code.
    line: int
    column: int
    text: str
    function: str
    stage: str
    #: "removed" or "repeated": how it was timed.
    method: str | None
    #: Why it has no time.
    note: str
    #: Whether that is because its variant did not compile.
    invalid: bool
    #: The user's line of TSL that it was generated from.
    source: CodeLocation | None


@dataclass(frozen=True, kw_only=True)
class Lines(Identified, Replay):
    """The statements of one shader."""

    #: The module's name, which `try` takes.
    shader: str
    pass_name: str
    draw: str
    #: What the draws or the dispatch add to their pass.
    total_ms: float | None
    total_ci95_ms: Interval | None
    #: How that splits into "vertex", "fragment" and "compute".
    stages: dict[str, Estimate]
    #: In source order.
    lines: list[Statement]

    _COLUMNS = (
        "line",
        "column",
        "text",
        "function",
        "stage",
        "mean_ms",
        "ci95_ms",
        "method",
        "note",
    )

    @classmethod
    def _figures(cls, recorder: Recorder, result: LinesResult, _: Any) -> Mapping[str, Any]:
        return {
            **identity_fields(result.identity),
            **totals({"total": result.total}),
            "stages": {stage.value: time for stage, time in result.stages.items()},
            "lines": [_statement(result, line) for line in result.lines],
        }

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return map(vars, self.lines)


def _statement(result: LinesResult, line: LineTime) -> Statement:
    if result.changed_other_work(line):
        line = replace(line, time=None, method=None, note=OTHER_WORK)
    return made_from(Statement, line, **timed(line.time))
