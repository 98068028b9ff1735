"""Names the end of a browser as the cause of whatever failed because of it."""

import contextlib
import signal
from collections.abc import Callable, Iterator

from playwright.sync_api import Error as PlaywrightError

from gpulens._browser.router import Router
from gpulens._errors import Error


@contextlib.contextmanager
def blaming_its_end(router: Router, explain: Callable[[], str]) -> Iterator[None]:
    """Replaces an error in the block with `explain()`, if the browser has ended.

    A browser that ends shows first as a closed page, a failed step or a failed replay.
    """
    try:
        yield
    except (Error, PlaywrightError) as error:
        # Its pages can go a moment before its connection does.
        if router.closing or router.responds() or router.connected:
            raise
        raise Error(explain()) from error


def explain_exit(status: int | None) -> str:
    """Returns a message that says how the browser ended.

    `status` is the process's: the negative of a signal's number, or None if it is not known.
    """
    if status == 0:
        return "The browser was closed, by its window or by another program."
    how = "" if status is None else f" (exit status {status})"
    if status and -status in list(signal.Signals):
        how = f" ({signal.Signals(-status).name})"
    return (
        f"The browser crashed or was killed{how}. Unless someone ended it, the machine or its "
        "container may have run out of memory."
    )
