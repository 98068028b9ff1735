"""Starts a browser in which WebGPU works: on the GPU if it can, else on SwiftShader."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser as PlaywrightBrowser
from playwright.sync_api import BrowserContext, Page, Playwright, ViewportSize
from playwright.sync_api import Error as PlaywrightError

from gpulens._browser import chromium
from gpulens._browser.automation import NO_SANDBOX, with_automation
from gpulens._browser.devtools import browser_name
from gpulens._browser.driver import shared_playwright
from gpulens._browser.ending import blaming_its_end, explain_exit
from gpulens._browser.process import BrowserProcess, run_browser
from gpulens._browser.profile import ADAPTER_PAGE, claim_profile
from gpulens._browser.router import Router
from gpulens._browser.tab import new_tab
from gpulens._browser.watchdog import watchdog
from gpulens._errors import Error
from gpulens._listener import note, option
from pyengine.capture import codec
from pyengine.capture.model import AdapterInfo
from pyengine.probe.addresses import without_secrets

_START_TIMEOUT_S = 60
_MAX_REASON = 200
_HEADLESS_VIEWPORT = (1280, 720)


@dataclass(frozen=True, slots=True)
class BrowserOptions:
    """Which browser to start, and how."""

    #: The executable. Without it, see `find_browser`.
    path: Path | None = None
    headless: bool = True
    #: A folder that keeps cookies and storage from one command to the next.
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
    #: A browser that does not answer for this long is ended.
    patience_s: float = 30
    #: Whether it will open a page of another machine. Only the user may then turn its sandbox off.
    remote_pages: bool = False

    def webgpu_flags(self, *, software: bool) -> list[str]:
        """Returns the flags for WebGPU with these options, on the GPU or on SwiftShader."""
        return chromium.webgpu_flags(
            software=software,
            headless=self.headless,
            stock_clock=self.stock_clock,
            low_power=self.low_power,
            own=self.flags,
        )


@dataclass(frozen=True, slots=True)
class Browser:
    """A browser that GPU Lens has started, with its adapter and its connections."""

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
    process: BrowserProcess
    router: Router
    options: BrowserOptions

    def failure(self) -> Error | None:
        """Returns an error if the browser has died, or None if it runs or ended in good order."""
        if self.router.connected or (status := self.process.exit_status()) == 0:
            return None
        return Error(explain_exit(status))

    def discard(self) -> None:
        """Kills the browser once its work is done, unless it has a profile to save.

        Closing its tabs and then itself in good order would keep the answer waiting.
        """
        if not self.options.profile:
            self.process.kill()

    def new_page(self) -> Page:
        """Opens a tab in the browser's shared context."""
        return self.context.new_page()

    @contextlib.contextmanager
    def private_tab(self) -> Iterator[Page]:
        """Yields a new tab, and closes it afterwards.

        Without a profile, its storage, pop-ups and workers are its own and end with it.
        """
        with contextlib.ExitStack() as stack:
            context = self.context
            if not self.options.profile:
                context = _new_context(context, self.options)
                stack.callback(_close, context)
            page = stack.enter_context(new_tab(context))
            if self.options.profile and (viewport := _viewport(self.options)):
                page.set_viewport_size(viewport)
            yield page


@contextlib.contextmanager
def open_browser(options: BrowserOptions | None = None) -> Iterator[Browser]:
    """Starts a browser, yields it, and closes it. Several may be open at once."""
    options = options or BrowserOptions()
    executable = find_browser(options.path)
    if options.profile:
        claim_profile(options.profile)
    if not options.software and chromium.may_have_gpu():
        with contextlib.ExitStack() as stack:
            try:
                browser = stack.enter_context(_start(executable, options, False))
            except Error:
                pass  # A broken driver can take the browser down. SwiftShader does without it.
            else:
                if browser.adapter and not browser.adapter.software:
                    yield browser
                    return
    with _start(executable, options, True) as browser:
        yield browser


def find_browser(chosen: Path | None = None) -> Path:
    """Returns `chosen`, else `CHROME_PATH`, else Chrome, Chromium or Edge, else Playwright's."""
    if installed := chromium.find_installed(chosen):
        return installed
    with shared_playwright() as playwright:
        own = Path(playwright.chromium.executable_path)
    if not own.is_file():
        raise Error(
            "No browser found. Install Chrome, Chromium or Edge, name one with "
            f"{option('browser')}, or run: {sys.executable} -m playwright install chromium"
        )
    return own


def first_line(error: PlaywrightError) -> str:
    """Returns Playwright's message without the call log that follows it, or any URL's query."""
    return without_secrets(error.message.partition("\n")[0].strip())


