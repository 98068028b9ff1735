"""What counts as a frame's CPU time, what as a wait, and where frames come from."""

import statistics

import pytest

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.summary import summarize
from pyengine.capture.contents import HitchQuantity
from tests.browser.probe.driver import names


def level_of(frames):
    return summarize(frames, None).headline


@pytest.mark.parametrize("awaited", ["readback", "queue", "timer"])
def test_a_frame_that_awaits_for_most_of_its_time_is_wait_bound(watch, awaited):
    page = watch()
    awaited_ms = page.run("awaits.workAndAwaits", {"awaited": awaited, "frames": 6})[1:]
    # Only from the first such frame does the probe learn that work follows a timer.
    frames = page.frames(9)[4:]
    assert [names(frame) for frame in frames] == [["before", "after"]] * 5
    # The page works for 15 ms and awaits for 100. Work after a timer is seen up to 4 ms late.
    assert statistics.median(frame.raw.cpu_work_ms for frame in frames) > 10
    pairs = zip(frames, awaited_ms, strict=True)
    assert 0.6 < statistics.median(frame.raw.cpu_wait_ms / own for frame, own in pairs) < 1.1
    assert level_of(frames).bound is Bound.WAIT


def test_a_loop_that_draws_nothing_does_not_cut_up_a_frame_that_awaits(watch):
    page = watch()
    page.run("awaits.awaitsBesideAnIdleLoop", 5)
    frames = page.frames(5)
    assert [names(frame) for frame in frames] == [["before", "after"]] * 5
    assert level_of(frames).bound is Bound.WAIT


def test_work_after_the_last_submit_is_cpu_time_although_the_callback_has_returned(watch):
    page = watch()
    page.run("awaits.workAfterTheLastSubmit")
    raws = [frame.raw for frame in page.frames(5)]
    for raw, least_ms in zip(raws[2:], (39, 19, 39), strict=True):
        assert raw.cpu_after_ms > least_ms


def test_a_freeze_outside_the_callback_is_a_hitch_and_lowers_the_frame_rate(watch):
    page = watch()
    page.run("awaits.interrupted", "freeze")
    frames = page.frames(30)
    assert level_of(frames).period.max_ms > 400
    (hitch,) = [hitch for hitch in page.recorder.main.hitches if hitch.frame == 20]
    assert hitch.quantity is HitchQuantity.FRAME_GAP and hitch.time_ms > 400


def test_a_page_that_asks_for_no_frame_has_paused(watch):
    page = watch()
    page.run("awaits.interrupted", "pause")
    before, raw = (frame.raw for frame in page.frames(30)[19:21])
    assert raw.cpu_start_ms - before.cpu_start_ms - raw.overdue_ms > 390
    assert before.cpu_wait_ms == 0


@pytest.mark.parametrize("clock", ["timer", "window"])
def test_a_webxr_sessions_callback_makes_the_frames_and_gives_a_frame_rate(watch, clock):
    page = watch()
    assert page.run("awaits.xrSession", clock) == list(range(2, 14))
    frames = page.frames(12)
    assert [names(frame) for frame in frames] == [["left", "right"]] * 12
    assert level_of(frames).fps and page.errors == []
