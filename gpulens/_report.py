"""The figures of a recording: a `Capture`'s attributes, and what `report --json` prints.

What was not measured is None.
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import msgspec

from gpulens._tasks.report import StreamReport
from pyengine.analysis import run_summary, summary
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.targets import target_sizes
from pyengine.analysis.usage import counts, memory, piles
from pyengine.capture import contents
from pyengine.capture.codec import made_from
from pyengine.capture.model import Conditions, CpuEvent
from pyengine.capture.usage import DEVICE_LOST, Fault
from pyengine.compare.budgets import Checked, Subject
from pyengine.present.problems.problem import Problem
from pyengine.present.report import checkup_for


@dataclass(frozen=True, kw_only=True)
class Statistic:
    """The mean and the percentiles of one time."""

    samples: int = 0
    mean_ms: float | None = None
    ci95_ms: tuple[float, float] | None = None
    p50_ms: float | None = None
    p95_ms: float | None = None
    p99_ms: float | None = None
    max_ms: float | None = None
    below_step: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Total(Statistic):
    """The GPU time of a whole frame."""

    #: Some of the frame's passes have no time, and are left out.
    partial: bool


@dataclass(frozen=True, kw_only=True)
class Pass(Statistic):
    """The GPU time of one pass."""

    name: str
    type: str
    per_frame_ms: float | None
    share: float | None


@dataclass(frozen=True, kw_only=True)
class Level:
    """The times of consecutive frames that did the same work at one GPU speed."""

    frames: int
    first_frame: int | None
    last_frame: int | None
    total: Total
    frame_interval: Statistic
    cpu_encode: Statistic
    cpu: Statistic
    wait: Statistic
    #: The GPU process's work on the page's calls.
    browser: Statistic
    passes: list[Pass]
    by_type: dict[str, summary.Share]


@dataclass(frozen=True, kw_only=True)
class Hitch:
    """A frame or a run that took far longer than those before it."""

    frame: int
    side: str
    #: What `time_ms` is: "gpu_total", "cpu_time", or the time since the frame before began
    #: ("frame_gap") or ended on the GPU ("gpu_gap").
    quantity: str
    time_ms: float
    norm_ms: float
    cause: str
    #: The largest first, and how much of the delay they leave.
    causes: list[contents.HitchCause]
    unexplained_ms: float
    pass_name: str | None
    event: CpuEvent | None
    #: The numbers of the frames that were kept around it.
    frames: list[int]


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The times of runs that did the same work."""

    count: int
    wall: Statistic
    gpu: Statistic
    cpu: Statistic
    wait: Statistic
    browser: Statistic
    bound: str
    submits: int
    workgroups: int | None
    passes: list[Pass]


@dataclass(frozen=True, kw_only=True)
class Runs(Shape):
    """The runs of a page with no animation. The times are those of the commonest shape."""

    name: str | None
    devices: int
    first: Shape
    shapes: list[Shape]
    hitches: list[Hitch]


