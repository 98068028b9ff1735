"""How a benchmark fails."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from pyengine.gpu.bridge import Js, is_missing

_ERROR_FILTERS = ("validation", "out-of-memory", "internal")


class BenchError(RuntimeError):
    """The benchmark gave no result. The message says why, and what to change."""


class CaseError(BenchError):
    """The fault is in what the user gave: the options, the Python or the WGSL."""


class TooLargeError(CaseError):
    """This length is past a limit, and a smaller one may run."""


@contextlib.asynccontextmanager
async def checked(device: Js) -> AsyncIterator[None]:
    """Raise WebGPU's errors. Uncaught, they would stop the live scene and leave no output."""
    for name in _ERROR_FILTERS:
        device.pushErrorScope(name)
    try:
        yield
    except Exception as error:
        if getattr(error, "name", "") == "AbortError":
            raise BenchError(
                "The GPU device was lost. If the kernel runs for seconds, try a smaller length."
            ) from error
        if isinstance(error, BenchError):
            raise
        # A rejected promise only says that an earlier call failed. The scope says why.
        failure: Exception | None = error
    else:
        failure = None
    finally:
        popped = [device.popErrorScope() for _ in _ERROR_FILTERS]
        scopes = asyncio.gather(*popped, return_exceptions=True)
    # Out of memory comes first, since it also invalidates all that follows.
    for name, found in zip(reversed(_ERROR_FILTERS), await scopes, strict=True):
        if not is_missing(found):
            raise _explained(name, str(getattr(found, "message", found)))
    if failure:
        raise failure


def _explained(kind: str, message: str) -> BenchError:
    reason = message.strip().partition("\n")[0].rstrip(".")
    if kind == "out-of-memory":
        return TooLargeError(f"The GPU ran out of memory ({reason}). Use a smaller length.")
    if kind == "validation":
        return CaseError(
            f"WebGPU refused the kernel ({reason}). The shader must use every binding of group 0: "
            "the inputs in order from binding 0, then the output."
        )
    return BenchError(f"WebGPU failed ({reason}). `gpulens doctor` checks your set-up.")
