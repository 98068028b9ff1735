"""The stopwatches. Checking, reporting and freeing all happen between them."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from pyengine.bench.case import Array
from pyengine.bench.clocks import GpuClock, wall_step_ms
from pyengine.bench.errors import checked
from pyengine.bench.kernel import Kernel
from pyengine.bench.pipelines import PipelineCache
from pyengine.bench.sampling import Samples, take_samples
from pyengine.bench.workload import Workload
from pyengine.capture.bench import BenchOptions, Phase
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.gpu.bridge import Js, now_ms

T = TypeVar("T")


class WrongOutputError(Exception):
    """The kernel's output differs from the reference. The message says where."""

    def __init__(self, mismatch: str, workload: Workload, output: Array) -> None:
        super().__init__(mismatch)
        self.workload = workload
        self.output = output


def verify(workload: Workload, output: Array, hint: str = "") -> None:
    """Raises `WrongOutputError`, with `hint` added, if the output is not the expected one."""
    if mismatch := workload.mismatch(output):
        raise WrongOutputError(mismatch + hint, workload, output)


@dataclass
class Stopwatches:
    """Times each phase of the benchmark, with the GPU idle at the start of every sample."""

    device: Js
    clock: GpuClock | None
    options: BenchOptions
    #: Called before each sample.
    alive: Callable[[], None]
    wall_step_ms: float = field(default_factory=wall_step_ms)

    async def construct(self, workload: Workload) -> Samples:
        """Times making the kernel's Python object."""
        cache = PipelineCache(self.device)
        return await self._on_cpu(lambda: Kernel(self.device, cache, workload))

    async def numpy(self, workload: Workload) -> Samples:
        """Times the reference function, after its warm-ups."""
        reference, inputs = workload.case.reference, workload.case.inputs
        for _ in range(self.options.warmups):
            await self._breathe()
            reference(*inputs)
        return await self._on_cpu(lambda: reference(*inputs))

    async def boundaries(self, workload: Workload) -> dict[Phase, float]:
        """Times a new kernel's compile, upload, first run and readback, once each."""
        times_ms: dict[Phase, float] = {}

        async def timed(phase: Phase, work: Callable[[], Awaitable[T]]) -> T:
            await self.device.queue.onSubmittedWorkDone()
            start_ms = now_ms()
            result = await work()
            times_ms[phase] = now_ms() - start_ms
            return result

        kernel = Kernel(self.device, PipelineCache(self.device), workload)
        with contextlib.closing(kernel):
            async with checked(self.device):
                await self._settle()
                await timed(Phase.COMPILE, kernel.compile)
                await timed(Phase.UPLOAD, kernel.upload)
                await timed(Phase.FIRST_RUN, kernel.run)
                output = await timed(Phase.READBACK, kernel.read_back)
        verify(workload, output)
        return times_ms

    async def end_to_end(self, workload: Workload) -> float:
        """Returns the milliseconds from constructing a new kernel to having its output."""
        cache = PipelineCache(self.device)
        async with checked(self.device):
            await self._settle()
            start_ms = now_ms()
            with contextlib.closing(Kernel(self.device, cache, workload)) as kernel:
                await kernel.compile()
                await kernel.upload()
                await kernel.run()
                output = await kernel.read_back()
                elapsed_ms = now_ms() - start_ms
        verify(workload, output)
        return elapsed_ms

    async def warm(self, kernel: Kernel) -> dict[Phase, Samples]:
        """Times a kernel that has already run, by the wall clock and by the GPU's."""
        clock, count = self.clock, self.options.samples

        async def on_wall(runs: int) -> float:
            await self._settle()
            start_ms = now_ms()
            for _ in range(runs):
                await kernel.run()
            return now_ms() - start_ms

        async def on_gpu(runs: int) -> float | None:
            await self._settle()
            return await clock.time_ms(kernel, runs) if clock else None

        for _ in range(self.options.warmups):
            self.alive()
            await kernel.run()
        wall, gpu = await take_samples(on_wall, count, self.wall_step_ms), Samples()
        if clock:
            gpu = await take_samples(on_gpu, count, (clock.step_ns or STOCK_CHROME_STEP_NS) / 1e6)
        return {Phase.WARM: wall, Phase.WARM_GPU: gpu}

    async def _on_cpu(self, work: Callable[[], object]) -> Samples:
        async def time_runs(runs: int) -> float:
            await self._breathe()
            await self.device.queue.onSubmittedWorkDone()
            start_ms = now_ms()
            for _ in range(runs):
                work()
            return now_ms() - start_ms

        return await take_samples(time_runs, self.options.samples, self.wall_step_ms)

    async def _breathe(self) -> None:
        """Let a cancel through."""
        self.alive()
        await asyncio.sleep(0)

    async def _settle(self) -> None:
        self.alive()
        if self.clock:
            await self.clock.keep_busy()
        await self.device.queue.onSubmittedWorkDone()
