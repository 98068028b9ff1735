"""What each interval means, and its figures."""

import statistics
from typing import NamedTuple

from pyengine.bench.sampling import Samples
from pyengine.bench.workload import Workload
from pyengine.capture.bench import Interval, Phase

NUMPY = "numpy"


class Meaning(NamedTuple):
    """An interval's title, whether it is fresh or warmed, and what it includes and excludes."""

    title: str
    state: str
    includes: str
    excludes: str


MEANINGS: dict[str, Meaning] = {
    Phase.CONSTRUCT: Meaning(
        "construct",
        "fresh",
        "making the kernel's Python object and its cache key",
        "every WebGPU call: nothing is compiled or allocated",
    ),
    Phase.COMPILE: Meaning(
        "compile",
        "fresh",
        "the shader module and the pipeline, from an empty pipeline cache, until they are ready",
        "whatever the driver puts off until the first run",
    ),
    Phase.UPLOAD: Meaning(
        "upload",
        "fresh",
        "creating the buffers, copying the inputs out of Python, and the wait for the queue",
        "making the input arrays",
    ),
    Phase.FIRST_RUN: Meaning(
        "first run",
        "fresh",
        "the bind group, zeroing the output, and a new pipeline's first dispatch to completion",
        "compilation, upload and readback",
    ),
    Phase.WARM: Meaning(
        "warm, wall",
        "warmed",
        "encoding and submitting one dispatch, and the wait until Python hears that it is done",
        "compilation, upload and readback",
    ),
    Phase.WARM_GPU: Meaning(
        "warm, GPU",
        "warmed",
        "the compute pass, from its begin timestamp to its end timestamp",
        "encoding, submitting and all waiting",
    ),
    Phase.READBACK: Meaning(
        "readback",
        "fresh",
        "a new staging buffer, the copy into it, mapping it, and the copy into a NumPy array",
        "the kernel, which has finished, and checking the output",
    ),
    Phase.END_TO_END: Meaning(
        "end to end",
        "fresh",
        "construct, compile, upload, first run and readback of another kernel, on one stopwatch",
        "adapter set-up, warm runs and checking the output",
    ),
    NUMPY: Meaning(
        "NumPy",
        "warmed",
        "the reference function in WebAssembly on one thread, with allocating its result",
        "the GPU and native NumPy, so it is no basis for a speed-up",
    ),
}


def summarize(name: str, samples: Samples, workload: Workload) -> Interval:
    """Returns an interval's median, range and rates, with the words that explain it."""
    times = samples.times_ms
    median_ms = statistics.median(times) if times else None
    computes = name in (Phase.WARM, Phase.WARM_GPU, NUMPY)
    transfers: dict[str, int] = {
        Phase.UPLOAD: workload.input_bytes,
        Phase.READBACK: workload.output_bytes,
    }
    moved = workload.input_bytes + workload.output_bytes if computes else transfers.get(name)

    def billions_a_second(amount: float | None) -> float | None:
        return amount / median_ms / 1e6 if amount and median_ms else None

    return Interval(
        *MEANINGS[name],
        samples=len(times),
        samples_ms=tuple(times),
        median_ms=median_ms,
        min_ms=min(times, default=None),
        max_ms=max(times, default=None),
        batch=samples.batch,
        lost=samples.lost,
        gb_per_s=billions_a_second(moved),
        gflop_per_s=billions_a_second(workload.case.flops if computes else None),
    )
