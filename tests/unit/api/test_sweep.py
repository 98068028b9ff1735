"""Sweeps on a made-up GPU that gets steadily faster, and on a clock that only its polls move."""

import contextlib
import random
import time
from urllib.parse import parse_qsl

import numpy as np
import pytest

import gpulens
from gpulens._errors import Error, InputError
from gpulens._tasks import sweep
from pyengine.capture.model import LostReason, RawFrame
from pyengine.capture.usage import Fault
from pyengine.protocol import (
    Capability,
    Faults,
    Frames,
    Hello,
    Problem,
    ProblemCause,
    SetPaused,
    SourceStatus,
    StreamOpened,
    TimingState,
)
from tests.unit.analysis.synthetic import STREAM, frame, layout

PASSES = layout("sky", "lit")


class Gpu:
    def __init__(self):
        self.now_s, self.opened, self.turns = 0.0, [], []
        #: By number of lights, what is reported in place of each frame.
        self.faulty, self.closed = {}, []

    def open(self, target):
        self.opened.append(str(target))
        return Source(self, dict(parse_qsl(str(target).partition("?")[2])))

    def close(self, source):
        self.closed.append(source.lights)


class Source:
    """'lit' costs 1 ms for each 100 lights at the end, and three times that at the start."""

    def __init__(self, gpu, query):
        self._gpu, self.lights = gpu, float(query.get("lights", 100))
        self._waiting = [Hello((Capability.SETTLED_PAUSE,)), StreamOpened(STREAM)]
        self._running, self._count = False, 0

    def send(self, command):
        if isinstance(command, SetPaused):
            self._running = not command.paused
            self._gpu.turns += [self.lights] * self._running
            self._waiting.append(SourceStatus(TimingState.ON, paused=command.paused))

    def poll(self, _wait_s):
        reports, self._waiting = self._waiting, []
        self._gpu.now_s += 0.02
        if self._running:
            self._count += 1
            cost = self.lights / 100 * max(1, 3 - self._gpu.now_s / 10) * random.gauss(1, 0.01)
            drawn = frame([(0, 0.01), (0.01, 0.01 + cost)], self._count, PASSES)
            fault = self._gpu.faulty.get(self.lights)
            reports += fault(drawn) if fault else [Frames(STREAM.id, [drawn])]
        return reports


@pytest.fixture
def gpu(monkeypatch):
    made = Gpu()
    random.seed(1)
    monkeypatch.setattr(time, "monotonic", lambda: made.now_s)
    monkeypatch.setattr(sweep, "start_opener", lambda _setup: contextlib.nullcontext(made))
    return made


def test_drift_far_larger_than_the_steps_does_not_reorder_the_values(gpu):
    result = gpulens.sweep("http://localhost:5173", lights=np.array([100, 120, 144]))
    table = result.to_dataframe()
    assert table.lights.tolist() == [100, 120, 144] and table.gpu_ms.is_monotonic_increasing
    assert table.change_pct.tolist()[1:] == pytest.approx([20, 20], abs=2)
    assert table.verdict.tolist()[1:] == ["slower"] * 2 and table.wall_ms.isna().all()
    rounds = np.reshape(gpu.turns[-3 * result.rounds :], (-1, 3))
    assert len(set(map(tuple, rounds))) > 2 and (np.sort(rounds) == [100, 120, 144]).all()
    assert result.points[0].passes["sky"].mean_ms == pytest.approx(0.01)
    assert "at lights=100, and" in repr(result) and "lights=144</th>" in result._repr_html_()


@pytest.mark.parametrize(
    ("target", "parameter", "opened"),
    [
        ("localhost:1/?a=%20&n=0#top", {"n": [1.0, 2.5]}, ["?a=%20&n=1#top", "?a=%20&n=2.5#top"]),
        ("localhost:1/", {"size": ["a&b", True]}, ["?size=a%26b", "?size=true"]),
        ("shadows?x=2", {"on": [False, True]}, ["shadows?x=2&on=0", "shadows?x=2&on=1"]),
    ],
)
def test_each_value_goes_into_the_query_and_the_rest_stays_as_typed(gpu, target, parameter, opened):
    gpulens.sweep(target, parameter, seconds=1)
    assert [each.removeprefix("http://localhost:1/") for each in gpu.opened] == opened


def test_one_round_gives_no_time_and_says_so(gpu):
    result = gpulens.sweep("localhost:1", lights=[1, 2], seconds=0.01)
    assert [point.gpu_ms for point in result.points] == [None, None]
    assert "Too few rounds" in repr(result) and "Too few rounds" in result._repr_html_()


TOO_MANY = "The workgroup size exceeds the limit.\n - While validating the compute stage."


def rejected(drawn):
    lost = RawFrame(drawn.number, PASSES, [], drawn.cpu_start_ms, lost=LostReason.UNWRITTEN)
    return [Faults([Fault("validation", TOO_MANY)]), Frames(STREAM.id, [lost])]


