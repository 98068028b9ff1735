"""Sweeps on a made-up GPU that gets steadily faster, and on a clock that only its polls move."""

import contextlib
import random
import time
from urllib.parse import parse_qsl

import numpy as np
import pytest

import gpulens
from pyengine.protocol import (
    Capability,
    Frames,
    Hello,
    SetPaused,
    SourceStatus,
    StreamOpened,
    TimingState,
)
from tests.unit.analysis.synthetic import STREAM, frame, layout
from webapp.host.tasks import sweep

PASSES = layout("sky", "lit")


class Gpu:
    def __init__(self):
        self.now_s, self.opened, self.turns = 0.0, [], []

    def open(self, target):
        self.opened.append(str(target))
        return Source(self, dict(parse_qsl(str(target).partition("?")[2])))


class Source:
    """'lit' costs 1 ms for each 100 lights at the end, and three times that at the start."""

    def __init__(self, gpu, query):
        self._gpu, self._lights = gpu, float(query.get("lights", 100))
        self._waiting = [Hello((Capability.SETTLED_PAUSE,)), StreamOpened(STREAM)]
        self._running, self._count = False, 0

    def send(self, command):
        if isinstance(command, SetPaused):
            self._running = not command.paused
            self._gpu.turns += [self._lights] * self._running
            self._waiting.append(SourceStatus(TimingState.ON, paused=command.paused))

    def poll(self, _wait_s):
        reports, self._waiting = self._waiting, []
        self._gpu.now_s += 0.02
        if self._running:
            self._count += 1
            cost = self._lights / 100 * max(1, 3 - self._gpu.now_s / 10) * random.gauss(1, 0.01)
            drawn = frame([(0, 0.01), (0.01, 0.01 + cost)], self._count, PASSES)
            reports.append(Frames(STREAM.id, [drawn]))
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
