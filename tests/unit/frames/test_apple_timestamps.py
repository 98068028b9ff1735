"""Scripted timestamps of Metal: frames that overlap, empty passes, and a clock that jumps."""

import csv
import dataclasses
import io
import json

import pytest

from pyengine import load_capture
from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.file import from_bytes, save_capture, to_bytes
from pyengine.capture.model import LostReason, PassInfo, RawFrame
from pyengine.compare.captures import compare_recordings
from pyengine.compare.gate import Gate, check_budget
from pyengine.compare.rounds import Rounds, Turn
from pyengine.frames.durations import frame_totals
from pyengine.protocol import Frames
from pyengine.timing.history import History
from tests.unit.analysis.synthetic import MS, ORIGIN, frame, record, summary_of

PASSES = (PassInfo("shadow", draws=1), PassInfo("lit", draws=1))


def overlapping(count, slow=None):
    """Passes of 0.5 and 9.5 ms. The first begins 8 ms before the frame ahead of it has ended."""
    frames, end = [], ORIGIN
    for number in range(count):
        begin, middle = end - (8 * MS if number else 0), end + MS // 2
        end = middle + (395 if number == slow else 95) * MS // 10
        start_ms, read_ms = (begin - ORIGIN) / MS + 99, (end - ORIGIN) / MS + 101
        stamps = [begin, middle, middle, end]
        raw = RawFrame(number, PASSES, stamps, start_ms, cpu_read_ms=read_ms)
        frames.append(dataclasses.replace(raw, markers=(begin, end)))
    return frames


def shifted(raw, seconds):
    by = round(seconds * 1000) * MS
    return dataclasses.replace(raw, stamps=[s + by for s in raw.stamps], markers=None)


def reopened(recorder):
    return Recorder.from_capture(from_bytes(to_bytes(recorder.capture())))


def assert_true_costs(history, samples):
    level = summarize(history.frames, history.clock_step_ns).headline
    shadow, lit = (each.stats for each in level.passes)
    assert (shadow.samples, shadow.mean_ms, shadow.max_ms) == (samples, 0.5, 0.5)
    assert (lit.mean_ms, level.total.mean_ms, level.total.max_ms) == (9.5, 10, 10)


def test_a_pass_that_waits_for_the_frame_before_costs_only_its_own_time(tmp_path):
    recorder = record(overlapping(30))
    assert_true_costs(recorder.main, 30)
    save_capture(recorder.capture(), tmp_path / "a.gpulens")
    stream = load_capture(tmp_path / "a.gpulens").main
    assert (stream.cost_ms[5, 0], stream.duration_ms[5, 0]) == (0.5, 8.5)
    assert set(stream.frame_interval_ms) == {10}


def test_timeline_exports_and_timing_manager_leave_the_wait_out_too():
    recorder = record(overlapping(5))
    last = recorder.main.frames[-1]
    totals = frame_totals(last.spans, last.earlier_end_ns)
    assert (totals.total_ns, totals.span_ns, totals.idle_ns) == (10 * MS, 18 * MS, 0)
    rows = [
        r
        for r in csv.DictReader(io.StringIO("".join(csv_table(recorder))))
        if r["name"] == "shadow"
    ]
    assert {(row["cost_ns"], row["eop_to_eop_ns"]) for row in rows} == {("500000", "500000")}
    events = json.loads("".join(chrome_trace(recorder)))["traceEvents"]
    assert {e["args"]["total_ns"] for e in events if e["name"] == "frame"} == {10 * MS}
    history = History(9)
    results = [history.add(raw, raw.number) for raw in overlapping(5)]
    assert {(r.total_ms, r.passes[0].cost_ms) for r in results} == {(10, 0.5)}


def test_a_hitch_among_overlapping_frames_has_its_own_time_and_pass():
    (hitch,) = reopened(record(overlapping(60, slow=40))).main.hitches
    assert (hitch.frame, hitch.time_ms, hitch.norm_ms, hitch.pass_name) == (40, 40, 10, "lit")


