"""The engine's three per-frame hooks: begin, end and resolve."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

from pyengine.capture.model import CpuEventKind, LostReason, RawFrame
from pyengine.frames.validity import Validator
from pyengine.gpu import bridge
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import CpuLog
from pyengine.timing.ring import DEPTH, QUERY_BYTES, QueryRegion, Readback, Ring

#: With the two markers, three frames of this many passes fit one query set.
MAX_PASSES = 680

_MARKER_QUERIES = 2


class Plan(Protocol):
    #: One for each pass of a frame, and None for each copy.
    descriptors: list[Js]


class _Timed(NamedTuple):
    """A plan's descriptors for one query region. The plan's own are never changed."""

    descriptors: list[Js]
    opening: Js
    closing: Js


class FrameTimer:
    def __init__(
        self, device: Js, ring: Ring, log: CpuLog, deliver: Callable[[RawFrame], None]
    ) -> None:
        self._device = device
        self._queue = device.queue
        self._ring = ring
        self._log = log
        self._deliver = deliver
        self._command_buffers = bridge.to_js([None])
        self._timed: WeakKeyDictionary[Plan, dict[QueryRegion, _Timed]] = WeakKeyDictionary()
        self._frame: RawFrame | None = None
        self._slot: tuple[QueryRegion, Readback, _Timed] | None = None
        self._pending: set[int] = set()
        self._recent: deque[RawFrame] = deque(maxlen=2 * DEPTH)

    @classmethod
    async def create(
        cls, device: Js, log: CpuLog, deliver: Callable[[RawFrame], None]
    ) -> "FrameTimer":
        ring = await Ring.create(device, _MARKER_QUERIES + 2 * MAX_PASSES)
        return cls(device, ring, log, deliver)

    @property
    def frame_interval_ms(self) -> float | None:
        """Checked when asked for, so that frames nobody asks about cost nothing."""
        validator, interval_ns = Validator(), None
        for frame in sorted(self._recent, key=lambda frame: frame.number):
            interval_ns = validator.check(frame).interval_ns
        return None if interval_ns is None else interval_ns / 1e6

    @property
    def oldest_pending(self) -> int | None:
        return min(self._pending, default=None)

    def begin(self, encoder: Js, plan: Plan, frame: RawFrame) -> Sequence[Js]:
        """The descriptors to encode. The engine fills in the frame's CPU times before `resolve`."""
        self._frame = frame
        readback = self._ring.free_readback()
        if readback is None:
            self._slot = None
            return plan.descriptors
        region = self._ring.next_region()
        by_region = self._timed.setdefault(plan, {})
        timed = by_region.get(region) or by_region.setdefault(region, self._prepare(plan, region))
        self._slot = (region, readback, timed)
        self._ring.marker.write(encoder, timed.opening)
        return timed.descriptors

    def end(self, encoder: Js) -> None:
        if self._slot:
            self._ring.marker.write(encoder, self._slot[2].closing)

    def resolve(self) -> None:
        """Uses an encoder and a submit of its own, so that a fault here cannot drop the frame."""
        frame, self._frame = self._frame, None
        if frame is None:
            return
        if self._log.events:
            frame.cpu_events = tuple(self._log.events)
            self._log.events.clear()
        if self._slot is None:
            self._settle(frame, LostReason.READBACK_BUSY)
            return
        region, readback, _ = self._slot
        queries = _MARKER_QUERIES + 2 * min(len(frame.passes), MAX_PASSES)
        encoder = self._device.createCommandEncoder()
        self._ring.resolve(encoder, region, queries)
        self._ring.copy(encoder, region, queries, readback, partial(self._settle, frame))
        self._pending.add(frame.number)
        self._command_buffers[0] = encoder.finish()
        self._queue.submit(self._command_buffers)
        self._ring.map(readback)

    def stop(self) -> None:
        """The frames still being read back are handed over as lost, and no result follows."""
        self._ring.abandon(LostReason.ABANDONED)
        self._recent.clear()

    def dispose(self, *, device_lost: bool) -> None:
        self._ring.dispose(LostReason.DEVICE_LOST if device_lost else LostReason.ABANDONED)
        self._recent.clear()

    def _prepare(self, plan: Plan, region: QueryRegion) -> _Timed:
        descriptors = [
            self._timed_descriptor(own, region, _MARKER_QUERIES + 2 * index)
            for index, own in enumerate(plan.descriptors[:MAX_PASSES])
        ]
        marker, first = self._ring.marker, region.first_query
        return _Timed(
            descriptors + plan.descriptors[MAX_PASSES:],
            opening=marker.descriptor(region.query_set, first, at_begin=True),
            closing=marker.descriptor(region.query_set, first + 1),
        )

    def _timed_descriptor(self, own: Js, region: QueryRegion, query: int) -> Js:
        if own is not None:
            return bridge.extended(own, timestampWrites=region.pass_writes(query))
        marker, first = self._ring.marker, region.first_query + query
        return tuple(
            partial(marker.write, descriptor=marker.descriptor(region.query_set, index))
            for index in (first, first + 1)
        )

    def _settle(self, frame: RawFrame, outcome: Sequence[int] | LostReason) -> None:
        self._pending.discard(frame.number)
        if isinstance(outcome, LostReason):
            frame.lost = outcome
        else:
            frame.cpu_read_ms = round(self._ring.read_at_ms, 3)
            frame.markers = (outcome[0], outcome[1])
            frame.stamps = outcome[_MARKER_QUERIES:]
            if extra := range(MAX_PASSES, len(frame.passes)):
                frame.stamps = [*frame.stamps, *[0, 0] * len(extra)]
                frame.untimed = dict.fromkeys(extra, LostReason.OVER_CAPACITY)
            size = QUERY_BYTES * len(outcome)
            self._log.add(CpuEventKind.READBACK, "timestamps", frame.cpu_read_ms, size)
        if frame.lost is not LostReason.READBACK_BUSY:
            self._recent.append(frame)
        self._deliver(frame)
