"""Ends a browser that has stopped answering. Most of Playwright's calls would wait for ever."""

import contextlib
import math
import threading
from collections.abc import Callable, Iterator

from playwright.sync_api import Error as PlaywrightError

from gpulens._browser.router import Router
from gpulens._errors import Error
from gpulens._listener import option

# On a busy machine a sound browser can be silent for a second or two.
_LEAST_PATIENCE_S = 5
_TICK_S = 1


@contextlib.contextmanager
def watchdog(
    router: Router,
    kill: Callable[[], None],
    patience_s: float,
    outcome: str = "it was ended",
) -> Iterator[None]:
    """Calls `kill` and raises an error if the browser is silent for `patience_s`.

    Closing a tab stalls the whole browser while its GPU is busy. So once the work is over, the
    browser is ended sooner, and the work's own result or error stands.
    """
    patience_s = max(patience_s, _LEAST_PATIENCE_S)
    over, killed = threading.Event(), threading.Event()

    def watch() -> None:
        while not over.wait(_TICK_S):
            answered = threading.Event()
            router.catch_up(answered.set)
            # In ticks, so that time for which this process too was suspended counts as one.
            limit_s = _LEAST_PATIENCE_S if router.closing else patience_s
            ticks = range(math.ceil(limit_s / _TICK_S))
            if not any(answered.wait(_TICK_S) or over.is_set() for _ in ticks):
                if not router.closing:
                    killed.set()
                kill()
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except (Error, PlaywrightError):
        if not killed.is_set():
            raise
    finally:
        over.set()
    if killed.is_set():
        raise Error(
            f"The browser did not answer for {patience_s:g} s, so {outcome}. It was stopped or "
            "hung, the machine is overloaded, or it waits for a GPU that is still compiling or "
            f"working. If it only needs longer, raise {option('timeout')}."
        )