class Work(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Counts of GPU work. One that only the GPU knows is None, and has bounds instead."""

    draws: float | None
    triangles: float | None
    dispatches: float | None
    draws_at_least: float | None = None
    draws_at_most: float | None = None
    triangles_at_least: float | None = None
    triangles_at_most: float | None = None


class PassCounts(Work, frozen=True, kw_only=True):
    """What one pass asks of the GPU."""

    name: str


class Counts(Work, frozen=True, kw_only=True):
    """What a typical frame or run asks of WebGPU."""

    upload_bytes: float | None
    pipelines_created: float | None
    bind_groups_created: float | None
    resources_created: float | None
    passes: list[PassCounts]


@dataclass(frozen=True, kw_only=True)
class Memory:
    """The bytes that the page's buffers, textures and canvases hold."""

    live_bytes: int
    peak_bytes: int
    growth_bytes_per_frame: float | None
    collected: int
    collected_bytes: int
    by_type: dict[str, int]
    objects: list[memory.Objects]
    #: Of every kind, the JavaScript heap included.
    leaks: list[piles.Leak]


@dataclass(frozen=True, kw_only=True)
class Errors:
    """How many WebGPU errors of each kind the page had."""

    validation: int
    out_of_memory: int
    internal: int
    devices_lost: int
    messages: list[Fault]


@dataclass(frozen=True)
class TargetSize:
    """The size of a canvas or a texture that was drawn to."""

    width: int
    height: int
    canvas: bool


@dataclass(frozen=True)
class SpeedChange:
    """A frame from which every pass ran faster or slower by one ratio."""

    frame: int
    ratio: float
    since_frame: int | None


@dataclass(frozen=True, kw_only=True)
class Stream:
    """What one GPU device submitted."""

    stream: str
    target: str
    context: str
    cause: str
    adapter: str
    software: bool
    clock_step_ns: int | None
    frames: int
    #: How many frames have no time, by reason.
    lost: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Figures(Level, Stream):
    """One stream, with the times of its longest level and the counts and memory of its page."""

    #: "gpu", "cpu", "browser", "display", "wait" or "unknown".
    bound: str
    fps: float | None
    #: "frame", or "submit" on a page with no animation: what `frames` and `total` are of.
    frame_is: str
    runs: Runs | None
    targets: list[TargetSize]
    counts: Counts
    memory: Memory | None
    errors: Errors | None
    #: Which frames the times are of, if not of all.
    note: str
    startup: Level | None
    levels: list[Level]
    speed_changes: list[SpeedChange]
    hitches: list[Hitch]
    #: Of an animation, after its start-up. The second is the mean of the longest frame times.
    dropped_frames: int | None
    worst_1pct_ms: float | None


@dataclass(frozen=True, kw_only=True)
class Report(Figures):
    """What `report --json` prints. A `Capture` has arrays for `streams`, and no `budgets`."""

    #: As `why` gives them, what matters most first.
    problems: list[Problem]
    budgets: list[Checked]
    measurements: list[contents.Measurement]
    conditions: Conditions
    streams: list[Stream]


def report_of(found: StreamReport) -> Report:
    """Returns the figures of one stream, with what else its capture holds."""
    checkup = checkup_for(found.recorder, found.history, found.runs)
    return Report(
        **vars(dataclasses.replace(figures_of(found), bound=checkup.bound.name.lower())),
        problems=checkup.problems,
        budgets=found.budgets,
        measurements=found.recorder.measurements,
        conditions=found.recorder.conditions,
        streams=[_stream(stream) for stream in found.recorder.streams],
    )


def figures_of(found: StreamReport) -> Figures:
    """Returns the public figures of one stream."""
    recorder, history, summarized, _, runs = found
    subject = Subject.of(recorder, history, summarized, runs)
    headline, numbers, held = summarized.headline, summarized.table.numbers, subject.memory
    by_pass = [PassCounts(name=name, **_counts(own)) for name, own in subject.pass_counts.items()]
    return Figures(
        **vars(_level(headline)) | vars(_stream(history)),
        bound=(runs.main if runs else headline).bound.name.lower(),
        fps=None if runs else headline.fps,
        frame_is="submit" if headline.lone else "frame",
        runs=_runs(runs) if runs else None,
        targets=[TargetSize(*size) for size in target_sizes(headline)],
        counts=Counts(**_counts(subject.counts), passes=by_pass),
        memory=None if held is None else made_from(Memory, held, leaks=held.all_leaks),
        errors=None if subject.faults is None else _errors(subject.faults),
        note=summarized.headline_note,
        startup=_level(summarized.startup) if summarized.startup else None,
        levels=[_level(level) for level in summarized.levels],
        speed_changes=[
            SpeedChange(c.frame, c.ratio, None if c.since_row is None else numbers[c.since_row])
            for c in summarized.speed_changes
        ],
        hitches=[_hitch(hitch) for hitch in history.hitches],
        dropped_frames=subject.smoothness.dropped if subject.smoothness else None,
        worst_1pct_ms=subject.smoothness.worst_ms if subject.smoothness else None,
    )


def _stream(history: StreamHistory) -> Stream:
    info, lost = history.info, {reason.value: count for reason, count in history.lost.items()}
    own = {"stream": info.id, "adapter": info.adapter.name, "frames": len(history.frames)}
    return made_from(Stream, info, info.adapter, history, **own, lost=lost)


def _level(level: summary.Level) -> Level:
    return made_from(
        Level,
        level,
        **_statistics(level, "frame_interval", "cpu_encode", "cpu", "wait", "browser"),
        total=made_from(Total, level.total, partial=level.total_is_partial),
        passes=_passes(level),
        by_type={kind.value: share for kind, share in level.by_type.items()},
    )


def _passes(level: summary.Level) -> list[Pass]:
    return [made_from(Pass, each, each.stats) for each in level.passes]


def _runs(runs: run_summary.RunSummary) -> Runs:
    return Runs(
        **vars(dataclasses.replace(_shape(runs.main), count=runs.count)),
        name=runs.name or None,
        devices=len(runs.streams),
        first=_shape(runs.first),
        shapes=[_shape(shape) for shape in runs.shapes],
        hitches=[_hitch(hitch) for hitch in runs.main.hitches],
    )


def _shape(shape: run_summary.Shape) -> Shape:
    times = _statistics(shape, "wall", "gpu", "cpu", "wait", "browser")
    own = {"count": len(shape.runs), "bound": shape.bound.name.lower()}
    return made_from(Shape, shape, **times, **own, passes=_passes(shape.summary.headline))


def _statistics(source: object, *names: str) -> dict[str, Statistic]:
    return {name: made_from(Statistic, getattr(source, name)) for name in names}


def _hitch(hitch: contents.Hitch) -> Hitch:
    return made_from(Hitch, hitch, frames=[raw.number for raw in hitch.frames])


def _counts(counted: counts.Counts) -> dict[str, Any]:
    inexact = {key: count for key, count in counted.items() if not count.exact}
    bounds = {f"{key}_at_least": count.least for key, count in inexact.items()}
    bounds |= {f"{key}_at_most": c.most for key, c in inexact.items() if math.isfinite(c.most)}
    return {key: count.value for key, count in counted.items()} | bounds


def _errors(faults: list[Fault]) -> Errors:
    def total(kind: str) -> int:
        return sum(fault.count for fault in faults if fault.kind == kind)

    return Errors(
        validation=total("validation"),
        out_of_memory=total("out-of-memory"),
        internal=total("internal"),
        devices_lost=total(DEVICE_LOST),
        messages=faults,
    )
