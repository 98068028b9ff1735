"""A page and the live dashboard in two windows, until the user closes the dashboard."""

import contextlib
import dataclasses
from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

import pyengine
from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import SUFFIX, CaptureError, check_writable, save_capture
from pyengine.capture.model import Conditions
from webapp.host.browser.interrupts import deferred_interrupt
from webapp.host.browser.launch import BrowserOptions, open_browser
from webapp.host.errors import HostError, InputError
from webapp.host.output.terminal import note
from webapp.host.site import temporary_site
from webapp.host.site.server import serve_folder
from webapp.host.sources.page.opening import open_page
from webapp.host.sources.page.options import PageOptions
from webapp.host.tasks.relay import Relay, open_dashboard, unused_path

_DASHBOARD_WIDTH = 1280
_NARROWEST_WINDOW = 500


def attach_page(
    target: str, options: PageOptions, launch: BrowserOptions, output: Path | None
) -> None:
    """If the page fails, its frames are saved even without `output`: the dashboard closes too."""
    if output:
        try:
            check_writable(output)
        except CaptureError as error:
            raise InputError(str(error)) from error
    with (
        temporary_site() as site,
        serve_folder(site) as site_url,
        open_browser(launch) as browser,
        open_page(browser.context, target, options, timing=True) as source,
        # A browser of its own, so that its drawing never queues behind the page's GPU work.
        open_browser(dataclasses.replace(launch, profile=None)) as viewer,
    ):
        dashboard = viewer.new_page()
        open_dashboard(dashboard, site_url, Path.cwd())
        if not launch.headless:
            _place_side_by_side(source.page, dashboard, keep_size=options.viewport is not None)
        note(f"Attached to {target}. Close the dashboard, or press Ctrl-C, to end.")
        relay = Relay(source, dashboard)
        relay.recorder.conditions = Conditions(
            target=target,
            browser=browser.name,
            gpulens_version=pyengine.__version__,
            recorded_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        with deferred_interrupt() as interrupt:
            try:
                while not interrupt.requested and relay.step():
                    pass
            except HostError:
                output = output or unused_path(Path(f"attach{SUFFIX}"))
                raise
            finally:
                _save(relay.recorder, output)
        if interrupt.requested:
            raise KeyboardInterrupt


def _save(recorder: Recorder, output: Path | None) -> None:
    if output and recorder.frame_count:
        try:
            save_capture(recorder.capture(), output)
        except CaptureError as error:
            raise HostError(str(error)) from error
        note(f"Saved the latest frames to {output}")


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
