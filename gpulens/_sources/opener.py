"""The one way to open a target, be it a scene or a web page."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from gpulens._browser.launch import Browser, BrowserOptions, open_browser
from gpulens._browser.running import RunningBrowser, connect_browser
from gpulens._site import temporary_site
from gpulens._site.server import serve_folder
from gpulens._sources.commit import Checkout, checkout_of
from gpulens._sources.page import Arming, PageOptions, PageSource, open_page
from gpulens._sources.scene.source import SceneSource, open_scene
from gpulens._sources.source import Source
from gpulens._sources.target import PageTarget, SceneTarget, Target
from pyengine.capture.conditions import conditions_now
from pyengine.capture.model import Conditions
from pyengine.capture.tracks import Collector

Opened = TypeVar("Opened", bound=Source)


@dataclass(frozen=True, slots=True)
class Setup:
    """The browser's and the page's options, with which targets are opened."""

    browser: BrowserOptions = field(default_factory=BrowserOptions)
    #: A scene's canvas.
    size: tuple[int, int] | None = None
    page: PageOptions = field(default_factory=PageOptions)
    #: The debugging address of a browser that is running, to use in place of `browser`.
    cdp: str | None = None

    def armed(self, arming: Arming | None = None) -> "Setup":
        """Returns a copy whose pages get the probe that can replay."""
        return replace(self, page=replace(self.page, arming=arming or Arming()))

    def collecting(self, *collectors: Collector) -> "Setup":
        """Returns a copy whose pages have these collectors running from when they are timed."""
        return replace(self, page=replace(self.page, collect=collectors))


class Opener:
    """Opens targets in one browser. Unless closed, they stay open for as long as it does."""

    def __init__(
        self, browser: Browser | RunningBrowser, setup: Setup, stack: contextlib.ExitStack
    ) -> None:
        self.browser = browser
        self._setup = setup
        self._stack = stack
        #: What ends each source that is open, by the source's `id`.
        self._endings: dict[int, contextlib.ExitStack] = {}
        self._checkouts: dict[str, Checkout] = {}

    @functools.cached_property
    def site_url(self) -> str:
        """The URL of the site that scenes run in, which is built and served on first use."""
        return self._stack.enter_context(serve_folder(self._stack.enter_context(temporary_site())))

    def open(self, target: Target, *, timing: bool = False) -> SceneSource | PageSource:
        """Opens a target and returns its source.

        With `timing`, a page is timed from its first call: it may never make another.
        """
        self.checkout(target)
        if isinstance(target, PageTarget):
            page = open_page(self.browser, target.location, self._setup.page, timing=timing)
            return self._enter(page)
        assert isinstance(self.browser, Browser)
        scene = open_scene(self.browser, self.site_url, target, self._setup.size)
        return self._enter(scene)

    def checkout(self, target: Target) -> Checkout:
        """Returns the target's Git commit. Ask before it loads, since Git's work would slow it."""
        if str(target) not in self._checkouts:
            self._checkouts[str(target)] = checkout_of(target)
        return self._checkouts[str(target)]

    def collect(self, *collectors: Collector) -> None:
        """Has the pages that are opened from now on begin with these collectors, and no others."""
        self._setup = self._setup.collecting(*collectors)

    def close(self, source: Source) -> None:
        """Ends one target early, while the others go on."""
        self._endings.pop(id(source)).close()

    def _enter(self, opening: contextlib.AbstractContextManager[Opened]) -> Opened:
        ending = self._stack.enter_context(contextlib.ExitStack())
        source = ending.enter_context(opening)
        self._endings[id(source)] = ending
        return source

    def conditions(self, target: Target, source: SceneSource | PageSource) -> Conditions:
        """Returns what a capture notes of how the target ran, such as the browser and the size."""
        name = target.name if isinstance(target, SceneTarget) else target.location
        if isinstance(source, SceneSource):
            size = (source.status.width, source.status.height)
            now = conditions_now(name, self.browser.name, size, source.scene.values)
        else:
            now = conditions_now(name, self.browser.name, source.size())
        commit, has_changes = self.checkout(target)
        return replace(now, commit=commit, uncommitted_changes=has_changes)


@contextlib.contextmanager
def start_opener(setup: Setup) -> Iterator[Opener]:
    """Starts a browser, or connects to the one at `setup.cdp`, and yields an `Opener` for it."""
    options = replace(setup.browser, patience_s=setup.page.timeout_s)
    opening = connect_browser(setup.cdp, options.patience_s) if setup.cdp else open_browser(options)
    with opening as browser, contextlib.ExitStack() as stack:
        try:
            yield Opener(browser, setup, stack)
        finally:
            browser.router.begin_closing()
        if isinstance(browser, Browser):
            browser.discard()
