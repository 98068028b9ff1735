"""The frame rate is that at which frames are finished, however unevenly they start."""

import re
from unittest import mock

import pytest

from pyengine.analysis.recorder import Recorder
from pyengine.capture.model import PassInfo, RawFrame
from pyengine.present.report import of_main_stream
from pyengine.protocol import CpuFrames, Frames
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.tabs.live.figures import figures_markup

PASSES = (PassInfo("main"),)


def in_bursts(size, count, period_ms=1000):
    return [number // size * size * period_ms + number % size * 7 for number in range(count)]


def in_flight(count):
    """Two at once, and then one whenever the GPU has finished one."""
    return [0, 7, *range(1000, 1000 * (count - 1), 1000)]


def frame(number, start_ms, period_ms=1000):
    begin = 1 + number * period_ms * 10**6
    return RawFrame(number, PASSES, [begin, begin + period_ms * 990_000], start_ms, 1.0)


def rates_on_the_card(starts_ms, *, timing=True, period_ms=1000):
    """Each that the Live tab shows while these frames arrive, in their own time."""
    scene, rates = Scripted(), []
    scene.switch(timing)
    with mock.patch("webapp.dashboard.state.cpu.time") as clock:
        for number, start_ms in enumerate(starts_ms):
            clock.monotonic.return_value = start_ms / 1000
            scene.state.source.tick()
            scene.state.receive(CpuFrames("s1", [start_ms], [1.0]))
            if timing:
                drawn = frame(number, start_ms, period_ms)
                drawn.work_revision = scene.revision
                scene.state.receive(Frames("s1", [drawn]))
            rates += re.findall(r"([\d.]+) fps", figures_markup(scene.state))
    return rates


@pytest.mark.parametrize("timing", [True, False])
@pytest.mark.parametrize("starts_ms", [in_bursts(2, 30), in_bursts(3, 30), in_flight(30)])
def test_scene_at_1_fps_never_reads_the_rate_of_its_frames_in_flight(starts_ms, timing):
    rates = rates_on_the_card(starts_ms, timing=timing)
    assert set(rates) == {"1.0"} and len(rates) > 20


def test_scene_slower_than_the_wait_for_silence_still_has_a_rate():
    assert set(rates_on_the_card(in_bursts(2, 12, 5000), period_ms=5000)) == {"0.2"}


def test_page_that_queues_frames_without_end_reads_the_gpus_rate():
    assert set(rates_on_the_card([16 * number for number in range(40)])) == {"1.0"}


def test_one_freeze_lowers_the_rate_and_does_not_hide_it():
    starts_ms = [10 * number + 1000 * (number >= 50) for number in range(101)]
    assert float(rates_on_the_card(starts_ms, timing=False)[-1]) == pytest.approx(50, abs=1)


@pytest.mark.parametrize("count", [2, 3, 4, 10, 11, 60])
@pytest.mark.parametrize("burst", [2, 3, 6, 100])
def test_report_on_frames_at_1_fps_says_1_fps(count, burst):
    scene = Scripted()
    frames = [frame(*each) for each in enumerate(in_bursts(burst, count))]
    scene.state.receive(Frames("s1", frames))
    answer = of_main_stream(Recorder.from_capture(scene.save()))[0].blocks[0]
    assert "GPU-bound" in answer.text and "1.0 fps" in answer.text


def test_pause_in_a_recording_is_left_out_of_the_rate():
    scene = Scripted()
    starts_ms = [20 * number + 5000 * (number > 9) for number in range(20)]
    scene.state.receive(Frames("s1", [frame(*each, 2) for each in enumerate(starts_ms)]))
    assert scene.state.shown.summary.headline.fps == 50


@pytest.mark.parametrize(
    ("gaps_ms", "fps"),
    [
        (dict.fromkeys(range(30, 181, 30), 400), 30),
        (dict.fromkeys(range(30, 181, 30), 400) | {100: 9000}, 30),
        ({20: 400, 35: 400, 120: 400, 180: 400}, 50),
        ({30: 400, 60: 900, 90: 2500, 120: 6000}, 50),
    ],
    ids=["each second", "each second, and hidden once", "at odd times", "of odd lengths"],
)
def test_idle_gaps_count_in_the_rate_if_they_come_by_the_clock(gaps_ms, fps):
    scene = Scripted()
    starts_ms = [20 * n + sum(ms for at, ms in gaps_ms.items() if at <= n) for n in range(181)]
    scene.state.receive(Frames("s1", [frame(*each, 2) for each in enumerate(starts_ms)]))
    assert scene.state.shown.summary.headline.fps == pytest.approx(fps, abs=0.2)
