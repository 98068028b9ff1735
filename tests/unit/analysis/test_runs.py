"""Where runs begin and end, and which belong together."""

import json

import pytest

from pyengine.analysis.export import chrome_trace
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.runs import find_runs
from pyengine.capture.file import from_bytes, to_bytes
from pyengine.capture.model import Mark, MarkKind
from pyengine.compare.rounds import Rounds, Turn
from pyengine.protocol import Frames, Marks
from tests.unit.analysis.synthetic import STREAM
from tests.unit.analysis.synthetic_runs import Page, model


def walls(recorder, name=""):
    return [round(run.wall_ms, 3) for run in find_runs(recorder.streams, name)]


def test_a_saved_run_splits_into_gpu_encoding_and_waiting_without_the_first():
    runs = summarize_runs(Recorder.from_capture(from_bytes(to_bytes(model().recorder.capture()))))
    means = [stats.mean_ms for stats in (runs.main.wall, *runs.main.parts)]
    assert means == pytest.approx([10, 3, 2, 5])
    assert (runs.count, runs.first.wall.mean_ms, runs.main.bound) == (30, 502, "wait-bound")
    passes = runs.main.summary.headline.passes
    assert {p.name: p.stats.mean_ms for p in passes} == pytest.approx({"MatMul": 2.5, "Add": 0.5})


def test_loading_the_weights_and_resting_are_in_no_run():
    page = Page()
    page.submit(encode_ms=40)
    for _ in range(3):
        page.rest(100)
        page.infer()
    assert walls(page.recorder) == [10, 10, 10]


def test_a_recycling_wait_that_ends_while_the_page_yields_ends_no_run():
    page = Page()
    for _ in range(4):
        page.submit(("first half", 1))
        page.wait(2, MarkKind.QUEUE)
        page.rest(2)
        page.submit(("second half", 1))
        page.wait(4)
    runs = find_runs(page.recorder.streams)
    assert [(run.wall_ms, run.cpu_ms) for run in runs] == [(10, 2)] * 4


@pytest.mark.parametrize(("rest_ms", "wall_ms"), [(0, 13), (50, 10)])
def test_an_error_scope_belongs_to_the_run_that_it_follows_at_once(rest_ms, wall_ms):
    page = Page()
    for _ in range(4):
        page.infer()
        page.rest(rest_ms)
        page.wait(3, MarkKind.SCOPE)
    assert walls(page.recorder) == [wall_ms] * 4


def test_an_error_scope_belongs_to_the_run_however_long_the_thread_worked_in_between():
    page = Page()
    page.infer()
    start_ms, submits = page.now_ms + 20, page.submits
    scope = Mark(MarkKind.SCOPE, start_ms, start_ms + 3, submits, submits, unbroken=True)
    page.send(Marks(STREAM.id, [scope]))
    assert walls(page.recorder) == [33]


def test_a_run_in_which_the_page_was_held_is_left_out():
    page = model(2)
    page.submit(("MatMul", 1))
    page.wait(300, MarkKind.HELD)
    page.wait(8)
    page.infer()
    assert walls(page.recorder) == [502, 10, 10]


@pytest.mark.parametrize("name", ["", "infer"])
@pytest.mark.parametrize(("missing", "expected"), [(0, [10, 10]), (5, [502, 10])])
def test_a_run_of_which_the_recording_has_only_a_part_is_left_out(name, missing, expected):
    recorder = Recorder()
    for report in model(3).reports:
        if not (isinstance(report, Frames) and report.frames[0].number == missing):
            recorder.feed(report)
    assert walls(recorder, name) == expected


def test_a_growing_cache_is_one_shape_and_its_prompts_another():
    page = model(1)
    for _ in range(2):
        page.infer(scale=9, wait_ms=40, workgroups=5000)
        for token in range(40):
            page.infer(workgroups=100 + 10 * token)
    tokens, prompts = summarize_runs(page.recorder).shapes
    assert [(len(s.runs), s.wall.mean_ms) for s in (tokens, prompts)] == [(80, 10), (2, 42)]


def test_only_a_whole_run_is_a_hitch():
    page = Page()
    for number in range(30):
        for layer in range(15):
            page.submit(("layer", 0.1 if layer < 14 else 50 if number == 20 else 5))
        page.wait(60)
    assert not page.recorder.main.hitches
    assert [hitch.frame for hitch in summarize_runs(page.recorder).main.hitches] == [20]


def test_a_rolling_history_lets_go_of_old_waits():
    recorder = Recorder(max_frames=10)
    for report in model(100).reports:
        recorder.feed(report)
    assert len(recorder.main.marks) <= 12 and walls(recorder) == [10] * 4


def test_the_trace_leads_with_the_runs():
    events = json.loads("".join(chrome_trace(model(3).recorder)))["traceEvents"]
    assert next(e for e in events if e["name"] == "thread_name")["args"]["name"] == "Runs"
    runs = [(e["name"], e["dur"], e["args"]["wait_ms"]) for e in events if e["cat"] == "run"]
    assert runs == [("first run", 502_000, 497), ("run", 10_000, 5), ("run", 10_000, 5)]


def test_a_model_that_does_more_work_is_decided_at_the_first_look():
    a, b = (
        Turn.of_runs(find_runs(model(4, scale=scale, wait_ms=wait).recorder.streams)[1:], 1)
        for scale, wait in ((1, 8), (1.25, 10))
    )
    rounds = Rounds(5, gating=False, clock_step_ns=1)
    assert [rounds.add(a, b) for _ in range(12)][-1]
    result = rounds.result()
    assert {c.name: c.verdict for c in result.passes} == {"MatMul": "slower", "Add": "same"}
    assert result.time("run").change_pct == pytest.approx(20)


def test_marks_that_name_frames_which_never_came_make_no_run():
    recorder = Recorder()
    for report in model(3).reports:
        if not isinstance(report, Frames):
            recorder.feed(report)
    assert summarize_runs(recorder) is None
