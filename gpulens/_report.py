"""The figures of `gpulens report --json`. What was not measured is None."""

from dataclasses import dataclass

from gpulens._results import Interval
from pyengine.analysis.usage.memory import Objects


@dataclass(frozen=True)
class Statistic:
    samples: int
    mean_ms: float | None
    ci95_ms: Interval | None
    p50_ms: float | None
    p95_ms: float | None
    p99_ms: float | None
    max_ms: float | None
    below_step: bool | None


@dataclass(frozen=True)
class Total(Statistic):
    partial: bool


@dataclass(frozen=True)
class Pass(Statistic):
    name: str
    type: str
    per_frame_ms: float | None
    share: float | None


@dataclass(frozen=True)
class Runs:
    count: int
    name: str | None
    wall: Statistic
    gpu: Statistic
    cpu: Statistic
    wait: Statistic
    passes: list[Pass]


@dataclass(frozen=True)
class Counts:
    draws: float | None
    triangles: float | None
    dispatches: float | None
    upload_bytes: float | None
    pipelines_created: float | None
    bind_groups_created: float | None
    resources_created: float | None


@dataclass(frozen=True)
class Memory:
    live_bytes: int
    peak_bytes: int
    growth_bytes_per_frame: float | None
    by_type: dict[str, int]
    objects: list[Objects]


@dataclass(frozen=True)
class Errors:
    validation: int
    out_of_memory: int
    internal: int
    devices_lost: int


@dataclass(frozen=True)
class Hitch:
    frame: int
    side: str
    #: What `time_ms` is: "gpu_total", "cpu_time", or "frame_gap", the time since the frame before.
    quantity: str
    time_ms: float
    norm_ms: float
    cause: str


@dataclass(frozen=True)
class Figures:
    #: "gpu", "cpu", "display", "wait" or "unknown".
    bound: str
    fps: float | None
    frames: int
    #: "frame", or "submit" on a page with no animation: what `frames` and `total` are of.
    frame_is: str
    total: Total
    cpu: Statistic
    passes: list[Pass]
    runs: Runs | None
    counts: Counts
    memory: Memory | None
    errors: Errors | None
    hitches: list[Hitch]
    adapter: str
    software: bool
    clock_step_ns: int | None
