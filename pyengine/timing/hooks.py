"""The engine's three per-frame hooks: begin, end and resolve."""

import asyncio
import contextlib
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
from pyengine.timing.config import TimingError
from pyengine.timing.ring import DEPTH, QUERY_BYTES, QueryRegion, Readback, Ring

#: As many as the probe times on a page. The queries for them are made when first needed.
MAX_PASSES = 8192
# With the two markers, three frames of this many passes fit one query set.
_USUAL_PASSES = 680

_MARKER_QUERIES = 2


class Plan(Protocol):
    """What the timer needs of the engine's plan."""

    #: One for each pass of a frame, and None for each copy.
    descriptors: list[Js]


class _Timed(NamedTuple):
    """A plan's descriptors for one query region. The plan's own are never changed."""

    descriptors: list[Js]
    #: Each records its marker into an encoder.
    opening: Callable[[Js], None]
    closing: Callable[[Js], None]


class FrameTimer:
    """Times each pass of the engine's frames, and delivers each frame once it is read back."""

    def __init__(
        self, device: Js, ring: Ring, log: CpuLog, deliver: Callable[[RawFrame], None]
    ) -> None:
        self._device = device
        self._ring, self._capacity = ring, _USUAL_PASSES
        #: The smaller ring too, once there is a larger: it may still be reading frames back.
        self._rings = [ring]
        self._growth: asyncio.Task[None] | None = None
        self._log = log
        self._deliver = deliver
        self._timed: WeakKeyDictionary[Plan, dict[QueryRegion, _Timed]] = WeakKeyDictionary()
        self._frame: RawFrame | None = None
        self._slot: tuple[QueryRegion, Readback, _Timed] | None = None
        self._pending: set[int] = set()
        self._recent: deque[RawFrame] = deque(maxlen=2 * DEPTH)

    @classmethod
    async def create(
        cls, device: Js, log: CpuLog, deliver: Callable[[RawFrame], None]
    ) -> "FrameTimer":
        """Returns a timer with its queries and buffers. Raises `TimingError` if they fail."""
        ring = await Ring.create(device, _MARKER_QUERIES + 2 * _USUAL_PASSES)
        return cls(device, ring, log, deliver)

    @property
    def frame_interval_ms(self) -> float | None:
        """The latest frame's time between its markers, worked out only when asked for."""
        validator, interval_ns = Validator(), None
        for frame in sorted(self._recent, key=lambda frame: frame.number):
            interval_ns = validator.check(frame).interval_ns
        return None if interval_ns is None else interval_ns / 1e6

    @property
    def oldest_pending(self) -> int | None:
        """The number of the oldest frame that is still being read back, if there is one."""
        return min(self._pending, default=None)

    def begin(self, encoder: Js, plan: Plan, frame: RawFrame) -> Sequence[Js]:
        """Writes the opening marker, and returns the descriptors to encode the passes with.

        The engine fills in the frame's CPU times before `resolve`.
        """
        self._frame = frame
        if len(frame.passes) > self._capacity and self._growth is None:
            self._growth = asyncio.ensure_future(self._grow())
        readback = self._ring.free_readback()
        if readback is None:
            self._slot = None
            return plan.descriptors
        region = self._ring.next_region()
        by_region = self._timed.get(plan) or self._timed.setdefault(plan, {})
        timed = by_region.get(region) or by_region.setdefault(region, self._prepare(plan, region))
        self._slot = (region, readback, timed)
        timed.opening(encoder)
        return timed.descriptors

    def end(self, encoder: Js) -> None:
        """Writes the closing marker, if this frame is being timed."""
        if self._slot:
            self._slot[2].closing(encoder)

    def resolve(self) -> None:
        """Starts the readback in a submit of its own, so that a fault cannot drop the frame."""
        frame, self._frame = self._frame, None
        if frame is None:
            return
        if self._log.events:
            frame.cpu_events = tuple(self._log.events)
            self._log.events.clear()
        if self._slot is None:
            self._settle(self._ring, frame, LostReason.READBACK_BUSY)
            return
        region, readback, _ = self._slot
        queries = _MARKER_QUERIES + 2 * min(len(frame.passes), self._capacity)
        self._ring.read_back(region, queries, readback, partial(self._settle, self._ring, frame))
        self._pending.add(frame.number)

    def stop(self) -> None:
        """Delivers the frames still being read back as lost. No result follows."""
        for ring in self._rings:
            ring.abandon(LostReason.ABANDONED)
        self._recent.clear()

    def dispose(self, *, device_lost: bool) -> None:
        """Delivers the pending frames as lost, and destroys the queries and buffers."""
        while self._rings:
            self._rings.pop().dispose(
                LostReason.DEVICE_LOST if device_lost else LostReason.ABANDONED
            )
        self._recent.clear()

    async def _grow(self) -> None:
        """Makes a ring with room for more passes.

        Until it is done, or if the GPU refuses, the further passes run untimed and counted.
        """
        with contextlib.suppress(TimingError):
            ring = await Ring.create(self._device, _MARKER_QUERIES + 2 * MAX_PASSES)
            if self._rings:
                self._rings.append(ring)
                self._ring, self._capacity = ring, MAX_PASSES
            else:
                ring.dispose(LostReason.ABANDONED)

    def _prepare(self, plan: Plan, region: QueryRegion) -> _Timed:
        descriptors = [
            self._timed_descriptor(own, region, _MARKER_QUERIES + 2 * index)
            for index, own in enumerate(plan.descriptors[: self._capacity])
        ]
        marker = self._ring.marker
        return _Timed(
            descriptors + plan.descriptors[self._capacity :],
            opening=marker.prepare(marker.descriptor(*region.place(0), at_begin=True)),
            closing=marker.prepare(marker.descriptor(*region.place(1))),
        )

    def _timed_descriptor(self, own: Js, region: QueryRegion, query: int) -> Js:
        if own is not None:
            return bridge.extended(own, timestampWrites=region.pass_writes(query))
        marker = self._ring.marker
        return tuple(
            marker.prepare(marker.descriptor(*region.place(index))) for index in (query, query + 1)
        )

    def _settle(self, ring: Ring, frame: RawFrame, outcome: Sequence[int] | LostReason) -> None:
        self._pending.discard(frame.number)
        if isinstance(outcome, LostReason):
            frame.lost = outcome
        else:
            frame.cpu_read_ms = round(ring.read_at_ms, 3)
            frame.markers = (outcome[0], outcome[1])
            frame.stamps = outcome[_MARKER_QUERIES:]
            if extra := range(len(frame.stamps) // 2, len(frame.passes)):
                frame.stamps = [*frame.stamps, *[0, 0] * len(extra)]
                frame.untimed = dict.fromkeys(extra, LostReason.OVER_CAPACITY)
            size = QUERY_BYTES * len(outcome)
            self._log.add(CpuEventKind.READBACK, "timestamps", frame.cpu_read_ms, size)
        if frame.lost is not LostReason.READBACK_BUSY:
            self._recent.append(frame)
        self._deliver(frame)
