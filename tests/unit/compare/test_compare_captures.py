import dataclasses
import json

import numpy as np
import pytest

from gpulens._cli.app import run
from pyengine.analysis.stats import describe
from pyengine.analysis.summary import summarize
from pyengine.capture.file import save_capture
from pyengine.capture.model import AdapterInfo, Conditions
from pyengine.compare.budgets import Subject
from pyengine.compare.captures import _compare
from pyengine.compare.ratios import unpaired_ratio
from pyengine.compare.verdicts import DEFAULT_RULES, DEFAULT_THRESHOLD_PCT, Verdict
from tests.unit.analysis.synthetic import (
    STOCK_STEP,
    STREAM,
    correlated,
    frames_costing,
    h100_trace,
    layout,
    record,
)


def capture(costs, noise=0.02, step_ns=1, stream=STREAM, width=640):
    rng = np.random.default_rng(round(1000 * sum(costs.values())))
    table = rng.normal(1, noise, (240, len(costs))) * list(costs.values())
    frames = frames_costing(table, layout(*costs), step_ns)
    return record(frames, stream=stream).capture(Conditions(width=width, height=360))


@pytest.fixture
def compare(tmp_path, capsys):
    def command(a, b, *options):
        save_capture(a, tmp_path / "a.gpulens")
        save_capture(b, tmp_path / "renamed")
        status = run(["compare", str(tmp_path / "a.gpulens"), str(tmp_path / "renamed"), *options])
        return status, *capsys.readouterr()

    return command


def test_every_pass_gets_its_verdict_in_gpu_order(compare):
    a = capture({"shadow": 1, "old": 1, "lit": 2, "post": 1})
    b = capture({"shadow": 1, "lit": 3, "new": 1, "post": 0.8})
    status, out, _ = compare(a, b, "--json")
    result = json.loads(out)
    assert [f"{row['name']} {row['verdict']}" for row in result["passes"]] == [
        *("shadow same", "old removed", "lit slower", "new added", "post faster")
    ]
    assert result["passes"][2]["ci95_pct"] == pytest.approx([50, 50], abs=1.5)
    assert result["total"]["change_pct"] == pytest.approx(16, abs=1)
    assert status == 0 and "drift" in result["notes"][0]


@pytest.mark.parametrize(
    ("cost", "expected", "words"),
    [(0.5, 0, "PASS"), (1.3, 1, "FAIL"), (1.1, 4, "could have detected a slowing of about 1")],
)
def test_gate_sets_the_exit_status(compare, cost, expected, words):
    status, out, _ = compare(capture({"p": 1}), capture({"p": cost}), "--fail-above", "10%")
    assert status == expected and words in out


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"width": 800}, "size: 640x360 and 800x360"),
        ({"step_ns": STOCK_STEP}, "clock step: 1 ns and 65,536 ns"),
        (
            {"stream": dataclasses.replace(STREAM, adapter=AdapterInfo("x"))},
            "adapter: Test GPU and x",
        ),
    ],
)
def test_different_conditions_are_refused_unless_forced(compare, other, reason):
    a, b = capture({"p": 1}), capture({"p": 1}, **other)
    status, _, err = compare(a, b)
    assert status == 2 and reason in err and "--force" in err
    status, out, _ = compare(a, b, "--force")
    assert status == 0 and reason in out


def test_no_pass_is_blamed_for_a_change_of_gpu_speed(compare):
    frames = h100_trace("exact")
    before, across = record(frames[:150]).capture(), record(frames).capture()
    status, out, _ = compare(before, across, "--fail-above=5%", "--json")
    assert status == 4 and {row["verdict"] for row in json.loads(out)["passes"]} == {"unclear"}


def compare_frames(a, b, clock_step_ns):
    sides = [Subject(summarize(side, clock_step_ns)) for side in (a, b)]
    figures = (side.figures for side in sides)
    return DEFAULT_RULES.applied(_compare(*sides, DEFAULT_THRESHOLD_PCT, []), *figures)


def test_pinned_baseline_is_compared_with_the_frames_since_the_control_moved():
    frames = frames_costing([[1, 1]] * 200 + [[1, 2]] * 40)
    for raw in frames[200:]:
        raw.work_revision = 1
    checked = record(frames).main.frames
    same, slower = compare_frames(checked[:200], checked, 1).passes
    assert (same.verdict, slower.verdict, slower.change_pct) == (Verdict.SAME, Verdict.SLOWER, 100)
    assert compare_frames([], checked[:1], None).total.verdict is Verdict.UNCLEAR


def test_intervals_of_two_runs_with_correlated_frames_cover_the_truth():
    times = 1 + 0.1 * correlated(np.random.default_rng(0), (300, 500, 2), 0.7)
    pairs = times.transpose(1, 2, 0)
    bounds = [
        unpaired_ratio(describe(a, 1), describe(1.2 * b, 1)).interval(0.025) for a, b in pairs
    ]
    assert 0.92 < np.mean([low <= 1.2 <= high for low, high in bounds]) < 0.98


def test_labels_stay_text_in_markdown(compare):
    name = "<b>`x`|@all"
    _, out, _ = compare(capture({name: 1}), capture({name: 2}), "--markdown", "--fail-above=5%")
    assert "| `` <b>`x`\\|@all `` | **slower** |" in out
    assert "slower: \\<b\\>\\`x\\`\\|@&#8288;all" in out


def test_json_has_null_for_a_change_with_no_upper_limit(compare):
    a, b = (capture({"p": cost, "q": 1}, step_ns=STOCK_STEP) for cost in (0, 1))
    row = json.loads(compare(a, b, "--json")[1])["passes"][0]
    assert (row["change_pct"], row["ci95_pct"][1], row["verdict"]) == (None, None, "slower")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("calibration calibration --fail-above=0.05", "could mean 0.05% or 5%"),
        ("calibration calibration --fail-above=-1%", "Give a percentage"),
        ("calibration calibration --seconds=0", "above 0"),
        ("calibration calibration --json --markdown", "not both"),
        ("calibration calibration --root=.", "these are scenes"),
        ("calibration a.gpulens", "two captures, or two targets"),
        ("missing.gpulens b.gpulens", "Cannot open missing.gpulens"),
    ],
)
def test_bad_arguments_are_refused_before_a_browser_starts(capsys, arguments, cause):
    assert run(["compare", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err
