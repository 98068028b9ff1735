"""Puts the probe into a tab's documents, pop-ups and workers, before their first line runs.

Each new target is held until the probe is in. No script, address or response is touched, so the
page has nothing to notice. Events come with the link's lock held.
"""

import functools
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from gpulens._browser.devtools import ENDED, Link, OnEvent, Params, TargetChannel
from gpulens._browser.starts import START
from gpulens._sources.page.owners import Owner
from gpulens._sources.page.probe_code import (
    BINDING,
    LEAVE,
    STOP_REQUEST,
    Arming,
    ProbeLimits,
    Visit,
    command_code,
    probe_code,
)
from gpulens._sources.page.workers import FIRST_LINE, probe_at_stop, stop_at_first_line
from pyengine.probe.inbox import Inbox
from pyengine.protocol import Command, SetPaused, SetTiming

#: Not DevTools' own: observers hear it of each target of the tab, before that one starts.
ENTERED = "entered"
_SIZE = "[innerWidth, innerHeight]"
_DOCUMENTS = ("page", "iframe")
_BELOW_THE_BROWSER = ("page", "shared_worker", "service_worker")
_BELOW_A_TARGET = ("iframe", "worker")


class Realm(NamedTuple):
    """A JavaScript context that has a probe. It is also that probe's key in the inbox."""

    channel: TargetChannel
    context: int

    def tell(self, command: Command | str) -> None:
        """Sends this context's probe a command, without waiting."""
        self.channel.send(
            "Runtime.evaluate",
            expression=command_code(command),
            contextId=self.context,
            disableBreaks=True,
        )


