"""DevTools sessions that never wait for a page, and that reach its workers.

Playwright's own sessions cannot be had for a worker, and each of their calls blocks until the page
answers, which a hung page never does. These take a message at once, and the answer comes later.
"""

import itertools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

Params = dict[str, Any]
OnEvent = Callable[["TargetChannel", str, Params], None]

#: Playwright counts its calls from 1, on the same connection.
FIRST_CALL = 2**30
#: Not DevTools' own: a channel's last event, however it ends.
ENDED = "ended"

_calls = itertools.count(FIRST_CALL)


class TargetChannel:
    """A DevTools session with the browser, a page, an out-of-process iframe or a worker."""

    def __init__(
        self, session: str, kind: str, carry: Callable[[Params], None], on_event: OnEvent
    ) -> None:
        self.session = session
        self.kind = kind
        self.children: dict[str, TargetChannel] = {}
        self.on_event = on_event
        self._carry = carry
        self._waiting: dict[int, Callable[[Params], None]] = {}
        self._ended = False

    def send(
        self, method: str, then: Callable[[Params], None] | None = None, /, **params: Any
    ) -> None:
        """Calls a DevTools method without waiting.

        `then` gets the result, which is empty if the call failed or the target ended.
        """
        self._call(method, params, then and (lambda answer: then(answer.get("result", {}))))

    def attempt(self, method: str, then: Callable[[bool], None], /, **params: Any) -> None:
        """Calls a method that has no result, and tells `then` whether it succeeded."""
        self._call(method, params, lambda answer: then("result" in answer))

    def _call(self, method: str, params: Params, then: Callable[[Params], None] | None) -> None:
        if self._ended:
            if then:
                then({})
            return
        call = next(_calls)
        if then:
            self._waiting[call] = then
        self._carry({"id": call, "sessionId": self.session, "method": method, "params": params})

    @property
    def busy(self) -> bool:
        """Whether a callback still waits for the answer to its call."""
        return bool(self._waiting)

    def family(self) -> list["TargetChannel"]:
        """Returns this channel and all its descendants."""
        return [self, *(each for child in self.children.values() for each in child.family())]

    def receive(self, message: Params) -> None:
        """Passes an answer to its call's callback, or an event to `on_event`.

        A target that attaches is among `children` by the time that `on_event` hears of it.
        """
        method, params = message.get("method"), message.get("params", {})
        if method is None:
            if then := self._waiting.pop(message["id"], None):
                then(message)
            return
        if method == "Target.attachedToTarget":
            session, kind = params["sessionId"], params["targetInfo"]["type"]
            self.children[session] = TargetChannel(session, kind, self._carry, self.on_event)
        elif method == "Target.detachedFromTarget" and params["sessionId"] in self.children:
            self.children.pop(params["sessionId"]).end()
        self.on_event(self, method, params)

    def end(self) -> None:
        """Ends this channel and its descendants, giving each pending call an empty result."""
        self._ended = True
        while self.children:
            self.children.popitem()[1].end()
        while self._waiting:
            self._waiting.popitem()[1]({})
        self.on_event(self, ENDED, {})


class Link(Protocol):
    """A connection to a browser, on which channels can be opened."""

    @property
    def lock(self) -> AbstractContextManager[Any]:
        """The lock that is held while a channel's callbacks run."""

    def open_channel(self, on_event: OnEvent, then: Callable[[TargetChannel], None]) -> None:
        """Opens a channel from which a tab can be attached, and passes it to `then`."""

    def close_channel(self, channel: TargetChannel) -> None:
        """Detaches the channel and its descendants from their targets."""
        ...


def browser_name(version: Params) -> str:
    """Returns a name such as "Chrome 140.0", from the result of `Browser.getVersion`."""
    return str(version.get("product", "")).removeprefix("Headless").replace("/", " ")
