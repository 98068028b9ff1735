"""Runs tools one at a time, away from the server's event loop, and stops them on request."""

import contextlib
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import anyio

from gpulens._errors import Error
from gpulens._listener import Listener, OnProgress, listening
from pyengine.present.units import plain

T = TypeVar("T")

_POLL_S = 0.05
#: Progress is sent this often even with no news, as clients give up on a silent call.
_REPORT_EVERY_S = 1.0


class _Call:
    def __init__(self) -> None:
        self.activity = "Waiting for an earlier call"
        self.cancelled = False

    @contextlib.contextmanager
    def progress(self, activity: str) -> Iterator[OnProgress]:
        def advance(now: str, done: float) -> None:
            self.activity = f"{_own_words(now)} ({done:.0%})"

        self.activity = _own_words(activity)
        yield advance
        self.activity = "Working"


def _own_words(activity: str) -> str:
    """Returns the part of an activity before its colon.

    A page's names follow a colon, and a progress message cannot mark them as data.
    """
    return plain(activity.partition(":")[0], 70)


class Calls:
    """The queue of a server's calls. Two at once would slow each other."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "gpulens-tool")
        self._closing = threading.Event()

    async def run(
        self, work: Callable[[], T], report: Callable[[float, str], Awaitable[None]]
    ) -> T:
        """Returns what `work` does. `report` takes the seconds so far, and what is being done."""
        call = _Call()

        def cancelled() -> bool:
            return call.cancelled or self._closing.is_set()

        def heard() -> T:
            call.activity = "Starting"
            try:
                with listening(Listener(progress=call.progress, cancelled=cancelled)):
                    return work()
            except KeyboardInterrupt:
                raise Error("The server is stopping.") from None

        future = self._thread.submit(heard)
        began = due = time.monotonic()
        try:
            while not future.done():
                await anyio.sleep(_POLL_S)
                if (now := time.monotonic()) >= due:
                    due = now + _REPORT_EVERY_S
                    await report(round(now - began, 2), call.activity)
            return future.result()
        finally:
            call.cancelled = True
            future.cancel()

    def close(self) -> None:
        """Stops every call, and waits until its browser has ended."""
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)
