"""The benchmark as a job of the engine."""

import contextlib
from typing import Any

from pyengine.bench.errors import CaseError
from pyengine.capture import codec
from pyengine.capture.bench import BenchOptions, BenchResult
from pyengine.engine.jobs import JobContext
from pyengine.engine.parameters import ParameterError


async def run(context: JobContext, options: Any) -> BenchResult:
    """Measures the built-in case or the user's file on the engine's device."""
    try:
        chosen = codec.decode(BenchOptions, {} if options is None else options, "options")
    except codec.DecodeError as error:
        raise ParameterError(f"The benchmark's {error}") from None
    context.progress(0, "Loading NumPy", None)
    await context.fetch("numpy")
    from pyengine.bench.runner import run_suite
    from pyengine.bench.suite import BUILT_IN
    from pyengine.bench.user_file import open_suite

    if chosen.main:
        context.progress(0, f"Running {chosen.main} and its case()", None)
    device = context.device
    opening = (
        open_suite(chosen.main, chosen.files) if chosen.main else contextlib.nullcontext(BUILT_IN)
    )
    try:
        with opening as suite:
            return await run_suite(suite, chosen, device.raw, device.adapter, context.progress)
    except CaseError as error:
        raise ParameterError(str(error)) from None
