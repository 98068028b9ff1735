"""Puts the probe into a tab's documents and dedicated workers, before they have a device.

No address is rewritten, so relative URLs, module imports and content security policies work as they
do without it. For the order of events in a worker, see `workers`.
"""

import time
from collections import defaultdict

from playwright.sync_api import Page

from pyengine.protocol import Command, SetPaused, SetTiming
from webapp.host.errors import HostError
from webapp.host.sources.page.devtools import Params, TargetChannel, open_channel
from webapp.host.sources.page.inbox import Inbox
from webapp.host.sources.page.script import (
    BINDING,
    STOP_REQUEST,
    ProbeLimits,
    command_script,
    probe_script,
)
from webapp.host.sources.page.workers import WORKER_SCRIPTS, answer_paused_request

_START_TIMEOUT_S = 30
# A worker has no WebGPU interfaces until its script has arrived.
_WORKER_IS_READY = "!navigator.gpu || typeof GPUAdapter === 'function'"
_PROBED_KINDS = [{"type": "iframe"}, {"type": "worker"}]


class Injector:
    def __init__(self, page: Page, inbox: Inbox, limits: ProbeLimits) -> None:
        self._inbox = inbox
        self._limits = limits
        #: The JavaScript contexts that have a probe, for each session.
        self._contexts: defaultdict[TargetChannel, set[int]] = defaultdict(set)
        #: The identifier of each session's current script for new documents.
        self._scripts: dict[TargetChannel, str] = {}
        #: Sessions whose debugger is on, to hold them.
        self._debugged: set[TargetChannel] = set()
        self._root = open_channel(page, self._on_event)
        self._enter(self._root)
        deadline = time.monotonic() + _START_TIMEOUT_S
        while self._root not in self._scripts:
            if time.monotonic() > deadline:
                raise HostError("The browser did not take the probe. Try a newer Chrome.")
            page.wait_for_timeout(5)

    def broadcast(self, command: SetTiming | SetPaused) -> None:
        """Tell every probe, and have those that start later begin in the same state."""
        for session in self._root.family():
            if session.kind != "worker":
                self._register_script(session)
            for context in list(self._contexts[session]):
                self._tell(session, context, command)
        if not self._inbox.held:
            while self._debugged:
                self._debugged.pop().send("Debugger.disable")

    def _tell(self, session: TargetChannel, context: int, command: Command) -> None:
        session.send("Runtime.evaluate", expression=command_script(command), contextId=context)

    def _script(self) -> str:
        inbox = self._inbox
        return probe_script(
            timing=inbox.timing, was_timed=inbox.was_timed, held=inbox.held, limits=self._limits
        )

    def _enter(self, session: TargetChannel) -> None:
        session.send("Runtime.enable")
        session.send("Runtime.addBinding", name=BINDING)
        session.send(
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=False,
            filter=_PROBED_KINDS,
        )
        if session.kind == "worker":
            self._start_worker(session)
        else:
            session.send("Page.enable")
            session.send("Fetch.enable", patterns=WORKER_SCRIPTS)
            self._register_script(session)
        session.send("Runtime.runIfWaitingForDebugger")

    def _start_worker(self, session: TargetChannel) -> None:
        def start_or_ask_again(result: Params) -> None:
            ready = result.get("result", {}).get("value")
            if ready:
                session.send("Runtime.evaluate", expression=self._script())
            elif ready is False:
                self._start_worker(session)

        session.send("Runtime.evaluate", start_or_ask_again, expression=_WORKER_IS_READY)

    def _register_script(self, session: TargetChannel) -> None:
        def replace_older(result: Params) -> None:
            if "identifier" in result:
                older = self._scripts.get(session)
                self._scripts[session] = result["identifier"]
                if older:
                    session.send("Page.removeScriptToEvaluateOnNewDocument", identifier=older)

        session.send("Page.addScriptToEvaluateOnNewDocument", replace_older, source=self._script())

    def _on_event(self, session: TargetChannel, method: str, params: Params) -> None:
        match method:
            case "Runtime.bindingCalled" if params["name"] == BINDING:
                self._on_text(session, params["executionContextId"], params["payload"])
            case "Runtime.executionContextCreated":
                if params["context"].get("auxData", {}).get("isDefault", True):
                    self._on_context(session, params["context"]["id"])
            case "Runtime.executionContextDestroyed":
                self._contexts[session].discard(params["executionContextId"])
                self._inbox.forget((session, params["executionContextId"]))
            case "Runtime.executionContextsCleared":
                self._forget_contexts(session)
            case "Page.frameNavigated" if "parentId" not in params["frame"]:
                self._inbox.note_navigation()
            case "Target.attachedToTarget":
                self._enter(session.adopt(params["sessionId"], params["targetInfo"]["type"]))
            case "Target.detachedFromTarget" if params["sessionId"] in session.children:
                for gone in session.children.pop(params["sessionId"]).family():
                    self._forget_contexts(gone)
                    self._scripts.pop(gone, None)
            case "Fetch.requestPaused":
                answer_paused_request(session, params)
            case "Debugger.paused":
                # Contexts that share a thread stop together.
                for context in self._contexts[session]:
                    self._inbox.note_stopped((session, context))

    def _on_context(self, session: TargetChannel, context: int) -> None:
        self._contexts[session].add(context)
        if session.kind != "worker":
            # It may have started from a script that was just being replaced.
            self._tell(session, context, SetTiming(self._inbox.timing))
            self._tell(session, context, SetPaused(self._inbox.held))

    def _on_text(self, session: TargetChannel, context: int, text: str) -> None:
        if text != STOP_REQUEST:
            self._inbox.take((session, context), text)
        elif self._inbox.held and session not in self._debugged:
            self._debugged.add(session)
            session.send("Debugger.enable")

    def _forget_contexts(self, session: TargetChannel) -> None:
        for context in self._contexts.pop(session, ()):
            self._inbox.forget((session, context))
