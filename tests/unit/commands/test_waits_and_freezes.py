"""What `report`, `compare` and `why` say of frames that await, freeze or copy."""

import dataclasses

import pytest

from pyengine.analysis.bottleneck import Bound, bottleneck
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.model import CpuEvent, CpuEventKind, LoneSubmit, PassInfo, PassType, WorkKind
from pyengine.measurements.why import wording as why
from pyengine.measurements.why.saved import WhyResult
from pyengine.present.html import markup
from tests.unit.analysis.synthetic import layout, record
from tests.unit.commands.test_answers import CANVAS, game, gpulens  # noqa: F401

COPY = PassInfo("copyBufferToBuffer state", PassType.COPY, WorkKind.COPY)


@pytest.fixture
def command(gpulens):  # noqa: F811
    return gpulens


def changed(recorder, change):
    """A new recording of the same frames, each as `change` leaves it."""
    frames = [dataclasses.replace(frame.raw) for frame in recorder.main.frames]
    for raw in frames:
        change(raw)
    result = record(frames, stream=recorder.main.info)
    result.conditions = recorder.conditions
    return result


def awaiting(wait_ms):
    def change(raw):
        raw.cpu_encode_ms, raw.cpu_idle_ms, raw.cpu_wait_ms = 2 + wait_ms, wait_ms, wait_ms

    return changed(game(period_ms=wait_ms + 5), change)


def first_of_why(recorder):
    result = WhyResult(59, 5.0, 0, (), (), (), ReplayQuality(verified=True))
    return markup(why.sections(recorder, result))


def test_page_that_awaits_readbacks_is_wait_bound_and_its_cpu_time_is_its_work(command):
    report = command("report", awaiting(45), "--json")[1]
    assert (report["bound"], report["wait"]["mean_ms"]) == ("wait", 45)
    assert report["cpu"]["mean_ms"] == report["cpu_encode"]["mean_ms"] == 2
    answer = command("report", awaiting(45))[1].splitlines()[0]
    assert answer.startswith("Wait-bound") and "2.00 ms on the CPU, 45.0 ms waiting" in answer
    said = first_of_why(awaiting(45))
    assert "Waiting is the limit" in said and "fewer draws" not in said


@pytest.mark.parametrize(
    ("cpu", "period", "gpu", "wait", "bound"),
    [
        (1, 16.7, 1, 13, Bound.WAIT),
        (1, 16.7, 1, 4, Bound.DISPLAY),
        (1, 33.3, 1, 17, Bound.WAIT),
        (1, 50, 30, 45, Bound.GPU),
        (30, 50, 2, 15, Bound.CPU),
        (1, 200, 1, 20, Bound.UNKNOWN),
    ],
)
def test_a_wait_is_the_limit_only_beyond_the_gpus_own_time(cpu, period, gpu, wait, bound):
    assert bottleneck(cpu, period, gpu, wait) is bound


def test_first_frame_that_fell_apart_into_lone_submits_is_start_up(command):
    def split(raw):
        raw.submit = LoneSubmit() if 1 <= raw.number <= 14 else None

    assert command("report", changed(game(), split), "--json")[1]["startup"]["frames"] == 15


def without_passes(numbers):
    def change(raw):
        if raw.number in numbers:
            raw.passes, raw.stamps, raw.cpu_encode_ms = (), [], 0.01

    return changed(game(), change)


@pytest.mark.parametrize("pieces", [range(1, 15), range(15)], ids=["whole", "after a warm-up"])
def test_first_frame_that_an_idle_loop_cut_up_is_start_up(command, pieces):
    report = command("report", without_passes(pieces), "--json")[1]
    assert report["startup"]["frames"] == 15
    assert report["cpu"]["mean_ms"] == command("report", game(), "--json")[1]["cpu"]["mean_ms"]


def test_page_that_seldom_draws_keeps_the_frames_between(command):
    report = command("report", without_passes(set(range(60)) - {0, 40}), "--json")[1]
    assert not report["startup"]


def test_longer_awaits_are_no_more_cpu_time_in_a_comparison(command):
    assert command("compare", awaiting(20), awaiting(60), "--fail-above=5%", "--gate=cpu")[0] == 0


def test_hitch_between_two_frames_is_not_called_cpu_time(command):
    def stall(raw):
        raw.cpu_start_ms += 2797 * (raw.number >= 40)
        if raw.number == 39:
            raw.cpu_events = (CpuEvent(CpuEventKind.PIPELINE, "lake", 0, 0.1),)

    stalled = changed(game(), stall)
    line = command("report", stalled)[1].splitlines()[-1]
    assert line.startswith("Frame 40: 2817.0 ms since the frame before, usually 20.0")
    assert command("report", stalled, "--json")[1]["hitches"][0]["quantity"] == "frame_gap"


def test_cpu_hitch_after_the_last_submit_is_the_maximum_of_a_row(command):
    frozen = changed(game(), lambda raw: setattr(raw, "cpu_after_ms", 299.5 * (raw.number == 40)))
    lines = command("report", frozen)[1].splitlines()
    assert lines[-1].startswith("Frame 40: CPU 300.0 ms")
    assert [line.split()[-1] for line in lines if line.startswith("CPU time")] == ["300.0"]


@pytest.mark.parametrize(("overdue_ms", "fps"), [(0, 50), (600, 1000 / 30)])
def test_freeze_lowers_the_frame_rate_and_a_pause_does_not(command, overdue_ms, fps):
    def interrupt(raw):
        raw.cpu_start_ms += 590 * (raw.number >= 40)
        raw.overdue_ms = overdue_ms * (raw.number == 40)

    report = command("report", changed(game(), interrupt), "--json")[1]
    assert report["fps"] == pytest.approx(fps)
    assert [hitch["frame"] for hitch in report["hitches"]] == [40] * bool(overdue_ms)


def test_frame_recorded_for_a_replay_is_in_no_cpu_figure(command):
    def slow(raw):
        raw.cpu_start_ms += 100 * (raw.number > 40)
        if raw.number == 40:
            raw.cpu_encode_ms, raw.recorded_for_replay = 100, True

    report = command("report", changed(game(), slow), "--json")[1]
    assert (report["cpu"]["max_ms"], report["fps"], report["hitches"]) == (0.5, 50, [])
    assert report["total"]["samples"] == 60


def test_copies_are_named_by_why_and_never_offered_for_replay(command):
    copying = game((9, 5), layout(COPY, CANVAS))
    assert command("report", copying)[1].splitlines()[1].endswith("--pass=main")
    said = first_of_why(copying)
    assert "Copies and clears outside passes take 9.0" in said and "Live, this work" not in said
