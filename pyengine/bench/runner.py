"""Runs a whole benchmark: fresh kernels, warm runs, NumPy, then the sweep."""

import contextlib
import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable

import pyengine
from pyengine.bench.case import Array
from pyengine.bench.clocks import GpuClock, open_gpu_clock
from pyengine.bench.errors import CaseError, TooLargeError, checked
from pyengine.bench.intervals import NUMPY, summarize
from pyengine.bench.kernel import Kernel
from pyengine.bench.measure import Stopwatches, WrongOutputError, verify
from pyengine.bench.notes import notes_on
from pyengine.bench.pipelines import PipelineCache, PipelineKey
from pyengine.bench.sampling import Samples
from pyengine.bench.suite import Suite
from pyengine.bench.workload import Workload, prepare
from pyengine.capture.bench import (
    BenchConditions,
    BenchOptions,
    BenchResult,
    CacheStep,
    Phase,
    SweepPoint,
)
from pyengine.capture.model import AdapterInfo
from pyengine.gpu.bridge import Js, global_scope, now_ms

#: As a job's: the fraction done, what is being done, and no result so far.
Progress = Callable[[float, str, None], None]

_PROGRESS_EVERY_MS = 250
_RESIDENCY = "fresh runs start and end in Python's memory; warm runs keep all data on the GPU"
_NOT_REPEATABLE = " The first run was right, so the kernel changes its inputs or has a race."


async def run_suite(
    suite: Suite, options: BenchOptions, device: Js, adapter: AdapterInfo, progress: Progress
) -> BenchResult:
    """Measures a suite at its main length and at each length of its sweep."""
    length = options.length or suite.length
    if length is None:
        raise CaseError(f"{suite.name} has no length. Set LENGTH in it, or give a length.")
    workload = prepare(suite, length, device.limits)
    async with open_gpu_clock(device, adapter) as clock:
        return await _Benchmark(suite, options, device, adapter, clock, progress).result(workload)


@dataclasses.dataclass
class _Benchmark:
    suite: Suite
    options: BenchOptions
    device: Js
    adapter: AdapterInfo
    clock: GpuClock | None
    progress: Progress

    def __post_init__(self) -> None:
        sweep = self.options.sweep
        self._sweep = sorted(set(self.suite.sweep if sweep is None else sweep))
        self._watches = Stopwatches(self.device, self.clock, self.options, self._report)
        #: Shared by the warm runs and the sweep, to show what adds an entry.
        self._cache = PipelineCache(self.device)
        self._activities_begun = 0
        self._activity = ""
        self._reported_ms = -_PROGRESS_EVERY_MS * 1.0

    async def result(self, workload: Workload) -> BenchResult:
        try:
            result = await self._measure(workload)
        except WrongOutputError as wrong:
            output = wrong.workload.describe(wrong.output)
            return BenchResult(self._conditions(wrong.workload), False, output, str(wrong))
        reference_ns = self.clock.reference_ns if self.clock else []
        return dataclasses.replace(result, notes=tuple(notes_on(result, reference_ns)))

    async def _measure(self, workload: Workload) -> BenchResult:
        watches = self._watches
        samples: defaultdict[Phase, Samples] = defaultdict(Samples)
        for number in range(1, self.options.samples + 1):
            self._begin(f"Fresh kernel {number} of {self.options.samples}")
            for phase, time_ms in (await watches.boundaries(workload)).items():
                samples[phase].times_ms.append(time_ms)
            samples[Phase.END_TO_END].times_ms.append(await watches.end_to_end(workload))
        samples[Phase.CONSTRUCT] = await watches.construct(workload)
        self._begin("Warm runs")
        warm, output, cache_steps = await self._warm(workload)
        samples.update(warm)
        conditions = self._conditions(workload)
        self._begin("NumPy")
        numpy = summarize(NUMPY, await watches.numpy(workload), workload)
        key = PipelineKey.of(workload.case)
        return BenchResult(
            conditions,
            verified=True,
            output=workload.describe(output),
            phases={phase: summarize(phase, samples[phase], workload) for phase in Phase},
            numpy=numpy,
            cache=cache_steps,
            sweep=tuple([await self._sweep_point(length, key) for length in self._sweep]),
        )

    async def _warm(
        self, workload: Workload
    ) -> tuple[dict[Phase, Samples], Array, tuple[CacheStep, ...]]:
        cache = self._cache
        with contextlib.closing(Kernel(self.device, cache, workload)) as kernel:
            steps = [CacheStep("construct", cache.count)]
            async with checked(self.device):
                await kernel.compile()
                steps.append(CacheStep("compile", cache.count))
                await kernel.upload()
                await kernel.run()
                steps.append(CacheStep("first run", cache.count))
                output = await kernel.read_back()
            verify(workload, output)
            async with checked(self.device):
                samples = await self._watches.warm(kernel)
                steps.append(CacheStep("warm runs", cache.count))
                # From zeros again, as a kernel may add to its output.
                await kernel.clear_output()
                await kernel.run()
                output = await kernel.read_back()
            verify(workload, output, _NOT_REPEATABLE)
        return samples, output, tuple(steps)

    async def _sweep_point(self, length: int, main_key: PipelineKey) -> SweepPoint:
        self._begin(f"Sweep, length {length:,}")
        count_before = self._cache.count
        try:
            workload = prepare(self.suite, length, self.device.limits)
            samples, output, _ = await self._warm(workload)
        except TooLargeError as error:
            return SweepPoint(length, refusal=str(error))
        added = self._cache.count > count_before
        return SweepPoint(
            length,
            warm=summarize(Phase.WARM, samples[Phase.WARM], workload),
            warm_gpu=summarize(Phase.WARM_GPU, samples[Phase.WARM_GPU], workload),
            numpy=summarize(NUMPY, await self._watches.numpy(workload), workload),
            checksum=workload.describe(output).checksum,
            cache_count=self._cache.count,
            cache_cause=PipelineKey.of(workload.case).difference(main_key) if added else "",
        )

    def _conditions(self, workload: Workload) -> BenchConditions:
        return BenchConditions(
            case=self.suite.name,
            version=pyengine.__version__,
            browser=_browser_name(),
            adapter=self.adapter.name,
            software=self.adapter.software,
            length=workload.length,
            shape=workload.expected.shape,
            dtype=workload.dtype.name,
            input_shapes=tuple(array.shape for array in workload.case.inputs),
            input_dtypes=tuple(str(array.dtype) for array in workload.case.inputs),
            residency=_RESIDENCY,
            warmups=self.options.warmups,
            samples=self.options.samples,
            cpu_clock_step_ns=round(self._watches.wall_step_ms * 1e6),
            gpu_clock_step_ns=self.clock.step_ns if self.clock else None,
            cache_count=self._cache.count,
        )

    def _begin(self, activity: str) -> None:
        self._activity = activity
        self._activities_begun += 1
        self._report()

    def _report(self) -> None:
        # Whoever listens redraws at each report, on cores that the samples need too.
        if now_ms() - self._reported_ms >= _PROGRESS_EVERY_MS:
            activities = self.options.samples + 2 + len(self._sweep)
            self.progress((self._activities_begun - 1) / activities, self._activity, None)
            self._reported_ms = now_ms()


def _browser_name() -> str:
    agent = str(global_scope().navigator.userAgent)
    products = re.findall(r"(?:Chrome|Edg|Firefox)/[\d.]+", agent)
    return str(products[-1]).replace("/", " ") if products else agent
