"""How a replay fails."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from pyengine.gpu.bridge import Js, is_missing

_ERROR_FILTERS = ("validation", "out-of-memory", "internal")


class ReplayError(RuntimeError):
    """The message gives the cause and the remedy."""


@contextlib.asynccontextmanager
async def checked(device: Js, what: str) -> AsyncIterator[None]:
    """Turn WebGPU's errors into a `ReplayError`. Uncaught, they would stop the live scene."""
    for name in _ERROR_FILTERS:
        device.pushErrorScope(name)
    try:
        yield
    finally:
        scopes = asyncio.gather(
            *[device.popErrorScope() for _ in _ERROR_FILTERS], return_exceptions=True
        )
    for error in await scopes:
        if not is_missing(error):
            reason = str(getattr(error, "message", error)).strip().partition("\n")[0]
            raise ReplayError(f"WebGPU refused to {what} ({reason}). Try a smaller canvas.")
