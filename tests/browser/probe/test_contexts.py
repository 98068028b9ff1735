"""Workers, iframes, reloads, lost devices, and holding a page."""

import time

import pytest

from pyengine.capture.model import StreamCause
from pyengine.protocol import CpuFrames, SetPaused
from tests.browser.probe.driver import names


def timed_streams(page):
    return [s for s in page.recorder.streams if any(frame.complete for frame in s.frames)]


@pytest.mark.parametrize("timing_from_start", [True, False])
def test_workers_and_iframes_are_timed_and_their_relative_urls_resolve(watch, timing_from_start):
    page = watch("?contexts.everywhere", timing=timing_from_start)
    if not timing_from_start:
        page.until(lambda: len(page.recorder.streams) == 8)
        page.switch_timing(True)
    page.until(lambda: len(timed_streams(page)) == 8)
    assert {names(s.frames[0])[0]: s.info.context for s in page.recorder.streams} == {
        "classic fetched": "worker",
        "nested fetched": "worker",
        "module fetched": "worker",
        "blob fetched": "worker",
        "same site fetched": "iframe",
        "other site fetched": "iframe",
        "of same site fetched": "worker",
        "of other site fetched": "worker",
    }
    if timing_from_start:
        assert {stream.frames[0].raw.number for stream in page.recorder.streams} == {0}
    assert page.errors == []


def test_a_worker_that_starts_while_the_host_is_busy_is_timed_from_its_first_frame(watch):
    page = watch()
    page.run("contexts.inWorkers")
    # The host hears nothing while it is outside Playwright, so the workers get ahead of it.
    for _ in range(8):
        time.sleep(0.15)
        page.pump(0)
    page.until(lambda: len(timed_streams(page)) == 4)
    assert {stream.frames[0].raw.number for stream in page.recorder.streams} == {0}


def test_recording_goes_on_through_device_loss_reload_and_navigation(watch, pages_url):
    page = watch("?loops.animated", timing=False)
    page.until(lambda: page.recorder.streams)
    page.switch_timing(True)
    other_site = pages_url.replace("127.0.0.1", "localhost")
    changes = [
        lambda: (page.page.evaluate("kit.device.destroy()"), page.run("loops.animated", "again")),
        page.page.reload,
        lambda: page.page.goto(f"{other_site}?loops.timed"),
    ]
    for count, change in enumerate(changes, start=1):
        page.until(lambda count=count: len(timed_streams(page)) == count)
        change()
    page.until(lambda: len(timed_streams(page)) == 4)
    assert [(s.info.cause, names(s.frames[0])) for s in page.recorder.streams] == [
        (StreamCause.START, ["animated"]),
        (StreamCause.DEVICE_LOSS, ["again"]),
        (StreamCause.RELOAD, ["animated"]),
        (StreamCause.RELOAD, ["timed"]),
    ]
    assert page.errors == []
    assert page.problems == []


@pytest.mark.parametrize("loop", ["animated", "timed", "computing"])
def test_a_held_page_submits_nothing_until_it_is_released(watch, loop):
    page = watch(f"?loops.{loop}")

    def submitted():
        return sum(len(report.start_ms) for report in page.all_of(CpuFrames))

    for _ in range(2):
        page.frames(page.recorder.frame_count + 3)
        page.source.send(SetPaused(True))
        page.until(lambda: page.status.paused)
        before = submitted()
        page.pump(0.5)
        assert submitted() == before
        page.source.send(SetPaused(False))
        page.until(lambda before=before: not page.status.paused and submitted() > before + 3)
    assert all(frame.complete for frame in page.frames(0))
    assert page.errors == []
