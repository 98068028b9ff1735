import copy
import dataclasses
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import gpulens
import pyengine
from gpulens._cli.app import run
from pyengine.capture import codec
from pyengine.capture.file import save_capture
from tests.unit.analysis.synthetic import DATA, frames_costing, layout, record
from tests.unit.analysis.synthetic_runs import Page
from tests.unit.commands.test_html_report import few_frames, overdrawn
from tests.unit.replay.results import api_result, crowd, one_draw, result_of


@pytest.fixture
def saved(tmp_path):
    def save(name, costs_ms, passes=None):
        wobble = 1 + 0.01 * np.random.default_rng(0).standard_normal((200, len(costs_ms)))
        save_capture(record(frames_costing(wobble * costs_ms, passes)).capture(), tmp_path / name)
        return tmp_path / name

    return save


@pytest.mark.parametrize("package", [gpulens, pyengine])
def test_dir_lists_every_public_name_and_each_can_be_had(package):
    assert "load_capture" in dir(package) and set(package.__all__) < set(dir(package))
    assert all(getattr(package, name) for name in dir(package))
    with pytest.raises(AttributeError, match="no attribute 'recrod'"):
        _ = package.recrod


def test_import_loads_nothing_heavy_and_reading_a_capture_needs_no_browser():
    script = f"""
import sys, gpulens
print("numpy" in sys.modules)
gpulens.load_capture({str(DATA / "version-1.gpulens")!r})._repr_html_()
print({{"playwright", "pandas"}} & set(sys.modules))"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["False", "set()"]


def test_capture_has_the_reports_figures_and_the_librarys_arrays(capsys):
    path = DATA / "version-1.gpulens"
    run(["report", str(path), "--json"])
    report, capture = json.loads(capsys.readouterr().out), gpulens.load_capture(path)
    assert (capture.frames, capture.bound, capture.fps) == (41, report["bound"], report["fps"])
    assert [(p.name, p.mean_ms) for p in capture.passes] == [
        (p["name"], p["mean_ms"]) for p in report["passes"]
    ]
    assert capture.total.ci95_ms == tuple(report["total"]["ci95_ms"]) and capture.memory is None
    np.testing.assert_array_equal(capture.main.cost_ms, pyengine.load_capture(path).main.cost_ms)
    assert repr(capture).startswith("<gpulens.Capture: GPU-bound: ")


def test_capture_of_a_model_gives_its_runs(tmp_path):
    page = Page()
    for _ in range(12):
        page.infer()
    save_capture(page.recorder.capture(), tmp_path / "model.gpulens")
    capture = gpulens.load_capture(tmp_path / "model.gpulens")
    assert (capture.runs.count, capture.fps, capture.frame_is) == (12, None, "submit")
    assert (capture.runs.wall.mean_ms, capture.runs.gpu.mean_ms) == pytest.approx((10, 3))


def test_dataframe_of_a_capture_has_a_row_for_each_pass_of_each_frame(saved):
    table = gpulens.load_capture(saved("a.gpulens", [1, 2], layout("lit", "=1+1"))).to_dataframe()
    assert list(table) == ["frame", "name", "type", "cost_ms"] and len(table) == 400
    means = table.groupby("name").cost_ms.mean().to_dict()
    assert means == pytest.approx({"lit": 1, "=1+1": 2}, rel=0.01)


def test_dataframe_without_pandas_says_what_to_install(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        gpulens.load_capture(saved("a.gpulens", [1])).to_dataframe()


@pytest.mark.parametrize(
    ("name", "start"),
    [("x.HTML", b"<!doctype"), ("x.json", b'{"traceEv'), ("x.gpulens", b"\x1f\x8b")],
)
def test_save_goes_by_the_name(saved, tmp_path, name, start):
    gpulens.load_capture(saved("a.gpulens", [1])).save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_comparison_of_a_file_with_an_open_capture_gives_verdicts_and_a_gate(saved, tmp_path):
    a, b = saved("a.gpulens", [1, 2]), gpulens.load_capture(saved("b.gpulens", [1, 3]))
    result = gpulens.compare(a, b, fail_above=5)
    assert (result.gate, [change.verdict for change in result.passes]) == (
        "fail",
        ["same", "slower"],
    )
    row = result.to_dataframe().set_index("name").loc["p1"]
    assert row.ci95_low_pct < row.change_pct == pytest.approx(50, abs=0.1)
    assert gpulens.compare(a, b).gate is None
    assert gpulens.compare(a, b, fail_above="60%").gate == "pass"
    assert "FAIL: more than 5% slower" in result._repr_html_()
    with pytest.raises(gpulens.InputError, match=r"End the name with \.html"):
        result.save(tmp_path / "result.gpulens")


def test_draws_give_rows_or_groups_for_every_pass():
    replayed = few_frames(), result_of(one_draw(0, "sky", 1), crowd())
    by_draw, by_group = (api_result("draws", *replayed, by=by) for by in ("draw", "group"))
    assert (by_draw.pass_name, by_draw.pass_ms, by_draw.verified) == ("main", 10, True)
    table = by_draw.to_dataframe()
    assert table.pass_name.tolist() == ["sky", "main", "main", "main"]
    assert table.iloc[2][["name", "mean_ms", "ci95_high_ms"]].tolist() == ["statue", 6, 6.25]
    assert [draw.count for draw in by_group.draws] == [1, 199, 100]


def test_only_a_result_with_a_picture_is_saved_as_a_png(tmp_path):
    api_result("draws", few_frames(), result_of(crowd())).save(tmp_path / "map.png")
    with pytest.raises(gpulens.InputError, match=r"cannot be saved as .*map\.png"):
        api_result("why", few_frames(), overdrawn()).save(tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_findings_read_as_in_the_manual_and_are_saved_with_their_frames(tmp_path):
    result = api_result("why", few_frames(), overdrawn(), ["A note."])
    assert [(f.draw, f.kind, f.saving_ms) for f in result.findings] == [("smoke", "overdraw", 3)]
    assert result.notes == ["A note."] and result.capture.frames == 12
    assert repr(result).endswith("1 problem.>") and "<img" in result._repr_html_()
    result.save(tmp_path / "why.gpulens")
    assert gpulens.load_capture(tmp_path / "why.gpulens").frames == 12


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda c: pickle.loads(pickle.dumps(c))]
)
def test_capture_is_whole_after_a_copy_or_a_trip_to_another_process(clone):
    capture = gpulens.load_capture(DATA / "version-1.gpulens")
    capture.notes.append("A note.")
    cloned = clone(capture)
    assert (cloned.total, cloned.notes) == (capture.total, capture.notes)
    assert cloned._repr_html_() == capture._repr_html_()


def test_notes_that_a_page_saved_with_its_recording_are_the_captures_notes(tmp_path):
    recorder = few_frames()
    conditions = dataclasses.replace(recorder.conditions, notes=("The recording is full.",))
    save_capture(recorder.capture(conditions), tmp_path / "full.gpulens")
    capture = gpulens.load_capture(tmp_path / "full.gpulens")
    assert capture.notes == copy.copy(capture).notes == ["The recording is full."]


def test_json_of_compare_is_the_encoded_result(saved, capsys):
    a, b = saved("a.gpulens", [1, 2]), saved("b.gpulens", [1, 3])
    assert run(["compare", str(a), str(b), "--fail-above", "5%", "--json"]) == 1
    encoded = codec.dump_json(codec.encode(gpulens.compare(a, b, fail_above=5)))
    assert json.loads(capsys.readouterr().out) == json.loads(encoded)


def test_capture_has_an_attribute_for_each_key_of_the_reports_json(capsys):
    path = DATA / "version-1.gpulens"
    run(["report", str(path), "--json"])
    report, capture = json.loads(capsys.readouterr().out), gpulens.load_capture(path)
    keys = report.keys() - {"budgets", "streams"}
    encoded = codec.dump_json(codec.encode({key: getattr(capture, key) for key in keys}))
    assert json.loads(encoded) == {key: report[key] for key in keys}
