"""The planner of `kernels`, on a simulated GPU whose true times are known."""

import asyncio
import itertools
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.model import AdapterInfo, LostReason, PassInfo
from pyengine.measurements.kernels import wording as kernels
from pyengine.measurements.kernels.plan import choose_depth, divide
from pyengine.measurements.kernels.playthroughs import PrefixTrials
from pyengine.measurements.kernels.saved import KernelsResult, KernelTime, Shape
from pyengine.present.units import cell_text
from pyengine.replay.executor import CommandList
from pyengine.replay.frame import COMPUTE, QUEUE, Pipeline, RecordedFrame, Ref, Step
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.sampler import MIN_ROUNDS, Sampler
from pyengine.replay.timer import MAX_PLAYTHROUGH_TRIALS, MAX_TRIALS, BatchTimes

FIXED_NS, NS_A_WORKGROUP = 2000, 1000
UPLOAD = Step(QUEUE, [("writeBuffer", (Ref(9), 0, b""))])
PIPELINES = {handle: Pipeline(f"kernel {handle}") for handle in range(1, 5)}


def compute(*dispatches, label=""):
    """Each is a pipeline and a count of workgroups."""
    calls = [
        call
        for pipeline, count in dispatches
        for call in (("setPipeline", (Ref(pipeline),)), ("dispatchWorkgroups", (count,)))
    ]
    return Step(COMPUTE, calls, {"label": label}, PassInfo(label))


def frozen(steps, pipelines=PIPELINES, **more):
    return FrozenFrame(None, RecordedFrame(0, AdapterInfo(), steps, pipelines=pipelines, **more))


def made(commands):
    return [call for part in commands.pieces for call in commands.source[part.start : part.stop]]


def work(command_lists):
    return [
        call for commands in command_lists for call in made(commands) if call[0] != "setPipeline"
    ]


