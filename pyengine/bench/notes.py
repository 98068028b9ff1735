"""What a reader must know before trusting a result's figures."""

import statistics
from collections.abc import Iterator, Sequence

from pyengine.bench.sampling import MIN_STEPS
from pyengine.capture.bench import BenchResult, Phase

_SHADER_CACHE = (
    "Each compile sample starts with an empty pipeline cache and a source with a new comment, so "
    "the browser cannot reuse a shader by its text. Its own cache and the driver's may still hold "
    "the translated code, from an earlier sample or an earlier visit: fresh is not always cold."
)
# Well above what two steps of a stock Chrome's clock do to a reference of about 1 ms.
_SPEED_CHANGE = 1.3
_READINGS_PER_MEDIAN = 5


def notes_on(result: BenchResult, reference_ns: Sequence[int]) -> Iterator[str]:
    """Yields the caveats of a result: caches, batching, coarse clocks and changes of speed."""
    yield _SHADER_CACHE
    if batched := [f"{i.title} ({i.batch:,} runs)" for i in result.intervals if i.batch > 1]:
        yield (
            f"Batched, because one run was shorter than {MIN_STEPS} clock steps: "
            f"{', '.join(batched)}. Each sample is its batch's time divided by the runs."
        )
    conditions = result.conditions
    on_gpu = result.phases[Phase.WARM_GPU]
    for interval in result.intervals:
        gpu = interval is on_gpu
        step_ns = conditions.gpu_clock_step_ns if gpu else conditions.cpu_clock_step_ns
        median_ms = interval.median_ms
        if step_ns and median_ms is not None and median_ms * interval.batch < 2 * step_ns / 1e6:
            yield f"'{interval.title}' is under two steps of its clock, so it is only a bound."
    swept = [point.warm_gpu for point in result.sweep if point.warm_gpu]
    if lost := sum(interval.lost for interval in [on_gpu, *swept]):
        yield f"GPU samples left out for want of valid timestamps: {lost}."
    elif not on_gpu.samples:
        yield "This device has no timestamp queries, so warm runs have wall time only."
    medians = [
        statistics.median(reference_ns[start : start + _READINGS_PER_MEDIAN])
        for start in range(len(reference_ns) - _READINGS_PER_MEDIAN + 1)
    ]
    if medians and max(medians) > _SPEED_CHANGE * min(medians):
        yield (
            f"The GPU's speed changed: a fixed dispatch took up to "
            f"{max(medians) / min(medians):.1f} times as long in one part of the benchmark as in "
            "another. Run it again before comparing."
        )
