"""The result of `kernels`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import made_from
from pyengine.capture.estimate import Estimate
from pyengine.capture.location import CodeLocation
from pyengine.measurements.kernels.saved import KernelsResult, KernelTime
from pyengine.measurements.kernels.usual_run import live_times
from pyengine.measurements.public import (
    Interval,
    Replay,
    Timed,
    share_pct,
    timed,
    totals,
)


@dataclass(frozen=True, kw_only=True)
class Calls(Timed):
    """The base of a row of dispatches. Its time is that of all of them together."""

    calls: int
    #: Of all the kernels' time.
    share_pct: float | None
    above_noise: bool


@dataclass(frozen=True, kw_only=True)
class Shape(Calls):
    """The calls of a kernel that have the same pipeline, workgroups and amount of data."""

    pipeline: int
    workgroups: tuple[int, int, int] | None
    bound_bytes: int | None
    workgroup_size: tuple[int, int, int] | None
    #: The model's nodes and their tensors' shapes, where the runtime's labels have them.
    nodes: tuple[str, ...]
    tensors: tuple[tuple[int, ...], ...]
    source: CodeLocation | None


@dataclass(frozen=True, kw_only=True)
class Kernel(Calls):
    """The calls of all the pipelines that have one name."""

    name: str
    pipelines: int
    #: Of its costliest shape.
    workgroup_size: tuple[int, int, int] | None
    #: Costliest first.
    shapes: list[Shape]


@dataclass(frozen=True, kw_only=True)
class Kernels(Replay):
    """The kernels of one run or frame."""

    #: The compute passes, replayed uncut.
    gpu_ms: float | None
    gpu_ci95_ms: Interval | None
    #: The same passes with no dispatches.
    fixed_ms: float | None
    fixed_ci95_ms: Interval | None
    #: The kernels plus the fixed cost.
    sum_ms: float | None
    sum_ci95_ms: Interval | None
    #: Of a live run or frame. With `first_run`, they include its compilation.
    wall_ms: float | None
    live_gpu_ms: float | None
    first_run: bool
    run: str | None
    dispatches: int
    passes: int
    timed_apart: bool
    #: Costliest first.
    kernels: list[Kernel]

    _COLUMNS = ("name", "calls", "pipelines", "mean_ms", "ci95_ms", "share_pct", "above_noise")

    @classmethod
    def _figures(cls, recorder: Recorder, result: KernelsResult, _: Any) -> Mapping[str, Any]:
        def cost(time: Estimate | None) -> dict[str, Any]:
            clear = bool(time and time.above_noise)
            return {**timed(time), "share_pct": share_pct(result.share(time)), "above_noise": clear}

        def kernel(saved: KernelTime) -> Kernel:
            shapes = [made_from(Shape, each, **cost(each.time)) for each in saved.shapes]
            return made_from(Kernel, saved, **cost(saved.time), shapes=shapes)

        live = live_times(recorder, result)
        return {
            **totals({"gpu": result.whole, "fixed": result.fixed, "sum": result.total}),
            "wall_ms": live.wall_ms,
            "live_gpu_ms": live.gpu_ms,
            "first_run": live.first,
            "kernels": list(map(kernel, result.kernels)),
        }

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return map(vars, self.kernels)
