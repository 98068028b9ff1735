"""Starting a browser in which WebGPU works: on the GPU if it can, else on SwiftShader."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Page, Playwright
from playwright.sync_api import Error as PlaywrightError

from pyengine.capture import codec
from pyengine.capture.model import AdapterInfo
from webapp.host.browser import chromium
from webapp.host.browser.driver import shared_playwright
from webapp.host.errors import HostError, InputError
from webapp.host.listener import note

# WebGPU needs a secure origin. The request is answered inside the browser, with no server.
_BLANK_PAGE = "http://localhost/gpulens-adapter"


@dataclass(frozen=True, slots=True)
class BrowserOptions:
    #: The executable. Without it, see `find_browser`.
    path: Path | None = None
    headless: bool = True
    #: A folder that keeps cookies and storage from one run to the next.
    profile: Path | None = None
    #: Without it, 1280x720 when headless, and the window's own size when not.
    viewport: tuple[int, int] | None = None
    #: Keep the rounded timestamps of an ordinary Chrome. Only a hardware adapter has them.
    stock_clock: bool = False
    #: Use SwiftShader even if there is a GPU.
    software: bool = False
    #: Of two GPUs, use the integrated one.
    low_power: bool = False
    #: The user's own, for the browser's command line.
    flags: tuple[str, ...] = ()

    def webgpu_flags(self, *, software: bool) -> list[str]:
        return chromium.webgpu_flags(
            software=software,
            headless=self.headless,
            stock_clock=self.stock_clock,
            low_power=self.low_power,
            own=self.flags,
        )


@dataclass(frozen=True, slots=True)
class Browser:
    context: BrowserContext
    #: None if the browser has no WebGPU even in software.
    adapter: AdapterInfo | None
    #: Product and version.
    name: str
    executable: Path
    #: Whether it was started with the flags for SwiftShader.
    swiftshader: bool
    sandboxed: bool
    playwright: Playwright

    def new_page(self) -> Page:
        return self.context.new_page()


@contextlib.contextmanager
def open_browser(options: BrowserOptions | None = None) -> Iterator[Browser]:
    """Several may be open at once. Ctrl-C raises `KeyboardInterrupt` as it does anywhere else."""
    options = options or BrowserOptions()
    with shared_playwright() as playwright:
        executable = find_browser(options.path)
        if not options.software and chromium.may_have_gpu():
            with contextlib.ExitStack() as stack:
                try:
                    browser = stack.enter_context(_start(playwright, executable, options, False))
                except HostError:
                    pass  # A broken driver can take the browser down. SwiftShader does without it.
                else:
                    if browser.adapter and not browser.adapter.software:
                        yield browser
                        return
        with _start(playwright, executable, options, True) as browser:
            yield browser


def find_browser(chosen: Path | None = None) -> Path:
    """`chosen`, else `CHROME_PATH`, else Chrome, Chromium or Edge, else Playwright's own."""
    if installed := chromium.find_installed(chosen):
        return installed
    with shared_playwright() as playwright:
        own = Path(playwright.chromium.executable_path)
    if not own.is_file():
        raise HostError(
            "No browser found. Install Chrome, Chromium or Edge, name one with --browser, "
            f"or run: {sys.executable} -m playwright install chromium"
        )
    return own


def first_line(error: PlaywrightError) -> str:
    """Playwright's message without the call log that follows it."""
    return error.message.partition("\n")[0].strip()


@contextlib.contextmanager
def _start(
    playwright: Playwright, executable: Path, options: BrowserOptions, software: bool
) -> Iterator[Browser]:
    if options.profile:
        try:
            options.profile.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot keep a profile in {options.profile}: {error.strerror}. "
                "Choose another folder."
            ) from error
    with contextlib.ExitStack() as stack:
        try:
            context, sandboxed = _launch(playwright, executable, options, software)
            stack.callback(_close, context)
            adapter, name = _inspect(context)
        except PlaywrightError as error:
            raise HostError(_explain(error, executable, options)) from error
        yield Browser(context, adapter, name, executable, software, sandboxed, playwright)


def _launch(
    playwright: Playwright, executable: Path, options: BrowserOptions, software: bool
) -> tuple[BrowserContext, bool]:
    """The browser's context, and whether its sandbox is on."""
    view: dict[str, Any] = {"no_viewport": not options.headless}
    if options.viewport:
        view = {"viewport": {"width": options.viewport[0], "height": options.viewport[1]}}

    def launch(sandbox: bool) -> BrowserContext:
        settings: dict[str, Any] = {
            "executable_path": executable,
            "headless": options.headless,
            "args": options.webgpu_flags(software=software),
            "chromium_sandbox": sandbox,
            # The browser must outlive a Ctrl-C, until its last frames have been collected.
            "handle_sigint": False,
            "handle_sigterm": False,
            "handle_sighup": False,
            "timeout": 60_000,
        }
        if options.profile:
            return playwright.chromium.launch_persistent_context(
                options.profile, **settings, **view
            )
        return playwright.chromium.launch(**settings).new_context(**view)

    if not chromium.is_root():
        try:
            return launch(sandbox=True), True
        except PlaywrightError as error:
            if "sandbox" not in error.message.lower():
                raise
            note("The browser's sandbox does not work on this system, so it runs without it.")
    return launch(sandbox=False), False


def _inspect(context: BrowserContext) -> tuple[AdapterInfo | None, str]:
    page = context.new_page()
    page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=""))
    page.goto(_BLANK_PAGE)
    found = page.evaluate(Path(__file__).with_name("adapter.js").read_text(encoding="utf-8"))
    product: str = context.new_cdp_session(page).send("Browser.getVersion")["product"]
    page.close()
    adapter = codec.decode(AdapterInfo, found, "the adapter").classified() if found else None
    return adapter, product.removeprefix("Headless").replace("/", " ")


def _close(context: BrowserContext) -> None:
    # It may have crashed, or the user may have closed it.
    with contextlib.suppress(PlaywrightError):
        (context.browser or context).close()


def _explain(error: PlaywrightError, executable: Path, options: BrowserOptions) -> str:
    if "ProcessSingleton" in error.message or "existing browser session" in error.message:
        return f"The profile {options.profile} is in use. Close the browser that has it open."
    if "XServer" in error.message or "Missing X server" in error.message:
        return "There is no display to open a window on. `gpulens record` needs none."
    return (
        f"The browser {executable} did not start ({first_line(error)}). Check that it runs by "
        "itself, or name another Chrome, Chromium or Edge with --browser."
    )
