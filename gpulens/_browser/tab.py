"""A tab that is closed afterwards, within a bounded time."""

import contextlib
from collections.abc import Iterator

from playwright.sync_api import BrowserContext, Page
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from gpulens._browser.devtools import Params

_REQUESTS = 10
_WAIT_MS = 1000


def target_info(page: Page) -> Params:
    """Returns DevTools' `TargetInfo` for the tab."""
    session = page.context.new_cdp_session(page)
    info: Params = session.send("Target.getTargetInfo")["targetInfo"]
    session.detach()
    return info


@contextlib.contextmanager
def new_tab(context: BrowserContext) -> Iterator[Page]:
    """Yields a new tab, and closes it through DevTools afterwards.

    Playwright's own `close` can wait for ever on a tab whose navigation has just failed.
    """
    page = context.new_page()
    session = context.new_cdp_session(page)
    target = target_info(page)["targetId"]
    try:
        yield page
    finally:
        try:
            for _ in range(_REQUESTS):
                if not page.is_closed():
                    with (
                        contextlib.suppress(PlaywrightTimeout),
                        page.expect_event("close", timeout=_WAIT_MS),
                    ):
                        session.send("Target.closeTarget", {"targetId": target})
        except PlaywrightError:
            # It has crashed or gone, so nothing can navigate.
            with contextlib.suppress(PlaywrightError):
                page.close()
