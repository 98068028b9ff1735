"""An orderly end saves or counts every frame, and a kill is noted. Awaited work is always saved."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import Error as PlaywrightError

from gpulens._browser.launch import open_browser
from gpulens._errors import Error
from gpulens._sources.page import open_page
from pyengine.analysis.recorder import CUT_SHORT
from pyengine.capture.model import LostReason
from pyengine.protocol import Flush, ProblemCause
from tests.browser.probe.driver import PAGES, Watched, names

AWAITED, MORE = 6, 5
JOBS = ["eachAwaited", "lastMapped", "animated"]
ENDS = [
    "destroyed",
    "navigated",
    "reloaded",
    "terminated",
    "closedItself",
    "iframeRemoved",
    "popupClosed",
]


def assert_nothing_is_missing(page, more):
    frames = page.frames(AWAITED + more)
    assert [frame.raw.number for frame in frames] == list(range(AWAITED + more))
    assert all(frame.complete and names(frame) == ["step"] for frame in frames[:AWAITED])
    assert all(frame.complete or frame.raw.lost for frame in frames)


def assert_awaited_work_is_kept_and_the_kill_is_noted(page):
    page.until(lambda: CUT_SHORT in page.recorder.capture().conditions.notes)
    assert_nothing_is_missing(page, page.recorder.frame_count - AWAITED)
    assert page.recorder.frame_count >= AWAITED


@pytest.mark.parametrize(("job", "more"), [*((job, 0) for job in JOBS), ("eachAwaited", MORE)])
@pytest.mark.parametrize("end", ENDS)
def test_work_just_before_an_end_is_kept(watch, end, job, more):
    page = watch()
    page.page.wait_for_load_state()
    page.page.evaluate(
        "([end, task]) => void import('./ends.js').then(all => all[end](task))",
        [end, {"job": job, "more": more}],
    )
    if end == "terminated" and more:
        assert_awaited_work_is_kept_and_the_kill_is_noted(page)
    else:
        assert_nothing_is_missing(page, more)
    if end in ("destroyed", "navigated", "reloaded"):
        assert page.recorder.conditions.notes == ()
    assert page.problems == page.errors == []


def test_a_worker_that_is_killed_in_mid_task_is_noted(watch):
    page = watch()
    page.run("ends.terminatedAfterBurst", MORE)
    assert_awaited_work_is_kept_and_the_kill_is_noted(page)


@pytest.mark.parametrize("job", ["lastMapped", "animated"])
@pytest.mark.parametrize("end", ["closed", "crashed"])
def test_a_tab_that_vanishes_leaves_its_awaited_work(watch, end, job):
    page = watch()
    page.run("ends.submitted", {"job": job, "more": MORE})
    with contextlib.suppress(PlaywrightError):
        page.page.close() if end == "closed" else page.page.goto("chrome://crash")
    with pytest.raises(Error, match=end):
        page.until(lambda: False)
    frames = page.frames(AWAITED)
    assert all(frame.complete for frame in frames[:AWAITED])


def test_a_burst_is_counted_whole_though_its_document_runs_no_task_after_beforeunload(watch):
    page = watch()
    page.page.wait_for_load_state()
    with page.page.expect_console_message(lambda message: message.text == "leaving"):
        page.page.evaluate(
            "more => void import('./ends.js').then(all => all.leavesAfterBurst(more))", MORE
        )
    page.page.close()
    with pytest.raises(Error, match="closed"):
        page.until(lambda: False)
    assert_nothing_is_missing(page, MORE)


def test_a_lost_device_leaves_every_frame_saved_or_counted(pages_url):
    # A browser of its own: one whose GPU process has died too often stops offering WebGPU.
    with ThreadPoolExecutor(1) as thread:
        page = thread.submit(lose_the_device, pages_url).result()
    assert_nothing_is_missing(page, MORE)
    assert page.frames(0)[-1].raw.lost in (LostReason.DEVICE_LOST, LostReason.READBACK_FAILED)
    assert [problem.cause for problem in page.problems] == [ProblemCause.DEVICE_LOST]


def lose_the_device(url):
    with open_browser() as browser, open_page(browser, url, timing=True) as source:
        page = Watched(source)
        page.run("ends.busy", MORE)
        browser.context.browser.new_browser_cdp_session().send("Browser.crashGpuProcess")
        page.until(lambda: page.problems)
    return page


def test_a_loop_that_always_waits_shares_readbacks_in_the_end_and_is_still_counted(watch):
    page = watch()
    page.run("ends.alwaysWaits", 230)
    frames = page.frames(230)
    assert len(frames) == 230 and all(frame.complete for frame in frames[:200])
    assert len({frame.raw.cpu_read_ms for frame in frames[200:]}) < 30


@pytest.mark.parametrize("waits", [False, True])
def test_a_burst_of_2000_submits_loses_no_frame(watch, waits):
    page = watch()
    order = page.run("ends.burst", {"count": 2000, "waits": waits})
    assert order == list(range(1, len(order) + 1))
    frames = page.frames(2000)
    assert len(frames) == 2000 and all(frame.complete for frame in frames)
    assert page.problems == page.errors == []


def test_a_map_waits_for_the_readback_of_its_own_submit_alone_and_is_not_overtaken(watch):
    page = watch()
    page.page.add_init_script(path=PAGES / "scripted-gpu.js")
    page.page.reload()
    assert page.run("ends.mapsAheadOfLaterWork") == [[], ["map", "scope"], ["map", "scope"]]


def test_half_of_a_frame_keeps_its_times_and_does_not_pass_for_the_whole(watch):
    page = watch()
    page.run("ends.waitsInMidFrame")
    (frame,) = page.frames(1)
    assert names(frame) == ["awaited", "late"]
    assert frame.spans[0] and frame.lost == {1: LostReason.DEVICE_LOST}


def test_a_flush_brings_every_frame_so_far_with_its_times_and_each_only_once(watch):
    page = watch("?loops.animated")
    page.frames(1)
    drawn = page.page.evaluate("drawn")
    page.source.send(Flush())
    page.pump(0)
    assert page.recorder.frame_count >= drawn
    frames = page.frames(page.recorder.frame_count + 20)
    assert [frame.raw.number for frame in frames] == list(range(len(frames)))
    assert all(frame.complete for frame in frames)
