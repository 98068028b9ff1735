"""What `TimingManager` returns. A time that was not measured is None."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pyengine.capture.model import LostReason, PassType
from pyengine.frames.durations import costs_ns, distinct_names, total_ns
from pyengine.frames.validity import CheckedFrame


@dataclass(frozen=True, slots=True)
class PassTiming:
    """One pass's timestamps and times in one frame, or the reason that it has none."""

    name: str
    type: PassType
    start_ns: int | None
    end_ns: int | None
    #: The end minus the start. Passes that overlap both get the shared time.
    duration_ms: float | None
    #: The duration without what it shares with earlier passes, those of earlier frames included.
    cost_ms: float | None
    lost: LostReason | None


@dataclass(frozen=True, slots=True)
class Breakdown:
    """Costs in milliseconds. A second pass named `blur` is listed as `blur #2`."""

    by_name: dict[str, float]
    by_type: dict[PassType, float]


@dataclass(frozen=True, slots=True)
class FrameTiming:
    """One frame's GPU times: the total, and each pass's."""

    frame_number: int
    #: The length of the union of the timed passes, from where earlier frames ended.
    total_ms: float
    passes: tuple[PassTiming, ...]
    breakdown: Breakdown
    #: When the result was read, in milliseconds of `time.perf_counter()`.
    timestamp: float
    #: False if a pass has no time, and so is missing from the total.
    complete: bool


@dataclass(frozen=True, slots=True)
class AverageTiming:
    """Means over frames. `by_name` is per time that a pass ran, and the rest per frame."""

    frame_count: int
    total_ms: float
    breakdown: Breakdown
    #: False if no frame was complete, so that the total and `by_type` leave some passes out.
    complete: bool


def frame_timing(checked: CheckedFrame, frame_number: int, read_ms: float) -> FrameTiming | None:
    """Returns the result of a checked frame, or None if no pass has a time."""
    spans = checked.spans
    total = total_ns(spans, checked.earlier_end_ns)
    if total is None:
        return None
    infos = checked.raw.passes
    passes = []
    breakdown = Breakdown({}, {})
    costs = costs_ns(spans, checked.earlier_end_ns)
    rows = zip(infos, distinct_names(infos), spans, costs, strict=True)
    for index, (info, name, span, cost) in enumerate(rows):
        if span is None or cost is None:
            lost = checked.lost[index]
            passes.append(PassTiming(info.name, info.type, None, None, None, None, lost))
            continue
        duration_ms, cost_ms = (span[1] - span[0]) / 1e6, cost / 1e6
        passes.append(PassTiming(info.name, info.type, *span, duration_ms, cost_ms, None))
        breakdown.by_name[name] = cost_ms
        breakdown.by_type[info.type] = breakdown.by_type.get(info.type, 0.0) + cost_ms
    return FrameTiming(
        frame_number, total / 1e6, tuple(passes), breakdown, read_ms, checked.complete
    )


def average_timing(frames: Sequence[FrameTiming]) -> AverageTiming | None:
    """Returns the means of these results, or None if there are none."""
    if not frames:
        return None
    samples: defaultdict[str, list[float]] = defaultdict(list)
    for frame in frames:
        for name, cost_ms in frame.breakdown.by_name.items():
            samples[name].append(cost_ms)
    # A lost pass would count as 0 in its frame's total.
    whole = [frame for frame in frames if frame.complete] or frames
    by_type: defaultdict[PassType, float] = defaultdict(float)
    for frame in whole:
        for pass_type, cost_ms in frame.breakdown.by_type.items():
            by_type[pass_type] += cost_ms / len(whole)
    return AverageTiming(
        frame_count=len(frames),
        total_ms=sum(frame.total_ms for frame in whole) / len(whole),
        breakdown=Breakdown(
            {name: sum(costs) / len(costs) for name, costs in samples.items()}, dict(by_type)
        ),
        complete=whole[0].complete,
    )
