"""Per-pass GPU timing for any Pyodide program, on any device."""

import asyncio
import contextlib
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from pyengine.capture.model import LostReason, PassInfo, PassType, RawFrame
from pyengine.frames.validity import Validator
from pyengine.gpu import bridge
from pyengine.gpu.adapter import TIMESTAMP_FEATURE
from pyengine.gpu.bridge import Js, now_ms
from pyengine.timing.config import TimingConfig, TimingError, TimingStatus
from pyengine.timing.history import History
from pyengine.timing.results import AverageTiming, FrameTiming, average_timing
from pyengine.timing.ring import DEPTH, QueryRegion, Readback, Ring

_IDLE_S = 0.1
_IDLE_TRIES = 8


@dataclass(slots=True, eq=False)
class _Frame:
    number: int
    raw: RawFrame
    #: None if the frame runs untimed.
    region: QueryRegion | None
    passes: list[PassInfo] = field(default_factory=list)
    untimed: dict[int, LostReason] = field(default_factory=dict)
    queries: int = 0
    open_pass: bool = False
    ended: bool = False
    readback: Readback | None = None
    result: FrameTiming | None = None


class TimingManager:
    """Times the passes of any Pyodide program.

    In each frame call `begin_frame`, encode the passes, call `end_frame` and `copy_for_readback`,
    and submit before you begin the next. Whenever `is_enabled` is false after `initialize`, every
    call still works and the passes run untimed.
    """

    def __init__(self, config: TimingConfig | None = None) -> None:
        self._config = config or TimingConfig()
        self._status = TimingStatus.UNINITIALIZED
        self._status_detail = ""
        self._ring: Ring | None = None
        self._history = History(self._config.max_history_size)
        self._frame: _Frame | None = None
        self._last: _Frame | None = None
        self._frames_begun = self._generation = 0
        self._newest_ns = 0
        self._watcher: asyncio.Task[None] | None = None

    async def initialize(self, device: Js) -> bool:
        """Makes the queries, and keeps any history. If False, `status_detail` says why."""
        self.dispose()
        generation = self._generation
        if not device.features.has(TIMESTAMP_FEATURE):
            detail = f"Ask for '{TIMESTAMP_FEATURE}' in requestDevice()'s requiredFeatures."
            self._stop(TimingStatus.UNSUPPORTED, f"The device has no timestamps. {detail}")
            return False
        self._status, self._status_detail = TimingStatus.UNINITIALIZED, ""
        try:
            ring = await Ring.create(device, 2 * self._config.max_passes_per_frame)
        except TimingError as error:
            if generation == self._generation:
                self._stop(TimingStatus.FAILED, f"Timing is off: {error}")
            return False
        if generation != self._generation:
            ring.dispose(LostReason.ABANDONED)
            return False
        self._ring, self._status = ring, TimingStatus.READY
        self._history.validator, self._newest_ns = Validator(), 0
        device.lost.then(partial(_on_loss, weakref.ref(self), generation))
        return True

    @property
    def is_enabled(self) -> bool:
        """Whether passes are being timed."""
        return self._ring is not None

    @property
    def status(self) -> TimingStatus:
        """Whether timing is ready and, if it is not, why."""
        return self._status

    @property
    def status_detail(self) -> str:
        """A sentence that explains `status`. Empty while timing is ready or uninitialized."""
        return self._status_detail

    @property
    def lost(self) -> dict[LostReason, int]:
        """How many frames and passes got no time, by reason."""
        return dict(self._history.lost)

    @property
    def clock_step_ns(self) -> int | None:
        """The step of the GPU's clock. None until enough timestamps have been read."""
        return self._history.validator.clock_step_ns

    @property
    def query_set(self) -> Js:
        """The set that this frame's indices belong to. Above 682 passes it changes each frame."""
        if self._frame and self._frame.region:
            return self._frame.region.query_set
        return self._ring.regions[0].query_set if self._ring else None

    def begin_frame(self, frame_number: int | None = None) -> None:
        """Opens a frame, numbered from 0 by default. The frame before must be finished."""
        if not self._generation:
            raise TimingError("Timing is not initialized. Call `await initialize(device)` first.")
        if unfinished := self._frame:
            # Dropped, so that one exception in the caller's frame does not fail all later ones.
            self._frame = None
            if self._ring and unfinished.passes:
                self._settle(unfinished, LostReason.ABANDONED)
            missing = "copy_for_readback()" if unfinished.ended else "end_frame()"
            raise TimingError(
                f"Frame {unfinished.number} was never finished, and is dropped. "
                f"Call {missing} before the next begin_frame()."
            )
        if self._config.auto_readback:
            self._start_maps()
        ring = self._ring
        region = ring.next_region() if ring and ring.free_readback() else None
        raw = RawFrame(self._frames_begun, (), (), now_ms())
        self._frame = _Frame(raw.number if frame_number is None else frame_number, raw, region)
        self._frames_begun += 1

    def get_pass_start_query_index(
        self, name: str, type: PassType | str = PassType.UNKNOWN
    ) -> int | None:
        """Opens a pass and returns its first query. If None, leave out `timestampWrites`."""
        frame = self._add_pass(name, type)
        frame.open_pass = True
        if frame.region is None:
            return None
        if frame.queries >= 2 * self._config.max_passes_per_frame:
            frame.untimed[len(frame.passes) - 1] = LostReason.OVER_CAPACITY
            return None
        frame.queries += 2
        return frame.region.first_query + frame.queries - 2

    def get_pass_end_query_index(self) -> int | None:
        """Closes the open pass and returns its last query, or None if it is not timed."""
        frame = self._open_frame("get_pass_end_query_index()")
        if not frame.open_pass:
            raise TimingError("No pass is open. Call get_pass_start_query_index() first.")
        frame.open_pass = False
        if frame.region is None or len(frame.passes) - 1 in frame.untimed:
            return None
        return frame.region.first_query + frame.queries - 1

    def timed(self, descriptor: Js, name: str, type: PassType | str = PassType.UNKNOWN) -> Js:
        """A copy of a pass descriptor (a dict, a JavaScript object or None) that times the pass."""
        converted = bridge.to_js({} if descriptor is None else descriptor)
        if not bridge.is_missing(getattr(converted, "timestampWrites", None)):
            frame = self._add_pass(name, type)
            frame.untimed[len(frame.passes) - 1] = LostReason.OWN_QUERIES
            return converted
        self.get_pass_start_query_index(name, type)
        frame = self._open_frame("timed()")
        if self.get_pass_end_query_index() is None or frame.region is None:
            return converted
        writes = frame.region.pass_writes(frame.queries - 2)
        return bridge.extended(converted, timestampWrites=writes)

    def write_timestamp(self, encoder: Js, index: int | None) -> None:
        """Record a marker pass that writes query `index`. Two of them time a copy."""
        frame = self._open_frame("write_timestamp()")
        if index is None or self._ring is None:
            return
        if frame.region is None or not 0 <= index - frame.region.first_query < frame.queries:
            raise TimingError(
                f"Query {index} is not this frame's. Take the index from "
                "get_pass_start_query_index() or get_pass_end_query_index()."
            )
        marker = self._ring.marker
        marker.write(encoder, marker.descriptor(frame.region.query_set, index))

    def end_frame(self, encoder: Js) -> None:
        """Record the resolve of this frame's queries into `encoder`."""
        frame = self._open_frame("end_frame()")
        if frame.open_pass:
            raise TimingError(
                f"Pass '{frame.passes[-1].name}' is still open. "
                "Call get_pass_end_query_index() before end_frame()."
            )
        frame.ended = True
        if self._ring and frame.region and frame.queries:
            self._ring.resolve(encoder, frame.region, frame.queries)

    def copy_for_readback(self, encoder: Js, buffer_index: int | None = None) -> None:
        """Record the copy into a free mappable buffer, or into buffer 0, 1 or 2 if one is named."""
        if buffer_index is not None and buffer_index not in range(DEPTH):
            raise TimingError(f"buffer_index is {buffer_index!r}. Use 0, 1, 2, or None for any.")
        frame = self._frame
        if frame is None or not frame.ended:
            raise TimingError("There is nothing to copy. Call end_frame(encoder) first.")
        self._frame, self._last = None, frame
        ring = self._ring
        if ring is None or not frame.passes:
            return
        readback = ring.free_readback() if buffer_index is None else ring.readbacks[buffer_index]
        if frame.region and not frame.queries:
            self._settle(frame, ())
        elif frame.region is None or readback is None or readback.size:
            self._settle(frame, LostReason.READBACK_BUSY)
        else:
            frame.readback = readback
            ring.copy(encoder, frame.region, frame.queries, readback, partial(self._settle, frame))
            if self._config.auto_readback and self._watcher is None:
                self._watcher = asyncio.ensure_future(self._read_when_idle())

    async def read_results(self) -> FrameTiming | None:
        """Waits for the last copied frame's result, if it has one. Call it after your submit."""
        frame = self._last
        self._start_maps()
        if self._ring and (maps := [r.mapping for r in self._ring.readbacks if r.mapping]):
            await asyncio.wait(maps)
        return frame.result if frame else None

    def get_latest_timing(self) -> FrameTiming | None:
        """Returns the newest frame's result, or None if there is none yet."""
        return self._history.frames[-1] if self._history.frames else None

    def get_history(self) -> list[FrameTiming]:
        """Returns the results that are kept, oldest first."""
        return list(self._history.frames)

    def get_average_timing(self, frame_count: int | None = None) -> AverageTiming | None:
        """Means over the last `frame_count` results, or over the whole history."""
        if frame_count is not None and frame_count < 1:
            raise TimingError(f"frame_count is {frame_count}. Ask for 1 frame or more.")
        return average_timing(self._history.frames[-(frame_count or 0) :])

    def dispose(self) -> None:
        """Free the GPU objects. The history stays, and `initialize` may be called again."""
        self._stop(TimingStatus.DISPOSED, "dispose() was called.")

    def _stop(self, status: TimingStatus, detail: str) -> None:
        self._generation += 1
        self._status, self._status_detail = status, detail
        ring, self._ring = self._ring, None
        if ring is None:
            return
        lost = status is TimingStatus.DEVICE_LOST
        reason = LostReason.DEVICE_LOST if lost else LostReason.ABANDONED
        in_use = any(r.size and not r.mapping for r in ring.readbacks)
        if frame := self._frame:
            in_use |= frame.queries > 0
            if frame.passes:
                self._settle(frame, reason)
            frame.region = None
        ring.dispose(reason, in_use=in_use and not lost)

    def _open_frame(self, call: str) -> _Frame:
        if self._frame is None or self._frame.ended:
            raise TimingError(f"{call} needs an open frame. Call begin_frame() first.")
        return self._frame

    def _add_pass(self, name: str, pass_type: PassType | str) -> _Frame:
        frame = self._open_frame(f"Pass '{name}'")
        if frame.open_pass:
            raise TimingError(
                f"Pass '{name}' began while '{frame.passes[-1].name}' was still open. "
                "Call get_pass_end_query_index() first."
            )
        try:
            frame.passes.append(PassInfo(str(name), PassType(pass_type)))
        except ValueError:
            known = ", ".join(PassType)
            raise TimingError(f"'{pass_type}' is not a pass type. Use one of: {known}.") from None
        return frame

    def _start_maps(self) -> None:
        if self._ring:
            for readback in self._ring.readbacks:
                if readback.size and not readback.mapping:
                    self._ring.map(readback)

    async def _read_when_idle(self) -> None:
        """Read the last frame of a loop that has stopped, when no `begin_frame` comes to do it.

        Whether that frame was submitted is unknown, and mapping its buffer too early would make
        WebGPU drop it. So this looks at a copy, until the copy shows new timestamps.
        """
        tries = 0
        while tries < _IDLE_TRIES and (frame := self._unmapped_frame()):
            await asyncio.sleep(_IDLE_S * 2**tries)
            tries = tries + 1 if frame is self._last else 0
            if frame is self._unmapped_frame() and self._ring and frame.region:
                with contextlib.suppress(Exception):  # Device loss, which `_on_loss` reports.
                    stamps = await self._ring.peek(frame.region, frame.queries)
                    fresh = max(stamps) > self._newest_ns and frame is self._unmapped_frame()
                    if fresh and frame.readback:
                        frame.readback.size = 0
                        frame.readback.finish(stamps)
        self._watcher = None

    def _unmapped_frame(self) -> _Frame | None:
        frame = self._last
        return frame if frame and frame.readback and not frame.readback.mapping else None

    def _settle(self, frame: _Frame, outcome: Sequence[int] | LostReason) -> None:
        raw = frame.raw
        raw.passes, frame.readback = tuple(frame.passes), None
        if isinstance(outcome, LostReason):
            raw.lost = outcome
        else:
            stamps = list(outcome)
            self._newest_ns = max([self._newest_ns, *stamps])
            for index in frame.untimed:
                stamps[2 * index : 2 * index] = (0, 0)
            raw.stamps, raw.untimed, raw.cpu_read_ms = stamps, frame.untimed, now_ms()
        frame.result = self._history.add(raw, frame.number)


def _on_loss(reference: "weakref.ref[TimingManager]", generation: int, info: Js) -> None:
    manager = reference()
    if manager and manager._generation == generation:
        manager._stop(TimingStatus.DEVICE_LOST, f"The device was lost: {info.message}")
