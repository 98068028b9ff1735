"""What `report` and `compare` say first, about frames and about runs."""

import dataclasses
import json

import numpy as np
import pytest

from gpulens._cli.app import run
from pyengine.capture.file import save_capture
from pyengine.capture.model import Attachment, Conditions, CpuEvent, CpuEventKind, PassInfo
from pyengine.present.units import duration
from tests.unit.analysis.synthetic import DATA, STREAM, frames_costing, layout, record
from tests.unit.analysis.synthetic_runs import model

CANVAS = PassInfo("main", attachments=(Attachment(width=1920, height=1080, canvas=True),))


@pytest.fixture
def gpulens(tmp_path, capsys):
    """Recorders among the arguments become files. Gives the exit status and the output."""

    def command(*arguments):
        words = list(arguments)
        for index, argument in enumerate(arguments):
            if not isinstance(argument, str):
                words[index] = str(tmp_path / f"{index}.gpulens")
                save_capture(argument.capture(), words[index])
        status = run(words)
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in words else out + err

    return command


def game(costs=(1, 4), passes=None, count=60, period_ms=20, after_ms=0, first=None):
    noise = 1 + 0.01 * np.random.default_rng(0).standard_normal((count, len(costs)))
    rows = noise * costs
    if first:
        rows[0] = first
    frames = frames_costing(rows, passes or layout("shadow", CANVAS))
    for frame in frames:
        frame.cpu_start_ms, frame.cpu_after_ms = frame.number * period_ms, after_ms
    frames[0].cpu_events = (CpuEvent(CpuEventKind.PIPELINE, "lit", 0, 1),)
    recorder = record(frames, stream=dataclasses.replace(STREAM, context="page"))
    recorder.conditions = Conditions("my game/", width=1280, height=720)
    return recorder


@pytest.mark.parametrize(
    ("options", "fps", "bound"),
    [
        ({}, 50, "display"),
        ({"costs": (1, 18)}, 50, "gpu"),
        ({"period_ms": 100, "after_ms": 95}, 10, "cpu"),
        ({"period_ms": 100}, 10, "unknown"),
    ],
)
def test_the_report_says_what_limits_the_frame(gpulens, options, fps, bound):
    report = gpulens("report", game(**options), "--json")[1]
    assert (report["fps"], report["bound"], report["runs"]) == (fps, bound, None)


def test_the_answer_comes_first_with_the_real_size_and_the_costliest_pass(gpulens):
    out = gpulens("report", game((1, 18)))[1]
    answer, step, *_ = out.splitlines()
    assert answer.startswith("GPU-bound: 19.0 ms a frame on the GPU") and "50.0 fps" in answer
    assert step.endswith("gpulens draws 'my game/' --pass=main")
    assert "1920x1080" in out and "1280x720" not in out
    assert out.index("\nmain") < out.index("\nshadow")


def test_a_frame_that_compiles_is_shown_apart_and_stays_out_of_the_means(gpulens):
    report = gpulens("report", game(first=(1, 600)), "--json")[1]
    assert report["total"]["mean_ms"] == pytest.approx(5, rel=0.01)
    assert (report["frames"], report["startup"]["frames"]) == (60, 1)
    assert (
        "Start-up: 1 frame, up to 601 ms on the GPU" in gpulens("report", game(first=(1, 600)))[1]
    )
    assert gpulens("report", game(), "--json")[1]["startup"] is None


def test_a_blooms_steps_share_a_row_until_unfolded(gpulens):
    steps = [f"Bloom.{way}{level}" for level in range(6) for way in "hv"]
    recorder = game((2, *[0.25] * 12), layout("scene", *steps))
    out = gpulens("report", recorder)[1]
    row = next(line for line in out.splitlines() if "(12 passes)" in line)
    assert " 3.00 " in row and "60.0%" in row
    assert "\nBloom.h3" not in out and "\nBloom.h3" in gpulens("report", recorder, "--unfold")[1]


