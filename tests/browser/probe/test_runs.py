"""The runs of pages with no animation, held against each page's own stopwatch."""

from pathlib import Path

import pytest

from gpulens._tasks.comparing.interleave import interleave
from gpulens._tasks.comparing.turns import Side
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.runs import find_runs

RUNS = 6


def runs_of(page, count, name=""):
    page.until(lambda: len(find_runs(page.recorder.streams, name)) >= count)
    return find_runs(page.recorder.streams, name)


def assert_agrees(runs, stopwatch):
    """A wrong start or end would show in every run, so the closest one is judged.

    In any other, a busy machine may have stopped the page between its clock and the probe's.
    """
    ratios = [run.wall_ms / own for run, own in zip(runs[1:], stopwatch[1:], strict=False)]
    assert min(abs(ratio - 1) for ratio in ratios) < 0.05


@pytest.mark.parametrize(
    ("scenario", "submits"),
    [
        ("backToBack", 4),
        ("resting", 4),
        ("waitingForTheQueue", 3),
        ("recycling", 4),
        ("twoOutputsTogether", 5),
        ("twoOutputsInTurn", 5),
        ("askingForErrors", 4),
        ("besideASpinner", 4),
        ("aDeviceForEachJob", 4),
    ],
)
def test_each_inference_is_one_run(watch, scenario, submits):
    page = watch()
    stopwatch = page.run(f"runs.{scenario}", RUNS)
    page.frames(RUNS * submits)
    runs = runs_of(page, RUNS)
    assert [len(run.submits) for run in runs] == [submits] * RUNS
    assert_agrees(runs, stopwatch)
    assert all(9.5 < run.cpu_ms < run.wall_ms for run in runs)
    (shape,) = summarize_runs(page.recorder).shapes
    passes = shape.summary.headline.passes
    assert {each.name: each.info.dispatches for each in passes} == {"matmul": 5, "softmax": 1}
    assert page.errors == page.problems == []


def test_prompts_and_tokens_are_told_apart_by_their_size(watch):
    page = watch()
    page.run("runs.promptsAndTokens", 9)
    runs_of(page, 9)
    shapes = summarize_runs(page.recorder).shapes
    assert [(len(shape.runs), shape.workgroups) for shape in shapes] == [(6, 33), (2, 303)]


@pytest.mark.parametrize(
    ("scenario", "found"), [("readingEachLayer", 9), ("measuredAfterItsDeviceIsGone", 3)]
)
def test_a_named_measure_marks_the_runs_instead(watch, scenario, found):
    page = watch()
    stopwatch = page.run(f"runs.{scenario}", 3)
    walls = [run.wall_ms for run in runs_of(page, 3, "infer")]
    assert walls == pytest.approx(stopwatch, abs=0.01)
    assert len(runs_of(page, found)) == found


def test_a_burst_of_two_thousand_submits_loses_no_frame(watch):
    page = watch()
    page.run("runs.burst", 2000)
    assert all(frame.complete for frame in page.frames(2001))
    assert [len(run.submits) for run in runs_of(page, 1)] == [2001]


def test_a_callbacks_work_after_its_submit_is_cpu_time(watch):
    page = watch()
    page.run("runs.busyAfterDrawing", 4)
    for raw in (frame.raw for frame in page.frames(4)):
        assert raw.submit is None and raw.cpu_after_ms > 19.5


def test_two_live_pages_are_compared_by_whole_runs(watch):
    sides = []
    for workgroups in (1, 600):
        page = watch()
        page.run("runs.forever", workgroups)
        sides.append(Side(str(workgroups), page.source))
        sides[-1].start()
    result = interleave(*sides, threshold_pct=5, gating=False, seconds=60).comparison
    assert (result.each, result.total.verdict) == ("run", "slower")
    assert [change.name for change in result.passes] == ["matmul", "softmax"]
    assert result.time("run").a_ms < result.time("run").b_ms


def test_an_animation_that_reads_back_has_no_runs(watch):
    page = watch()
    page.run("frames.awaitingLoop")
    page.frames(5)
    assert summarize_runs(page.recorder) is None


@pytest.mark.parametrize(("app", "count"), [("tfjs?runs=20", 20), ("minilm?runs=4", 4)])
def test_a_real_runtimes_runs_agree_with_its_stopwatch(watch, apps, minilm, app, count):
    page = watch(Path(apps, app), root=apps)
    runs = runs_of(page, count)
    page.page.wait_for_function(f"stopwatch.length === {count}")
    assert_agrees(runs, page.page.evaluate("stopwatch"))
    summary = summarize_runs(page.recorder)
    assert (summary.count, len(summary.shapes)) == (count, 1)
    assert 0 < summary.main.gpu.mean_ms < summary.main.wall.mean_ms
    assert not page.recorder.main.hitches and not page.recorder.main.lost
