"""`tune` finds the fastest size, calls no luck a gain, and says what limits a kernel."""

from dataclasses import replace

import pytest
from pytest import approx

from pyengine.measurements.tune import wording
from pyengine.measurements.tune.options import TuneOptions, constant_values
from pyengine.measurements.tune.saved import TUNE
from pyengine.measurements.why import gpu_problems
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY
from pyengine.replay.executor import OptionError
from tests.unit.replay.simulated.costs import LAUNCH_NS, PASS_NS
from tests.unit.replay.simulated.frames import Frame

KERNELS = {
    "memory": ("output[id.x] = output[id.x + 1] + output[id.x + 2];", 4096),
    "arithmetic": ("output[id.x] = costs_80(output[id.x + 1]);", 4096),
    "launch": (1, 1),
}


def frame_of(body, workgroups, threads=64):
    frame = Frame()
    small, large = frame.kernel("small", 1), frame.kernel("large", body, threads)
    frame.compute("work", [(small, 1), (large, workgroups)])
    return frame


def test_costliest_kernel_gets_a_full_workgroup_and_its_dispatch_is_rescaled(replay):
    result = replay(TUNE, frame_of(9, 4096, threads=8), TuneOptions())
    threads, before_ns = result.best.workgroup_size[0], PASS_NS + LAUNCH_NS + 4096 * 64 * 10
    assert (result.kernel, result.best.workgroups) == ("large", (8 * 4096 // threads, 1, 1))
    assert threads >= 64
    assert result.original.mean_ms == approx(before_ns / 1e6, rel=0.03)
    assert result.best.change_pct == approx(-100 * 7 * 4096 * 8 * 10 / before_ns, rel=0.03)
    saved = wording.source(result)
    assert f"dispatchWorkgroups({8 * 4096 // threads})" in saved.partition("\n")[0]
    assert f"@compute @workgroup_size({threads})" in saved


def test_luckiest_of_equal_sizes_is_no_gain(replay):
    results = [replay(TUNE, frame_of(9, 4096), TuneOptions(seconds=1), seed) for seed in range(4)]
    assert any(result.tried[0].change_pct < 0 for result in results)
    assert [result.best for result in results] == [None] * 4


def test_large_lead_that_fresh_rounds_leave_open_asks_for_more_time(replay):
    result = replay(TUNE, frame_of(9, 4096, threads=8), TuneOptions(seconds=1))
    texts = [str(list(wording.outcome(each))) for each in (result, replace(result, best=None))]
    assert ["led the search" in text and "--seconds" in text for text in texts] == [False, True]


@pytest.mark.parametrize("limit", KERNELS)
def test_limit_is_named(replay, limit):
    result = replay(TUNE, frame_of(*KERNELS[limit]), TuneOptions("LARG", seconds=2))
    assert (result.kernel, result.limits.limit) == ("large", limit)


@pytest.mark.parametrize("limit", ["memory", "arithmetic"])
def test_why_names_the_limit_and_the_command_that_tunes_the_kernel(replay, limit):
    frame = frame_of(*KERNELS[limit])
    (problem,) = gpu_problems.problems(replay(WHY, frame, WhyOptions()), ["page"])
    assert problem.advice.startswith(f"It is limited by {limit}.")
    name = problem.command.removeprefix("gpulens tune page --kernel=")
    assert replay(TUNE, frame, TuneOptions(name, seconds=0.1)).kernel == "large"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (TuneOptions("huge"), "No kernel has the name 'huge'. Choose from: small, large"),
        (TuneOptions(constant=["TILE=1"]), "no override constant 'TILE'"),
    ],
)
def test_unknown_name_is_refused(replay, options, message):
    with pytest.raises(OptionError, match=message):
        replay(TUNE, frame_of(9, 64), options)


def test_constants_are_read_as_users_write_them():
    texts = ["A=1,2u, 4", " B = [0.5f 1e3] ", "A=2,8", "C=True,false"]
    assert constant_values(texts) == {"A": [1, 2, 4, 8], "B": [0.5, 1000], "C": [1, 0]}


@pytest.mark.parametrize("text", ["A", "A=", "=1", "A=x", "A=nan", f"A={list(range(65))}"])
def test_constant_with_no_usable_values_is_refused(text):
    with pytest.raises(OptionError, match="Give"):
        constant_values([text])
