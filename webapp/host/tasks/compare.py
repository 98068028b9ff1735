"""From two targets, or two capture files, to the outcome of their comparison."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from pyengine.compare.captures import Incomparable, compare_recordings
from webapp.host.browser.launch import BrowserOptions, open_browser
from webapp.host.errors import InputError
from webapp.host.site import temporary_site
from webapp.host.site.server import serve_folder
from webapp.host.sources.page import PageOptions, open_page
from webapp.host.sources.scene.source import open_scene
from webapp.host.sources.source import Source
from webapp.host.sources.target import PageTarget, Target
from webapp.host.tasks.captures import open_capture
from webapp.host.tasks.interleave import Outcome
from webapp.host.tasks.turns import Side


def compare_files(a: Path, b: Path, *, threshold_pct: float, force: bool) -> Outcome:
    first, second = open_capture(a), open_capture(b)
    try:
        comparison = compare_recordings(first, second, threshold_pct=threshold_pct, force=force)
    except Incomparable as error:
        remedy = " Give --force to compare them all the same." if error.can_force else ""
        raise InputError(f"{error}{remedy}") from None
    stream = first.main
    assert stream
    return Outcome(comparison, str(a), str(b), stream.info.adapter, stream.clock_step_ns)


@contextlib.contextmanager
def open_sides(
    targets: tuple[Target, Target],
    launch: BrowserOptions,
    size: tuple[int, int] | None,
    page_options: PageOptions,
) -> Iterator[tuple[Side, Side]]:
    """Both in one browser, started and paused. A is off the GPU before B begins to load."""
    with contextlib.ExitStack() as stack:
        browser = stack.enter_context(open_browser(launch))
        site_url = None
        sides = []
        for target in targets:
            source: Source
            if isinstance(target, PageTarget):
                opening = open_page(browser.context, target.location, page_options)
                source = stack.enter_context(opening)
            else:
                if site_url is None:
                    site_url = stack.enter_context(
                        serve_folder(stack.enter_context(temporary_site()))
                    )
                source = stack.enter_context(open_scene(browser, site_url, target, size))
            sides.append(Side(str(target), source))
            sides[-1].start()
        yield sides[0], sides[1]
