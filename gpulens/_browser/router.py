"""Shares a browser's one DevTools connection between Playwright and GPU Lens's own channels.

Playwright takes it for the browser. Standing between the two lets `StartGate` hold new targets. It
runs in threads of its own, so nothing in a page waits for the caller or for Playwright's loop.
"""

import contextlib
import json
import logging
import queue
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus
from typing import Any

from websockets import ConnectionClosed, Request, Response
from websockets.sync.server import ServerConnection, serve

from gpulens._browser.devtools import FIRST_CALL, OnEvent, Params, TargetChannel
from gpulens._browser.starts import START, StartGate

# The library would print a traceback when Playwright's driver is ended by a signal.
SILENT = logging.Logger(__name__, logging.CRITICAL)
_CLOSE_TIMEOUT_S = 1
_ROLL_CALL_S = 2


class Router:
    """Routes each DevTools message from the browser to Playwright or to a `TargetChannel`."""

    def __init__(self, incoming: Iterable[str], send: Callable[[str], None]) -> None:
        """`incoming` ends when the browser does, and `send` must not block."""
        #: Held while a channel's callbacks run. Hold it to use a channel, or what they change.
        self.lock = threading.RLock()
        self.connected = True
        #: The work is over, so whatever now happens to the browser spoils no result.
        self.closing = False
        #: A bug in a channel's callback. Its thread goes on, so that the browser can be closed.
        self.fault: Exception | None = None
        self._send = send
        self._playwright: ServerConnection | None = None
        self._only_tab: str | None = None
        self._gate = StartGate(self._carry, self.catch_up)
        self._root = TargetChannel("", "browser", self._call, lambda *_event: None)
        self._settled = threading.Event()
        self.catch_up(self._settled.set)
        threading.Thread(target=self._listen, args=(incoming,), daemon=True).start()

    def answers(self, timeout_s: float) -> bool:
        """Waits for the browser's first answer, and returns whether it came."""
        return self._settled.wait(timeout_s) and self.connected

    def responds(self) -> bool:
        """Returns whether the browser answers a call now."""
        return bool(self.ask("Browser.getVersion", _ROLL_CALL_S))

    def begin_closing(self) -> None:
        """Marks the work as over, unless the browser has already ended or hung and is to blame."""
        self.closing = self.responds()

    def catch_up(self, then: Callable[[], None]) -> None:
        """Calls `then` once the browser has answered one more call, or has ended."""
        with self.lock:
            self._root.send("Browser.getVersion", lambda _result: then())

    def ask(self, method: str, timeout_s: float, /, **params: Any) -> Params:
        """Calls the browser and returns its result, which is empty after a failure or a timeout."""
        results: queue.SimpleQueue[Params] = queue.SimpleQueue()
        with self.lock:
            self._root.send(method, results.put, **params)
        try:
            return results.get(timeout=timeout_s)
        except queue.Empty:
            return {}

    def open_channel(self, on_event: OnEvent, then: Callable[[TargetChannel], None]) -> None:
        """Opens a channel to the browser, from which any target can be attached, for `then`.

        A new target that it attaches does not start until its channel sends `START`, or leaves.
        """

        def opened(result: Params) -> None:
            if session := result.get("sessionId"):
                channel = TargetChannel(session, "browser", self._call, on_event)
                self._root.children[session] = channel
                then(channel)

        with self.lock:
            self._root.send("Target.attachToBrowserTarget", opened)

    def close_channel(self, channel: TargetChannel) -> None:
        """Detaches the channel. The browser undoes whatever it and its descendants set up."""
        with self.lock:
            self._root.send("Target.detachFromTarget", sessionId=channel.session)

    @contextlib.contextmanager
    def endpoint(self, only_tab: str | None = None) -> Iterator[str]:
        """Yields a URL where Playwright can connect once: on loopback, with a secret path.

        With `only_tab`, a target's id, Playwright finds nothing else in the browser.
        """
        self._only_tab = only_tab
        path = f"/{secrets.token_urlsafe()}"

        def admit(connection: ServerConnection, request: Request) -> Response | None:
            if self._playwright or not secrets.compare_digest(request.path.encode(), path.encode()):
                return connection.respond(HTTPStatus.NOT_FOUND, "")
            return None

        with serve(
            self._serve_playwright,
            "127.0.0.1",
            0,
            process_request=admit,
            compression=None,
            max_size=None,
            ping_interval=None,
            close_timeout=_CLOSE_TIMEOUT_S,
            logger=SILENT,
        ) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}{path}"

    def _serve_playwright(self, connection: ServerConnection) -> None:
        with self.lock:
            if not self.connected:
                return
            self._playwright = connection
        for text in connection:
            with self.lock:
                self._call(json.loads(text))

    def _call(self, message: Params) -> None:
        if message["method"] == START:
            self._gate.start(message)
        elif self._only_tab and _asks_for_every_tab(message):
            params = {"targetId": self._only_tab, "flatten": True}
            self._carry({"id": message["id"], "method": "Target.attachToTarget", "params": params})
        else:
            self._carry(message)

    def _carry(self, message: Params) -> None:
        if not message.get("sessionId"):
            message.pop("sessionId", None)
        self._send(json.dumps(message))

    def _listen(self, incoming: Iterable[str]) -> None:
        for text in incoming:
            message = json.loads(text)
            with self.lock:
                channel = self._addressee(message)
                self._gate.observe(message, own=channel is not None)
                if channel:
                    try:
                        channel.receive(message)
                    except Exception as error:
                        self.fault = self.fault or error
            if not channel and self._playwright:
                with contextlib.suppress(ConnectionClosed):
                    self._playwright.send(text)
        with self.lock:
            self.connected = False
            self._root.end()
        if self._playwright:
            self._playwright.close()

    def _addressee(self, message: Params) -> TargetChannel | None:
        """Returns the channel that a message is for, or None if it is for Playwright."""
        if session := message.get("sessionId"):
            return next((each for each in self._root.family() if each.session == session), None)
        if "id" in message:
            return self._root if message["id"] >= FIRST_CALL else None
        about = message.get("params", {}).get("sessionId")
        return self._root if about in self._root.children else None


def _asks_for_every_tab(call: Params) -> bool:
    return call["method"] == "Target.setAutoAttach" and not call.get("sessionId")
