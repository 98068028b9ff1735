"""A scene running in a headless browser, as a `Source`."""

import contextlib
import time
from collections.abc import Callable, Iterator

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

from gpulens._browser.launch import Browser, first_line
from gpulens._browser.tab import new_tab
from gpulens._errors import Error
from gpulens._sources.problems import problem_error
from gpulens._sources.target import SceneTarget
from pyengine.capture.model import LostReason, RawFrame, StreamInfo
from pyengine.protocol import (
    Command,
    CpuFrames,
    Flush,
    Frames,
    LeaveDisplay,
    LoadScene,
    Problem,
    Report,
    SceneLoaded,
    SetPaused,
    SetTiming,
    SourceStatus,
    StreamOpened,
    TimingState,
    decode_report,
    encode_message,
)

START_TIMEOUT_S = 120
#: A user's scene that keeps the engine from answering for this long is taken to hang.
HANG_LIMIT_S = 20
_FLUSH_S = 2
# The engine says at once that it has obeyed, and tells of its last frames in the next batch.
_BATCH_S = 0.15


class SceneSource:
    """Sends commands to the engine in a headless page, and collects its reports.

    Timing starts off. The reports of the scene's start come again from the first `poll`.
    """

    stream: StreamInfo
    scene: SceneLoaded
    status: SourceStatus

    def __init__(self, page: Page) -> None:
        self.page = page
        self._held: list[Report] = []
        self._timing = False
        #: When each frame began that was submitted with timing on, and has not come back.
        self._in_flight: list[float] = []
        #: The latest that came back since timing was switched on.
        self._returned: RawFrame | None = None

    def send(self, command: Command) -> None:
        """Passes a command to the engine. `Flush` waits for the frames that are in flight."""
        if isinstance(command, Flush):
            self._flush()
            return
        with _browser_failures():
            self.page.evaluate("text => gpulens.send(text)", encode_message(command))

    def poll(self, wait_s: float) -> list[Report]:
        """Returns the reports that have arrived, waiting up to `wait_s` if there are none."""
        held, self._held = self._held, []
        try:
            return held or self._receive(wait_s)
        except Error:
            # The next poll fails again, with nothing left to count.
            if lost := self._abandon():
                return [Frames(self.stream.id, lost)]
            raise

    def load(self, target: SceneTarget) -> None:
        """Runs another scene on the same device, and waits until it has loaded."""
        self.send(LoadScene(target.name, target.parameters, target.files))
        deadline = time.monotonic() + START_TIMEOUT_S
        loaded = False
        while not (loaded and hasattr(self, "stream") and hasattr(self, "status")):
            if time.monotonic() > deadline:
                cause = "Run `gpulens doctor` to check the browser."
                if hasattr(self, "stream"):
                    cause = "It has its device, so the GPU is probably still compiling its shaders."
                raise Error(
                    f"The scene {target.name} did not start in {START_TIMEOUT_S} s. {cause}"
                )
            for report in self._receive(0.5):
                if isinstance(report, Problem):
                    raise problem_error(report)
                loaded = loaded or isinstance(report, SceneLoaded)
                self._held.append(report)

    def _flush(self) -> None:
        """Brings the frames in flight to an end.

        Pausing lets frames finish. Switching timing off counts as lost those that have not.
        """
        self._await_obeyed(SetPaused(True), lambda: self.status.paused)
        if not self._hold_until(lambda: not self._in_flight, _FLUSH_S):
            self._await_obeyed(SetTiming(False), lambda: self.status.timing is TimingState.OFF)

    def _abandon(self) -> list[RawFrame]:
        starts_ms, self._in_flight = self._in_flight, []
        if not (last := self._returned):
            return []
        return [
            RawFrame(
                number, (), (), ms, lost=LostReason.ABANDONED, work_revision=last.work_revision
            )
            for number, ms in enumerate(starts_ms, last.number + 1)
        ]

    def _await_obeyed(self, command: Command, obeyed: Callable[[], bool]) -> None:
        self.send(command)
        self._hold_until(obeyed, _FLUSH_S)
        self._hold_until(lambda: False, _BATCH_S)

    def _hold_until(self, condition: Callable[[], bool], limit_s: float) -> bool:
        deadline = time.monotonic() + limit_s
        while not condition() and (left_s := deadline - time.monotonic()) > 0:
            self._held += self._receive(left_s)
        return condition()

    def _receive(self, wait_s: float) -> list[Report]:
        with _browser_failures():
            texts = self.page.evaluate("ms => gpulens.drain(ms)", wait_s * 1000)
        reports = [decode_report(text) for text in texts]
        for report in reports:
            match report:
                case StreamOpened():
                    self.stream = report.stream
                case SceneLoaded():
                    self.scene = report
                case SourceStatus():
                    self.status = report
                    self._timing = report.timing is TimingState.ON
                    if not self._timing:
                        self._in_flight, self._returned = [], None
                case CpuFrames(_, starts_ms) if self._timing:
                    self._in_flight += starts_ms
                case Frames(_, [*_, last]):
                    self._returned = last
        if last_back := self._returned:
            self._in_flight = [ms for ms in self._in_flight if ms > last_back.cpu_start_ms]
        return reports


@contextlib.contextmanager
def open_scene(
    browser: Browser,
    site_url: str,
    target: SceneTarget,
    size: tuple[int, int] | None = None,
    *,
    shown: bool = False,
) -> Iterator[SceneSource]:
    """Yields a scene that runs in a page and on a device of its own, so several can be open.

    Unless `shown`, it draws off screen, so that the browser's compositor interrupts no pass.
    """
    query = f"?patience={HANG_LIMIT_S}" + (f"&size={size[0]}x{size[1]}" if size else "")
    with contextlib.ExitStack() as stack:
        with _browser_failures():
            page = stack.enter_context(new_tab(browser.context))
            page.goto(f"{site_url}headless.html{query}", timeout=START_TIMEOUT_S * 1000)
        source = SceneSource(page)
        if not shown:
            source.send(LeaveDisplay(paced=True))
        source.load(target)
        yield source


@contextlib.contextmanager
def _browser_failures() -> Iterator[None]:
    try:
        yield
    except PlaywrightError as error:
        raise Error(f"The browser crashed or was closed ({first_line(error)}).") from error
