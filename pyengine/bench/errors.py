"""How a benchmark fails."""

import contextlib
from collections.abc import AsyncIterator

from pyengine.gpu.bridge import Js
from pyengine.gpu.errors import GpuError, raising_gpu_errors

_DEVICE_LOST = "The GPU device was lost. If the kernel runs for seconds, try a smaller length."


class BenchError(RuntimeError):
    """The benchmark gave no result. The message says why, and what to change."""


class CaseError(BenchError):
    """The fault is in what the user gave: the options, the Python or the WGSL."""


class TooLargeError(CaseError):
    """This length is past a limit, and a smaller one may run."""


@contextlib.asynccontextmanager
async def checked(device: Js) -> AsyncIterator[None]:
    """Puts WebGPU's errors in the benchmark's terms."""
    failure = None
    try:
        async with raising_gpu_errors(device):
            try:
                yield
            except BenchError:
                raise
            except Exception as error:
                if getattr(error, "name", "") == "AbortError":
                    raise BenchError(_DEVICE_LOST) from error
                # A rejected promise only says that an earlier call failed. The scope says why.
                failure = error
    except GpuError as error:
        raise _explained(error) from None
    if failure:
        raise failure


def _explained(error: GpuError) -> BenchError:
    kind, reason = error.kind, error.reason.rstrip(".")
    if kind == "out-of-memory":
        return TooLargeError(f"The GPU ran out of memory ({reason}). Use a smaller length.")
    if kind == "validation":
        return CaseError(
            f"WebGPU refused the kernel ({reason}). The shader must use every binding of group 0: "
            "the inputs in order from binding 0, then the output."
        )
    return BenchError(f"WebGPU failed ({reason}). `gpulens doctor` checks your set-up.")
