import dataclasses

import numpy as np
import pytest

from pyengine.capture.model import LostReason, StreamCause
from pyengine.frames.durations import frame_totals
from pyengine.frames.validity import Validator
from tests.unit.analysis.synthetic import (
    MS,
    ORIGIN,
    STOCK_STEP,
    frame,
    frames_costing,
    h100_trace,
    record,
    summary_of,
)


def after_reset(raw):
    return dataclasses.replace(raw, stamps=[stamp - ORIGIN + 7 for stamp in raw.stamps])


@pytest.mark.parametrize(("clock", "step"), [("exact", 32), ("stock", STOCK_STEP)])
def test_real_traces_give_their_clock_step_and_lose_nothing(clock, step):
    history = record(h100_trace(clock)).main
    assert (history.clock_step_ns, history.lost) == (step, {})


def test_clock_step_is_unknown_after_one_frame():
    assert record([frame([(0, 1)])]).main.clock_step_ns is None


def test_reversed_sample_is_counted_and_stays_out_of_the_mean():
    summary = summary_of(frame([(2, 1) if n == 50 else (0, 1)], n) for n in range(100))
    stats = summary.headline.passes[0].stats
    assert summary.lost == {LostReason.REVERSED: 1}
    assert (stats.samples, stats.mean_ms, stats.max_ms) == (99, 1, 1)


def test_unwritten_stamps_are_lost_and_outside_the_span():
    raw = frame([(0, 0), (0, 0), (3, 4)])
    raw.stamps[:4] = [0, 0, ORIGIN, 0]
    checked = Validator().check(raw)
    assert checked.lost == {0: LostReason.UNWRITTEN, 1: LostReason.UNWRITTEN}
    assert frame_totals(checked.spans).span_ns == MS


@pytest.mark.parametrize("age", [1, 3])
@pytest.mark.parametrize("stale", [[0], [1], [0, 1]])
def test_slot_that_repeats_an_earlier_pair_is_stale(age, stale):
    frames = [frame([(0, 1), (1, 2)], n, cpu_read_ms=n * 100 + 5) for n in range(10)]
    for index in stale:
        pair = slice(2 * index, 2 * index + 2)
        frames[6].stamps[pair] = frames[6 - age].stamps[pair]
    recorder = record(frames)
    assert len(recorder.streams) == 1
    assert recorder.main.lost == {LostReason.STALE: len(stale)}
    assert sorted(recorder.main.frames[6].lost) == stale


def test_short_passes_within_one_clock_step_are_valid():
    frames = frames_costing(np.full((200, 6), 0.004), step_ns=STOCK_STEP)
    assert record(frames).main.lost == {}


def test_counter_reset_starts_a_new_stream_and_loses_nothing():
    frames = frames_costing(np.ones((40, 2)), step_ns=STOCK_STEP)
    old, new = record(frames[:20] + [after_reset(raw) for raw in frames[20:]]).streams
    assert (len(old.frames), len(new.frames), old.lost, new.lost) == (20, 20, {}, {})
    assert new.info.cause is StreamCause.CLOCK_RESET and new.info.id != old.info.id
    assert old.clock_step_ns == new.clock_step_ns == STOCK_STEP


def test_frame_from_before_a_reset_that_arrives_late_joins_its_own_stream():
    frames = frames_costing(np.ones((40, 2)))
    later = [after_reset(raw) for raw in frames[20:]]
    recorder = record([*frames[:19], later[0], frames[19], *later[1:]])
    assert [len(history.frames) for history in recorder.streams] == [20, 20]


def test_frames_out_of_order_are_valid_and_end_up_in_order():
    frames = frames_costing(np.ones((60, 2)))
    history = record(frames[n + late] for n in range(0, 60, 3) for late in (2, 0, 1)).main
    assert [checked.raw.number for checked in history.frames] == list(range(60))
    assert history.lost == {}
