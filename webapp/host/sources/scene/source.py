"""A scene running in a headless browser, as a `Source`."""

import contextlib
import time
from collections.abc import Iterator

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

from pyengine.capture.model import StreamInfo
from pyengine.protocol import (
    Command,
    LeaveDisplay,
    LoadScene,
    Problem,
    Report,
    SceneLoaded,
    SourceStatus,
    StreamOpened,
    decode_report,
    encode_message,
)
from webapp.host.browser.launch import Browser, first_line
from webapp.host.browser.tab import new_tab
from webapp.host.errors import HostError
from webapp.host.sources.problems import problem_error
from webapp.host.sources.target import SceneTarget

START_TIMEOUT_S = 120
#: A user's scene that keeps the engine from answering for this long is taken to hang.
HANG_LIMIT_S = 20


class SceneSource:
    """Timing starts off. The reports of the scene's start come again from the first `poll`."""

    stream: StreamInfo
    scene: SceneLoaded
    status: SourceStatus

    def __init__(self, page: Page) -> None:
        self.page = page
        self._held: list[Report] = []

    def send(self, command: Command) -> None:
        with _browser_failures():
            self.page.evaluate("text => gpulens.send(text)", encode_message(command))

    def poll(self, wait_s: float) -> list[Report]:
        held, self._held = self._held, []
        return held or self._receive(wait_s)

    def load(self, target: SceneTarget) -> None:
        """Run another scene on the same device, and wait until it has loaded."""
        self.send(LoadScene(target.name, target.parameters, target.files))
        deadline = time.monotonic() + START_TIMEOUT_S
        loaded = False
        while not (loaded and hasattr(self, "stream") and hasattr(self, "status")):
            if time.monotonic() > deadline:
                raise HostError(
                    f"The scene {target.name} did not start in {START_TIMEOUT_S} s. "
                    "Run `gpulens doctor` to check the browser."
                )
            for report in self._receive(0.5):
                if isinstance(report, Problem):
                    raise problem_error(report)
                loaded = loaded or isinstance(report, SceneLoaded)
                self._held.append(report)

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
    """Each scene gets a page and a device of its own, so several can be open at once.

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
        raise HostError(f"The browser crashed or was closed ({first_line(error)}).") from error
