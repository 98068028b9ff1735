"""The result of `tune`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import Estimate
from pyengine.measurements.public import Identified, Replay, copied, identity_fields
from pyengine.measurements.tune.saved import Candidate, TuneResult
from pyengine.shader.compute.workgroup import Size


@dataclass(frozen=True, kw_only=True)
class Tune(Replay, Identified):
    """A search for a faster version of one kernel, and what limits it."""

    kernel: str
    pass_name: str
    #: The page's own, and the time of its costliest dispatch.
    workgroup_size: Size
    workgroups: Size | None
    original: Estimate | None
    #: How often the frame dispatches the pipeline.
    calls: int
    #: From rounds that came after the search. None if no candidate is faster.
    best: Candidate | None
    #: Fastest first.
    tried: list[Candidate]
    #: How many candidates there was no time for.
    untried: int
    #: Of the fastest version: "memory", "arithmetic", "launch" or "unknown".
    limit: str
    #: That version as it is, with no loads and stores, and with an empty kernel.
    whole: Estimate | None
    without_memory: Estimate | None
    empty: Estimate | None
    bound_bytes: int | None
    bandwidth_gb_s: float | None
    #: What it takes to move each bound byte once.
    least_ms: float | None
    #: What could not be tried or measured, and why.
    remarks: list[str]

    _COLUMNS = ("workgroup_size", "constants", "change_pct", "ci95_pct", "same_output", "error")

    @classmethod
    def _figures(cls, recorder: Recorder, result: TuneResult, _: Any) -> Mapping[str, Any]:
        limits = copied(
            result.limits, "whole without_memory empty bound_bytes bandwidth_gb_s least_ms"
        )
        return {**limits, **identity_fields(result.identity), "limit": result.limits.limit.value}

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return map(asdict, self.tried)
