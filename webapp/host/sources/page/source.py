"""A tab with the probe in it, as a `Source`."""

import contextlib
import time
from urllib.parse import urlsplit

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page, Response

from pyengine.protocol import (
    CancelJob,
    Command,
    Flush,
    ProblemCause,
    Report,
    SetPaused,
    SetTiming,
    StartJob,
    TimingState,
)
from webapp.host.browser.switchboard import Switchboard
from webapp.host.errors import HostError, QuietError
from webapp.host.sources.page.inbox import Inbox
from webapp.host.sources.page.injector import Injector
from webapp.host.sources.page.replays import Replays
from webapp.host.sources.page.script import Arming, ProbeLimits

_POLL_MS = 20
#: How long the last frames of a recording have to come back.
_FLUSH_S = 2
_MAX_CLUE = 300


class PageClosedError(HostError):
    """The tab or its browser was closed, perhaps by the user."""


class PageSource:
    """`SetPaused(True)` holds the page. A status with `paused` follows once it is off the GPU."""

    def __init__(
        self,
        page: Page,
        switchboard: Switchboard,
        *,
        timeout_s: float,
        served: bool,
        limits: ProbeLimits,
        arming: Arming | None = None,
    ) -> None:
        self.page = page
        #: Whether the page may go quiet after its first frame, as one that draws on demand does.
        self.may_rest = False
        self._timeout_s = timeout_s
        self._served = served
        self._switchboard = switchboard
        #: Filled in the switchboard's thread, so it is used only with the switchboard's lock held.
        self._inbox = Inbox(armed=arming is not None)
        self._crashed = False
        self._began_untimed = False
        self._waiting_since_s = time.monotonic()
        self._first_error = ""
        self._first_missing = ""
        page.on("crash", self._on_crash)
        page.on("pageerror", self._on_error)
        page.on("response", self._on_response)
        self._injector = Injector(page, switchboard, self._inbox, limits, arming)
        self.replays = Replays(self._inbox, self._injector, switchboard.lock, timeout_s)

    def close(self) -> None:
        self.replays.close()
        self._injector.close()

    def send(self, command: Command) -> None:
        """Commands that need a scene mean nothing to a page, and are ignored."""
        if isinstance(command, Flush):
            self._flush()
            return
        with self._switchboard.lock:
            match command:
                case SetTiming() | SetPaused() if self.replays.deferred:
                    self.replays.deferred[type(command)] = command
                case SetTiming() | SetPaused():
                    self._waiting_since_s = time.monotonic()
                    self._injector.broadcast(command)
                case StartJob():
                    self.replays.start(command)
                case CancelJob():
                    self.replays.cancel(command.job)

    def poll(self, wait_s: float) -> list[Report]:
        deadline = time.monotonic() + wait_s
        while True:
            # Playwright's events arrive only during its calls. A failure shows in `failure`.
            with contextlib.suppress(PlaywrightError):
                self.page.wait_for_timeout(min(_POLL_MS, max(0, deadline - time.monotonic()) * 1e3))
            with self._switchboard.lock:
                if failure := self._switchboard.fault or self.failure() or self._silence():
                    self._inbox.write_off(self._inbox.owed.keys())
                if reports := self._inbox.drain():
                    return reports
                if failure:
                    raise failure
            if time.monotonic() >= deadline:
                return []

    def begin(self, *, keep_frames: bool) -> None:
        """The page is ready: the wait for its frames starts now."""
        self._waiting_since_s = time.monotonic()
        self._began_untimed = not keep_frames
        if not keep_frames:
            with self._switchboard.lock:
                self._inbox.discard_frames()

    def failure(self) -> HostError | None:
        """Why the page is gone, if it is."""
        if self._crashed:
            return HostError("The page crashed. It may have run out of memory.")
        if self.page.is_closed():
            return PageClosedError("The page was closed, or the browser crashed.")
        return None

    def clues(self) -> str:
        """What else went wrong in the page, as sentences to follow a message."""
        clues = ""
        if self._first_error:
            clues += f" The page's first error: {self._first_error}."
        if self._first_missing:
            clues += f" It could not load {self._first_missing}."
            if self._served:
                clues += " If that is outside the page's folder, name a folder above with --root."
        return clues

    def _flush(self) -> None:
        owed, lock = self._inbox.owed, self._switchboard.lock
        deadline = time.monotonic() + _FLUSH_S
        with lock:
            frames = owed.keys()
            self._injector.tell_all(Flush())
        while not self.failure() and time.monotonic() < deadline:
            with lock:
                if not any(map(owed.is_missing, frames)):
                    break
            time.sleep(_POLL_MS / 1000)
        with lock:
            self._inbox.write_off(frames)

    def _silence(self) -> HostError | None:
        inbox = self._inbox
        if self.replays.deferred:
            self._waiting_since_s = time.monotonic()
        # Once timing is switched off, the probe stops reporting an animation's frames.
        may_rest = self.may_rest or (inbox.was_timed and not inbox.timing)
        if inbox.held or (may_rest and inbox.last_submit_s is not None):
            return None
        expects_times = inbox.status.timing is TimingState.ON and not self.may_rest
        last_s = inbox.last_frames_s if expects_times else inbox.last_submit_s
        if time.monotonic() - max(last_s or 0, self._waiting_since_s) < self._timeout_s:
            return None
        message = self._explain_silence() + self.clues()
        return QuietError(message) if self.has_stopped() else HostError(message)

    def has_stopped(self) -> bool:
        last_s = self._inbox.last_submit_s
        return last_s is not None and time.monotonic() - last_s >= self._timeout_s / 2

    def _explain_silence(self) -> str:
        inbox, limit = self._inbox, f"{self._timeout_s:g} s"
        remedy = "If it needs longer, raise --timeout; if it " + (
            "works during the steps or waits, which are not timed, give --time-steps."
            if self._began_untimed
            else "needs a click, give --steps, and --time-steps to time what the click starts."
        )
        if self.has_stopped():
            return f"The page stopped submitting GPU work: no frame came for {limit}. {remedy}"
        if inbox.last_submit_s is not None:
            return f"The page submits GPU work, but no frame's times came back in {limit}."
        if inbox.streams_opened:
            return f"The page made a WebGPU device, but submitted nothing in {limit}. {remedy}"
        if inbox.obstacle is None:
            return f"The page did not use WebGPU: it made no device in {limit}. {remedy}"
        if inbox.obstacle.cause is ProblemCause.NO_ADAPTER:
            return "The browser gave the page no WebGPU adapter. Run `gpulens doctor`."
        if inbox.obstacle.detail == "insecure":
            return (
                "The page has no WebGPU, because its origin is not secure. Use https or localhost."
            )
        return "The page has no WebGPU: navigator.gpu is missing. Run `gpulens doctor`."

    def _on_crash(self, _page: Page) -> None:
        self._crashed = True

    def _on_error(self, error: PlaywrightError) -> None:
        self._first_error = self._first_error or error.message.partition("\n")[0][:_MAX_CLUE]

    def _on_response(self, response: Response) -> None:
        if response.status >= 400 and not self._first_missing:
            path = urlsplit(response.url).path[:_MAX_CLUE]
            if path != "/favicon.ico":
                self._first_missing = f"{path} (HTTP {response.status})"
