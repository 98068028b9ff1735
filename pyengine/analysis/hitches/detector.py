"""Finds late frames as they arrive, and keeps them with their neighbours."""

import dataclasses
import math
import statistics
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from pyengine.analysis.hitches.window import REACH_FRAMES, makes_pipelines
from pyengine.capture.contents import Hitch, HitchQuantity, HitchSide
from pyengine.capture.model import CpuEvent, CpuEventKind, RawFrame
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.frames.durations import costs_ns, distinct_names, total_ns
from pyengine.frames.validity import CheckedFrame

MAX_HITCHES = 32
NEIGHBOURS = 4

_NORM_FRAMES = 60
#: The first frames set the norm, and none of them is a hitch.
FRAMES_NEEDED = 12
#: This many slow frames in a row are a new norm: the GPU's speed or the work has changed.
_SUSTAINED_FRAMES = 8
#: Among those, one that takes this many times as long as the others is a hitch all the same.
_FREEZE_RATIO = 2
_MAX_KEPT_FRAMES = 2 * (_SUSTAINED_FRAMES + NEIGHBOURS)
_MIN_GPU_EXCESS_MS = 0.25
_MIN_CPU_EXCESS_MS = 4.0
#: Work that fits between two frames, and in one refresh of a usual display, makes no frame late.
_REFRESH_MS = 1000 / 60
#: Frames end unevenly on the GPU, by up to about a refresh.
_MIN_GPU_GAP_EXCESS_MS = 1.5 * _REFRESH_MS
_GAPS = (HitchQuantity.FRAME_GAP, HitchQuantity.GPU_GAP)

#: A frame's value of each quantity that it has one of, in ms.
_Times = dict[HitchQuantity, float]