def rejected_and_silent(drawn):
    return [Faults([Fault("validation", TOO_MANY)])] * (drawn.number == 1)


def rejected_in_part(drawn, caught=False):
    return [Faults([Fault("validation", TOO_MANY, caught=caught)]), Frames(STREAM.id, [drawn])]


def after_the_warm_up(fault):
    return lambda drawn: fault(drawn) if drawn.number > 40 else [Frames(STREAM.id, [drawn])]


def crashed(_drawn):
    raise Error("The page crashed.")


def lost_device(_drawn):
    return [Problem(ProblemCause.DEVICE_LOST, "The device was lost.")]


@pytest.mark.parametrize("invalid", [100, 120, 144])
@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (rejected, TOO_MANY),
        (rejected_and_silent, TOO_MANY),
        (rejected_in_part, TOO_MANY),
        (after_the_warm_up(rejected), TOO_MANY),
        (after_the_warm_up(rejected_in_part), TOO_MANY),
        (lost_device, "The device was lost."),
        (after_the_warm_up(crashed), "The page crashed."),
    ],
    ids=["all", "once", "part", "all later", "part later", "lost", "crash"],
)
def test_one_invalid_value_has_its_error_and_the_others_their_times(gpu, invalid, fault, error):
    gpu.faulty[invalid] = fault
    result = gpulens.sweep("localhost:1", lights=[100, 120, 144])
    table = result.to_dataframe().set_index("lights")
    assert table.error[invalid] == error and np.isnan(table.gpu_ms[invalid])
    before, after = (point for point in result.points if point.value != invalid)
    assert before.error is after.error is before.change is None and before.gpu_ms < after.gpu_ms
    assert after.change.change_pct == pytest.approx(100 * (after.value / before.value - 1), abs=2)
    assert gpu.closed == [invalid] and f"lights={invalid} was not timed" in result.notes[-1]
    assert "1 value gave an error" in repr(result) and error[:17] in result._repr_html_()


def test_the_only_valid_value_is_still_timed(gpu):
    gpu.faulty[200] = rejected
    result = gpulens.sweep("localhost:1", lights=[100, 200])
    assert result.points[0].gpu_ms > 1 and result.points[0].change is None
    # Neither the time limit on a turn nor that of the sweep was waited for.
    assert gpu.now_s < 30 and "at lights=100. 1 value gave an error" in repr(result)


def test_an_error_that_every_value_has_or_that_the_page_caught_costs_no_times(gpu):
    gpu.faulty = dict.fromkeys([100, 120], rejected_in_part)
    result = gpulens.sweep("localhost:1", lights=[100, 120])
    assert all(point.gpu_ms and point.error == TOO_MANY for point in result.points)
    gpu.faulty = {120: lambda drawn: rejected_in_part(drawn, caught=True)}
    result = gpulens.sweep("localhost:1", lights=[100, 120])
    assert all(point.gpu_ms for point in result.points)
    assert [point.error for point in result.points] == [None, TOO_MANY]


@pytest.mark.parametrize(
    ("fault", "error", "tried"), [(rejected, "exceeds the limit", 5), (crashed, "crashed", 3)]
)
def test_a_sweep_with_no_valid_value_raises_the_first_ones_error(gpu, fault, error, tried):
    gpu.faulty = dict.fromkeys(range(1, 6), fault)
    with pytest.raises(gpulens.Error, match=f"^lights=1.*{error}"):
        gpulens.sweep("localhost:1", lights=range(1, 6))
    assert len(gpu.opened) == tried


def test_values_outside_a_controls_range_have_that_error_and_the_others_their_times(gpu):
    def open_within_range(target):
        if int(lights := target.parameters["lights"]) < 100:
            raise InputError(f"Parameter 'lights' takes a number from 100 to 200, not '{lights}'.")
        return Gpu.open(gpu, target)

    gpu.open = open_within_range
    *refused, low, high = gpulens.sweep("deferred", lights=[1, 2, 3, 100, 120]).points
    assert [point.error[-8:] for point in refused] == ["not '1'.", "not '2'.", "not '3'."]
    assert not any(point.gpu_ms for point in refused) and low.gpu_ms < high.gpu_ms
    with pytest.raises(gpulens.InputError, match="from 100 to 200, not '1'"):
        gpulens.sweep("deferred", lights=[1, 2])


def test_a_mistyped_parameter_is_refused_without_trying_every_value(gpu):
    def refuse(target):
        gpu.opened.append(target)
        raise InputError("The scene has no parameter 'lihgts'.")

    gpu.open = refuse
    with pytest.raises(gpulens.InputError, match="no parameter 'lihgts'"):
        gpulens.sweep("deferred", lihgts=range(1, 9))
    assert len(gpu.opened) == 2
