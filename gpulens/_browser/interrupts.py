"""Handles Ctrl-C for code that drives a browser, or that has something to save first."""

import asyncio
import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import greenlet


@dataclass(slots=True)
class Interrupt:
    """Records that Ctrl-C was pressed, for code that stops when it is ready to."""

    requested: bool = False


class Forwarder:
    """Passes Ctrl-C on to a thread, since only the main one gets signals.

    It arrives through that thread's Playwright loop, so during its next call to the browser.
    """

    def __init__(self) -> None:
        self._handlers: list[Callable[[], None]] = []
        self._loop: asyncio.AbstractEventLoop | None = None
        self._owed = 0

    def adopt_this_thread(self) -> None:
        """Makes the calling thread the one that gets the interrupts."""
        _this_thread.forwarder = self

    def interrupt(self) -> None:
        """Sends the adopted thread one Ctrl-C. Any thread may call this."""
        self._owed += 1
        self._wake()

    @contextlib.contextmanager
    def handling(self, handler: Callable[[], None]) -> Iterator[None]:
        """Delivers interrupts to `handler` during the block, including any that are pending."""
        self._handlers.append(handler)
        # There is none until Playwright has started.
        with contextlib.suppress(RuntimeError):
            self._loop = asyncio.get_running_loop()
        self._wake()
        try:
            yield
        finally:
            self._handlers.pop()

    def _wake(self) -> None:
        if self._owed and self._loop:
            # It may have closed. Then the next one is woken.
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._deliver)

    def _deliver(self) -> None:
        if self._owed and self._handlers:
            self._owed -= 1
            self._handlers[-1]()


class _ThisThread(threading.local):
    forwarder: Forwarder | None = None


_this_thread = _ThisThread()


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[Interrupt]:
    """Yields an `Interrupt` that the first Ctrl-C sets. A second raises `KeyboardInterrupt`."""
    interrupt = Interrupt()
    caller = greenlet.getcurrent()

    def on_interrupt() -> None:
        if interrupt.requested:
            _raise_in(caller)
        interrupt.requested = True

    with _handling_interrupts(on_interrupt):
        yield interrupt


def interrupts_outside_playwright() -> contextlib.AbstractContextManager[None]:
    """Makes Ctrl-C raise `KeyboardInterrupt` from the pending call, leaving Playwright usable."""
    caller = greenlet.getcurrent()
    return _handling_interrupts(lambda: _raise_in(caller))


def _raise_in(caller: greenlet.greenlet) -> None:
    if greenlet.getcurrent() is caller:
        raise KeyboardInterrupt
    # Playwright's event loop is running, in a greenlet of its own. An exception here would end the
    # loop, and every later call, even the one that closes the browser, would wait for ever.
    loop = asyncio.get_running_loop()
    # The call that is cut short fails later, with nobody left to hear of it.
    loop.set_exception_handler(lambda _loop, _context: None)
    loop.call_soon_threadsafe(caller.throw, KeyboardInterrupt)


@contextlib.contextmanager
def _handling_interrupts(handler: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        forwarder = _this_thread.forwarder
        with forwarder.handling(handler) if forwarder else contextlib.nullcontext():
            yield
        return
    previous = signal.signal(signal.SIGINT, lambda _number, _frame: handler())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
