"""Keeps a new target from starting until every DevTools session that waits for it is ready.

The browser starts some targets, such as pop-ups and shared workers, as soon as any one session lets
it, and Playwright lets each start at once. So a session's call is kept back until all have called.
"""

from collections.abc import Callable
from dataclasses import dataclass

from gpulens._browser.devtools import Params

START = "Runtime.runIfWaitingForDebugger"


@dataclass(slots=True)
class _Attachment:
    target: str
    #: The session that it was attached through, and that it ends with.
    parent: str | None
    own: bool
    #: Whether the browser itself waits for this session's call.
    awaited: bool
    preparing: bool


class StartGate:
    """Delays each session's call of `START` until every session of that target is ready."""

    def __init__(
        self, carry: Callable[[Params], None], catch_up: Callable[[Callable[[], None]], None]
    ) -> None:
        """`catch_up` calls back once everything that the browser has sent so far has been seen."""
        self._carry = carry
        self._catch_up = catch_up
        self._sessions: dict[str, _Attachment] = {}
        #: The calls that are kept back, for each target.
        self._kept: dict[str, list[Params]] = {}

    def observe(self, event: Params, *, own: bool) -> None:
        """Tracks which sessions are attached to which targets, from one DevTools event.

        A target waits for each of GPU Lens's `own` sessions, even if the browser would not.
        """
        session, params = event.get("sessionId"), event.get("params", {})
        match event.get("method"):
            case "Target.attachedToTarget":
                target, awaited = params["targetInfo"]["targetId"], params["waitingForDebugger"]
                attachment = _Attachment(target, session, own, awaited, preparing=awaited or own)
                self._sessions[params["sessionId"]] = attachment
            case "Inspector.targetReloadedAfterCrash" if session in self._sessions:
                # A worker that had stopped starts again, and waits as a new one does.
                self._sessions[session].preparing = True
            case "Target.detachedFromTarget":
                self._detach(params["sessionId"])

    def start(self, call: Params) -> None:
        """Takes a session's call of `START`, and sends it on when the target may start."""
        attachment = self._sessions.get(call.get("sessionId", ""))
        if attachment is None:
            self._carry(call)
            return
        if attachment.awaited or not attachment.own:
            self._kept.setdefault(attachment.target, []).append(call)

        def ready() -> None:
            attachment.preparing = False
            self._open(attachment.target)

        # The browser tells all sessions of a target in one go, but the rest may be on their way.
        self._catch_up(ready)

    def _detach(self, session: str) -> None:
        for child in [name for name, each in self._sessions.items() if each.parent == session]:
            self._detach(child)
        if gone := self._sessions.pop(session, None):
            self._open(gone.target)

    def _open(self, target: str) -> None:
        if not any(each.preparing for each in self._sessions.values() if each.target == target):
            for call in self._kept.pop(target, ()):
                self._carry(call)