class Injector:
    """Injects the probe into one tab and commands it. No method waits for the browser."""

    def __init__(
        self,
        tab_info: Params,
        link: Link,
        inbox: Inbox,
        limits: ProbeLimits,
        arming: Arming | None = None,
        visit: Visit | None = None,
    ) -> None:
        self._link = link
        self._inbox = inbox
        self._visit = visit
        self._probe_code = functools.partial(probe_code, limits=limits, arming=arming, visit=visit)
        #: The JavaScript contexts that have a probe, for each channel.
        self._contexts: defaultdict[TargetChannel, set[int]] = defaultdict(set)
        #: The identifier of each channel's current script for new documents.
        self._scripts: dict[TargetChannel, str] = {}
        #: Channels whose debugger is on, to hold them.
        self._debugged: set[TargetChannel] = set()
        #: The channels of the targets that belong to the tab, its own among them.
        self._entered: set[TargetChannel] = set()
        self._browser: TargetChannel | None = None
        self._tab: TargetChannel | None = None
        self._tab_info = tab_info
        self._owner = Owner(tab_info, lambda: inbox.held)
        self._leaving = False
        #: For each channel whose scripts are being listed, those that it has told of.
        self._listed: dict[TargetChannel, list[Params]] = {}
        #: New workers that have not stopped at their first line. Another client may start them.
        self.unheld: set[TargetChannel] = set()
        #: Each hears the events of the tab's targets.
        self.observers: list[OnEvent] = []
        link.open_channel(self._on_event, self._enter_browser)

    @property
    def tab(self) -> TargetChannel:
        """The tab's own channel, once it is `ready`."""
        assert self._tab
        return self._tab

    def targets(self) -> list[TargetChannel]:
        """Returns the channels of the tab's targets. Hold the link's lock."""
        return list(self._entered)

    def realms(self) -> list[Realm]:
        """Returns the contexts that have a probe. Hold the link's lock."""
        return [Realm(each, context) for each in self._entered for context in self._contexts[each]]

    @property
    def ready(self) -> bool:
        """Whether the tab's next document will get the probe. Load the page only after that."""
        return self._tab in self._scripts

    @property
    def settled(self) -> bool:
        """Whether the frames and workers that were there already have the probe too."""
        return not any(channel.busy for channel in self._entered)

    def leave(self) -> None:
        """Ends a `Visit`. Let the probes hear of it, with `catch_up`, before `close`."""
        with self._link.lock:
            self._leaving = True
            for channel, script in self._scripts.items():
                channel.send("Page.removeScriptToEvaluateOnNewDocument", identifier=script)
            for channel in self._entered:
                channel.send("Runtime.removeBinding", name=BINDING)
            self.tell_all(LEAVE)
            self._resume()

    def close(self) -> None:
        """Stops injecting into new contexts, and stops listening to those that have the probe."""
        with self._link.lock:
            self._owner.close()
            if self._browser:
                self._link.close_channel(self._browser)

    def catch_up(self) -> Callable[[], bool]:
        """Returns a function that says whether every thread has handled all sent so far."""
        behind = self._call_each_thread("Runtime.evaluate", expression="0", disableBreaks=True)
        return lambda: not behind

    def look_for_stuck_script(self) -> Callable[[], bool]:
        """Returns a function that says whether a thread has been in JavaScript since this call.

        Such a thread answers a call that interrupts scripts, and no other. One that is idle answers
        both, and one that waits for the GPU's process answers neither.
        """
        not_interrupted = self._call_each_thread("Performance.getMetrics")
        behind = self._call_each_thread("Runtime.evaluate", expression="0", disableBreaks=True)
        return lambda: bool(behind - not_interrupted)

    def _call_each_thread(self, method: str, **params: object) -> set[TargetChannel]:
        """Calls every thread, and returns a set that each channel leaves when it answers."""
        with self._link.lock:
            behind = {channel for channel in self._entered if self._contexts[channel]}
            for channel in list(behind):

                def answered(_result: Params, channel: TargetChannel = channel) -> None:
                    behind.discard(channel)

                channel.send(method, answered, **params)
        return behind

    def ask_size(self) -> Future[tuple[int, int]]:
        """Returns a future of the tab's size in CSS pixels, or of zeros if that is not known.

        Playwright's way of asking would count as a click.
        """
        size: Future[tuple[int, int]] = Future()

        def answered(result: Params) -> None:
            match result.get("result", {}).get("value"):
                case [int(width), int(height)]:
                    size.set_result((width, height))
                case _:
                    size.set_result((0, 0))

        assert self._tab
        with self._link.lock:
            self._tab.send("Runtime.evaluate", answered, expression=_SIZE, returnByValue=True)
        return size

    def threads(self) -> list[TargetChannel]:
        """Returns the channels that run JavaScript, the tab's own first."""
        with self._link.lock:
            running = [each for each in self._entered - self.unheld if self._contexts[each]]
            return sorted(running, key=lambda channel: channel is not self._tab)

    def list_scripts(self, channel: TargetChannel) -> Future[list[Params]]:
        """Returns a future of a `Debugger.scriptParsed` event for each of the channel's scripts.

        The debugger is on meanwhile, which makes WebAssembly slow until it is optimised again.
        """
        scripts: Future[list[Params]] = Future()

        def listed(_result: Params) -> None:
            if channel not in self._debugged:
                channel.send("Debugger.disable")
            scripts.set_result(self._listed.pop(channel, []))

        with self._link.lock:
            self._listed[channel] = []
            channel.send("Debugger.enable", listed, maxScriptsCacheSize=0)
        return scripts

    def broadcast(self, command: SetTiming | SetPaused) -> None:
        """Tells every probe, and has those that start later begin in the same state."""
        with self._link.lock:
            self._inbox.note_command(command)
            for channel in self._entered:
                if channel.kind in _DOCUMENTS:
                    self._register_script(channel)
            self.tell_all(command)
            if not self._inbox.held:
                self._resume()

    def tell_all(self, command: Command | str) -> None:
        """Sends a command to the probes that are running now."""
        with self._link.lock:
            for realm in self.realms():
                realm.tell(command)

    def _resume(self) -> None:
        while self._debugged:
            self._debugged.pop().send("Debugger.disable")

    def _current_code(self) -> str:
        if self._leaving:
            return ""
        inbox = self._inbox
        return self._probe_code(timing=inbox.timing, was_timed=inbox.was_timed, held=inbox.held)

    def _enter_browser(self, browser: TargetChannel) -> None:
        self._browser = browser
        if self._visit:
            # Pop-ups are tabs of the user's too, and shared and service workers serve other tabs.
            browser.send("Target.attachToTarget", targetId=self._tab_info["targetId"], flatten=True)
            return
        _attach_to_new(browser, _BELOW_THE_BROWSER)

    def _on_attached(self, parent: TargetChannel, channel: TargetChannel, target: Params) -> None:
        if self._leaving or (parent is self._browser and not self._owner.owns(target)):
            parent.send("Target.detachFromTarget", sessionId=channel.session)
            return
        if target["targetId"] == self._tab_info["targetId"]:
            self._tab = channel
        self._entered.add(channel)
        channel.send("Runtime.enable")
        channel.send("Runtime.addBinding", name=BINDING)
        _attach_to_new(channel, _BELOW_A_TARGET)
        for observer in self.observers:
            observer(channel, ENTERED, target)
        if channel.kind in _DOCUMENTS:
            channel.send("Page.enable")
            # A pop-up's opener can draw in its first, empty document, which is already there.
            self._register_script(channel, at_once=True)
            channel.send(START)
        else:
            stop_at_first_line(channel, self._current_code)

    def _register_script(self, channel: TargetChannel, *, at_once: bool = False) -> None:
        def replace_older(result: Params) -> None:
            if "identifier" in result:
                older = self._scripts.get(channel)
                self._scripts[channel] = result["identifier"]
                if older:
                    channel.send("Page.removeScriptToEvaluateOnNewDocument", identifier=older)

        channel.send(
            "Page.addScriptToEvaluateOnNewDocument",
            replace_older,
            source=self._current_code(),
            runImmediately=at_once,
        )

    def _on_event(self, channel: TargetChannel, method: str, params: Params) -> None:
        if channel not in self._entered and channel is not self._browser:
            return
        for observer in self.observers:
            observer(channel, method, params)
        match method:
            case "Runtime.bindingCalled" if params["name"] == BINDING:
                self._on_text(Realm(channel, params["executionContextId"]), params["payload"])
            case "Runtime.executionContextCreated":
                if params["context"].get("auxData", {}).get("isDefault", True):
                    self._on_context(Realm(channel, params["context"]["id"]))
            case "Runtime.executionContextDestroyed":
                self._contexts[channel].discard(params["executionContextId"])
                self._inbox.forget(Realm(channel, params["executionContextId"]))
            case "Runtime.executionContextsCleared" | "Inspector.targetCrashed":
                # The second is also how a service worker stops.
                self._forget_contexts(channel)
            case "Inspector.targetReloadedAfterCrash" if channel.kind not in _DOCUMENTS:
                self._debugged.discard(channel)
                stop_at_first_line(channel, self._current_code)
            case "Page.frameStartedNavigating":
                self._owner.note_visit(params["url"])
            case "Page.frameNavigated":
                self._owner.note_visit(params["frame"]["url"])
                if channel is self._tab and "parentId" not in params["frame"]:
                    self._inbox.note_navigation()
            case "Target.attachedToTarget":
                child = channel.children[params["sessionId"]]
                if child.kind == "worker" and params["waitingForDebugger"]:
                    self.unheld.add(child)
                target = params["targetInfo"]
                if params["waitingForDebugger"] and target.get("canAccessOpener"):
                    _stop_waiting(channel, child, target)
                else:
                    self._on_attached(channel, child, target)
            case "Debugger.scriptParsed" if channel in self._listed:
                self._listed[channel].append(params)
            case "Debugger.paused" if params["reason"] == FIRST_LINE:
                self.unheld.discard(channel)
                probe_at_stop(channel, self._current_code)
            case "Debugger.paused":
                channel.send("Runtime.getIsolateId", self._note_stopped)
            case _ if method == ENDED:
                self._forget_contexts(channel)
                self._scripts.pop(channel, None)
                self._entered.discard(channel)
                self._debugged.discard(channel)

    def _on_context(self, realm: Realm) -> None:
        self._contexts[realm.channel].add(realm.context)
        if self._leaving:
            realm.tell(LEAVE)
        elif realm.channel.kind in _DOCUMENTS:
            # It may have started from a script that was just being replaced.
            realm.tell(SetTiming(self._inbox.timing))
            realm.tell(SetPaused(self._inbox.held))

    def _on_text(self, realm: Realm, text: str) -> None:
        if text != STOP_REQUEST:
            self._inbox.take(realm, text)
        elif self._inbox.held and realm.channel not in self._debugged:
            self._debugged.add(realm.channel)
            realm.channel.send("Debugger.enable")

    def _note_stopped(self, thread: Params) -> None:
        """Tells the inbox of each context on a thread that has stopped.

        Contexts that share a thread stop together, as a pop-up does with its opener.
        """
        for channel in self._entered:

            def compare(its: Params, channel: TargetChannel = channel) -> None:
                if its and its == thread and self._inbox.held:
                    for context in self._contexts[channel]:
                        self._inbox.note_stopped(Realm(channel, context))

            channel.send("Runtime.getIsolateId", compare)

    def _forget_contexts(self, channel: TargetChannel) -> None:
        for context in self._contexts.pop(channel, ()):
            self._inbox.forget(Realm(channel, context))


def _stop_waiting(parent: TargetChannel, channel: TargetChannel, target: Params) -> None:
    """Swaps a pop-up's session for one that the browser does not wait for.

    Playwright's wait holds it for both. A second call to start it would reach its opener's thread
    late, and start the next pop-up before that had the probe. A pop-up with no opener does need a
    session that waits: the browser keeps any other's messages back until its document is there.
    """
    parent.send("Target.attachToTarget", targetId=target["targetId"], flatten=True)
    parent.send("Target.detachFromTarget", sessionId=channel.session)


def _attach_to_new(parent: TargetChannel, kinds: tuple[str, ...]) -> None:
    parent.send(
        "Target.setAutoAttach",
        autoAttach=True,
        waitForDebuggerOnStart=True,
        flatten=True,
        filter=[{"type": kind} for kind in kinds],
    )
