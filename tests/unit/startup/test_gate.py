"""`startup` as a budget and as a gate, on captures with known times to the first frame."""

import itertools

import pytest

import gpulens
from gpulens._tasks.comparing import starts
from gpulens._tasks.setup import prepare
from pyengine.analysis.summary import summarize
from pyengine.capture.file import to_bytes
from pyengine.capture.loading import StartTimes
from pyengine.capture.model import AdapterInfo
from pyengine.compare.budgets import Subject, check_budgets
from pyengine.compare.captures import compare_recordings
from pyengine.compare.verdicts import Outcome
from tests.unit.analysis.synthetic import frames_costing, record

ONE_SECOND, TWO_SECONDS = [990, 1000, 1010], [1990, 2000, 2010]


def started(loads_ms):
    recorder = record(frames_costing([[1.0]] * 100))
    recorder.add_tracks([StartTimes(loads_ms).as_track()] if loads_ms else [])
    return recorder


def saved(path, loads_ms):
    path.write_bytes(to_bytes(started(loads_ms).capture()))
    return path


@pytest.mark.parametrize(
    ("loads_ms", "budget", "expected"),
    [
        (ONE_SECOND, "1.5s", "pass"),
        (TWO_SECONDS, "1500ms", "fail"),
        (ONE_SECOND, 1005, "undecided"),
        ([1000], 1500, "undecided"),
        ([], 1500, "undecided"),
    ],
)
def test_budget_goes_by_the_interval_of_the_loads(loads_ms, budget, expected):
    recorder = started(loads_ms)
    subject = Subject.of(recorder, recorder.main, summarize(recorder.main.frames, 1), None)
    assert check_budgets(subject, [("startup", budget)])[0].gate == expected


@pytest.mark.parametrize(
    ("b_ms", "gate", "expected"),
    [
        (TWO_SECONDS, "startup", "fail"),
        ([490, 500, 510], "startup", "pass"),
        ([2000], "startup", "undecided"),
        ([], "startup", "undecided"),
        (TWO_SECONDS, "passes,total,slowdown", "pass"),
    ],
)
def test_slower_start_fails_only_the_gate_that_names_it(tmp_path, b_ms, gate, expected):
    a, b = saved(tmp_path / "a.gpulens", ONE_SECOND), saved(tmp_path / "b.gpulens", b_ms)
    assert gpulens.compare(a, b, gate=gate).gate == expected


@pytest.mark.parametrize(
    ("b_ms", "loads", "expected"),
    [(TWO_SECONDS, 4, "fail"), (ONE_SECOND, 4, "pass"), ([500, 1600], 20, "undecided")],
)
def test_targets_are_loaded_in_turns_until_the_gate_is_clear(monkeypatch, b_ms, loads, expected):
    times_ms, order = {"a": itertools.cycle(ONE_SECOND), "b": itertools.cycle(b_ms)}, []
    monkeypatch.setattr(starts, "_start_ms", lambda t, *_: order.append(t) or next(times_ms[t]))
    found = compare_recordings(started([]), started([]))
    before = Outcome(a="a", b="b", comparison=found, adapter=AdapterInfo(), clock_step_ns=1)
    outcome = starts.with_startup(before, "ab", prepare("http://localhost", {})[1], 60, None)
    assert (outcome.comparison.gate, "".join(order)) == (expected, "abba" * (loads // 2))


def test_gate_is_refused_for_a_scene():
    with pytest.raises(gpulens.InputError, match="startup is for web pages"):
        gpulens.compare("shadows", "shadows", gate="startup")
