"""Gets a tab for a target, in a browser that the user has started."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from playwright.sync_api import Dialog, Page, Response
from playwright.sync_api import Error as PlaywrightError

from gpulens._browser.devtools import Params
from gpulens._browser.running import RunningBrowser
from gpulens._errors import Error, InputError
from gpulens._listener import note, option
from gpulens._sources.page.location import is_remote, local_page, page_url, split_local
from gpulens._sources.page.options import PageOptions
from gpulens._sources.page.probe_code import Visit
from gpulens._sources.page.tabs import find_tab, listing
from gpulens._sources.target import has_own_scheme
from pyengine.probe.addresses import without_secrets

VISIT = Visit(lease_s=5)
_POLL_MS = 10


class Tab(NamedTuple):
    """The tab in which a page is measured, and what to load in it."""

    page: Page
    #: What to open in it. None for the user's own tab, which is reloaded.
    url: str | None
    #: Whether GPU Lens serves that URL.
    served: bool


@contextlib.contextmanager
def borrow_tab(browser: RunningBrowser, target: str, options: PageOptions) -> Iterator[Tab]:
    """Yields a new tab for the target, or with `options.reload` the user's own.

    The user's tab may hold unsaved work, so by default it only gives the new tab its address.
    """
    tabs = browser.tabs()
    found = _find(tabs, target, options)
    shown = without_secrets(found["url"], target) if found else target
    with contextlib.ExitStack() as stack:
        if found and options.reload:
            tab, url = found["targetId"], None
            note(f"Reloading the tab {shown} in {browser.name}, and bringing it to the front.")
        else:
            url = found["url"] if found else stack.enter_context(page_url(target, options.root))
            tab = stack.enter_context(browser.new_tab(beside=found))
            if tab is None and found:
                raise InputError(
                    f"This browser opens no new tab for {shown}. To measure the tab itself, save "
                    f"any work in it and give {option('reload', True)}."
                )
            if tab is None:
                raise InputError(
                    f"No tab shows {target}, and this browser opens no new one. "
                    f"Give {option('reload', True)}, and name one of these: {listing(tabs, target)}"
                )
            note(f"Opening {shown} in a new tab of {browser.name}, which is closed at the end.")
        page = stack.enter_context(browser.drive(tab))
        # With no listener, Playwright would answer the page's questions in the user's place.
        page.on("dialog", lambda _dialog: None)
        # A tab behind another gets no animation frames.
        page.bring_to_front()
        if options.viewport:
            # Playwright's own way would also change the screen's size and its pixel ratio.
            width, height = options.viewport
            metrics = {"width": width, "height": height, "deviceScaleFactor": 0, "mobile": False}
            page.context.new_cdp_session(page).send("Emulation.setDeviceMetricsOverride", metrics)
        yield Tab(page, url, served=not found)


def reload(page: Page, options: PageOptions) -> Response | None:
    """Reloads the user's tab, or raises an error if the page warns of unsaved changes."""
    # A replay's second load follows its first, so the only work in the page is that of the steps.
    again = options.arming is not None and options.arming.catch_frame is not None
    refused = False

    def answer(dialog: Dialog) -> None:
        nonlocal refused
        if dialog.type == "beforeunload":
            refused = not again
            with contextlib.suppress(PlaywrightError):
                dialog.accept() if again else dialog.dismiss()

    page.on("dialog", answer)
    try:
        # Playwright's own reload would wait out its time limit after a refusal.
        with page.expect_navigation(wait_until="commit") as navigation:
            page.context.new_cdp_session(page).send("Page.reload")
            while not navigation.is_done():
                if refused:
                    raise Error(
                        "The page warns of unsaved changes, so it was not reloaded. Leave out "
                        f"{option('reload', True)} to measure a new tab. Or save them, "
                        "reload the page yourself, and try again before you click in it."
                    )
                page.wait_for_timeout(_POLL_MS)
        return navigation.value
    finally:
        page.remove_listener("dialog", answer)


def _find(tabs: list[Params], target: str, options: PageOptions) -> Params | None:
    if is_remote(target) or has_own_scheme(target):
        if options.root:
            raise InputError.about(
                "root", "names the folder to serve for a local page, not for a URL."
            )
        if found := find_tab(tabs, target, any_copy=not options.reload):
            return found
        raise InputError(
            f"No tab shows {target}. Open it in that browser, or name one of these: "
            + listing(tabs, target)
        )
    if options.root:
        return None
    # A folder stands for its index.html, and not for every page below it.
    page, suffix = local_page(target)
    showing = [tab for tab in tabs if _is_file(tab, page.name)]
    return find_tab(showing, page.resolve().as_uri() + suffix, any_copy=not options.reload)


def _is_file(tab: Params, name: str) -> bool:
    return tab["url"].startswith("file://") and split_local(tab["url"])[0].name == name
