"""Runs whole replay jobs on the simulated GPU, in simulated time."""

import asyncio
import random
from types import SimpleNamespace

import pytest

from pyengine.capture import codec
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.measurements.job import run_measurement
from pyengine.measurements.why import unused
from pyengine.measurements.why.waste import unchanged
from pyengine.replay import sampler, timer
from tests.unit.replay.simulated.executor import SimulatedExecutor


@pytest.fixture(params=[1, STOCK_CHROME_STEP_NS], ids=["exact clock", "floored clock"])
def step_ns(request):
    """The step of the simulated GPU's clock."""
    return request.param


@pytest.fixture
def replay(monkeypatch, step_ns):
    """Gives the function that runs a job on a `Frame`. A test with it runs on both clocks."""

    def run(job, frame, options, seed=0):
        executor = SimulatedExecutor(frame, step_ns, seed)
        clock = SimpleNamespace(perf_counter=lambda: executor.now_ns / 1e9)
        monkeypatch.setattr(timer, "time", clock)
        monkeypatch.setattr(sampler, "random", SimpleNamespace(Random=lambda: random.Random(seed)))
        monkeypatch.setattr(unused, "_POLL_S", 0)
        monkeypatch.setattr(unchanged, "_PAUSES_S", (0,) * 5)
        asked = codec.encode(options)
        result = asyncio.run(run_measurement(job, executor, asked, lambda *progress: None))
        assert (result.quality.clock_step_ns, result.quality.lost) == (step_ns, {})
        assert not executor.frozen
        return result

    return run
