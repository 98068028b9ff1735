"""Tells a page that has finished its GPU work from one that is still loading or compiling."""

import contextlib
import time

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page, Request

#: With no submit, no download and next to no work in the browser for this long, it has finished.
IDLE_S = 3
_LOOK_EVERY_S = 0.5
#: Of one core, for all of the browser's processes. Being polled takes a few hundredths.
_IDLE_LOAD = 0.15


class IdleDetector:
    """Watches a page's submits, downloads and CPU load for the end of its work."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._loading: set[Request] = set()
        self._busy_s = self._looked_s = time.monotonic()
        self._cpu_s: float | None = None
        page.on("request", self._began)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    def is_idle(self, last_submit_s: float | None) -> bool:
        """Returns whether the page has been idle for `IDLE_S`.

        Call this often. It asks the browser nothing while the page submits.
        """
        now_s = time.monotonic()
        if last_submit_s is None or now_s - last_submit_s < _LOOK_EVERY_S or self._loading:
            self._busy_s, self._cpu_s = now_s, None
        elif now_s - self._looked_s >= _LOOK_EVERY_S:
            before_s, self._cpu_s = self._cpu_s, self._browser_cpu_s()
            known = before_s is not None and self._cpu_s is not None
            used_s = (self._cpu_s or 0) - (before_s or 0)
            if not known or used_s > _IDLE_LOAD * (now_s - self._looked_s):
                self._busy_s = now_s
            self._looked_s = now_s
        return self._looked_s - self._busy_s >= IDLE_S

    def _browser_cpu_s(self) -> float | None:
        # If the browser is gone, the source says so.
        with contextlib.suppress(PlaywrightError):
            if browser := self._page.context.browser:
                session = browser.new_browser_cdp_session()
                processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
                session.detach()
                return float(sum(process["cpuTime"] for process in processes))
        return None

    def _began(self, request: Request) -> None:
        # A development server keeps one of these open, for its reloads.
        if request.resource_type != "eventsource":
            self._loading.add(request)

    def _ended(self, request: Request) -> None:
        self._loading.discard(request)
        self._busy_s = time.monotonic()
