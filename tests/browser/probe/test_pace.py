"""A page that a comparison has freed from the display's pace."""

from itertools import pairwise

from pyengine.protocol import LeaveDisplay, SetPaused
from tests.browser.probe.driver import PAGES, names


def test_a_freed_page_outruns_the_display_and_its_loop_works_as_before(watch):
    page = watch()
    page.page.add_init_script(path=PAGES / "slow-display.js")
    page.page.reload()
    page.run("loops.keepsTimes")
    page.frames(3)
    assert page.page.evaluate("times.length <= displayed")

    page.source.send(LeaveDisplay(paced=False))
    page.until(lambda: page.page.evaluate("times.length > displayed + 30"))
    page.source.send(SetPaused(True))
    page.until(lambda: page.status.paused)
    drawn, displayed = page.page.evaluate("[times.length, displayed]")
    page.until(lambda: page.page.evaluate("displayed") > displayed + 2)
    assert page.page.evaluate("times.length") == drawn

    page.source.send(SetPaused(False))
    frames = page.frames(drawn + 10)
    assert {tuple(names(frame)) for frame in frames} == {("first", "second")}
    assert all(before < after for before, after in pairwise(page.page.evaluate("times")))
    assert page.page.evaluate("cancelledRan") is False
    assert page.problems == page.errors == []
