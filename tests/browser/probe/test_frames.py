"""Which passes make up a frame, in which order, and which times they get."""

import pytest

from gpulens._sources.page.probe_code import ProbeLimits
from pyengine.capture.model import LostReason
from pyengine.protocol import CpuFrames, SetPaused
from tests.browser.probe.driver import in_gpu_order, median_ns, names, run_scenario


def test_descriptors_are_read_at_call_time_and_never_changed(watch):
    page = watch()
    assert page.run("frames.awkwardDescriptors") == []
    for frame in page.frames(4):
        assert names(frame) == ["wide", "small", "frozen", "instance", "from a set"]
        targets = [(a.width, a.load) for info in frame.raw.passes for a in info.attachments]
        assert targets == [(64, "clear"), (8, "clear"), (64, "clear")]
        assert in_gpu_order(frame)
    assert page.errors == []


def test_seventeen_submits_out_of_order_are_one_frame_in_gpu_order(watch):
    page = watch()
    page.run("frames.shuffledEncoders")
    frames = page.frames(5)
    assert len(frames) == 5
    for frame in frames:
        assert names(frame) == [f"pass {turn * 5 % 17}" for turn in range(17)]
        assert in_gpu_order(frame)
    assert max(names(frames[0]), key=lambda name: median_ns(frames, name)) == "pass 3"


def test_a_pass_belongs_to_the_frame_that_submits_it_and_slots_come_back(watch):
    page = watch()
    page.run("frames.unsubmittedAndEarly")
    frames = page.frames(12)
    expected = [["early a", "now"], ["early b", "now"]] * 6
    expected[-1] = [*expected[-1], "ancient"]
    assert [names(frame) for frame in frames] == expected
    assert all(map(in_gpu_order, frames))
    assert page.errors == []


@pytest.mark.parametrize(
    "scenario", ["everyPass", "twoSlotsInOneEncoder", "twoSlotsInOneSubmit", "twoSlotsInOneFrame"]
)
def test_the_page_and_the_probe_read_the_same_timestamps(watch, scenario):
    page = watch()
    own = [int(stamp) for stamp in page.run(f"queries.{scenario}")]
    (frame,) = page.frames(1)
    assert names(frame) == ["a", "b", "c"]
    assert list(frame.raw.stamps) == own
    assert in_gpu_order(frame) and len(set(own)) == 6
    assert page.errors == []


def test_one_sided_passes_are_timed_and_the_page_keeps_its_ends(watch):
    page = watch()
    own = [int(stamp) for stamp in page.run("queries.oneSided", 2)]
    (frame,) = page.frames(1)
    assert names(frame) == ["opening", "between", "closing"]
    assert in_gpu_order(frame)
    assert own == [frame.spans[0][0], frame.spans[2][1]]
    assert page.errors == []


def test_one_sided_passes_are_lost_and_counted_when_their_set_has_no_room(watch):
    page = watch()
    own = [int(stamp) for stamp in page.run("queries.oneSided", 4096)]
    (frame,) = page.frames(1)
    assert frame.lost == {0: LostReason.OWN_QUERIES, 2: LostReason.OWN_QUERIES}
    assert own[0] < frame.spans[1][0] < frame.spans[1][1] < own[1]


@pytest.mark.parametrize(
    ("scenario", "count"), [("submits", 1), ("submits", 300), ("submitsAfterOneAnimationFrame", 3)]
)
def test_without_an_animation_loop_each_submit_is_a_frame(watch, scenario, count):
    page = watch()
    page.run(f"frames.{scenario}", count)
    frames = page.frames(count)
    assert [frame.raw.number for frame in frames] == list(range(count))
    assert all(frame.complete and names(frame) == ["step"] for frame in frames)
    assert sum(len(report.start_ms) for report in page.all_of(CpuFrames)) == count
    for raw in (frame.raw for frame in frames):
        assert raw.cpu_start_ms <= raw.cpu_submit_ms <= raw.cpu_read_ms


def test_ids_and_calls_of_several_loops_are_as_without_the_probe(watch, page, pages_url):
    page.goto(pages_url)
    without = run_scenario(page, "frames.severalLoops")
    probed = watch()
    assert probed.run("frames.severalLoops") == without
    assert "cancelled" not in without
    assert [names(frame) for frame in probed.frames(6)] == [["first", "second"]] * 6


def test_a_loop_that_awaits_between_submits_keeps_them_in_one_frame(watch):
    page = watch()
    page.run("frames.awaitingLoop")
    assert [names(frame) for frame in page.frames(5)] == [["before", "after"]] * 5


@pytest.mark.parametrize("count", [2000, 2500])
def test_thousands_of_passes_in_a_frame_are_all_timed(watch, count):
    page = watch()
    page.run("frames.manyPasses", count)
    for frame in page.frames(3):
        assert names(frame) == [f"pass {number}" for number in range(count)]
        assert in_gpu_order(frame)
    assert page.errors == []


def test_passes_beyond_the_limit_run_untimed_and_are_counted(watch):
    page = watch(limits=ProbeLimits(passes=5))
    page.run("frames.manyPasses", 7)
    for frame in page.frames(3):
        assert frame.lost == {5: LostReason.OVER_CAPACITY, 6: LostReason.OVER_CAPACITY}
        assert all(frame.spans[:5])


def test_a_rejected_submit_never_gets_the_time_that_its_queries_held_long_ago(watch):
    page = watch()
    page.run("frames.rejectedAfterAWholeRing")
    frames = page.frames(152)
    assert [names(frame) for frame in frames if not frame.complete] == [["rejected"]]
    assert len(page.recorder.streams) == 1


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("borrowed", [["scene", "overlay"]] * 6),
        ("called", [["scene", "overlay"]] * 6),
        ("unrelated", [["scene"], ["overlay"]]),
    ],
)
def test_an_iframe_has_its_parents_frames_if_those_drive_it(watch, how, expected):
    page = watch()
    page.run("frames.inIframe", how)
    frames = page.frames(len(expected))
    assert [names(frame) for frame in frames] == expected
    assert all(0 <= frame.raw.cpu_start_ms <= frame.raw.cpu_submit_ms for frame in frames)


def test_a_video_frames_submits_are_one_frame_and_can_be_held(watch):
    page = watch()
    page.run("frames.videoFrames")
    page.frames(3)
    page.source.send(SetPaused(True))
    page.until(lambda: page.status.paused)
    page.source.send(SetPaused(False))
    frames = page.frames(page.recorder.frame_count + 3)
    assert {tuple(names(frame)) for frame in frames} == {("scene", "overlay")}
    assert page.page.evaluate("globalThis.wrong") is None
    assert page.errors == []
