import dataclasses
import json

import numpy as np
import pytest

from gpulens._cli.app import run
from pyengine.capture.contents import Capture, Measurement
from pyengine.capture.file import save_capture
from pyengine.capture.model import LostReason
from pyengine.protocol import Frames, StreamOpened
from tests.unit.analysis.synthetic import (
    DATA,
    STOCK_STEP,
    STREAM,
    frame,
    frames_costing,
    h100_trace,
    layout,
    record,
)


@pytest.fixture
def gpulens(tmp_path, capsys):
    """Runs a command on a recorder's capture. Gives the exit status, stdout and stderr."""

    def command(name, recorder, *arguments):
        path = tmp_path / "run.gpulens"
        save_capture(recorder.capture() if recorder else Capture(), path)
        return run([name, str(path), *map(str, arguments)]), *capsys.readouterr()

    return command


def steady():
    costs = np.outer(1 + 0.05 * np.sin(np.arange(120) * np.pi / 30), [1, 2])
    return record(frames_costing(costs, layout("a=b", "lit")))


def test_json_has_the_documented_keys_and_the_longest_level(gpulens):
    status, out, _ = gpulens("report", record(h100_trace("stock")), "--json")
    report = json.loads(out)
    expected = {"adapter": "Test GPU", "software": False, "clock_step_ns": STOCK_STEP, "lost": {}}
    assert status == 0 and report.items() >= (expected | {"frames": 600}).items()
    last = report["passes"][-1]
    assert last.keys() >= {"type", "ci95_ms", "p50_ms", "p95_ms", "p99_ms", "max_ms"}
    assert (last["name"], last["samples"]) == ("loop-500", 400)
    assert last["mean_ms"] == pytest.approx(0.79, abs=0.01)
    assert [level["frames"] for level in report["levels"]] == [200, 400]
    assert report["frame_interval"]["mean_ms"] is None


def test_version_1_sample_opens_in_every_release(capsys):
    """Its first stream is a real recording. The second is made up, to use the whole format."""
    sample = str(DATA / "version-1.gpulens")
    assert run(["report", sample, "--json"]) == 0
    real = json.loads(capsys.readouterr().out)
    assert (real["frames"], real["software"], real["conditions"]["width"]) == (41, True, 640)
    assert real["passes"][0]["mean_ms"] == pytest.approx(3.4435006341)
    assert run(["report", sample, "--stream=made-up"]) == 0
    made_up = capsys.readouterr().out
    assert "pass '=1+1' grew" in made_up
    assert all(f"1 {why}" in made_up for why in ("readback_busy", "over_capacity", "unwritten"))
    assert "green-4" in made_up and "costliest of 4x4 tiles, at 0,0" in made_up


def test_table_says_which_level_it_shows_and_marks_percentiles_below_the_step(gpulens):
    _, out, _ = gpulens("report", record(h100_trace("stock")))
    rows = {line.split()[0]: line for line in out.splitlines() if line.startswith("loop-")}
    assert "frames 200 to 599 only" in out and "4.2 times slower" in out
    assert "*" in rows["loop-10"] and "*" not in rows["loop-500"]


def test_labels_stay_text_in_the_terminal(gpulens):
    passes = layout("[red]x[/red]", "\x1b[2J", "影" * 10_000)
    _, out, _ = gpulens("report", record([frame([(0, 1), (1, 2), (2, 3)], passes=passes)]))
    assert "[red]x[/red]" in out and "\\x1b[2J" in out and "\x1b" not in out and len(out) < 3000


def test_hitches_are_shown_and_no_measurement_stops_the_report(gpulens):
    costs = np.ones((40, 2))
    costs[20, 1] = 29
    recorder = record(frames_costing(costs))
    recorder.measurements += [Measurement("new", 7, [1]), Measurement("draws", None, {})]
    status, out, _ = gpulens("report", recorder)
    assert status == 0 and "Frame 20: GPU 30.0 ms, usually 2.00; pass 'p1' grew (28.0 ms)." in out
    assert "does not know that kind" in out and "It is damaged" in out


@pytest.mark.parametrize(
    ("budgets", "expected"),
    [
        (["lit=2.5", "total=4ms", "a=b=1.2"], 0),
        (["lit=1.5", "total=3"], 1),
        (["lit=2", "total=4"], 4),
        (["lit = 2.5", "Total = 4"], 0),
        (["TOTAL=2.5"], 1),
        (["LIT=2.5"], 2),
        (["lut=2"], 2),
        (["lit"], 2),
        (["lit=nan"], 2),
        (["lit=1,5"], 2),
    ],
)
def test_budgets_set_the_exit_status(gpulens, budgets, expected):
    assert gpulens("report", steady(), *(f"--budget={text}" for text in budgets))[0] == expected


def test_budget_that_holds_at_only_one_gpu_speed_is_undecided(gpulens):
    assert gpulens("report", record(h100_trace("exact")), "--budget=total=0.5")[0] == 4


@pytest.mark.parametrize("budget", ["total=5", "p1=5"])
def test_budget_never_passes_on_time_that_was_not_measured(gpulens, budget):
    untimed = {1: LostReason.OVER_CAPACITY}
    recorder = record(frame([(0, 1), (1, 9)], n, untimed=untimed) for n in range(30))
    assert gpulens("report", recorder, "--budget", budget)[0] == 4


def test_other_streams_are_listed_and_can_be_chosen(gpulens):
    recorder = steady()
    recorder.feed(StreamOpened(dataclasses.replace(STREAM, id="w", context="worker")))
    recorder.feed(Frames("w", [frame([(0, 1)], passes=layout("physics"))]))
    assert "w: worker" in gpulens("report", recorder)[1]
    assert "physics" in gpulens("report", recorder, "--stream", "w")[1]
    assert gpulens("report", recorder, "--stream", "x")[0] == 2


def test_capture_with_nothing_in_it_gives_no_numbers(gpulens):
    assert gpulens("report", None)[0] == 2
    assert "No pass has a GPU time" in gpulens("report", record([]))[1]


def test_export_goes_by_the_name_of_the_output(gpulens, tmp_path):
    assert gpulens("export", steady(), "-o", tmp_path / "a.CSV")[0] == 0
    assert len((tmp_path / "a.CSV").read_text(encoding="utf-8").splitlines()) == 241
    assert gpulens("export", steady(), "-o", tmp_path / "a.json")[0] == 0
    assert json.loads((tmp_path / "a.json").read_text())["traceEvents"]
    assert gpulens("export", steady(), "-o", tmp_path / "a.txt")[0] == 2
    assert gpulens("export", steady(), "-o", tmp_path / "no" / "a.csv")[0] == 2


def test_export_never_overwrites_a_capture_that_was_renamed_to_json(tmp_path):
    path = tmp_path / "run.json"
    save_capture(steady().capture(), path)
    before = path.read_bytes()
    assert run(["export", str(path), "-o", str(path)]) == 2
    assert path.read_bytes() == before
