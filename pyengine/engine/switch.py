"""The thin switch in front of the timing package, which it loads on the first enable."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from pyengine.capture.model import RawFrame
from pyengine.engine.plan import Plan
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import CpuLog
from pyengine.protocol import TimingState

if TYPE_CHECKING:
    from pyengine.timing.hooks import FrameTimer

#: Makes the named part of GPU Lens importable, for sites that ship it as an archive of its own.
Fetch = Callable[[str], Awaitable[object]]

_UNSUPPORTED = "This adapter has no timestamp-query feature, so only CPU figures are shown."


@dataclass(eq=False)
class TimingSwitch:
    """Turns one device's timing on and off. Its three hooks are None while timing is off."""

    device: Js
    _: KW_ONLY
    supported: bool
    log: CpuLog
    deliver: Callable[[RawFrame], None]
    changed: Callable[[], None]
    fetch: Fetch | None

    def __post_init__(self) -> None:
        self.begin: Callable[[Js, Plan, RawFrame], Sequence[Js]] | None = None
        self.end: Callable[[Js], None] | None = None
        self.resolve: Callable[[], None] | None = None
        self.state = TimingState.OFF if self.supported else TimingState.UNSUPPORTED
        self.note = "" if self.supported else _UNSUPPORTED
        self.wanted = False
        self.timer: FrameTimer | None = None
        self._loading: asyncio.Task[None] | None = None
        self._closed = False

    def set_enabled(self, enabled: bool) -> None:
        """Turns timing on or off. The first enable starts to load the timing package."""
        if self.state is TimingState.UNSUPPORTED:
            self.changed()
            return
        self.wanted = enabled
        if self._closed:
            return  # The next device's switch takes the wish over.
        self.note = ""
        if enabled and self.timer is None and self._loading is None:
            self._loading = asyncio.ensure_future(self._load())
        self._apply()

    def fail(self, error: Exception) -> None:
        """Turn timing off and say why. Enabling it again tries afresh."""
        self.wanted = False
        self.note = f"Timing is off: {error}"
        self._apply()

    def close(self, *, device_lost: bool) -> None:
        """Removes the hooks for good, and frees the timer's GPU objects."""
        self._closed = True
        self.begin = self.end = self.resolve = None
        if self.timer:
            self.timer.dispose(device_lost=device_lost)

    async def _load(self) -> None:
        try:
            if self.fetch:
                await self.fetch("timing")
            from pyengine.timing.hooks import FrameTimer

            timer = await FrameTimer.create(self.device, self.log, self.deliver)
        except Exception as error:
            if self.wanted and not self._closed:
                self.fail(error)
            return
        finally:
            self._loading = None
        if self._closed:
            timer.dispose(device_lost=False)
        else:
            self.timer = timer
            self._apply()

    def _apply(self) -> None:
        timer = self.timer
        if self.wanted and timer:
            self.begin, self.end, self.resolve = timer.begin, timer.end, timer.resolve
            self.state = TimingState.ON
            if self.log.events is None:
                self.log.events = []
        else:
            self.begin = self.end = self.resolve = None
            self.log.events = None
            if timer:
                timer.stop()
            if self.wanted:
                self.state = TimingState.LOADING
            else:
                self.state = TimingState.FAILED if self.note else TimingState.OFF
        self.changed()
