import numpy as np
import pytest

from pyengine.analysis.hitches.detector import MAX_HITCHES
from pyengine.analysis.recorder import Recorder
from pyengine.capture.contents import HitchQuantity, HitchSide
from pyengine.capture.file import from_bytes, to_bytes
from pyengine.capture.model import CpuEvent, CpuEventKind, LostReason
from pyengine.protocol import Frames, JobDone, JobFailed, JobProgress, Problem, ProblemCause
from tests.unit.analysis.synthetic import STOCK_STEP, frames_costing, h100_trace, record


def steady(count=200):
    return np.random.default_rng(0).normal(1, 0.03, (count, 3)) * [0.5, 2, 1]


def hitches_in(frames):
    return record(frames).main.hitches


@pytest.mark.parametrize("step_ns", [1, STOCK_STEP])
def test_planted_slow_frame_is_blamed_on_its_pass_and_outlives_history_and_file(step_ns):
    costs = steady()
    costs[50, 0] = 29
    live = record(frames_costing(costs, step_ns=step_ns), max_frames=30)
    for history in (live.main, Recorder.from_capture(from_bytes(to_bytes(live.capture()))).main):
        (hitch,) = history.hitches
        assert (hitch.frame, hitch.side, hitch.cause) == (50, HitchSide.GPU, "pass 'p0' grew")
        assert [raw.number for raw in hitch.frames] == list(range(46, 55))
        assert history.frames[0].raw.number == 170
        begin, end = history.frame(50).spans[0]
        assert end - begin == pytest.approx(29e6, abs=step_ns)


def test_slow_frames_in_a_row_are_one_hitch_and_no_pass_is_blamed_if_all_grew():
    costs = steady()
    costs[50:53] *= [[3], [5], [3]]
    (hitch,) = hitches_in(frames_costing(costs))
    assert (hitch.frame, hitch.pass_name) == (51, None)


def test_hitch_that_makes_the_next_frames_lose_their_readback_is_still_caught():
    costs = steady()
    costs[50, 1] = 300
    frames = frames_costing(costs)
    for raw in frames[51:70]:
        raw.lost, raw.stamps = LostReason.READBACK_BUSY, []
    assert [(hitch.frame, hitch.pass_name) for hitch in hitches_in(frames)] == [(50, "p1")]


def test_slow_encode_names_the_large_upload_and_not_the_usual_ones():
    frames = frames_costing(steady())
    for raw in frames:
        raw.cpu_events = (CpuEvent(CpuEventKind.UPLOAD, "uniforms", raw.cpu_start_ms, 0.1, 256),)
    frames[80].cpu_encode_ms = 32
    frames[80].cpu_events += (CpuEvent(CpuEventKind.UPLOAD, "writeBuffer terrain", 0, 31, 2**24),)
    frames[120].cpu_encode_ms = 32
    assert [(hitch.side, hitch.cause) for hitch in hitches_in(frames)] == [
        (HitchSide.CPU, "writeBuffer terrain"),
        (HitchSide.CPU, "running JavaScript that was not sampled"),
    ]


def test_long_wait_is_a_hitch_after_a_pipeline_creation_but_not_after_a_pause():
    frames = frames_costing(steady())
    frames[79].cpu_events = (CpuEvent(CpuEventKind.PIPELINE, "water", 0, 0.1),)
    for raw in frames[80:] + frames[150:]:
        raw.cpu_start_ms += 300
    assert [(h.frame, h.event.name) for h in hitches_in(frames)] == [(80, "water")]


def test_wait_for_a_replay_is_no_hitch_but_a_later_one_is():
    frames = frames_costing(steady())
    for at in (80, 150):
        frames[at].cpu_events = (CpuEvent(CpuEventKind.PIPELINE, "water", 0, 0.1),)
        for raw in frames[at:]:
            raw.cpu_start_ms += 3000
    recorder = record(frames[:78])
    recorder.feed(JobProgress(1, 0.5, "Replaying"))
    recorder.feed(JobDone(1, None))
    recorder.feed(Frames("s", frames[78:]))
    assert [hitch.frame for hitch in recorder.main.hitches] == [150]


