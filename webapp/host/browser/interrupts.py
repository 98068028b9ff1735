"""Ctrl-C, for code that drives a browser or has something to save first."""

import asyncio
import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import greenlet


@dataclass(slots=True)
class Interrupt:
    requested: bool = False


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[Interrupt]:
    """The first Ctrl-C only sets `requested`. A second one raises `KeyboardInterrupt`."""
    interrupt = Interrupt()
    caller = greenlet.getcurrent()

    def on_interrupt() -> None:
        if interrupt.requested:
            _raise_in(caller)
        interrupt.requested = True

    with _handling_interrupts(on_interrupt):
        yield interrupt


def interrupts_outside_playwright() -> contextlib.AbstractContextManager[None]:
    """Ctrl-C raises `KeyboardInterrupt` from the pending Playwright call, which stays usable."""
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
        yield
        return
    previous = signal.signal(signal.SIGINT, lambda _number, _frame: handler())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
