"""The sampler and its statistics, on a simulated GPU whose true times are known."""

import asyncio
import random

import pytest

from pyengine.capture.model import LostReason
from pyengine.replay.means import combine, mean_of
from pyengine.replay.sampler import MAX_SUBMIT_MS, MIN_ROUNDS, Sampler
from pyengine.replay.timer import MAX_TRIALS, BatchTimes
from pyengine.replay.trial import Trial

STOCK_STEP = 65_536


class SimulatedGpu:
    def __init__(self, true_ns, step_ns=1, slowdown=lambda now_ms: 1, fault=lambda: None):
        self.true_ns = {Trial("pass", ()): ns for ns in true_ns}
        self.trials = list(self.true_ns)
        self.clock_step_ns = step_ns
        self.batches = []
        self.now_ns = 0
        self._slowdown, self._fault = slowdown, fault
        self._random = random.Random(1)

    def submit(self, trials, busy_ms):
        self.batches.append(trials)
        reference = self._run(1_000_000)
        costs = [self._fault() or self._run(self.true_ns[trial]) for trial in trials]
        done = asyncio.get_running_loop().create_future()
        done.set_result(BatchTimes(reference, costs, 0))
        return done

    def _run(self, true_ns):
        begin = self.now_ns + self._random.randrange(20_000)
        noise = self._random.gauss(1, 0.01)
        self.now_ns = begin + round(true_ns * noise * self._slowdown(begin / 1e6))
        step = self.clock_step_ns
        return (self.now_ns // step - begin // step) * step

    def measure(self, seconds=1.0, precise=lambda means: False):
        sampler = Sampler(
            self, software=False, clock_ms=lambda: self.now_ns / 1e6, order=random.Random(2)
        )
        means = asyncio.run(sampler.measure(self.trials, seconds, precise, lambda fraction: None))
        return [means.of(trial) for trial in self.trials], sampler.quality


def test_intervals_cover_times_far_below_a_floored_clocks_step():
    true_ns = [30_000, *range(20_000, 0, -200)]
    estimates, _ = SimulatedGpu(true_ns, STOCK_STEP).measure()
    covered = [
        time.ci95_ms[0] <= ns / 1e6 <= time.ci95_ms[1]
        for time, ns in zip(estimates, true_ns, strict=True)
    ]
    assert sum(covered) >= 0.9 * len(true_ns)
    assert max(time.margin_ms for time in estimates) < 0.004


def test_all_zero_readings_do_not_give_an_empty_interval():
    time = combine([(1, mean_of([0] * 100, STOCK_STEP))])
    assert time.mean_ms == 0
    assert time.ci95_ms[1] == pytest.approx(3 * STOCK_STEP / 100 / 1e6, rel=0.05)


def test_a_floored_clock_gets_more_repeats_for_the_same_interval():
    def precise(means):
        return all(means.of(trial).margin_ms < 0.002 for trial in means)

    exact, floored = (
        SimulatedGpu([900_000, 46_000], step).measure(60, precise) for step in (32, STOCK_STEP)
    )
    assert exact[1].converged and floored[1].converged
    assert floored[1].samples > 5 * exact[1].samples


def test_rounds_at_another_gpu_speed_are_set_aside_and_never_averaged_in():
    gpu = SimulatedGpu([4_000_000, 1_000_000], slowdown=lambda ms: 1.24 if ms < 300 else 1)
    (long, short), quality = gpu.measure()
    assert (long.mean_ms, short.mean_ms) == pytest.approx((4, 1), rel=0.01)
    assert quality.set_aside > quality.samples / 5


def test_an_interrupted_replay_does_not_move_the_mean():
    mean = mean_of([1000, 1010, 990, 1005, 995, 50_000], 1)
    assert (mean.value_ns, mean.samples) == (1000, 5)


def test_invalid_timestamps_are_counted_and_never_enter_a_mean():
    faults = random.Random(3)
    gpu = SimulatedGpu(
        [2_000_000], fault=lambda: LostReason.REVERSED if faults.random() < 0.3 else None
    )
    (time,), quality = gpu.measure()
    assert time.mean_ms == pytest.approx(2, rel=0.01)
    assert quality.lost[LostReason.REVERSED] > 50
    assert "the end came before the begin" in quality.notes[-1]


def test_a_trial_that_is_never_timed_has_no_time():
    gpu = SimulatedGpu([1000], fault=lambda: LostReason.UNWRITTEN)
    assert gpu.measure(0.05)[0] == [None]


def test_submits_stay_short_and_rounds_are_shuffled():
    gpu = SimulatedGpu([15_000_000, 9_000_000, 5_000_000, *[1000] * 300])
    gpu.measure(0.5)
    for batch in gpu.batches:
        assert len(batch) <= MAX_TRIALS
        assert sum(gpu.true_ns[trial] for trial in batch) <= 1.1e6 * MAX_SUBMIT_MS
    order, size = [trial for batch in gpu.batches[1:] for trial in batch], len(gpu.trials)
    assert set(order[:size]) == set(order[size : 2 * size]) == set(gpu.trials)
    assert order[:size] != order[size : 2 * size]


def test_a_slow_pass_still_gets_enough_rounds_and_the_warm_up_is_left_out():
    gpu = SimulatedGpu([500_000_000])
    (time,), quality = gpu.measure(0.1)
    assert time.samples == MIN_ROUNDS < len(gpu.batches) - 1
    assert not quality.converged