@contextlib.contextmanager
def _start(executable: Path, options: BrowserOptions, software: bool) -> Iterator[Browser]:
    with contextlib.ExitStack() as driver, contextlib.ExitStack() as stack:
        # Playwright's driver takes as long to start as the browser, so they start side by side.
        start_driver = functools.cache(lambda: driver.enter_context(shared_playwright()))
        process, router, sandboxed = _launch(stack, executable, options, software, start_driver)
        playwright = start_driver()
        stack.enter_context(watchdog(router, process.kill, options.patience_s))
        try:
            connected = playwright.chromium.connect_over_cdp(
                stack.enter_context(router.endpoint()),
                is_local=True,
                timeout=_START_TIMEOUT_S * 1000,
            )
            stack.callback(_close, connected)
            context = connected.contexts[0]
            if not options.profile:
                context = _new_context(context, options)
            adapter = _find_adapter(context)
        except PlaywrightError as error:
            raise Error(_explain(first_line(error), "", executable, options)) from error
        stack.enter_context(blaming_its_end(router, lambda: explain_exit(process.exit_status())))
        yield Browser(
            context=context,
            adapter=adapter,
            name=browser_name(router.ask("Browser.getVersion", _START_TIMEOUT_S)),
            executable=executable,
            swiftshader=software,
            sandboxed=sandboxed,
            playwright=playwright,
            process=process,
            router=router,
            options=options,
        )


def _launch(
    stack: contextlib.ExitStack,
    executable: Path,
    options: BrowserOptions,
    software: bool,
    meanwhile: Callable[[], object],
) -> tuple[BrowserProcess, Router, bool]:
    """Returns a browser's process and connection, and whether its sandbox is on.

    The browser has answered by then, and it ends with `stack`. `meanwhile` runs as it starts.
    """
    flags = options.webgpu_flags(software=software)
    # A profile's tabs need a window, which also keeps the profile open between them.
    flags.append("about:blank" if options.profile else "--no-startup-window")
    sandbox = NO_SANDBOX not in flags and (options.remote_pages or not chromium.is_root())
    while True:
        all_flags = with_automation(flags, headless=options.headless, sandbox=sandbox)
        try:
            process = stack.enter_context(run_browser(executable, all_flags, options.profile))
        except OSError as error:
            raise Error(_explain(str(error), "", executable, options)) from error
        router = Router(process.messages(), process.send)
        meanwhile()
        if router.answers(_START_TIMEOUT_S):
            return process, router, sandbox
        reason = f"no answer in {_START_TIMEOUT_S} s" if router.connected else "it ended"
        process.stop()
        log = process.log()
        if not sandbox or "sandbox" not in log.lower():
            if last_words := log.strip().rpartition("\n")[2][:_MAX_REASON]:
                reason += f": {last_words}"
            raise Error(_explain(reason, log, executable, options))
        if options.remote_pages:
            raise Error(_explain_sandbox(log))
        note("The browser's sandbox does not work on this system, so it runs without it.")
        sandbox = False


def _viewport(options: BrowserOptions) -> ViewportSize | None:
    size = options.viewport or (_HEADLESS_VIEWPORT if options.headless else None)
    return {"width": size[0], "height": size[1]} if size else None


def _new_context(beside: BrowserContext, options: BrowserOptions) -> BrowserContext:
    assert beside.browser
    viewport = _viewport(options)
    return beside.browser.new_context(viewport=viewport, no_viewport=not viewport)


def _find_adapter(context: BrowserContext) -> AdapterInfo | None:
    page = context.new_page()
    page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=""))
    page.goto(ADAPTER_PAGE)
    found = page.evaluate(Path(__file__).with_name("adapter.js").read_text(encoding="utf-8"))
    page.close()
    return codec.decode(AdapterInfo, found, "the adapter").classified() if found else None


def _close(opened: BrowserContext | PlaywrightBrowser) -> None:
    # It may have crashed, or the user may have closed it.
    with contextlib.suppress(PlaywrightError):
        opened.close()


def _explain_sandbox(log: str) -> str:
    line = next(line for line in log.splitlines() if "sandbox" in line.lower())
    # The browser starts each line with its process, the time and its source file, in brackets.
    reason = line.split("] ", 1)[-1].partition(". ")[0][:_MAX_REASON]
    return (
        f"The browser did not start with its sandbox on ({reason}). The sandbox protects this "
        "machine from a page that comes from another, so GPU Lens does not turn it off. If you "
        f"trust the page, give {option('browser_flag', [NO_SANDBOX])}."
    )


def _explain(reason: str, log: str, executable: Path, options: BrowserOptions) -> str:
    if "ProcessSingleton" in log or "existing browser session" in log:
        return f"The profile {options.profile} is in use. Close the browser that has it open."
    if "Missing X server" in log:
        return "There is no display to open a window on. `gpulens record` needs none."
    return (
        f"The browser {executable} did not start ({reason}). Check that it runs by "
        f"itself, or name another Chrome, Chromium or Edge with {option('browser')}."
    )
