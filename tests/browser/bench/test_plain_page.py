"""The plain-page example, and TimingManager on a real device with no `writeTimestamp`."""

import re

import pytest


@pytest.fixture(autouse=True)
def no_complaints(plain_page):
    yield
    complaints, plain_page.complaints = plain_page.complaints, []
    assert complaints == []


def test_the_example_prints_a_time_for_each_pass(plain_page):
    shown = plain_page.page.inner_text("#output")
    times = re.fullmatch(r"light: ([\d.]+) ms\nheavy: ([\d.]+) ms", shown)
    assert times, shown
    assert all(float(time_ms) > 0 for time_ms in times.groups())


@pytest.mark.parametrize("passes", [1, 5, 16, 700])
def test_a_full_frame_is_valid_in_every_ring_slot(plain_page, passes):
    assert plain_page.call("timing_cases", "fill_every_slot", passes) == {
        "error": None,
        "passes_run": 6 * passes,
        "frames": [[number, passes] for number in range(6)],
        "lost": {},
    }


def test_a_copy_is_timed_without_write_timestamp(plain_page):
    outcome = plain_page.call("timing_cases", "timed_copy")
    assert not outcome["has_write_timestamp"]
    assert (outcome["error"], outcome["copied"], outcome["lost"]) == (None, 42, {})
    assert outcome["by_type"]["copy"] > 0


@pytest.mark.parametrize("frames", [1, 3])
def test_the_last_frame_is_read_with_no_further_begin_frame(plain_page, frames):
    outcome = plain_page.call("timing_cases", "stop_after", frames)
    assert outcome["frames"] == [[number, 1] for number in range(frames)]
    assert (outcome["error"], outcome["lost"]) == (None, {})


@pytest.mark.parametrize("seconds", [0, 0.5])
def test_an_await_between_copy_and_submit_keeps_the_frame(plain_page, seconds):
    assert plain_page.call("timing_cases", "wait_before_submit", seconds) == {
        "error": None,
        "passes_run": 4,
        "before_submit": [[0, 1], [1, 1], [2, 1]],
        "frames": [[0, 1], [1, 1], [2, 1], [3, 1]],
        "lost": {},
    }


def test_destroying_the_device_with_three_maps_pending_keeps_the_history(plain_page):
    outcome = plain_page.call("timing_cases", "destroy_with_maps_pending")
    assert (outcome["status"], outcome["last"]) == ("device_lost", None)
    assert "device was lost" in outcome["detail"]
    assert outcome["frames"] == [[0, 1]]
    assert outcome["lost"] == {"device_lost": 3, "readback_busy": 1}
