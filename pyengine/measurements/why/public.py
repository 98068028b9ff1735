"""The result of `why`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.measurements.public import (
    Identified,
    Interval,
    Replay,
    copied,
    identity_fields,
    share_pct,
)
from pyengine.measurements.why import gpu_problems, saved
from pyengine.measurements.why.checkup import checkup_of
from pyengine.present.problems.problem import Problem


@dataclass(frozen=True, kw_only=True)
class Finding(Identified):
    """An experiment on the frozen frame, and the time that it saved."""

    pass_name: str
    #: None for the whole pass.
    draw: str | None
    kind: str
    saving_ms: float
    ci95_ms: Interval
    #: Of the frame. Unlike a time, it holds when the GPU changes its speed.
    share_pct: float | None
    advice: str
    evidence: saved.Evidence


@dataclass(frozen=True, kw_only=True)
class Why(Replay):
    """What limits the frame, and what each fix would save."""

    #: None, like `gpu_ms`, if no experiment could be made.
    frame: int | None  # type: ignore[assignment]
    #: "gpu", "cpu", "browser", "display", "wait" or "unknown".
    bound: str
    #: Everything that was found, what matters most first.
    problems: list[Problem]
    gpu_ms: float | None
    live_gpu_ms: float | None
    #: What stands out on the GPU, largest saving first.
    findings: list[Finding]
    #: Savings as large, which are the ordinary price of what the frame shows.
    trade_offs: list[Finding]
    #: The experiments that could not be made or told from noise.
    untold: list[str]
    #: Why no experiment could be made at all. `problems` then has those that were observed.
    failure: str | None

    _COLUMNS = ("pass_name", "draw", "kind", "saving_ms", "ci95_ms", "share_pct", "advice")

    @classmethod
    def _shared(cls, result: Any) -> Mapping[str, Any]:
        return {**super()._shared(result), "frame": None if result.failure else result.frame}

    @classmethod
    def _figures(cls, recorder: Recorder, result: saved.WhyResult, _: Any) -> Mapping[str, Any]:
        checkup = checkup_of(recorder, result)
        return {
            "bound": checkup.bound.name.lower(),
            "problems": checkup.problems,
            "gpu_ms": None if result.failure else result.gpu_ms,
            "live_gpu_ms": checkup.limit.gpu_ms,
            "findings": [_finding(result, each) for each in result.findings],
            "trade_offs": [_finding(result, each) for each in result.trade_offs],
            "untold": list(result.untold),
            "failure": result.failure or None,
        }

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return map(vars, self.findings)


def _finding(result: saved.WhyResult, finding: saved.Finding) -> Finding:
    return Finding(
        **copied(finding, "pass_name draw saving_ms evidence"),
        **identity_fields(finding.identity),
        kind=finding.kind.value,
        ci95_ms=finding.saving.ci95_ms,
        share_pct=share_pct(result.share(finding)),
        advice=gpu_problems.advice(finding),
    )
