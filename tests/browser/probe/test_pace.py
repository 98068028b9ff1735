"""A page that a comparison has freed from the display's pace."""

from itertools import pairwise

import pytest

from pyengine.protocol import LeaveDisplay, SetPaused
from tests.browser.probe.driver import PAGES, names


@pytest.fixture
def freed(watch):
    page = watch()
    page.page.add_init_script(path=PAGES / "slow-display.js")
    page.page.reload()
    page.run("loops.keepsTimes")
    page.frames(3)
    assert page.page.evaluate("times.length <= displayed")

    page.source.send(LeaveDisplay(paced=False))
    page.until(lambda: page.page.evaluate("times.length > displayed + 30"))
    return page


def test_a_freed_page_outruns_the_display_and_its_loop_works_as_before(freed):
    page = freed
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


def test_a_frame_that_was_due_as_an_early_one_began_is_not_merged_with_it(freed):
    displayed = freed.page.evaluate("(dueTime = () => times.at(-1), displayed)")
    freed.until(lambda: freed.page.evaluate("displayed") > displayed + 5)
    times = freed.page.evaluate("times")
    assert {tuple(names(frame)) for frame in freed.frames(len(times))} == {("first", "second")}
    assert all(before < after for before, after in pairwise(times))
