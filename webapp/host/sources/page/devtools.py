"""DevTools sessions that never wait for a page, and that reach its workers.

Playwright's own sessions cannot be had for a worker, and each of their calls blocks until the page
answers, which a hung page never does. These are tunnelled through one of them instead: the
browser takes a message at once, and the answer comes later, as an event.
"""

import contextlib
import itertools
import json
from collections.abc import Callable
from typing import Any

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

Params = dict[str, Any]
OnEvent = Callable[["TargetChannel", str, Params], None]


class TargetChannel:
    """One target: a page, an iframe in a process of its own, or a worker."""

    def __init__(self, kind: str, carry: Callable[[str], None], on_event: OnEvent) -> None:
        self.kind = kind
        self.children: dict[str, TargetChannel] = {}
        self._carry = carry
        self._on_event = on_event
        self._ids = itertools.count(1)
        self._waiting: dict[int, Callable[[Params], None]] = {}

    def send(
        self, method: str, then: Callable[[Params], None] | None = None, /, **params: Any
    ) -> None:
        """`then` takes the result, which is empty if the call failed."""
        call = next(self._ids)
        if then:
            self._waiting[call] = then
        self._carry(json.dumps({"id": call, "method": method, "params": params}))

    def adopt(self, session_id: str, kind: str) -> "TargetChannel":
        def carry(text: str) -> None:
            self.send("Target.sendMessageToTarget", sessionId=session_id, message=text)

        child = self.children[session_id] = TargetChannel(kind, carry, self._on_event)
        return child

    def family(self) -> list["TargetChannel"]:
        """This session and all below it."""
        return [self, *(each for child in list(self.children.values()) for each in child.family())]

    def receive(self, text: str) -> None:
        message = json.loads(text)
        method, params = message.get("method"), message.get("params", {})
        if method is None:
            if then := self._waiting.pop(message.get("id"), None):
                then(message.get("result", {}))
        elif method == "Target.receivedMessageFromTarget":
            if child := self.children.get(params["sessionId"]):
                child.receive(params["message"])
        else:
            self._on_event(self, method, params)


def open_channel(page: Page, on_event: OnEvent) -> TargetChannel:
    """Events arrive whenever this thread is inside a Playwright call."""
    tunnel = page.context.new_cdp_session(page)
    target = tunnel.send("Target.getTargetInfo")["targetInfo"]["targetId"]
    attached = tunnel.send("Target.attachToTarget", {"targetId": target, "flatten": False})

    def carry(text: str) -> None:
        # The page may be gone, which its own events report.
        with contextlib.suppress(PlaywrightError):
            tunnel.send("Target.sendMessageToTarget", {**attached, "message": text})

    session = TargetChannel("page", carry, on_event)
    tunnel.on("Target.receivedMessageFromTarget", lambda event: session.receive(event["message"]))
    return session
