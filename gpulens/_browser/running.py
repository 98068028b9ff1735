"""A browser that the user has started. GPU Lens borrows one tab, and leaves the rest alone."""

import contextlib
import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page, Playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from websockets import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from gpulens._browser.devtools import Params, browser_name
from gpulens._browser.driver import shared_playwright
from gpulens._browser.ending import blaming_its_end
from gpulens._browser.endpoint import chosen_tab, no_browser, not_a_browser, socket_url
from gpulens._browser.router import SILENT, Router
from gpulens._browser.watchdog import watchdog
from gpulens._errors import Error

_CLOSE_TIMEOUT_S = 2
_POLL_S = 0.02
_DISCONNECTED = (
    "The browser crashed, was killed or was closed, or the connection to its debugging port broke."
)


@dataclass(frozen=True, slots=True)
class RunningBrowser:
    """A connection to the debugging port of a browser that the user has started."""

    #: Product and version.
    name: str
    endpoint: str
    router: Router
    playwright: Playwright
    patience_s: float

    def failure(self) -> Error | None:
        """Returns an error if the connection to the browser has ended."""
        return None if self.router.connected else Error(_DISCONNECTED)

    def tabs(self) -> list[Params]:
        """Returns DevTools' `TargetInfo` for each tab, without waking any."""
        targets = self.router.ask("Target.getTargets", self.patience_s).get("targetInfos", [])
        return [
            target
            for target in targets
            # A page that is being prerendered has a subtype.
            if target["type"] == "page" and not target.get("subtype")
            if not target["url"].startswith("devtools://")
            if chosen_tab(self.endpoint) in (None, target["targetId"])
        ]

    @contextlib.contextmanager
    def new_tab(self, beside: Params | None = None) -> Iterator[str | None]:
        """Yields a new tab's id, or None where tabs cannot be opened, as in an Electron app.

        It has the cookies of the tab `beside`, which may be in a private window or another profile.
        """
        context = beside.get("browserContextId") if beside else None
        # Older browsers refuse the id of their default context.
        tab = (context and self._create_tab(browserContextId=context)) or self._create_tab()
        try:
            yield (
                tab if tab and context in (None, self._info(tab).get("browserContextId")) else None
            )
        finally:
            if tab:
                self._close_tab(tab)

    @contextlib.contextmanager
    def drive(self, tab: str) -> Iterator[Page]:
        """Yields the tab as a Playwright page. Call this only once for each connection.

        Whatever Playwright sets in the tab ends with the block.
        """
        with self.router.endpoint(only_tab=tab) as url:
            try:
                connected = self.playwright.chromium.connect_over_cdp(
                    url, no_defaults=True, timeout=self.patience_s * 1000
                )
            except PlaywrightTimeout as error:
                raise self._unanswered() from error
            try:
                if not connected.contexts[0].pages:
                    raise self._unanswered()
                yield connected.contexts[0].pages[0]
            finally:
                # This only disconnects.
                with contextlib.suppress(PlaywrightError):
                    connected.close()

    def _create_tab(self, **where: str) -> str | None:
        ask = self.router.ask
        return ask("Target.createTarget", self.patience_s, url="about:blank", **where).get(
            "targetId"
        )

    def _close_tab(self, tab: str) -> None:
        """Closes the tab and waits, or a replay's second load could take it for the user's."""
        self.router.ask("Target.closeTarget", _CLOSE_TIMEOUT_S, targetId=tab)
        deadline = time.monotonic() + _CLOSE_TIMEOUT_S
        while self._info(tab, _CLOSE_TIMEOUT_S) and time.monotonic() < deadline:
            time.sleep(_POLL_S)

    def _info(self, tab: str, timeout_s: float | None = None) -> Params:
        """Returns the tab's `TargetInfo`, which is empty if the tab is gone."""
        timeout_s = timeout_s or self.patience_s
        found = self.router.ask("Target.getTargetInfo", timeout_s, targetId=tab)
        return dict(found.get("targetInfo", {}))

    def _unanswered(self) -> Error:
        return Error(
            "The tab does not answer. It may have crashed, be asleep, show a dialog, or be stopped "
            "in the debugger. Look at it, and try again."
        )


@contextlib.contextmanager
def connect_browser(endpoint: str, patience_s: float) -> Iterator[RunningBrowser]:
    """Connects to a running browser during the block, and leaves it running afterwards."""
    with contextlib.ExitStack() as stack:
        socket = _connect(stack, endpoint, patience_s)
        outgoing: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        writer = threading.Thread(target=_write, args=(outgoing, socket), daemon=True)
        writer.start()
        stack.callback(writer.join, _CLOSE_TIMEOUT_S)
        stack.callback(outgoing.put, None)
        router = Router(_messages(socket), outgoing.put)
        version = router.ask("Browser.getVersion", patience_s)
        if "product" not in version:
            raise not_a_browser(endpoint)
        playwright = stack.enter_context(shared_playwright())
        with (
            watchdog(router, socket.close, patience_s, "GPU Lens has left it"),
            blaming_its_end(router, lambda: _DISCONNECTED),
        ):
            yield RunningBrowser(browser_name(version), endpoint, router, playwright, patience_s)


def _connect(stack: contextlib.ExitStack, endpoint: str, patience_s: float) -> ClientConnection:
    url = socket_url(endpoint, patience_s)
    try:
        return stack.enter_context(
            connect(
                url,
                proxy=None,
                compression=None,
                max_size=None,
                ping_interval=None,
                open_timeout=patience_s,
                close_timeout=_CLOSE_TIMEOUT_S,
                logger=SILENT,
            )
        )
    except TimeoutError as error:
        raise Error(
            f"{endpoint} did not answer in {patience_s:g} s. If the browser asks whether to allow "
            "remote debugging, allow it."
        ) from error
    except OSError as error:
        raise no_browser(endpoint, error) from error
    except WebSocketException as error:
        status = error.response.status_code if isinstance(error, InvalidStatus) else None
        if status == HTTPStatus.FORBIDDEN:
            raise Error(f"The browser at {endpoint} did not allow debugging.") from error
        if status == HTTPStatus.NOT_FOUND and url == endpoint:
            raise Error(
                f"No browser answers at {endpoint}. Such an address changes each time that the "
                "browser starts, so give just its host and port."
            ) from error
        raise not_a_browser(endpoint) from error


def _messages(socket: ClientConnection) -> Iterator[str]:
    with contextlib.suppress(ConnectionClosed):
        # A development server's socket, given by mistake, may say anything.
        yield from (text for text in socket if isinstance(text, str) and text.startswith("{"))


def _write(outgoing: queue.SimpleQueue[str | None], socket: ClientConnection) -> None:
    with contextlib.suppress(ConnectionClosed):
        for text in iter(outgoing.get, None):
            socket.send(text)