class SimulatedGpu:
    """Checks that every playthrough does the frame's work, in its order."""

    def __init__(self, frame, step_ns=1, times_empty=True, speed=lambda: 1):
        self.clock_step_ns, self.now_ns, self.playthroughs = step_ns, 0, 0
        self._frame, self._times_empty, self._speed = frame, times_empty, speed
        self._random = random.Random(1)

    def submit(self, trials, busy_ms):
        assert trials[0].rewinds
        assert len(trials) <= MAX_TRIALS + MAX_PLAYTHROUGH_TRIALS
        costs, playthroughs = [], []
        for trial in trials:
            if trial.rewinds:
                playthroughs.append([])
                speed = self._speed()
            playthroughs[-1] += work([*trial.leading, trial])
            costs.append(self._cost(trial, speed))
        whole = work(self._frame.command_lists)
        assert all(playthrough == whole[: len(playthrough)] for playthrough in playthroughs)
        self.playthroughs += len(playthroughs)
        done = asyncio.get_running_loop().create_future()
        done.set_result(BatchTimes(1_000_000, costs, 0))
        return done

    def _cost(self, trial, speed):
        counts = [arguments[0] for _, arguments in work([trial])]
        if not (counts or trial.rewinds or self._times_empty):
            return LostReason.EMPTY
        begin, step = self.now_ns + self._random.randrange(70_000), self.clock_step_ns
        self.now_ns = begin + round(speed * (FIXED_NS + NS_A_WORKGROUP * sum(counts)))
        return (self.now_ns // step - begin // step) * step

    def measure(self, depth, seconds=1e-9):
        segments, found = divide(self._frame)
        playthroughs = PrefixTrials(self._frame.command_lists, segments, CommandList(COMPUTE, []))
        sampler = Sampler(
            self, software=False, clock_ms=lambda: self.now_ns / 1e6, order=random.Random(2)
        )
        measuring = sampler.measure(
            playthroughs.plan(depth), seconds, lambda _: False, lambda _: None
        )
        means = asyncio.run(measuring)
        calls = {name: [*itertools.chain(*kinds.values())] for name, kinds in found.items()}
        times = {name: playthroughs.time(means, own) for name, own in calls.items()}
        return times, playthroughs.fixed(means), playthroughs.whole(means)


DISPATCH = st.tuples(st.integers(1, 4), st.integers(1, 3))


@settings(max_examples=40)
@given(st.lists(st.lists(DISPATCH, max_size=12), min_size=1, max_size=3), st.integers(1, 14))
def test_any_passes_at_any_depth_give_each_kernel_its_own_time(passes, depth):
    frame = frozen([step for each in passes for step in (UPLOAD, UPLOAD, compute(*each))])
    times, fixed, whole = SimulatedGpu(frame).measure(depth)
    true_ms = {}
    for pipeline, count in itertools.chain(*passes):
        true_ms[f"kernel {pipeline}"] = true_ms.get(f"kernel {pipeline}", 0) + count / 1000
    assert {name: time.mean_ms for name, time in times.items()} == pytest.approx(true_ms)
    assert fixed.mean_ms == pytest.approx(len(passes) * FIXED_NS / 1e6)
    assert whole.mean_ms == pytest.approx(sum(true_ms.values()) + fixed.mean_ms)


@pytest.mark.parametrize("depth", [1, 3, 10])
def test_hundreds_of_dispatches_in_one_pass_take_only_so_many_playthroughs(depth):
    frame = frozen([compute(*[(1 + at % 3, 1) for at in range(300)])])
    segments, _ = divide(frame)
    trials = PrefixTrials(frame.command_lists, segments, CommandList(COMPUTE, [])).plan(depth)
    assert sum(trial.rewinds for trial in trials) == depth + 1


def test_depth_leaves_time_for_enough_rounds():
    for affordable in (1, 30, 50, 200, 10_000):
        for coarse in (False, True):
            depth = choose_depth(affordable, coarse=coarse)
            assert depth == 1 or affordable / (depth + 1) > 2 * MIN_ROUNDS
    assert choose_depth(300, coarse=False) > 17 > choose_depth(300, coarse=True) >= 3


def test_more_passes_than_a_query_set_holds_are_all_timed():
    frame = frozen([compute((1 + at % 2, 1 + at % 2)) for at in range(1000)])
    times, *_ = SimulatedGpu(frame).measure(1)
    assert [time.mean_ms for time in times.values()] == pytest.approx([0.5, 1])


def test_kernels_far_below_a_floored_clocks_step_come_out_right():
    frame = frozen([compute((1, 30), (2, 10), (1, 30), (3, 5))] * 4)
    times, *_ = SimulatedGpu(frame, 65_536).measure(5, seconds=1)
    for time, true_ms in zip(times.values(), (0.24, 0.04, 0.02), strict=True):
        assert time.mean_ms == pytest.approx(true_ms, abs=1.5 * time.margin_ms)
        assert time.margin_ms < 0.025


def test_playthroughs_that_vary_as_a_whole_widen_the_interval():
    noise = random.Random(3)
    frame = frozen([compute((1, 100))] * 100)
    gpu = SimulatedGpu(frame, speed=lambda: noise.uniform(0.9, 1.1))
    times, *_ = gpu.measure(3, seconds=1)
    # One playthrough's 10 ms spread by 0.58 ms. Taken pass by pass, it would seem a tenth of that.
    (time,) = times.values()
    assert time.margin_ms > 0.58 / time.samples**0.5


def test_first_dispatch_carries_the_fixed_cost_where_no_empty_pass_is_timed():
    frame = frozen([compute((1, 5), (2, 7))])
    times, fixed, _ = SimulatedGpu(frame, times_empty=False).measure(3)
    assert ([time.mean_ms for time in times.values()], fixed) == ([0.007, 0.007], None)


def test_kernel_is_named_from_the_best_that_the_page_gives():
    pipelines = {
        1: Pipeline("MatMul"),
        2: Pipeline("MatMul"),
        3: Pipeline("physics", entry_point="collide"),
        4: Pipeline("physics", entry_point="move"),
        5: Pipeline("Relu", entry_point="run"),
        6: Pipeline(entry_point="scan"),
        7: Pipeline(),
        8: Pipeline(),
    }
    steps = [compute(*[(handle, 1) for handle in range(1, 8)]), compute((8, 1), label="blur")]
    assert list(divide(frozen(steps, pipelines))[1]) == [
        *("MatMul", "physics: collide", "physics: move", "Relu", "scan"),
        *("unnamed pipeline 1", "blur"),
    ]


def test_bound_bytes_leave_out_groups_of_earlier_pipelines_and_indirect_is_unknown():
    calls = [
        *[("setBindGroup", (at, Ref(10 + at))) for at in range(2)],
        *compute((1, 2), (2, 2)).calls,
        ("setBindGroup", (0, Ref(12))),
        ("dispatchWorkgroupsIndirect", (Ref(9), 0)),
    ]
    pipelines = {1: Pipeline("a", groups=(0, 1)), 2: Pipeline("a", groups=(0,))}
    frame = frozen([replace(compute(), calls=calls)], pipelines, bound_bytes={10: 100, 11: 5})
    assert [(kind.workgroups, kind.bound_bytes) for kind in divide(frame)[1]["a"]] == [
        ((2, 1, 1), 105),
        ((2, 1, 1), 100),
        (None, None),
    ]


def test_time_in_the_noise_is_shown_only_as_its_interval():
    clear, faint = Estimate(2, (1.9, 2.1), 9), Estimate(0.01, (-0.02, 0.04), 9)
    times = [KernelTime("k", t, (Shape(1, None, None, 1, t),)) for t in (clear, faint)]
    result = KernelsResult(0, tuple(times), 1, clear, None, clear, ReplayQuality())
    first, second, _ = ([*map(cell_text, row.cells)] for row in kernels.table(result).rows)
    assert first[-1] == "100.0%"
    assert second[-3:] == ["in noise", "-0.0200 to 0.0400", "-"]