def test_overlapping_frames_that_arrive_out_of_order_cost_the_same():
    frames = overlapping(30)
    history = record(frames[n + late] for n in range(0, 30, 3) for late in (0, 2, 1)).main
    assert_true_costs(history, 30)


def test_the_first_frame_kept_still_knows_where_the_one_before_ended():
    assert_true_costs(reopened(record(overlapping(30), max_frames=4)).main, 4)
    recorder, frames = record([]), overlapping(30)
    for warming in frames[:10]:
        recorder.skip("s", warming)
    recorder.feed(Frames("s", frames[10:]))
    assert_true_costs(reopened(recorder).main, 20)


def test_a_pass_that_overlaps_an_unmeasured_frame_is_lost_and_not_guessed():
    frames = overlapping(30)
    frames[20] = RawFrame(20, PASSES, (), frames[20].cpu_start_ms, lost=LostReason.READBACK_BUSY)
    recorder = record(frames[10:])
    for history in (recorder.main, reopened(recorder).main):
        assert_true_costs(history, 17)
        doubted = [f.raw.number for f in history.frames if f.lost == {0: LostReason.OVERLAPPED}]
        assert doubted == [10, 21]


@pytest.mark.parametrize("seconds", [-40, -1.537, 1.537, 40])
def test_timestamps_that_jump_stay_one_stream_and_are_aligned_again(seconds):
    frames = [frame([(1, 3)], n, cpu_encode_ms=1, cpu_read_ms=n * 100 + 4) for n in range(40)]
    frames[20:] = [shifted(raw, seconds) for raw in frames[20:]]
    frames[19], frames[20] = frames[20], frames[19]
    recorder = record(frames)
    for each in (recorder, reopened(recorder)):
        (history,) = each.streams
        assert (len(history.frames), history.lost) == (40, {})
        assert summarize(history.frames, None).headline.total.mean_ms == 2
        events = json.loads("".join(chrome_trace(each)))["traceEvents"]
        encoded, ran = ([e["ts"] for e in events if e["name"] == n] for n in ("encode", "frame"))
        assert ran == pytest.approx(encoded)


@pytest.mark.parametrize("seconds", [-3, 3])
def test_a_jump_among_overlapping_frames_inflates_no_cost(seconds):
    frames = overlapping(30)
    (history,) = record(frames[:15] + [shifted(raw, seconds) for raw in frames[15:]]).streams
    assert history.lost == {LostReason.OVERLAPPED: 1}
    assert_true_costs(history, 29)


def with_untimed_pass(draws, count=200):
    passes = (PassInfo("lit", draws=1), PassInfo("overlay", draws=draws))
    frames = [frame([(0, 5 + n % 7 / 1000), (0, 0)], n, passes) for n in range(count)]
    for raw in frames:
        raw.stamps[2:] = [0, 0]
    return frames


@pytest.mark.parametrize(("draws", "gate"), [(0, Gate.PASS), (1, Gate.UNDECIDED)])
def test_an_empty_pass_holds_up_no_gate_but_a_working_one_with_no_time_does(draws, gate):
    recorder = record(with_untimed_pass(draws))
    rounds = Rounds(5, clock_step_ns=1)
    for start in range(0, 200, 10):
        turn = Turn.of([recorder.main.frames[start : start + 10]], 1)
        if rounds.add(turn, turn):
            break
    for result in (rounds.result(), compare_recordings(recorder, recorder)):
        assert result.gate is gate
        assert any("do not gate: overlay" in note for note in result.notes) == (not draws)
    summary = summary_of(with_untimed_pass(draws))
    assert summary.lost == {LostReason.UNWRITTEN if draws else LostReason.EMPTY: 200}
    assert {check_budget(summary, name, 6).gate for name in ("total", "overlay")} == {gate}


def test_a_pass_that_is_empty_in_every_other_frame_counts_half_per_frame():
    frames = with_untimed_pass(0)
    frames[::2] = [frame([(0, 5), (5, 7)], raw.number, raw.passes) for raw in frames[::2]]
    overlay = summary_of(frames).headline.passes[1]
    assert (overlay.stats.mean_ms, overlay.per_frame_ms) == (2, 1)
