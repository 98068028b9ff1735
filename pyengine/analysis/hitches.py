"""Finds frames far above the recent norm as they arrive, and keeps them with their neighbours."""

import dataclasses
import statistics
from collections import defaultdict, deque
from collections.abc import Sequence

from pyengine.capture.contents import Hitch, HitchSide
from pyengine.capture.model import CpuEvent, CpuEventKind, RawFrame
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.frames.durations import costs_ns, distinct_names, total_ns
from pyengine.frames.validity import CheckedFrame

MAX_HITCHES = 32
NEIGHBOURS = 4

_NORM_FRAMES = 60
_FRAMES_NEEDED = 12
#: This many slow frames in a row are a new norm: the GPU's speed or the work has changed.
_SUSTAINED_FRAMES = 8
_MAX_KEPT_FRAMES = 2 * (_SUSTAINED_FRAMES + NEIGHBOURS)
_MIN_GPU_EXCESS_MS = 0.25
_MIN_CPU_EXCESS_MS = 4.0
#: A new pipeline is compiled behind the page's back, and stalls a frame this soon after.
_EVENT_REACH_FRAMES = 3


class _Norm:
    """The recent values of one quantity."""

    def __init__(self) -> None:
        self._values: deque[float] = deque(maxlen=_NORM_FRAMES)

    def exceeded_by(self, value: float | None, min_excess: float) -> float | None:
        """Adds `value`. Returns the median of those before it, if it is far above them."""
        if value is None:
            return None
        ordered = sorted(self._values)
        self._values.append(value)
        if len(ordered) < _FRAMES_NEEDED:
            return None
        # The upper value keeps work that comes every few frames from counting.
        median, upper = ordered[len(ordered) // 2], ordered[len(ordered) * 7 // 8]
        return median if value > max(2 * median, 1.5 * upper, median + min_excess) else None


class HitchDetector:
    """Slow frames in a row make one hitch, which is listed once a normal frame has followed."""

    def __init__(self) -> None:
        #: Oldest first. A change makes a new list, of new `Hitch` objects where they changed.
        self.hitches: list[Hitch] = []
        self._recent: deque[CheckedFrame] = deque(maxlen=2 * _FRAMES_NEEDED)
        self._before_run: list[RawFrame] = []
        self._neighbours_wanted: dict[int, int] = {}
        self._measuring = self._held = False
        self._forget_norms()

    def note_measurement(self, *, running: bool) -> None:
        """The frames that it records are slowed by GPU Lens, as is the next long wait."""
        self._measuring = running
        self._held |= running

    def _forget_norms(self) -> None:
        self._gpu, self._encode, self._wait = _Norm(), _Norm(), _Norm()
        self._worst: Hitch | None = None
        self._run: list[RawFrame] = []
        self._slow_frames = 0

    def add(self, frame: CheckedFrame, clock_step_ns: int | None) -> bool:
        """Returns whether `hitches` changed."""
        if self._recent and self._recent[-1].raw.work_revision != frame.raw.work_revision:
            self._forget_norms()
        before = self.hitches
        self._extend_neighbours(frame.raw)
        if self._measuring:
            self._recent.append(frame)
            return self.hitches is not before
        found = self._examine(frame, (clock_step_ns or STOCK_CHROME_STEP_NS) / 1e6)
        if found or (self._worst and self._is_still_slow(self._worst, frame)):
            self._lengthen_run(frame.raw, found)
        elif self._worst and (frame.complete or self._worst.side is HitchSide.CPU):
            self._publish(self._worst, frame.raw)
        elif self._worst and len(self._run) < _SUSTAINED_FRAMES:
            # A slow frame often makes the next ones lose their readback, which tells nothing.
            self._run.append(frame.raw)
        self._recent.append(frame)
        return self.hitches is not before

    def _examine(self, frame: CheckedFrame, step_ms: float) -> Hitch | None:
        raw = frame.raw
        total = total_ns(frame.spans, frame.earlier_end_ns) if frame.complete else None
        gpu_ms = None if total is None else total / 1e6
        last = self._recent[-1].raw if self._recent else None
        follows = last is not None and last.number + 1 == raw.number
        wait_ms = raw.cpu_start_ms - last.cpu_start_ms if last and follows else None
        gpu_norm = self._gpu.exceeded_by(gpu_ms, max(_MIN_GPU_EXCESS_MS, 4 * step_ms))
        encode_norm = self._encode.exceeded_by(raw.cpu_encode_ms, _MIN_CPU_EXCESS_MS)
        wait_norm = self._wait.exceeded_by(wait_ms, _MIN_CPU_EXCESS_MS)
        if self._held and wait_norm is not None:
            self._held, wait_norm = False, None
        if gpu_norm is None and encode_norm is None and wait_norm is None:
            return None
        recent = list(self._recent)
        event = _unusual_event([*(checked.raw for checked in recent), raw])
        found = []
        if gpu_ms is not None and gpu_norm is not None:
            grown = _grown_pass(frame, recent)
            found.append(Hitch(raw.number, HitchSide.GPU, gpu_ms, gpu_norm, grown, event))
        if raw.cpu_encode_ms is not None and encode_norm is not None:
            found.append(
                Hitch(raw.number, HitchSide.CPU, raw.cpu_encode_ms, encode_norm, None, event)
            )
        # A long wait with nothing to explain it may be a pause, or a page that draws on demand.
        if event and wait_ms is not None and wait_norm is not None and not (found or self._worst):
            found.append(Hitch(raw.number, HitchSide.CPU, wait_ms, wait_norm, None, event))
        return max(found, key=_excess_ms, default=None)

    @staticmethod
    def _is_still_slow(worst: Hitch, frame: CheckedFrame) -> bool:
        """The norm creeps up during a run of slow frames, so judge by the one it began with."""
        if worst.side is HitchSide.CPU:
            encode_ms = frame.raw.cpu_encode_ms or 0
            return encode_ms > max(2 * worst.norm_ms, worst.norm_ms + _MIN_CPU_EXCESS_MS)
        total = total_ns(frame.spans, frame.earlier_end_ns) if frame.complete else None
        return (total or 0) / 1e6 > max(1.5 * worst.norm_ms, _MIN_GPU_EXCESS_MS)

    def _lengthen_run(self, raw: RawFrame, found: Hitch | None) -> None:
        if not self._worst:
            self._before_run = [checked.raw for checked in self._recent][-NEIGHBOURS:]
        self._run.append(raw)
        self._worst = max(filter(None, (self._worst, found)), key=_excess_ms)
        self._slow_frames += 1
        if self._slow_frames >= _SUSTAINED_FRAMES:
            self._forget_norms()

    def _publish(self, worst: Hitch, after: RawFrame) -> None:
        hitches = list(self.hitches)
        if len(hitches) >= MAX_HITCHES:
            del hitches[min(range(len(hitches)), key=lambda index: _excess_ms(hitches[index]))]
        frames = [*self._before_run, *self._run, after]
        self.hitches = [*hitches, dataclasses.replace(worst, frames=frames)]
        self._neighbours_wanted[worst.frame] = NEIGHBOURS - 1
        self._worst, self._run, self._slow_frames = None, [], 0

    def _extend_neighbours(self, raw: RawFrame) -> None:
        wanted = self._neighbours_wanted
        if wanted:
            self.hitches = [
                dataclasses.replace(hitch, frames=[*hitch.frames, raw])
                if hitch.frame in wanted and len(hitch.frames) < _MAX_KEPT_FRAMES
                else hitch
                for hitch in self.hitches
            ]
            self._neighbours_wanted = {key: left - 1 for key, left in wanted.items() if left > 1}


def _excess_ms(hitch: Hitch) -> float:
    return hitch.time_ms - hitch.norm_ms


def _costs_by_name(frame: CheckedFrame) -> dict[str, int]:
    costs = costs_ns(frame.spans, frame.earlier_end_ns)
    pairs = zip(distinct_names(frame.raw.passes), costs, strict=True)
    return {name: cost for name, cost in pairs if cost is not None}


def _grown_pass(frame: CheckedFrame, recent: Sequence[CheckedFrame]) -> str | None:
    """The pass that has most of the growth, unless the others grew in step with it."""
    history: defaultdict[str, list[int]] = defaultdict(list)
    for earlier in recent:
        for name, cost in _costs_by_name(earlier).items():
            history[name].append(cost)
    costs = _costs_by_name(frame)
    usual = {name: statistics.median(history[name] or [0]) for name in costs}
    name = max(costs, key=lambda name: costs[name] - usual[name])
    rest, usual_rest = sum(costs.values()) - costs[name], sum(usual.values()) - usual[name]
    if costs[name] - usual[name] <= rest - usual_rest:
        return None
    in_step = rest > 2 * usual_rest > 0 and 2 * rest * usual[name] > costs[name] * usual_rest
    return None if in_step else name


def _unusual_event(frames: Sequence[RawFrame]) -> CpuEvent | None:
    """The longest CPU event in the last few frames that the frames before had nothing like."""
    earlier, near = frames[:-_EVENT_REACH_FRAMES], frames[-_EVENT_REACH_FRAMES:]
    unusual = []
    for kind in CpuEventKind:
        usual = [[event for event in raw.cpu_events if event.kind is kind] for raw in earlier]
        usual = usual or [[]]
        usual_ms = statistics.median(sum(e.duration_ms for e in events) for events in usual)
        usual_bytes = statistics.median(sum(e.size_bytes for e in events) for events in usual)
        is_rare = not statistics.median(len(events) for events in usual)
        unusual += [
            event
            for raw in near
            for event in raw.cpu_events
            if event.kind is kind
            and (
                (kind is CpuEventKind.PIPELINE and is_rare)
                or event.size_bytes > max(4 * usual_bytes, 2**16)
                # A readback's duration is a wait that blocks nothing, and any hitch lengthens it.
                or (kind is not CpuEventKind.READBACK and event.duration_ms > 4 * usual_ms + 1)
            )
        ]
    return max(unusual, key=lambda event: (event.duration_ms, event.size_bytes), default=None)
