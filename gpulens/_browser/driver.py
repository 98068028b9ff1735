"""Playwright's driver, which is a Node process beside this one."""

import contextlib
import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Playwright, sync_playwright

from gpulens._browser.interrupts import deferred_interrupt, interrupts_outside_playwright

_PRELOAD = Path(__file__).with_name("outlive_signals.cjs")
_running = threading.local()


@contextlib.contextmanager
def shared_playwright() -> Iterator[Playwright]:
    """Yields this thread's Playwright, starting it if need be. A thread can run only one."""
    if playwright := getattr(_running, "playwright", None):
        yield playwright
        return
    with contextlib.ExitStack() as stack:
        # A start that is cut short cannot be undone. A signal may also end the driver before it
        # has loaded anything, and then Playwright fails in some way of its own.
        with deferred_interrupt() as interrupt, _preloading():
            try:
                playwright = stack.enter_context(sync_playwright())
            finally:
                if interrupt.requested:
                    raise KeyboardInterrupt
        stack.enter_context(interrupts_outside_playwright())
        _running.playwright = playwright
        stack.callback(delattr, _running, "playwright")
        yield playwright


@contextlib.contextmanager
def _preloading() -> Iterator[None]:
    """Makes the driver's Node load a file that keeps it alive through signals.

    Node resets whatever signal handling it inherits, and Playwright takes no options for it.
    """
    before = os.environ.get("NODE_OPTIONS")
    path = json.dumps(str(_PRELOAD), ensure_ascii=False)
    os.environ["NODE_OPTIONS"] = f"{before or ''} --require {path}"
    try:
        yield
    finally:
        if before is None:
            del os.environ["NODE_OPTIONS"]
        else:
            os.environ["NODE_OPTIONS"] = before
