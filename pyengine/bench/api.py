"""The benchmark as one call, for any Pyodide program."""

import sys
from collections.abc import Callable, Iterable

from pyengine.bench.case import Case
from pyengine.bench.errors import BenchError, CaseError
from pyengine.bench.runner import run_suite
from pyengine.bench.suite import BUILT_IN, Suite, plain_lengths
from pyengine.capture.bench import DEFAULT_SAMPLES, DEFAULT_WARMUPS, BenchOptions, BenchResult
from pyengine.gpu.adapter import NoGpuError, open_device


async def benchmark(
    case: Callable[[int], Case] | None = None,
    *,
    length: int | None = None,
    warmups: int = DEFAULT_WARMUPS,
    samples: int = DEFAULT_SAMPLES,
    sweep: Iterable[int] = (),
) -> BenchResult:
    """Measure `case(length)`, or the built-in case, on a device of its own.

    Raises `BenchError` for a wrong output, a bad case, or a length past the device's limits.
    """
    try:
        length, sweep = plain_lengths(length, sweep)
        options = BenchOptions(length, warmups, samples, sweep)
    except (TypeError, ValueError) as error:
        raise CaseError(str(error)) from None
    if case is not None and not (callable(case) and length):
        raise CaseError("Pass a function that makes a Case from a length, and `length=`.")
    if "pyodide" not in sys.modules:
        raise BenchError("WebGPU is only in the browser. From here, run `gpulens bench FILE.py`.")
    suite = BUILT_IN if case is None else Suite(getattr(case, "__name__", "case"), case)
    try:
        device, adapter = await open_device()
    except NoGpuError as error:
        raise BenchError(str(error)) from None
    try:
        result = await run_suite(suite, options, device, adapter, lambda *_: None)
    finally:
        device.destroy()
    if not result.verified:
        raise BenchError(f"Wrong output. {result.mismatch}")
    return result
