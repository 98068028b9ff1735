"""DevTools channels through a Playwright that is the user's, be it the sync API or the async.

Playwright's own sessions cannot be had for a worker, and each of their calls waits for the page,
which may hang. These messages travel inside one of them instead: the browser takes each at once,
and the answer comes as an event. Events arrive only while Playwright's loop runs.
"""

import asyncio
import contextlib
import inspect
import json
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from playwright.sync_api import CDPSession
from playwright.sync_api import Error as PlaywrightError

from gpulens._browser.devtools import OnEvent, Params, TargetChannel

T = TypeVar("T")

_CARRIED = "Target.receivedMessageFromTarget"
_EVENTS = ("Target.attachedToTarget", "Target.detachedFromTarget", _CARRIED)


async def result_of(call: Any) -> Any:
    """Returns the result of a sync or an async call, so that one coroutine serves both APIs."""
    return await call if inspect.isawaitable(call) else call


def run_sync(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine whose calls are all to the sync API, and which therefore never yields."""
    try:
        work.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise AssertionError("A call to Playwright's sync API was left pending.")


class Tunnel:
    """A `Link` inside one of Playwright's sessions. It runs in one thread, so it needs no lock."""

    lock = contextlib.nullcontext()

    def __init__(self, carrier: Any, after_event: Callable[[], None]) -> None:
        """`carrier` is a `CDPSession`."""
        #: A bug in a callback, which Playwright would raise from some call of the user's.
        self.fault: Exception | None = None
        self._carrier = carrier
        self._after_event = after_event
        self._root = TargetChannel("", "browser", self._carry, lambda *_event: None)
        self._outgoing: deque[Params] = deque()
        self._sending = False
        self._tasks: set[asyncio.Task[None]] = set()
        self._listeners = {name: self._listener(name) for name in _EVENTS}
        for name, listener in self._listeners.items():
            carrier.on(name, listener)

    @property
    def idle(self) -> bool:
        """Whether every queued call has been sent."""
        return not (self._outgoing or self._sending)

    def open_channel(self, on_event: OnEvent, then: Callable[[TargetChannel], None]) -> None:
        """Passes the tunnel's one root channel to `then`."""
        self._root.on_event = on_event
        then(self._root)

    def close_channel(self, channel: TargetChannel) -> None:
        """Detaches the channel's children, and stops listening to Playwright's session."""
        for session in channel.children:
            channel.send("Target.detachFromTarget", sessionId=session)
        for name, listener in self._listeners.items():
            self._carrier.remove_listener(name, listener)

    async def send_all(self) -> None:
        """Sends the queued calls one at a time, since other events come in while each waits."""
        if self._sending:
            return
        self._sending = True
        try:
            while self._outgoing:
                call = self._outgoing.popleft()
                # The page may be gone, which its own events report.
                with contextlib.suppress(PlaywrightError):
                    await result_of(self._carrier.send(call["method"], call["params"]))
        finally:
            self._sending = False

    def _carry(self, call: Params) -> None:
        session = call.pop("sessionId")
        if "flatten" in call["params"]:
            # Playwright would drop the messages of a session that it does not know.
            call["params"]["flatten"] = False
        if not session:
            self._outgoing.append(call)
        for parent in self._root.family():
            if session in parent.children:
                parent.send(
                    "Target.sendMessageToTarget", sessionId=session, message=json.dumps(call)
                )

    def _listener(self, method: str) -> Callable[[Params], None]:
        def listen(params: Params) -> None:
            try:
                _deliver(self._root, {"method": method, "params": params})
                self._after_event()
            except Exception as error:
                self.fault = self.fault or error
            if self._outgoing and isinstance(self._carrier, CDPSession):
                run_sync(self.send_all())
            elif self._outgoing:
                task = asyncio.create_task(self.send_all())
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)

        return listen


def _deliver(channel: TargetChannel, message: Params) -> None:
    if message.get("method") != _CARRIED:
        channel.receive(message)
    elif child := channel.children.get(message["params"]["sessionId"]):
        _deliver(child, json.loads(message["params"]["message"]))
