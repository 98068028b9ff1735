"""Ends a job whose changed shader does not finish."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from pyengine.protocol import Remedy
from pyengine.replay.executor import ReplayError
from pyengine.replay.session import Progress


class HangWatch:
    """Passes the job's progress on, and names the edit if the GPU hangs or fails while it runs."""

    def __init__(self, name: str, timeout_s: float, progress: Progress) -> None:
        #: What messages call the code that runs.
        self.name = name
        self._timeout_s, self._progress = timeout_s, progress
        self._limit: asyncio.Timeout | None = None
        self._patience_s = timeout_s

    def progress(self, fraction: float, activity: str, partial: Any) -> None:
        """Takes the job's progress, which shows that the GPU still answers."""
        if self._limit:
            self._limit.reschedule(asyncio.get_running_loop().time() + self._patience_s)
            activity = f"{activity} ({self.name})"
        self._progress(fraction, activity, partial)

    @contextlib.asynccontextmanager
    async def running(self, unedited_s: float) -> AsyncIterator[None]:
        """Raises `ReplayError` if the block's work does not finish in time.

        `unedited_s` is how long like work took without the edit, which is allowed on top.
        """
        self._patience_s = self._timeout_s + unedited_s
        try:
            async with asyncio.timeout(self._patience_s) as self._limit:
                yield
        except TimeoutError:
            raise ReplayError(
                f"{self.name} did not finish on the GPU in {self._timeout_s:g} s. Look in it for "
                "a loop that never ends.",
                Remedy("If it is only slow, raise", ("timeout",)),
            ) from None
        except ReplayError as error:
            raise ReplayError(f"{self.name} failed on the GPU. {error}") from None
        finally:
            self._limit = None
