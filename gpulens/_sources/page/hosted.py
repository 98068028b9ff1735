"""The probe in a page of the user's own Playwright, for as long as anything listens to it."""

import contextlib
import time
import weakref
from collections.abc import Callable, Collection
from typing import Any

from playwright.sync_api import Error as PlaywrightError

from gpulens._browser.devtools import browser_name
from gpulens._browser.launch import first_line
from gpulens._browser.tunnel import Tunnel, result_of
from gpulens._errors import Error, InputError
from gpulens._sources.page.code.locator import Locator
from gpulens._sources.page.code.mappings import MapError
from gpulens._sources.page.code.scripts import Script
from gpulens._sources.page.collectors import Collectors
from gpulens._sources.page.injector import Injector
from gpulens._sources.page.probe_code import ProbeLimits, Visit
from gpulens._sources.page.source import FLUSH_S
from pyengine.capture.tracks import Collector, Track
from pyengine.probe.inbox import Inbox
from pyengine.probe.owed import FrameKey
from pyengine.protocol import Flush, Report, SetTiming, StreamOpened

#: No lease: nothing could renew it while the test is busy outside Playwright.
_VISIT = Visit(returns=True)
_POLL_MS = 5
_PATIENCE_S = 30
#: By page. Each is kept until its page ends, since Playwright cannot detach from a page that hangs.
_carriers: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


class _NoScripts:
    """A `Locator` waits for the browser, which answers here only while Playwright's loop runs."""

    def list_scripts(self, urls: Collection[str]) -> list[Script]:
        return []

    def download(self, url: str) -> str:
        raise MapError("is not read inside `measure`")


class HostedProbe:
    """Puts the probe into a user's Playwright page, and passes its reports to listeners.

    `page` is of either API. With the sync one, run these coroutines with `run_sync`.
    """

    def __init__(self, page: Any) -> None:
        self.browser = ""
        self.size = (0, 0)
        #: Each hears of every report.
        self.listeners: list[Callable[[Report], None]] = []
        #: For a listener that comes later.
        self.openings: list[StreamOpened] = []
        self.inbox = Inbox()
        self._page = page

    @property
    def was_late(self) -> bool:
        """Whether a worker may have run without the probe: Playwright starts each at once."""
        return bool(self._injector.unheld)

    async def enter(self) -> None:
        """Injects the probe with timing on, and waits until the page has it."""
        page = self._page
        try:
            if page not in _carriers:
                _carriers[page] = await result_of(page.context.new_cdp_session(page))
            carrier = _carriers[page]
            tab = (await result_of(carrier.send("Target.getTargetInfo")))["targetInfo"]
            self.browser = browser_name(await result_of(carrier.send("Browser.getVersion")))
        except PlaywrightError as error:
            raise InputError(
                f"measure takes an open page of Chromium, Chrome or Edge ({first_line(error)}). "
                "For another browser, use the script that `gpulens script` writes."
            ) from error
        self.inbox.note_command(SetTiming(True))
        self._tunnel = Tunnel(carrier, self._hand_out)
        self._injector = Injector(tab, self._tunnel, self.inbox, ProbeLimits(), visit=_VISIT)
        self._collectors = Collectors(self._injector, self._tunnel)
        try:
            if not await self._until(lambda: self._injector.ready, _PATIENCE_S):
                raise Error("The page did not take the probe. It may have hung or crashed.")
            # The workers that were there already are reached a few messages later.
            await self._until(lambda: self._injector.settled, FLUSH_S)
        except BaseException:
            await self.leave()
            raise

    async def leave(self) -> None:
        """Takes the probe's hooks out of the page, and stops listening to it."""
        try:
            self._injector.leave()
            await self._until(self._injector.catch_up(), FLUSH_S)
        finally:
            self._injector.close()
            await self._until(lambda: self._tunnel.idle, FLUSH_S)
        if self._tunnel.fault:
            raise self._tunnel.fault

    async def start_sampling(self) -> None:
        """Starts V8's sampler and the browser's trace."""
        if self._collectors.running:
            raise InputError("An outer `measure` block samples this page already. Sample in one.")
        self._collectors.start([Collector.SAMPLES, Collector.TRACE])
        await self._until(lambda: self._collectors.idle, _PATIENCE_S)

    async def stop_sampling(self) -> tuple[list[Track], list[str]]:
        """Returns the tracks, with lines as the browser ran them, and notes on what is missing."""
        self._collectors.stop()
        await self._until(lambda: self._collectors.idle, _PATIENCE_S)
        return self._collectors.tracks(Locator(_NoScripts())), self._collectors.notes

    async def under_way(self) -> set[FrameKey]:
        """Returns the frames that have been submitted, and that no listener has yet heard of."""
        self._injector.tell_all(Flush())
        size = self._injector.ask_size()
        await self._until(self._injector.catch_up(), FLUSH_S)
        if size.done() and all(size.result()):
            self.size = size.result()
        return set(self.inbox.owed.keys())

    async def collect(self, frames: set[FrameKey]) -> None:
        """Waits briefly for these frames' times, and reports those that do not come as lost."""
        await self._until(lambda: not any(map(self.inbox.owed.is_missing, frames)), FLUSH_S)
        self.inbox.write_off(list(frames))
        self._hand_out()

    async def _until(self, condition: Callable[[], bool], limit_s: float) -> bool:
        deadline = time.monotonic() + limit_s
        # A page that has closed or crashed has nothing more to say.
        with contextlib.suppress(PlaywrightError):
            await self._tunnel.send_all()
            while not condition() and time.monotonic() < deadline:
                await result_of(self._page.wait_for_timeout(_POLL_MS))
        return condition()

    def _hand_out(self) -> None:
        for report in self.inbox.drain():
            if isinstance(report, StreamOpened):
                self.openings.append(report)
            for listener in self.listeners:
                listener(report)
