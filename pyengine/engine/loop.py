"""Paces frames: one for each animation frame, and never more than the GPU keeps up with."""

import asyncio
from collections.abc import Callable

from pyengine.gpu import bridge
from pyengine.gpu.bridge import Js

# One on the GPU and one queued. That also leaves one of the three readback buffers to spare.
MAX_FRAMES_IN_FLIGHT = 2


class FrameLoop:
    """Calls `draw` for each frame. That returns a promise of the GPU's work, or None."""

    def __init__(self, draw: Callable[[], Js]) -> None:
        self.paused = False
        #: Stops frames like `paused`, but for the engine's own reasons, so steps wait too.
        self.held = False
        #: If False, a frame follows as soon as one is done, without waiting for the display.
        self.paced = True
        self._draw = draw
        self._step = False
        self._in_flight: set[asyncio.Future[object]] = set()
        self._scope = bridge.global_scope()
        self._callback = bridge.callback(self._tick)
        self._request: int | None = None

    def step(self) -> None:
        """Asks for one more frame, even while paused."""
        self._step = True
        self.wake()

    def wake(self) -> None:
        """Requests an animation frame if one is due. Call it after a pause or a hold ends."""
        if self._request is None and self._wanted:
            self._request = self._scope.requestAnimationFrame(self._callback)

    async def drained(self) -> None:
        """Waits until the GPU has finished every frame in flight."""
        if self._in_flight:
            await asyncio.wait(self._in_flight)

    def forget_frames(self) -> None:
        """Stops counting the frames in flight, which a lost device may never finish."""
        self._in_flight.clear()

    def close(self) -> None:
        """Ends the loop for good, and frees its JavaScript callback."""
        self.held = True
        if self._request is not None:
            self._scope.cancelAnimationFrame(self._request)
        self._callback.destroy()

    @property
    def _wanted(self) -> bool:
        return not self.held and (self._step or not self.paused)

    def _tick(self, _time_ms: float) -> None:
        self._request = None
        self._advance()

    def _advance(self) -> None:
        if self._wanted and len(self._in_flight) < MAX_FRAMES_IN_FLIGHT:
            self._step = False
            promise = self._draw()
            if promise is None:
                return
            done = asyncio.ensure_future(promise)
            self._in_flight.add(done)
            done.add_done_callback(self._finished)
        self.wake()

    def _finished(self, done: asyncio.Future[object]) -> None:
        self._in_flight.discard(done)
        if not done.cancelled():
            # It rejects on device loss, which the engine learns of from `device.lost`.
            failed = done.exception()
            if not (self.paced or failed):
                self._advance()