def test_few_noisy_samples_give_few_digits_and_no_percentiles(gpulens):
    recorder = record(frames_costing([[11.234], [14.567], [12.891], [17.345]], layout("lit")))
    row = next(line for line in gpulens("report", recorder)[1].splitlines() if line[:3] == "lit")
    assert row.split()[2:11] == ["4", "14", "10", "to", "18", "-", "-", "-", "17.3"]


def test_a_wide_interval_rounds_whole_units_too():
    assert [duration(0.747, 0.85), duration(132.4, 23), duration(132.4, 1)] == [
        "700 \N{MICRO SIGN}s",
        "130 ms",
        "132 ms",
    ]


def test_a_models_report_leads_with_the_run_and_says_what_is_for_one_submit(gpulens):
    out = gpulens("report", model().recorder, "--budget=total=2")[1]
    assert out.startswith("Wait-bound: a run takes 10.0 ms: 3.00 ms on the GPU, 2.00 ms encoding")
    assert "30 runs in 60 submits" in out and "ms for one submit" in out and "#2" not in out
    report = gpulens("report", model().recorder, "--json")[1]
    assert (report["fps"], report["bound"], report["frames"]) == (None, "wait", 60)
    assert (report["runs"]["count"], report["counts"]["dispatches"]) == (30, 4)


@pytest.mark.parametrize(
    ("budget", "status"), [("run=11", 0), ("run=9", 1), ("cpu=2.5", 0), ("cpu=1.5", 1)]
)
def test_budgets_hold_for_a_whole_run(gpulens, budget, status):
    assert gpulens("report", model().recorder, "--budget", budget)[0] == status


def test_an_animation_has_a_cpu_budget_and_never_passes_one_for_runs(gpulens):
    budgets = ("cpu=101", "cpu=50", "run=1000")
    assert [gpulens("report", game(after_ms=100), "--budget", b)[0] for b in budgets] == [0, 1, 4]


def test_a_measure_that_the_page_never_made_is_refused_with_those_that_it_did(gpulens):
    status, out = gpulens("report", model().recorder, "--run", "embed")
    assert status == 2 and "It has: infer." in out


def test_an_older_capture_has_no_runs(gpulens):
    assert gpulens("report", str(DATA / "version-1.gpulens"), "--json")[1]["runs"] is None


def test_an_older_captures_bursts_of_submits_are_given_no_frame_rate(gpulens):
    report = gpulens("report", game((0.1, 0.1), period_ms=0.7), "--json")[1]
    assert (report["fps"], report["frame_is"]) == (None, "submit")


def test_more_javascript_shows_and_gates_unless_the_gate_is_narrowed(gpulens):
    sides = game(after_ms=5), game(after_ms=105, period_ms=110)
    status, out = gpulens("compare", *sides, "--fail-above=5%")
    assert status == 1 and out.startswith("CPU time for a frame is 19.2 times slower")
    assert gpulens("compare", *sides, "--gate=passes,total")[0] == 0
    assert gpulens("compare", *sides, "--gate=cpu")[0] == 1
    assert gpulens("compare", *sides, "--gate=run")[0] == 4


def test_a_speed_up_is_stated_before_any_doubt_about_a_small_pass(gpulens):
    sides = game((1, 17)), game((1.05, 4.95))
    status, out = gpulens("compare", *sides, "--fail-above=5%", "--markdown")
    assert status == 4 and out.index("3.0 times faster") < out.index("UNDECIDED")
    assert gpulens("compare", *sides, "--gate=total")[0] == 0


def test_captures_of_a_model_are_compared_by_name_over_the_run(gpulens):
    sides = model().recorder, model(scale=1.25, wait_ms=10).recorder
    result = gpulens("compare", *sides, "--json")[1]
    changes = {row["name"]: row["change_pct"] for row in (*result["passes"], result["run"])}
    assert changes == pytest.approx({"MatMul": 25, "Add": 0, "run": 20})
    assert gpulens("compare", *sides)[1].startswith("A run is 20.0% slower")