@pytest.mark.parametrize("end", [JobDone(1, None), JobFailed(1, Problem(ProblemCause.IDLE, ""))])
def test_frame_slowed_by_its_recording_for_a_replay_is_no_hitch_but_a_later_one_is(end):
    frames = frames_costing(steady())
    for at in (80, 150):
        frames[at].cpu_encode_ms = 40
    recorder = record(frames[:78])
    for report in (
        JobProgress(1, 0, ""),
        Frames("s", frames[78:83]),
        end,
        Frames("s", frames[83:]),
    ):
        recorder.feed(report)
    assert [hitch.frame for hitch in recorder.main.hitches] == [150]


@pytest.mark.parametrize("clock", ["exact", "stock"])
def test_change_of_gpu_speed_is_no_hitch(clock):
    assert hitches_in(h100_trace(clock)) == []


def test_heavy_pass_in_every_fourth_frame_is_no_hitch():
    costs = steady()
    costs[::4, 1] = 20
    assert hitches_in(frames_costing(costs)) == []


def test_spike_that_fits_between_two_frames_is_no_hitch():
    costs = steady()
    costs[50, 0] = 9
    frames = frames_costing(costs)
    frames[80].cpu_encode_ms = 12
    assert hitches_in(frames) == []


def test_brief_change_of_work_is_no_hitch():
    costs = steady()
    costs[50:53] *= 4
    frames = frames_costing(costs)
    for raw in frames[50:] + frames[53:]:
        raw.work_revision += 1
    assert hitches_in(frames) == []


def test_list_is_bounded_and_keeps_the_worst_and_the_latest():
    costs = steady(2000)
    costs[20::20, 0] = 29
    costs[40, 0] = 50
    numbers = [hitch.frame for hitch in hitches_in(frames_costing(costs))]
    assert (len(numbers), numbers[0], numbers[-1]) == (MAX_HITCHES, 40, 1980)


def test_freeze_is_a_hitch_although_slower_frames_follow_it():
    costs = steady()
    costs[100:, 1] = 20
    costs[100, 1] = 1274
    for count in (102, 105, 200):
        (hitch,) = hitches_in(frames_costing(costs[:count]))
        assert (hitch.frame, hitch.pass_name) == (100, "p1")


def test_cpu_freeze_is_a_hitch_although_the_gpu_gets_slower_by_more():
    costs = steady()
    costs[100:, 1] = 80
    frames = frames_costing(costs)
    frames[100].cpu_after_ms = 40
    assert [(h.frame, h.quantity) for h in hitches_in(frames)] == [(100, HitchQuantity.CPU_TIME)]


def test_stall_for_a_pipeline_is_a_hitch_although_slower_frames_began_before_it():
    costs = steady()
    costs[100:, 1] = 12
    frames = frames_costing(costs)
    frames[100].cpu_events = (CpuEvent(CpuEventKind.PIPELINE, "lake", 0, 0.1),)
    for raw in frames[102:]:
        raw.cpu_start_ms += 1274
    (hitch,) = hitches_in(frames)
    assert (hitch.frame, hitch.quantity, hitch.event.name) == (102, HitchQuantity.FRAME_GAP, "lake")


def test_freeze_soon_after_a_new_norm_is_a_hitch():
    costs = steady()
    costs[100:, 1] = 20
    costs[110, 1] = 500
    assert [hitch.frame for hitch in hitches_in(frames_costing(costs))] == [110]


def test_frames_that_get_slower_in_two_steps_and_stay_so_are_no_hitch():
    costs = steady()
    costs[100:, 1] = 40
    costs[100, 1] = 8
    assert hitches_in(frames_costing(costs)) == []


def test_long_gap_behind_a_slow_frame_is_no_second_hitch():
    costs = steady()
    costs[100, 1] = 300
    frames = frames_costing(costs)
    for raw in frames:
        raw.cpu_start_ms = 16.0 * raw.number + 300 * (raw.number >= 103)
    frames[103].overdue_ms = 315
    assert [(h.frame, h.side) for h in hitches_in(frames)] == [(100, HitchSide.GPU)]


def test_long_await_is_a_hitch_but_not_of_the_cpu_time():
    frames = frames_costing(steady())
    frames[80].cpu_encode_ms, frames[80].cpu_idle_ms, frames[80].cpu_wait_ms = 300.5, 300, 300
    for raw in frames[81:]:
        raw.cpu_start_ms += 300
    assert [(h.frame, h.quantity) for h in hitches_in(frames)] == [(81, HitchQuantity.FRAME_GAP)]
