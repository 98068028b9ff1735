"""A tab with the probe in it, as a `Source`."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page, Response

from gpulens._browser.launch import Browser
from gpulens._browser.running import RunningBrowser
from gpulens._browser.tab import target_info
from gpulens._errors import Error, QuietError
from gpulens._listener import note, option
from gpulens._sources.page.code.locator import Locator
from gpulens._sources.page.code.tab_scripts import TabScripts
from gpulens._sources.page.collectors import Collectors
from gpulens._sources.page.idle import IdleDetector
from gpulens._sources.page.injector import Injector
from gpulens._sources.page.leaks.memory import LiveMemory
from gpulens._sources.page.probe_code import STAY, Arming, ProbeLimits, Visit
from gpulens._sources.page.replays import Replays
from gpulens._sources.problems import GPU_BUSY
from pyengine.capture.tracks import Collector, Track
from pyengine.probe.addresses import without_secrets
from pyengine.probe.inbox import Inbox
from pyengine.protocol import (
    CancelJob,
    Command,
    Flush,
    LeaveDisplay,
    ProblemCause,
    Report,
    SetPaused,
    SetTiming,
    StartJob,
    TimingState,
)

_POLL_MS = 20
#: How long the last frames of a recording have to come back.
FLUSH_S = 2
_START_TIMEOUT_S = 30
_COLLECTORS_S = 10
_STAY_EVERY_S = 1
_MAX_CLUE = 300
INSECURE = "The page has no WebGPU, because its origin is not secure. Use https or localhost."
_ASK_DOCTOR = " Run `gpulens doctor`."
_HELD_CLUE = " If the tab shows a dialog or is stopped in the debugger, that is the cause instead."
_VISIT_CLUE = (
    "the browser must have WebGPU by itself (see chrome://gpu) and its screen must be "
    "on, and pop-ups, shared workers and service workers are not timed."
)


class PageClosedError(Error):
    """The tab or its window was closed, perhaps by the user."""


class PageSource:
    """Sends commands to the probes of one tab, and collects their reports.

    `SetPaused(True)` holds the page. A status with `paused` follows once it is off the GPU.
    """

    def __init__(
        self,
        page: Page,
        browser: Browser | RunningBrowser,
        *,
        target: str,
        timeout_s: float,
        served: bool,
        limits: ProbeLimits,
        arming: Arming | None = None,
        visit: Visit | None = None,
    ) -> None:
        self.page = page
        #: Whether the page may go quiet after its first frame, as one that draws on demand does.
        self.may_rest = False
        #: Whether an armed or sampled page that is idle has stopped, with no wait for the timeout.
        self.may_finish = False
        #: Hears what each `poll` returns, for a second reader beside the one that polls.
        self.overhear: Callable[[list[Report]], object] | None = None
        self._idle_detector = IdleDetector(page) if arming else None
        self._is_idle = False
        self._timeout_s = timeout_s
        self._served = served
        self._visit = visit
        self._closed = threading.Event()
        self._browser = browser
        self._router = router = browser.router
        self._target = target
        #: Filled in the router's thread, so it is used only with the router's lock held.
        self._inbox = Inbox(armed=arming is not None, typed_address=target)
        self._crashed = False
        self._began_untimed = False
        self._waiting_since_s = time.monotonic()
        #: During a long silence, whether a script of the page is running without end.
        self._is_stuck: Callable[[], bool] | None = None
        #: Whether the GPU caused that silence. Kept, since `poll` writes off the owed frames.
        self._gpu_is_busy = False
        self._first_error = ""
        self._first_missing = ""
        page.on("crash", self._on_crash)
        page.on("pageerror", self._on_error)
        page.on("response", self._on_response)
        self._injector = Injector(target_info(page), router, self._inbox, limits, arming, visit)
        #: Turns the frames of the page's stacks into the user's own lines.
        self.code = Locator(TabScripts(self._injector, router))
        self.collectors = Collectors(self._injector, router)
        self.memory = LiveMemory(self._inbox.memory, self._injector, router)
        self.replays = Replays(self._inbox, self._injector, router.lock, timeout_s, self.code)
        try:
            if not self._wait_until(lambda: self._injector.ready, _START_TIMEOUT_S):
                if not router.connected:
                    raise Error("The browser crashed or was closed.")
                raise Error("The browser did not take the probe. Try a newer Chrome.")
        except BaseException:
            self.close()
            raise
        if visit:
            threading.Thread(target=self._renew_lease, daemon=True).start()

    def close(self) -> None:
        """Ends any replay and stops listening. In the user's browser, it also removes the probe."""
        try:
            self.replays.close()
            for text in (*self.collectors.notes, *self.replays.notes, *self.code.notes):
                note(text)
            if self._visit:
                self._injector.leave()
                # A page that is too busy to hear of it leaves when its lease runs out.
                self._wait_until(self._injector.catch_up(), FLUSH_S)
        finally:
            self._closed.set()
            self._injector.close()

    def start_collecting(self, collectors: Iterable[Collector]) -> None:
        """Starts collectors, beside any that run already, and waits until they have begun."""
        self.collectors.start(collectors)
        if self.collectors.running & {Collector.SAMPLES, Collector.CALLS}:
            self._idle_detector = self._idle_detector or IdleDetector(self.page)
        self._wait_until(lambda: self.collectors.idle, _COLLECTORS_S)

    def stop_collecting(self) -> list[Track]:
        """Stops every collector, and returns the tracks. Their code is in the user's own lines."""
        self.collectors.stop()
        self._wait_until(lambda: self.collectors.idle, max(_COLLECTORS_S, self._timeout_s))
        return self.collectors.tracks(self.code)

    def size(self) -> tuple[int, int]:
        """Returns the size of the page's window in CSS pixels, or zeros if that is not known."""
        if not self._visit:
            view = self.page.viewport_size or {"width": 0, "height": 0}
            return view["width"], view["height"]
        size = self._injector.ask_size()
        return size.result() if self._wait_until(size.done, self._timeout_s) else (0, 0)

    def send(self, command: Command) -> None:
        """Carries out a command.

        Those that need a scene mean nothing to a page, and are ignored.
        """
        if isinstance(command, Flush):
            self._flush()
            return
        with self._router.lock:
            match command:
                case SetTiming() | SetPaused() if self.replays.deferred:
                    self.replays.deferred[type(command)] = command
                case SetTiming() | SetPaused():
                    self._waiting_since_s = time.monotonic()
                    self._injector.broadcast(command)
                case LeaveDisplay():
                    self._injector.tell_all(command)
                case StartJob():
                    self.replays.start(command)
                case CancelJob():
                    self.replays.cancel(command.job)

    def poll(self, wait_s: float) -> list[Report]:
        """Returns the reports that have arrived, waiting up to `wait_s` if there are none.

        Raises an error once nothing is left to deliver and the page is gone or has timed out.
        """
        deadline = time.monotonic() + wait_s
        while True:
            # Playwright's events arrive only during its calls. A failure shows in `failure`.
            with contextlib.suppress(PlaywrightError):
                self.page.wait_for_timeout(min(_POLL_MS, max(0, deadline - time.monotonic()) * 1e3))
            detector = self._idle_detector if self.may_finish else None
            idle = detector is not None and detector.is_idle(self._inbox.last_submit_s)
            with self._router.lock:
                self._is_idle = idle and not self._inbox.owed.keys()
                if failure := self._router.fault or self.failure() or self._silence():
                    self._inbox.write_off(self._inbox.owed.keys())
                if reports := self._inbox.drain():
                    if self.overhear:
                        self.overhear(reports)
                    return reports
                if failure:
                    raise failure
            if time.monotonic() >= deadline:
                return []

    def begin(self, *, keep_frames: bool) -> None:
        """Starts the timeout for frames, and drops those so far unless `keep_frames`."""
        self._waiting_since_s = time.monotonic()
        self._began_untimed = not keep_frames
        if not keep_frames:
            with self._router.lock:
                self._inbox.discard_frames()

    def failure(self) -> Error | None:
        """Returns an error if the page or its browser has crashed or was closed."""
        if failure := self._browser.failure():
            return failure
        if self._crashed:
            return Error("The page crashed. It may have run out of memory.")
        if self.page.is_closed():
            return PageClosedError("The page was closed.")
        return None

    def clues(self) -> str:
        """Returns the page's first error and failed download, as sentences to follow a message."""
        clues = ""
        if self._first_error:
            clues += f" The page's first error: {self._first_error}."
        if self._first_missing:
            clues += f" It could not load {self._first_missing}."
            if self._served:
                clues += " If that is outside the page's folder, name a folder above with "
                clues += f"{option('root')}."
        return clues

    def _wait_until(self, condition: Callable[[], bool], limit_s: float) -> bool:
        deadline = time.monotonic() + limit_s
        while not condition() and self._router.connected and time.monotonic() < deadline:
            time.sleep(0.005)
        return condition()

    def _renew_lease(self) -> None:
        while not self._closed.wait(_STAY_EVERY_S):
            self._injector.tell_all(STAY)

    def _flush(self) -> None:
        inbox, lock = self._inbox, self._router.lock
        deadline = time.monotonic() + FLUSH_S
        with lock:
            inbox.note_flush()
            self._injector.tell_all(Flush())
        while not self.failure() and time.monotonic() < deadline:
            with lock:
                if not (inbox.unflushed or any(map(inbox.owed.is_missing, inbox.flushed_frames))):
                    break
            time.sleep(_POLL_MS / 1000)
        with lock:
            inbox.write_off(list(inbox.flushed_frames))

    def _silence(self) -> Error | None:
        inbox = self._inbox
        if self.replays.deferred:
            self._waiting_since_s = time.monotonic()
        # Once timing is switched off, the probe stops reporting an animation's frames.
        may_rest = self.may_rest or (inbox.was_timed and not inbox.timing)
        if inbox.held or (may_rest and inbox.last_submit_s is not None):
            return None
        if self._is_idle:
            return QuietError("The page has finished its GPU work.")
        expects_times = inbox.status.timing is TimingState.ON and not self.may_rest
        last_s = inbox.last_frames_s if expects_times else inbox.last_submit_s
        silent_s = time.monotonic() - max(last_s or 0, self._waiting_since_s)
        if silent_s < self._timeout_s / 2:
            self._is_stuck, self._gpu_is_busy = None, False
            return None
        self._is_stuck = self._is_stuck or self._injector.look_for_stuck_script()
        if silent_s < self._timeout_s:
            return None
        # A page whose script hangs owes frames too.
        owes_frames = any(map(inbox.owed.is_missing, inbox.owed.keys()))
        self._gpu_is_busy |= owes_frames and not self._is_stuck()
        if self._gpu_is_busy:
            return Error(
                f"The GPU has not finished the page's work in {self._timeout_s:g} s. {GPU_BUSY} "
                f"To wait longer, raise {option('timeout')}." + (_HELD_CLUE if self._visit else "")
            )
        message = self._explain_silence() + self.clues()
        if self._visit and inbox.last_submit_s is None:
            message = message.replace(_ASK_DOCTOR, "") + f" With {option('cdp')}, {_VISIT_CLUE}"
        return QuietError(message) if self.has_stopped() else Error(message)

    @property
    def quiet_s(self) -> float:
        """The time since the page's last submit, or 0 before the first."""
        last_s = self._inbox.last_submit_s
        return 0 if last_s is None else time.monotonic() - last_s

    def has_stopped(self) -> bool:
        """Returns whether the page is idle, or has submitted nothing for half of the timeout."""
        return self._is_idle or self.quiet_s >= self._timeout_s / 2

    def _explain_silence(self) -> str:
        inbox, limit = self._inbox, f"{self._timeout_s:g} s"
        remedy = f"If it needs longer, raise {option('timeout')}; if it " + (
            "works during the steps or waits, which are not timed, "
            f"give {option('time_steps', True)}."
            if self._began_untimed
            else f"needs a click, give {option('steps')}, and "
            f"{option('time_steps', True)} to time what the click starts."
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
            return "The browser gave the page no WebGPU adapter." + _ASK_DOCTOR
        if inbox.obstacle.detail == "insecure":
            return INSECURE
        return "The page has no WebGPU: navigator.gpu is missing." + _ASK_DOCTOR

    def _on_crash(self, _page: Page) -> None:
        self._crashed = True

    def _on_error(self, error: PlaywrightError) -> None:
        if not self._first_error:
            line = error.message.partition("\n")[0]
            self._first_error = without_secrets(line, self._target)[:_MAX_CLUE]

    def _on_response(self, response: Response) -> None:
        if response.status >= 400 and not self._first_missing:
            path = urlsplit(response.url).path[:_MAX_CLUE]
            if path != "/favicon.ico" and not path.endswith(".map"):
                self._first_missing = f"{path} (HTTP {response.status})"
