"""The result of `try`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import Estimate
from pyengine.measurements.edit.saved import Output, TryResult
from pyengine.measurements.public import (
    Interval,
    Replay,
)


@dataclass(frozen=True, kw_only=True)
class Try(Replay):
    """An edited shader against the original."""

    shader: str
    #: Those that use the shader. The times are of all of them together.
    passes: list[str]
    #: "faster", "slower", "same" or "unclear".
    verdict: str
    change_pct: float | None
    ci95_pct: Interval | None
    original: Estimate | None
    edited: Estimate | None
    #: Of the output that changed most.
    changed_pixels_pct: float | None
    max_difference: float | None
    #: How many values, in all outputs, the edit turned into a NaN or an infinity.
    not_finite: int
    #: The one that changed most comes first.
    outputs: list[Output]

    _COLUMNS = ("resource", "changed", "total", "unit", "max_difference", "not_finite")

    @classmethod
    def _figures(cls, recorder: Recorder, result: TryResult, _: Any) -> Mapping[str, Any]:
        first = result.outputs[0] if result.outputs else None
        return {
            "changed_pixels_pct": first.changed_pct if first else None,
            "max_difference": first.max_difference if first else None,
            "not_finite": sum(output.not_finite for output in result.outputs),
        }

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return map(asdict, self.outputs)
