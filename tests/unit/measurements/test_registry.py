"""What holds for every registered measurement, and what the registry keeps from being imported."""

import copy
import inspect
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import gpulens
from gpulens._site.own_code import engine_needs
from gpulens._tasks import replay
from pyengine.analysis.opening import open_file
from pyengine.measurements.public import as_json
from pyengine.measurements.registry import MEASUREMENTS
from tests.unit.released.outputs import measured
from tests.unit.released.stand_ins import SAVED, TARGET, measuring

ROOT = Path(__file__).parents[3]
WATER = SAVED / "water.wgsl"
REPLAYS = [entry for entry in MEASUREMENTS if entry.replays]
each_measurement = pytest.mark.parametrize("entry", REPLAYS, ids=lambda entry: entry.name)


def function_of(entry):
    return gpulens.try_shader if entry.name == "try" else getattr(gpulens, entry.name)


def result_of(entry):
    with measuring(SAVED / f"{entry.name}.gpulens"):
        return function_of(entry)(TARGET, *(["water", WATER] if entry.name == "try" else []))


def files_imported_by(code):
    """Returns the names of all modules after `code`, each with its file."""
    listing = "print(json.dumps({n: getattr(m, '__file__', '') for n, m in sys.modules.items()}))"
    command = [sys.executable, "-c", f"import json, sys\n{code}\n{listing}"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[-1])


@each_measurement
def test_json_is_the_apis_result_encoded(entry):
    result = result_of(entry)
    assert isinstance(result, entry.public_type)
    assert type(result) is getattr(gpulens, entry.name.capitalize())
    assert json.loads(measured(entry.name, "--json")) == json.loads(json.dumps(as_json(result)))


@pytest.mark.parametrize("entry", MEASUREMENTS, ids=lambda entry: entry.name)
def test_typed_function_takes_each_declared_option(entry):
    taken = set(inspect.signature(function_of(entry)).parameters)
    only_in_python = {"file", "code"} if entry.name == "try" else set()
    assert taken - {"target", "options"} == set(entry.options_type.offered()) | only_in_python


@each_measurement
def test_result_is_whole_after_a_copy_or_a_trip_to_another_process(entry):
    result = result_of(entry)
    for clone in (copy.copy(result), pickle.loads(pickle.dumps(result))):
        assert (clone, clone.notes, repr(clone)) == (result, result.notes, repr(result))


def test_engine_is_sent_every_module_that_replay_imports_and_none_needs_numpy():
    modules = files_imported_by(
        "import pyengine.measurements.job\n"
        "for entry in pyengine.measurements.registry.MEASUREMENTS:\n"
        "    entry.replays and (entry.options_type, entry.module('plan'))"
    )
    ours = [Path(file) for name, file in modules.items() if name.startswith("pyengine")]
    assert "pyengine.measurements.why.plan" in modules and "numpy" not in modules
    assert [file for file in ours if not engine_needs(file.relative_to(ROOT).as_posix())] == []
    assert not engine_needs("pyengine/measurements/why/__pycache__/wording.cpython-313.pyc")


def test_help_imports_no_measurements_folder():
    modules = files_imported_by("from gpulens._cli.app import run; run(['--help'])")
    inside = [name for name in modules if name.startswith("pyengine.measurements.")]
    assert inside == ["pyengine.measurements.registry"]


def test_state_of_the_dashboard_imports_no_measurement_before_the_first_chart():
    modules = files_imported_by(
        "from webapp.dashboard.state import actions, age, dashboard, tabs\n"
        "tabs.offered(dashboard.DashboardState(print, browser=''))"
    )
    assert "pyengine.measurements" not in modules


@pytest.fixture
def asked(monkeypatch):
    """Collects the options with which each job is started."""
    heard = []

    def run(target, setup, chooser, job, options, **_):
        heard.append(options)
        recorder = open_file(SAVED / f"{job}.gpulens")
        return recorder, recorder.measurements.pop().data

    monkeypatch.setattr(replay, "_run", run)
    return heard


def test_lines_saves_its_shader_and_try_shader_takes_the_file_or_its_code(asked, tmp_path):
    listed, file = (
        gpulens.lines(TARGET, "main", draw="water", stage="fragment"),
        tmp_path / "a.wgsl",
    )
    assert (asked[0].pass_name, asked[0].draw, asked[0].stage) == ("main", "water", "fragment")
    assert listed.to_dataframe().line.tolist() == [each.line for each in listed.lines] != []
    listed.save(file)
    code = file.read_bytes().decode()
    assert listed.lines[0].text in code
    gpulens.try_shader(TARGET, listed.shader, file)
    gpulens.try_shader(TARGET, f"{listed.shader}={file}")
    tried = gpulens.try_shader("shadows", listed.shader, code=code, timeout=5)
    assert [(each.shader, each.code) for each in asked[1:]] == [(listed.shader, code)] * 3
    assert [each.timeout_s == 5 for each in asked[1:]] == [False, False, True]
    tried.save(tmp_path / "difference.png")
    assert (tmp_path / "difference.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gpulens.lines(TARGET, stage="pixel"), "`stage` is 'pixel'. Give one of: vertex"),
        (lambda: gpulens.try_shader(TARGET, None), "`shader` is None"),
        (lambda: gpulens.try_shader(TARGET, "water"), "`shader` is 'water'. Give NAME=FILE"),
        (lambda: gpulens.try_shader(TARGET, "water", "missing.wgsl"), "missing.wgsl"),
        (lambda: gpulens.try_shader(TARGET, "water", WATER, code=""), "`file` cannot be given"),
        (lambda: gpulens.try_shader(TARGET, "water", code=b""), "`code` is b''. Give text"),
    ],
)
def test_bad_argument_of_lines_or_try_shader_is_refused_before_a_browser(asked, call, message):
    with pytest.raises(gpulens.InputError, match=message):
        call()
    assert asked == []