class _Norm:
    """The recent values of one quantity."""

    def __init__(self, values: Sequence[float] = ()) -> None:
        self._values = deque(values, maxlen=_NORM_FRAMES)
        self._needed = _SUSTAINED_FRAMES if values else FRAMES_NEEDED

    @property
    def median(self) -> float:
        """The median of the values, which is infinite while there are none."""
        return statistics.median(self._values or [math.inf])

    def exceeded_by(self, value: float, min_excess: float) -> float | None:
        """Adds `value`. Returns the median of those before it, if it is far above them."""
        ordered = sorted(self._values)
        self._values.append(value)
        if len(ordered) < self._needed:
            return None
        # The upper value keeps work that comes every few frames from counting.
        median, upper = ordered[len(ordered) // 2], ordered[len(ordered) * 7 // 8]
        return median if value > max(2 * median, 1.5 * upper, median + min_excess) else None


@dataclass(slots=True)
class _SlowStreak:
    """Slow frames in a row. They are one hitch, unless they turn out to be the new norm."""

    before: list[RawFrame]
    frames: list[RawFrame] = field(default_factory=list)
    #: Of the slow frames, by number.
    times: dict[int, _Times] = field(default_factory=dict)
    found: list[tuple[HitchQuantity, Hitch]] = field(default_factory=list)

    def values(self, quantity: HitchQuantity, without: int | None = None) -> list[float]:
        others = (times for number, times in self.times.items() if number != without)
        return [times[quantity] for times in others if quantity in times]

    def worst(self) -> Hitch:
        return self._with_frames(max((hitch for _, hitch in self.found), key=_excess_ms))

    def freeze(self) -> Hitch | None:
        """The worst frame that is far above even the other slow ones, and so is no new norm."""
        freezes = [
            hitch
            for quantity, hitch in self.found
            if (others := self.values(quantity, hitch.frame))
            and hitch.time_ms > _FREEZE_RATIO * statistics.median(others)
        ]
        return self._with_frames(max(freezes, key=_excess_ms)) if freezes else None

    def is_continued_by(self, times: _Times) -> bool:
        """Returns whether a frame is slow too, by the norm from before these slow frames."""
        for quantity, hitch in self.found:
            if quantity is HitchQuantity.GPU_TOTAL:
                slow_ms = max(1.5 * hitch.norm_ms, _MIN_GPU_EXCESS_MS)
            else:
                slow_ms = max(2 * hitch.norm_ms, hitch.norm_ms + _MIN_CPU_EXCESS_MS)
            if times.get(quantity, 0) > slow_ms:
                return True
        return False

    def _with_frames(self, hitch: Hitch) -> Hitch:
        return dataclasses.replace(hitch, frames=[*self.before, *self.frames])


class HitchDetector:
    """Watches one stream. Slow frames in a row make one hitch, once a faster one follows."""

    def __init__(self, *, animated: bool = True) -> None:
        """Unless `animated`, the frames are runs, for each of which someone waits."""
        self._animated = animated
        #: Oldest first. A change makes a new list, of new `Hitch` objects where they changed.
        self.hitches: list[Hitch] = []
        #: Without the freeze of a streak that is still going on.
        self._settled: list[Hitch] = []
        self._recent: deque[CheckedFrame] = deque(maxlen=2 * FRAMES_NEEDED)
        #: How far the CPU or the GPU was above its norm in each of the last few frames.
        self._recent_excess_ms: deque[float] = deque(maxlen=REACH_FRAMES + 1)
        self._norms: defaultdict[HitchQuantity, _Norm] = defaultdict(_Norm)
        self._streak: _SlowStreak | None = None
        self._neighbours_wanted: dict[int, int] = {}
        self._measuring = self._held = False

    def note_measurement(self, *, running: bool) -> None:
        """Notes that a replay is running or has ended. The delays it causes are no hitches."""
        self._measuring = running
        self._held |= running

    def add(self, frame: CheckedFrame, clock_step_ns: int | None) -> bool:
        """Examines the next frame, and returns whether `hitches` changed."""
        self._extend_neighbours(frame.raw)
        if self._recent and self._recent[-1].raw.work_revision != frame.raw.work_revision:
            self._end_streak(self._streak.freeze() if self._streak else None)
            self._norms.clear()
        if not self._measuring:
            self._follow(frame, (clock_step_ns or STOCK_CHROME_STEP_NS) / 1e6)
        self._recent.append(frame)
        freeze = self._streak.freeze() if self._streak else None
        before, self.hitches = self.hitches, _with(self._settled, freeze)
        return self.hitches is not before

    def _follow(self, frame: CheckedFrame, step_ms: float) -> None:
        raw, times, streak = frame.raw, self._times(frame), self._streak
        found = self._examine(frame, times, step_ms)
        if found or (streak and streak.is_continued_by(times)):
            streak = self._streak = streak or _SlowStreak(
                [each.raw for each in self._recent][-NEIGHBOURS:]
            )
            streak.frames.append(raw)
            streak.times[raw.number] = times
            streak.found += found
            if len(streak.times) >= _SUSTAINED_FRAMES:
                self._end_streak(streak.freeze())
                self._norms.update({each: _Norm(streak.values(each)) for each in HitchQuantity})
        elif streak and (frame.complete or streak.worst().side is HitchSide.CPU):
            streak.frames.append(raw)
            self._end_streak(streak.worst())
        elif streak and len(streak.frames) < _SUSTAINED_FRAMES:
            # A slow frame often makes the next ones lose their readback, which tells nothing.
            streak.frames.append(raw)

    def _times(self, frame: CheckedFrame) -> _Times:
        raw, last = frame.raw, self._recent[-1].raw if self._recent else None
        total = total_ns(frame.spans, frame.earlier_end_ns) if frame.complete else None
        times: _Times = {} if total is None else {HitchQuantity.GPU_TOTAL: total / 1e6}
        if raw.cpu_work_ms is not None:
            times[HitchQuantity.CPU_TIME] = raw.cpu_work_ms
        if last and last.number + 1 == raw.number:
            times[HitchQuantity.FRAME_GAP] = raw.cpu_start_ms - last.cpu_start_ms
            before, extent = self._recent[-1].extent, frame.extent
            if before and extent and self._is_shown(raw):
                times[HitchQuantity.GPU_GAP] = (extent[1] - before[1]) / 1e6
        return times

    def _is_shown(self, raw: RawFrame) -> bool:
        return self._animated and not raw.submit

    def _examine(
        self, frame: CheckedFrame, times: _Times, step_ms: float
    ) -> list[tuple[HitchQuantity, Hitch]]:
        """Returns a hitch for each quantity of the frame that is far above its norm."""
        gpu, gap = HitchQuantity.GPU_TOTAL, HitchQuantity.FRAME_GAP
        norms = self._exceeded_norms(frame.raw, times, step_ms)
        excesses_ms = [times[each] - norms[each] for each in norms if each is not gap]
        self._recent_excess_ms.append(max(excesses_ms, default=0))
        if not norms:
            return []
        recent = list(self._recent)
        event = _unusual_event([*(checked.raw for checked in recent), frame.raw])
        if gap in norms and not self._is_own_hitch(frame.raw, times[gap] - norms[gap], event):
            del norms[gap]
        found = []
        for quantity, norm_ms in norms.items():
            is_gap = quantity is HitchQuantity.GPU_GAP
            side = HitchSide.GPU if quantity is gpu or is_gap else HitchSide.CPU
            grown = _grown_pass(frame, recent) if quantity is gpu else None
            hitch = Hitch(frame.raw.number, side, times[quantity], norm_ms, grown, event)
            found.append((quantity, dataclasses.replace(hitch, is_gap=is_gap)))
        return found

    def _exceeded_norms(self, raw: RawFrame, times: _Times, step_ms: float) -> _Times:
        """Returns the norm of each quantity that is far enough above it to make the frame late."""
        least_ms = dict.fromkeys(HitchQuantity, _MIN_CPU_EXCESS_MS)
        least_ms[HitchQuantity.GPU_GAP] = _MIN_GPU_GAP_EXCESS_MS
        if not self._is_shown(raw):
            least_ms[HitchQuantity.GPU_TOTAL] = max(_MIN_GPU_EXCESS_MS, 4 * step_ms)
        norms = {
            quantity: norm_ms
            for quantity, ms in times.items()
            if (norm_ms := self._norms[quantity].exceeded_by(ms, least_ms[quantity])) is not None
        }
        if norms and self._is_shown(raw):
            room_ms = min(_REFRESH_MS, self._norms[HitchQuantity.FRAME_GAP].median)
            norms = {each: ms for each, ms in norms.items() if times[each] > room_ms}
        if HitchQuantity.GPU_GAP in norms and not self._was_held_up(raw, times, norms):
            del norms[HitchQuantity.GPU_GAP]
        return norms

    def _was_held_up(self, raw: RawFrame, times: _Times, norms: _Times) -> bool:
        """Whether a frame ended late on the GPU, though it began on time and was not slow."""
        gpu_gap = HitchQuantity.GPU_GAP
        if self._held or raw.recorded_for_replay or self._recent[-1].raw.recorded_for_replay:
            return False
        others_ms = sum(times[each] - norms[each] for each in norms if each not in _GAPS)
        others_ms += max(0, times[HitchQuantity.FRAME_GAP] - norms[gpu_gap]) + raw.cpu_idle_ms
        return 2 * others_ms < times[gpu_gap] - norms[gpu_gap]

    def _is_own_hitch(self, raw: RawFrame, excess_ms: float, event: CpuEvent | None) -> bool:
        """Whether the long gap before `raw` is neither a pause nor the effect of a slow frame."""
        held, self._held = self._held, False
        last = self._recent[-1].raw
        if held or last.recorded_for_replay or excess_ms <= 2 * max(self._recent_excess_ms):
            return False
        # With nothing to explain it, the page may be hidden, or draw on demand.
        return bool(event) or 2 * (raw.overdue_ms + last.cpu_wait_ms) > excess_ms

    def _end_streak(self, hitch: Hitch | None) -> None:
        self._streak = None
        self._settled = _with(self._settled, hitch)
        if hitch:
            self._neighbours_wanted[hitch.frame] = NEIGHBOURS - 1

    def _extend_neighbours(self, raw: RawFrame) -> None:
        wanted = self._neighbours_wanted
        if wanted:
            self._settled = [
                dataclasses.replace(hitch, frames=[*hitch.frames, raw])
                if hitch.frame in wanted and len(hitch.frames) < _MAX_KEPT_FRAMES
                else hitch
                for hitch in self._settled
            ]
            self._neighbours_wanted = {key: left - 1 for key, left in wanted.items() if left > 1}


def _with(hitches: list[Hitch], new: Hitch | None) -> list[Hitch]:
    """A longer list, in which the mildest has made room if need be. With no `new`, the same."""
    if new is None:
        return hitches
    if hitches and _share_a_compile(hitches[-1], new):
        if new.late_ms <= hitches[-1].late_ms:
            return hitches
        # A frame's own JavaScript does not wait for an earlier frame's compile.
        if new.quantity is not HitchQuantity.CPU_TIME:
            return [*hitches[:-1], new]
    mildest = min(hitches, key=_excess_ms) if len(hitches) >= MAX_HITCHES else None
    return [*(hitch for hitch in hitches if hitch is not mildest), new]


def _share_a_compile(earlier: Hitch, later: Hitch) -> bool:
    """Whether all the new pipelines that can have held the later one up came before the earlier."""
    near = (raw for raw in later.frames if 0 <= later.frame - raw.number <= REACH_FRAMES)
    made = [raw.number for raw in near if makes_pipelines(raw)]
    return bool(made) and max(made) <= earlier.frame


def _excess_ms(hitch: Hitch) -> float:
    return hitch.late_ms


def costs_by_name(frame: CheckedFrame) -> dict[str, int]:
    """Returns the cost of each timed pass, in nanoseconds."""
    costs = costs_ns(frame.spans, frame.earlier_end_ns)
    pairs = zip(distinct_names(frame.raw.passes), costs, strict=True)
    return {name: cost for name, cost in pairs if cost is not None}


def _grown_pass(frame: CheckedFrame, recent: Sequence[CheckedFrame]) -> str | None:
    """The pass that has most of the growth, unless the others grew in step with it."""
    history: defaultdict[str, list[int]] = defaultdict(list)
    for earlier in recent:
        for name, cost in costs_by_name(earlier).items():
            history[name].append(cost)
    costs = costs_by_name(frame)
    usual = {name: statistics.median(history[name] or [0]) for name in costs}
    name = max(costs, key=lambda name: costs[name] - usual[name])
    rest, usual_rest = sum(costs.values()) - costs[name], sum(usual.values()) - usual[name]
    if costs[name] - usual[name] <= rest - usual_rest:
        return None
    in_step = rest > 2 * usual_rest > 0 and 2 * rest * usual[name] > costs[name] * usual_rest
    return None if in_step else name


def _unusual_event(frames: Sequence[RawFrame]) -> CpuEvent | None:
    """The longest CPU event in the last few frames that the frames before had nothing like."""
    earlier, near = frames[:-REACH_FRAMES], frames[-REACH_FRAMES:]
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
