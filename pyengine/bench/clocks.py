"""The wall clock's step, and the GPU's own clock."""

import contextlib
from collections.abc import AsyncIterator

from pyengine.bench.errors import BenchError
from pyengine.bench.kernel import Kernel
from pyengine.capture.model import AdapterInfo, PassType
from pyengine.engine.executor import DeviceExecutor
from pyengine.gpu.adapter import TIMESTAMP_FEATURE
from pyengine.gpu.bridge import Js, now_ms, to_js
from pyengine.replay.timer import BatchTimer
from pyengine.timing.config import TimingConfig
from pyengine.timing.manager import TimingManager

_TICKS_WATCHED = 16
_LOAD_MS = 10


def wall_step_ms() -> float:
    """The smallest move of the clock. Browsers coarsen it to 5 us, 100 us or more."""
    steps = []
    for _ in range(_TICKS_WATCHED):
        start = now_ms()
        while (now := now_ms()) <= start:
            pass
        steps.append(now - start)
    # The browser adds float noise, which is no part of the step.
    return float(f"{min(steps):.2g}")


class GpuClock:
    """Times a kernel by timestamps, and keeps a real GPU from slowing down between samples."""

    def __init__(self, device: Js, timing: TimingManager, load: BatchTimer, software: bool) -> None:
        #: A fixed dispatch's time before each sample. It shows the GPU's speed.
        self.reference_ns: list[int] = []
        self._device = device
        self._timing = timing
        self._load = load
        self._software = software

    @property
    def step_ns(self) -> int | None:
        """The step of the GPU's clock, or None if it is not known."""
        return self._load.clock_step_ns

    async def keep_busy(self) -> None:
        """Loads a real GPU for a moment, and returns once it is idle again."""
        if not self._software:
            times = await self._load.submit([], -_LOAD_MS)
            if times.reference_ns:
                self.reference_ns.append(times.reference_ns)

    async def time_ms(self, kernel: Kernel, dispatches: int) -> float | None:
        """Returns the GPU time of one pass of so many dispatches, alone in its submit."""
        timing, encoder = self._timing, self._device.createCommandEncoder()
        timing.begin_frame()
        kernel.encode(encoder, timing.timed(None, "kernel", PassType.COMPUTE), dispatches)
        timing.end_frame(encoder)
        timing.copy_for_readback(encoder)
        self._device.queue.submit(to_js([encoder.finish()]))
        frame = await timing.read_results()
        return frame.passes[0].duration_ms if frame else None


@contextlib.asynccontextmanager
async def open_gpu_clock(device: Js, adapter: AdapterInfo) -> AsyncIterator[GpuClock | None]:
    """Gives a warmed-up clock for the block, or None on a device with no timestamps."""
    if not device.features.has(TIMESTAMP_FEATURE):
        yield None
        return
    async with contextlib.AsyncExitStack() as cleanup:
        timing = TimingManager(TimingConfig(1, auto_readback=False, max_passes_per_frame=1))
        cleanup.callback(timing.dispose)
        if not await timing.initialize(device):
            raise BenchError(timing.status_detail)
        executor = DeviceExecutor(device)
        cleanup.push_async_callback(executor.thaw)
        load = BatchTimer(executor, keep_loaded=not adapter.software)
        await load.warm_up()
        yield GpuClock(device, timing, load, adapter.software)
