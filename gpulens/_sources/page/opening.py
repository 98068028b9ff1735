"""Opens a page with the probe in it, and brings it to where measuring can start."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterator

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from gpulens._browser.launch import Browser, first_line
from gpulens._browser.running import RunningBrowser
from gpulens._errors import Error, InputError
from gpulens._listener import option
from gpulens._sources.page.borrowing import VISIT, Tab, borrow_tab, reload
from gpulens._sources.page.collectors.loading import MOST_LOGGED
from gpulens._sources.page.location import is_remote, page_url
from gpulens._sources.page.options import PageOptions
from gpulens._sources.page.probe_code import ProbeLimits
from gpulens._sources.page.source import PageSource
from gpulens._sources.page.steps import load_steps
from pyengine.capture.tracks import Collector
from pyengine.probe.addresses import without_secrets
from pyengine.protocol import SetTiming

# Playwright polls in animation frames by default, which would pass for frames of the page.
_EXPRESSION_POLL_MS = 50
#: Timed steps wait for so many frames, or this long, since the first frames cannot be hitches.
_SETTLING_FRAMES, _SETTLING_S = 20, 1.5


@contextlib.contextmanager
def open_page(
    browser: Browser | RunningBrowser,
    target: str,
    options: PageOptions | None = None,
    *,
    timing: bool = False,
    limits: ProbeLimits | None = None,
) -> Iterator[PageSource]:
    """Opens the page, runs its steps and waits, and yields it as a source.

    `target` is a URL, an .html file or a folder, each with an optional query.

    With `timing`, it is on from the page's first call, or from the end of the steps and waits if
    there are any and they are not to be timed.
    """
    options = options or PageOptions()
    steps = load_steps(options.steps) if options.steps else None
    prepares = bool(steps or options.wait_for_selector or options.wait_for_expression)
    prepares &= not options.time_steps
    limits = limits or ProbeLimits()
    if Collector.PIPELINES in options.collect:
        # A start cannot be explained if the trace and the timing begin after it.
        waits = Collector.WAITS in options.collect and not prepares
        limits = dataclasses.replace(limits, logged=MOST_LOGGED, waits=waits)
    with contextlib.ExitStack() as stack:
        borrowed = isinstance(browser, RunningBrowser)
        try:
            if isinstance(browser, RunningBrowser):
                page, url, served = stack.enter_context(borrow_tab(browser, target, options))
            else:
                page, url, served = stack.enter_context(_own_tab(browser, target, options))
            page.set_default_timeout(options.timeout_s * 1000)
            source = PageSource(
                page,
                browser,
                target=target,
                timeout_s=options.timeout_s,
                served=served,
                limits=limits,
                arming=options.arming,
                visit=VISIT if borrowed else None,
            )
            stack.callback(source.close)
        except PlaywrightError as error:
            raise Error(f"The browser crashed or was closed ({first_line(error)}).") from error
        if not prepares:
            source.start_collecting(options.collect)
        else:
            # A sampler that starts late cannot name all the code that V8 has compiled by then.
            samplers = {Collector.SAMPLES, Collector.SPARSE_SAMPLES}
            source.start_collecting(samplers.intersection(options.collect))
        if timing and not prepares:
            source.send(SetTiming(True))
        try:
            _load(page, url, target, options)
            if steps:
                # A page that never finishes loading may still take its steps.
                with contextlib.suppress(PlaywrightError):
                    page.wait_for_load_state()
                    if options.time_steps and options.for_hitches:
                        _let_frames_settle(source)
                steps(page)
            _wait(source, options)
        except Error as error:
            raise (source.failure() or error) from error.__cause__
        source.start_collecting(options.collect)
        source.begin(keep_frames=not prepares)
        if timing and prepares:
            source.send(SetTiming(True))
        yield source


@contextlib.contextmanager
def _own_tab(browser: Browser, target: str, options: PageOptions) -> Iterator[Tab]:
    steady_port = options.profile is not None
    with (
        page_url(target, options.root, steady_port=steady_port) as url,
        browser.private_tab() as page,
    ):
        if options.viewport:
            width, height = options.viewport
            page.set_viewport_size({"width": width, "height": height})
        yield Tab(page, url, served=not is_remote(target))


def _load(page: Page, new_url: str | None, target: str, options: PageOptions) -> None:
    """Loads `new_url`, or reloads the tab if that is None."""
    url, timeout_s = without_secrets(new_url or page.url, target), options.timeout_s
    try:
        # A page that draws need never finish loading, so its first frame is what is waited for.
        response = page.goto(new_url, wait_until="commit") if new_url else reload(page, options)
    except PlaywrightTimeout as error:
        raise Error(
            f"Cannot reach {url}: no answer in {timeout_s:g} s. "
            f"Check it, or raise {option('timeout')}."
        ) from error
    except PlaywrightError as error:
        reason = first_line(error).removeprefix("Page.goto: ").partition(" at http")[0]
        if "invalid URL" in reason:
            raise InputError(f"{url} is not a valid URL.") from error
        raise Error(f"Cannot reach {url}: {reason}. Check the address and its server.") from error
    if response and response.status >= 400:
        raise Error(f"Cannot load {url}: the server answered HTTP {response.status}.")


def _let_frames_settle(source: PageSource) -> None:
    deadline = time.monotonic() + _SETTLING_S
    while time.monotonic() < deadline:
        if max(source.memory.frames().values(), default=0) >= _SETTLING_FRAMES:
            return
        source.page.wait_for_timeout(_EXPRESSION_POLL_MS)


def _wait(source: PageSource, options: PageOptions) -> None:
    page = source.page

    def wait(condition: str, call: Callable[[], object]) -> None:
        try:
            call()
        except PlaywrightTimeout as error:
            raise Error(
                f"Waited {options.timeout_s:g} s for {condition}. "
                f"Check it, or raise {option('timeout')}." + source.clues()
            ) from error
        except PlaywrightError as error:
            raise InputError(f"Cannot wait for {condition}: {first_line(error)}") from error

    if selector := options.wait_for_selector:
        wait(f"the selector '{selector}'", lambda: page.wait_for_selector(selector))
    if expression := options.wait_for_expression:
        wait(f"the expression '{expression}'", lambda: _wait_until_true(page, expression, options))


def _wait_until_true(page: Page, expression: str, options: PageOptions) -> None:
    """Waits for a true expression, though `app.ready` throws until the page has made `app`."""
    deadline = time.monotonic() + options.timeout_s
    while (left_ms := (deadline - time.monotonic()) * 1000) > 0:
        try:
            page.wait_for_function(expression, polling=_EXPRESSION_POLL_MS, timeout=left_ms)
        except PlaywrightError as error:
            if not any(kind in first_line(error) for kind in ("ReferenceError", "TypeError")):
                raise
            page.wait_for_timeout(_EXPRESSION_POLL_MS)
        else:
            return
    raise PlaywrightTimeout(expression)
