"""Batching, the figures of an interval, and the check of an output."""

import asyncio
import math
import random
from types import SimpleNamespace

import numpy as np
import pytest

from pyengine.bench import BenchError, Case, benchmark
from pyengine.bench.errors import CaseError, TooLargeError
from pyengine.bench.intervals import summarize
from pyengine.bench.notes import notes_on
from pyengine.bench.sampling import MAX_BATCH, Samples, take_samples
from pyengine.bench.suite import BUILT_IN, Suite
from pyengine.bench.workload import prepare
from pyengine.capture import codec
from pyengine.capture.bench import Output, Phase

STEP_MS = 0.065536
LIMITS = SimpleNamespace(
    maxStorageBufferBindingSize=2**20, maxBufferSize=2**21, maxComputeWorkgroupsPerDimension=65_535
)


def sampled(run_ms, count=7):
    """On a floored clock, at a random phase."""
    phases, batches = random.Random(1), []

    async def time_runs(runs):
        batches.append(runs)
        return math.floor(phases.random() + runs * run_ms / STEP_MS) * STEP_MS

    return asyncio.run(take_samples(time_runs, count, STEP_MS)), batches


def workload_with(expected, **changes):
    members = {"wgsl": "", "inputs": [], "reference": lambda: expected, "workgroups": 1} | changes
    return prepare(Suite("test", lambda _: Case(**members)), 1, LIMITS)


@pytest.mark.parametrize("run_ms", [0.002, 0.008, 0.046, 0.3])
def test_a_run_near_or_below_the_step_is_batched_until_it_reads_true(run_ms):
    samples, _ = sampled(run_ms)
    assert samples.batch > 1
    assert samples.times_ms == pytest.approx([run_ms] * 7, rel=0.1)


def test_a_long_run_is_sampled_exactly_as_often_as_asked():
    assert sampled(2.0)[1] == [1] * 7


def test_a_clock_that_never_moves_ends_at_the_largest_batch():
    assert sampled(0)[0] == Samples([0] * 7, MAX_BATCH)


def test_a_lost_sample_is_counted_and_is_not_a_zero():
    readings = iter([2.0, None, 4.0])

    async def time_runs(_runs):
        return next(readings)

    assert asyncio.run(take_samples(time_runs, 3, STEP_MS)) == Samples([2.0, 4.0], lost=1)


def test_the_median_of_an_even_count_lies_between_the_middle_two():
    interval = summarize(Phase.COMPILE, Samples([9, 1, 4, 2]), prepare(BUILT_IN, 4, LIMITS))
    assert (interval.median_ms, interval.min_ms, interval.max_ms) == (3, 1, 9)
    assert interval.samples_ms == (9, 1, 4, 2)


def test_rates_count_what_each_interval_moves():
    inputs = [np.zeros(1000, np.float32)]
    workload = workload_with(np.zeros(250), inputs=inputs, reference=lambda x: x[:250], flops=8000)
    rates = {}
    for phase in Phase:
        interval = summarize(phase, Samples([0.001]), workload)
        rates[phase] = (interval.gb_per_s, interval.gflop_per_s)
    assert {phase: rate for phase, rate in rates.items() if any(rate)} == {
        "upload": (4, None),
        "warm": (5, 8),
        "warm_gpu": (5, 8),
        "readback": (1, None),
    }


@pytest.mark.parametrize(
    ("reference_ns", "noted"),
    [([100] * 9 + [250] * 9, True), ([100] * 9 + [900] + [106] * 9, False), ([], False)],
)
def test_a_lasting_change_of_gpu_speed_is_noted_and_one_spike_is_not(reference_ns, noted):
    interval = summarize(Phase.WARM_GPU, Samples([1.0]), prepare(BUILT_IN, 4, LIMITS))
    result = SimpleNamespace(
        conditions=SimpleNamespace(gpu_clock_step_ns=32),
        phases={Phase.WARM_GPU: interval},
        intervals=[interval],
        sweep=(),
    )
    assert ("speed changed" in " ".join(notes_on(result, reference_ns))) is noted


@pytest.mark.parametrize(
    ("expected", "output", "right"),
    [
        ([1.0, 100.0], [1.00001, 100.001], True),
        ([1.0, 100.0], [1.01, 100.0], False),
        ([1e-9, 2e-9], [0, 0], False),
        ([1.0, 2.0], [1.0, math.nan], False),
        ([math.inf, math.nan, 1.0], [math.inf, math.nan, 1.0], True),
        ([math.inf, 1.0], [math.inf, 5.0], False),
        ([10**9], [10**9 + 1], False),
    ],
)
def test_an_output_is_right_only_within_the_tolerance(expected, output, right):
    workload = workload_with(np.array(expected))
    assert (workload.mismatch(np.array(output, workload.dtype)) == "") is right


def test_an_output_that_json_cannot_hold_is_still_reported():
    workload = workload_with(np.zeros(3))
    output = workload.describe(np.array([math.nan, 3e38, 2], np.float32))
    sent = codec.parse_json(codec.dump_json(codec.encode(output)))
    assert codec.decode(Output, sent, "output") == Output((None, None, 2), None, None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"inputs": [np.zeros(4)]}, r"Input 0 is float64.*astype"),
        ({"inputs": np.zeros(4, np.float32)}, r"inputs=\[x\]"),
        ({"inputs": [np.zeros(0, np.float32)]}, "Input 0 is empty"),
        ({"workgroups": 4 / 2}, "workgroups is 2.0"),
        ({"workgroups": (4, 0)}, "from 1 up"),
        ({"reference": np.zeros(4)}, "must be a function"),
        ({"reference": lambda: None}, "Return an array"),
        ({"reference": np.matmul}, "cannot take the case's inputs"),
        ({"wgsl": "absent.wgsl"}, "Cannot read absent.wgsl"),
        ({"constants": {"N": "4"}}, "constant N"),
        ({"rtol": math.inf}, "finite number"),
    ],
)
def test_a_bad_case_says_what_to_change(changes, message):
    with pytest.raises(CaseError, match=message):
        workload_with(np.zeros(1), **changes)


def test_a_length_is_refused_one_item_past_the_limit_and_before_any_allocation():
    assert prepare(BUILT_IN, 2**18, LIMITS).input_bytes == 2**20
    for length in (2**18 + 1, 2**50):
        with pytest.raises(TooLargeError, match="binds at most 1,048,576"):
            prepare(BUILT_IN, length, LIMITS)


def test_a_users_arrays_past_the_limit_are_refused_before_the_reference_runs():
    with pytest.raises(TooLargeError, match="input 0 takes 2,097,152 bytes"):
        workload_with(None, inputs=[np.zeros(2**19, np.float32)], reference=pytest.fail)
    with pytest.raises(TooLargeError, match="Python's memory"):
        prepare(Suite("test", lambda length: np.zeros((length, length))), 2**40, LIMITS)


def test_outside_a_browser_the_api_points_to_the_command():
    with pytest.raises(BenchError, match="gpulens bench"):
        asyncio.run(benchmark())
