"""WebGPU's errors as exceptions."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from pyengine.gpu.bridge import Js, is_missing

# Gravest first: running out of memory also makes all that follows invalid.
_KINDS = ("internal", "out-of-memory", "validation")


class GpuError(RuntimeError):
    """WebGPU refused a call. The text is its whole message, and `reason` the first line."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.reason = message.strip().partition("\n")[0]


def kind_of(error: Js) -> str:
    """The filter of the error scope that would have taken a GPUError."""
    name = getattr(getattr(error, "constructor", None), "name", "")
    return {"GPUInternalError": _KINDS[0], "GPUOutOfMemoryError": _KINDS[1]}.get(name, _KINDS[2])


@contextlib.asynccontextmanager
async def raising_gpu_errors(device: Js) -> AsyncIterator[None]:
    """Ends with a `GpuError` if WebGPU refused a call in the block, unless the block itself raised.

    Uncaught, such an error would stop the live scene. A block that never awaits catches nobody
    else's errors.
    """
    for kind in reversed(_KINDS):
        device.pushErrorScope(kind)
    try:
        yield
    finally:
        scopes = asyncio.gather(*[device.popErrorScope() for _ in _KINDS], return_exceptions=True)
    for kind, error in zip(_KINDS, await scopes, strict=True):
        if not is_missing(error):
            raise GpuError(kind, str(getattr(error, "message", error)))
