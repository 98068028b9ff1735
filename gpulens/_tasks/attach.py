"""A page and the live dashboard in two windows, until the user closes the dashboard."""

import contextlib
import dataclasses
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

from gpulens._browser.interrupts import deferred_interrupt
from gpulens._browser.launch import open_browser
from gpulens._errors import Error
from gpulens._listener import note
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.page import PageSource
from gpulens._sources.target import PageTarget
from gpulens._tasks.captures import SaveRecording
from gpulens._tasks.relay import Relay, open_dashboard
from gpulens._tasks.watching.sampling import for_recording
from pyengine.analysis.recorder import CUT_SHORT
from pyengine.protocol import Tracks

_DASHBOARD_WIDTH = 1280
_NARROWEST_WINDOW = 500


def attach_page(
    target: PageTarget,
    setup: Setup,
    save: SaveRecording | None,
    rescue: SaveRecording,
    sample: bool | None = None,
) -> None:
    """Shows a page's frames live in the dashboard.

    If the page fails, the dashboard closes too. Without `save`, `rescue` gets the frames.
    """
    setup = for_recording(setup, sample)
    with contextlib.ExitStack() as stack:
        opener = stack.enter_context(start_opener(setup.armed()))
        site_url = opener.site_url
        source = opener.open(target, timing=True)
        assert isinstance(source, PageSource)
        conditions = opener.conditions(target, source)
        # The page has frames by now, so even a Ctrl-C while the dashboard opens waits for them.
        interrupt = stack.enter_context(deferred_interrupt())
        # A browser of its own, so that its drawing never queues behind the page's GPU work.
        viewer = stack.enter_context(open_browser(dataclasses.replace(setup.browser, profile=None)))
        dashboard = viewer.new_page()
        open_dashboard(dashboard, site_url, Path.cwd())
        if not (setup.browser.headless or setup.cdp):
            _place_side_by_side(source.page, dashboard, keep_size=setup.page.viewport is not None)
        note(f"Attached to {target}. Close the dashboard, or press Ctrl-C, to end.")
        relay = Relay(source, dashboard, keep_all=save is not None, sample=sample)
        relay.recorder.conditions = conditions
        try:
            while relay.step() and not interrupt.requested:
                pass
            relay.finish()
            if save:
                relay.recorder.feed(Tracks(source.stop_collecting()))
        except Error:
            conditions = dataclasses.replace(conditions, notes=(CUT_SHORT,))
            save = save or rescue
            raise
        finally:
            if save and relay.recorder.frame_count:
                # The canvas's size, as in the dashboard's own Save.
                width, height = relay.size
                relay.recorder.conditions = dataclasses.replace(
                    conditions, width=width, height=height
                )
                save(relay.recorder)
    if interrupt.requested:
        raise KeyboardInterrupt


def _place_side_by_side(page: Page, dashboard: Page, *, keep_size: bool) -> None:
    # Some window managers place windows themselves, and refuse.
    with contextlib.suppress(PlaywrightError):
        width, height = dashboard.evaluate("[screen.availWidth, screen.availHeight]")
        split = max(_NARROWEST_WINDOW, width - _DASHBOARD_WIDTH)
        size = {} if keep_size else {"width": split, "height": height}
        _place(page, left=0, top=0, **size)
        _place(dashboard, left=split, top=0, width=width - split, height=height)


def _place(page: Page, **bounds: int) -> None:
    session = page.context.new_cdp_session(page)
    window = session.send("Browser.getWindowForTarget")["windowId"]
    session.send("Browser.setWindowBounds", {"windowId": window, "bounds": bounds})
    session.detach()
