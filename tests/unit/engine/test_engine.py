import asyncio
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pyengine import ComputePass, Control, Copy, Dispatch, Draw, Region, Scene, protocol
from pyengine.engine.commands import draw_calls
from pyengine.engine.driven import DrivenEngine
from pyengine.engine.parameters import ParameterError
from pyengine.engine.service import EngineService
from pyengine.timing.hooks import MAX_PASSES
from tests.unit.fakes import QuerySet, Worker, scenario, settle


class Passes(Scene):
    """Some compute passes."""

    def controls(self):
        return [Control("passes", 2, 0, 1000), Control("fail", 0, 0, 1)]

    def build(self):
        self.device.createBuffer(size=4, usage=0)
        if self.values["fail"]:
            raise RuntimeError("planted")
        passes = [
            ComputePass(f"p{n}", [Dispatch("pipeline")]) for n in range(self.values["passes"])
        ]
        return [Region("all", passes)]


class Crowd(Passes):
    def controls(self):
        return [Control("passes", 2, 0, 10_000), Control("fail", 0, 0, 1)]


class Rig:
    """An engine on a fake worker, with everything that it reports."""

    def __init__(self, worker):
        self.worker = worker
        self.reports = []
        self.fetched = []
        self.download = None

    async def start(self, scene=Passes, parameters=None, **device_options):
        self.worker.device_options = device_options
        self.engine = await DrivenEngine.create(
            self.worker.canvas, report=self.reports.append, fetch=self._fetch
        )
        self.engine.load_scene(scene, parameters)
        return self.engine

    async def _fetch(self, name):
        self.fetched.append(name)
        if self.download:
            await self.download

    async def enable(self):
        self.engine.set_gpu_timing_enabled(True)
        await settle()

    @property
    def device(self):
        return self.worker.devices[-1]

    @property
    def hooks(self):
        timing = self.engine._timing
        return [timing.begin, timing.end, timing.resolve]

    def of(self, kind):
        if self.engine._outbox:
            self.engine._outbox.flush()
        return [report for report in self.reports if isinstance(report, kind)]

    @property
    def status(self):
        return self.of(protocol.SourceStatus)[-1]

    @property
    def frames(self):
        return [frame for batch in self.of(protocol.Frames) for frame in batch.frames]


@pytest.fixture
def rig(monkeypatch):
    return Rig(Worker().install(monkeypatch))


def test_engine_imports_neither_timing_nor_numpy():
    code = "import sys, pyengine.engine.service, pyengine.scenes.shadows; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pyengine.engine.engine" in modules
    assert not [name for name in modules if name.startswith(("pyengine.timing", "numpy"))]


@scenario
async def test_timing_costs_nothing_until_enabled_and_nothing_after(rig):
    engine = await rig.start()
    await rig.worker.frames(3)
    assert engine.is_gpu_timing_supported
    assert (rig.fetched, rig.hooks, len(rig.device.resources)) == ([], [None] * 3, 1)
    assert (rig.device.submits, engine.gpu_frame_time_ms) == (3, None)

    engine.set_gpu_timing_enabled(True)
    assert (rig.hooks, rig.status.timing) == ([None] * 3, "loading")
    await settle()
    assert all(rig.hooks)
    await rig.worker.frames()
    assert engine.gpu_frame_time_ms == (4 * 1000 + 3 * 7) / 1e6
    (frame,) = rig.frames
    assert (frame.number, frame.passes[1].regions) == (3, ("all",))
    assert frame.stamps[1] - frame.stamps[0] == 1000

    engine.set_gpu_timing_enabled(False)
    assert (rig.hooks, engine.gpu_frame_time_ms) == ([None] * 3, None)
    rig.device.ran.clear()
    await rig.worker.frames()
    assert rig.device.ran == [("p0", False), ("p1", False)]
    engine.set_gpu_timing_enabled(True)
    assert all(rig.hooks)


@pytest.mark.parametrize("wishes", [(True, False, True), (True, False)])
@scenario
async def test_last_wish_before_the_import_ends_wins(rig, wishes):
    engine = await rig.start()
    rig.download = asyncio.Future()
    for wish in wishes:
        engine.set_gpu_timing_enabled(wish)
        await rig.worker.frames()
    rig.download.set_result(None)
    await settle()
    assert all(rig.hooks) is wishes[-1]
    assert (rig.fetched, len(rig.device.live(QuerySet))) == (["timing"], 1)


@scenario
async def test_no_result_after_off_and_one_set_of_resources_after_1000_toggles(rig):
    engine = await rig.start(auto_map=False)
    await rig.enable()
    await rig.worker.frames(2)
    made = len(rig.device.resources)
    for toggle in range(1001):
        engine.set_gpu_timing_enabled(toggle % 2 == 1)
    while rig.device.maps:
        rig.device.finish_map()
    await settle()
    assert [frame.lost for frame in rig.frames] == ["abandoned"] * 2
    assert (engine.gpu_frame_time_ms, len(rig.device.resources)) == (None, made)


@pytest.mark.parametrize("fault", ["query set", "download"])
@scenario
async def test_failed_start_leaves_the_scene_drawing_and_can_be_retried(rig, fault):
    await rig.start()
    rig.device.refuse_query_sets = fault == "query set"
    if fault == "download":
        rig.download = asyncio.Future()
        rig.download.set_exception(OSError("download failed"))
    await rig.enable()
    await rig.worker.frames(2)
    assert (rig.status.timing, rig.device.submits, rig.device.errors) == ("failed", 2, [])
    assert fault in rig.status.timing_note
    rig.device.refuse_query_sets, rig.download = False, None
    await rig.enable()
    assert (rig.status.timing, rig.status.timing_note) == ("on", "")


@scenario
async def test_without_timestamps_enabling_does_nothing_and_cpu_figures_come(rig):
    engine = await rig.start(timestamps=False)
    await rig.enable()
    await rig.worker.frames(2)
    assert not engine.is_gpu_timing_supported
    assert (rig.fetched, rig.hooks, rig.status.timing) == ([], [None] * 3, "unsupported")
    assert "only CPU figures" in rig.status.timing_note
    assert sum(len(report.encode_ms) for report in rig.of(protocol.CpuFrames)) == 2


@pytest.mark.parametrize("cause", ["no_webgpu", "no_adapter"])
@scenario
async def test_missing_webgpu_gets_a_remedy(rig, cause):
    rig.worker.has_adapter = False
    if cause == "no_webgpu":
        rig.worker.navigator = SimpleNamespace()
    posted = []
    await EngineService(posted.append, rig._fetch).start(rig.worker.canvas)
    hello, problem = map(protocol.decode_report, posted)
    assert protocol.Capability.REPLAY in hello.capabilities
    assert problem.cause == cause
    assert "gpulens doctor" in problem.message


@pytest.mark.parametrize("passes", [681, 2000, 2048, 5000])
@scenario
async def test_thousands_of_passes_are_all_timed_and_leave_nothing_behind(rig, passes):
    engine = await rig.start(Crowd, {"passes": passes})
    await rig.enable()
    await rig.worker.frames(3)
    first, *later = rig.frames
    assert first.untimed == dict.fromkeys(range(680, passes), "over_capacity")
    for frame in later:
        stamps = list(frame.stamps)
        assert (frame.untimed, len(stamps), stamps) == (None, 2 * passes, sorted(set(stamps)))
    assert (len(later), rig.device.errors, rig.device.unwritten_resolved) == (2, [], 0)
    engine.close()
    assert rig.device.live(QuerySet) == []


@scenario
async def test_a_gpu_that_refuses_more_queries_still_draws_and_times_the_first_passes(rig):
    await rig.start(Crowd, {"passes": 700})
    await rig.enable()
    rig.device.refuse_query_sets = True
    await rig.worker.frames(3)
    assert [len(frame.untimed) for frame in rig.frames] == [20] * 3
    assert rig.device.errors == []


@scenario
async def test_passes_beyond_the_engines_capacity_run_untimed(rig):
    await rig.start(Crowd, {"passes": MAX_PASSES + 2})
    await rig.enable()
    await rig.worker.frames(4)
    assert rig.frames[-1].untimed == dict.fromkeys([MAX_PASSES, MAX_PASSES + 1], "over_capacity")
    assert (rig.device.errors, rig.device.unwritten_resolved) == ([], 0)
    assert rig.device.ran[-2] == (f"p{MAX_PASSES + 1}", False)


@scenario
async def test_copy_is_bracketed_by_markers_only_while_timed(rig):
    class Copying(Scene):
        def build(self):
            data = self.device.createBuffer(size=8, usage=12)
            return [Copy("history", "copyBufferToBuffer", [data, 0, data, 4, 4])]

    await rig.start(Copying)
    rig.device.durations_ns = {"copy": 5000, "GPU Lens marker": 0}
    await rig.worker.frames()
    assert rig.device.ran == []
    await rig.enable()
    await rig.worker.frames()
    (frame,) = rig.frames
    assert (frame.passes[0].type, frame.stamps[1] - frame.stamps[0]) == ("copy", 5007)


@scenario
async def test_slow_gpu_never_has_more_than_two_frames_queued(rig):
    await rig.start()
    rig.device.auto_finish = False
    await rig.worker.frames(10)
    assert rig.device.submits == 2
    rig.device.unfinished[0].set_result(None)
    await rig.worker.frames(10)
    assert rig.device.submits == 3


@scenario
async def test_unpaced_frame_follows_the_last_at_once_until_a_pause(rig):
    engine = await rig.start()
    rig.device.auto_finish = False
    engine.leave_display(paced=False)
    await rig.worker.frames()
    for done in range(5):
        rig.device.unfinished[done].set_result(None)
        await settle()
    assert rig.device.submits == 6
    engine.paused = True
    rig.device.unfinished[5].set_result(None)
    await settle()
    assert rig.device.submits == 6


@scenario
async def test_pause_stops_frames_and_step_draws_exactly_one(rig):
    engine = await rig.start()
    await rig.worker.frames()
    engine.paused = True
    await rig.worker.frames(3)
    assert rig.device.submits == 1
    engine.step()
    await rig.worker.frames(3)
    assert (rig.device.submits, rig.status.paused) == (2, True)


@scenario
async def test_device_loss_restarts_the_scene_with_its_values_and_timing(rig):
    engine = await rig.start(parameters={"passes": "3"}, auto_map=False)
    await rig.enable()
    await rig.worker.frames(2)
    rig.worker.device_options = {}
    rig.device.destroy()
    await settle()
    await rig.worker.frames(4)
    assert [r.stream.cause for r in rig.of(protocol.StreamOpened)] == ["start", "device_loss"]
    assert [frame.lost for frame in rig.frames[:3]] == ["device_lost", "device_lost", None]
    assert (len(rig.frames[-1].passes), rig.device.errors) == (3, [])
    assert engine.gpu_frame_time_ms > 0


@scenario
async def test_scene_that_keeps_losing_the_device_stops_until_another_is_chosen(rig):
    engine = await rig.start()
    for _ in range(6):
        rig.device.destroy()
        await rig.worker.frames(2)
    assert len(rig.worker.devices) == 3
    assert "Choose another scene" in rig.of(protocol.Problem)[-1].message
    engine.load_scene(Passes)
    await rig.worker.frames(3)
    assert rig.device.submits > 0
    assert not rig.device.is_lost


@scenario
async def test_exception_in_build_is_reported_once_and_a_control_goes_on(rig):
    engine = await rig.start()
    engine.set_control("fail", 1)
    await rig.worker.frames(3)
    (problem,) = rig.of(protocol.Problem)
    assert "RuntimeError: planted" in problem.message
    assert "test_engine.py" in problem.detail
    engine.set_control("fail", 0)
    await rig.worker.frames(2)
    assert (rig.device.submits, len(rig.device.live())) == (2, 1)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"pases": "1"}, "It has: passes, fail"),
        ({"passes": "many"}, "whole number from 0 to 1000"),
        ({"passes": "1.5"}, "whole number"),
        ({"passes": "nan"}, "not 'nan'"),
    ],
)
@scenario
async def test_bad_parameter_is_refused_and_the_old_scene_runs_on(rig, parameters, words):
    engine = await rig.start()
    with pytest.raises(ParameterError, match=words):
        engine.load_scene(Passes, parameters)
    await rig.worker.frames()
    assert len(rig.device.ran) == 2


def test_draws_repeat_no_state_and_a_scissor_does_not_leak():
    draws = [Draw("a", scissor=(1, 1, 2, 2), bind_groups=["g"]), Draw("a", 6, bind_groups=["g"])]
    with pytest.MonkeyPatch.context() as monkeypatch:
        Worker().install(monkeypatch)
        assert draw_calls(draws, 8, 4) == [
            ("setPipeline", ("a",)),
            ("setBindGroup", (0, "g")),
            ("setScissorRect", (1, 1, 2, 2)),
            ("draw", (3, 1, 0, 0)),
            ("setScissorRect", (0, 0, 8, 4)),
            ("draw", (6, 1, 0, 0)),
        ]


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(st.sampled_from([*"fffffmmMM", "on", "on", "off", "loss"]), max_size=60))
@scenario
async def test_any_order_of_frame_map_toggle_and_loss_accounts_for_every_frame(monkeypatch, steps):
    rig = Rig(Worker().install(monkeypatch))
    engine = await rig.start(auto_map=False)
    expected = {}
    for index, step in enumerate([*steps, "off"]):
        if step == "f":
            rig.device.durations_ns["p0"] = 2000 + index
            number, timed = engine._frame_number, all(rig.hooks)
            await rig.worker.frames()
            if timed and engine._frame_number > number:
                expected[number] = 2000 + index
        elif step in "mM" and rig.device.maps:
            rig.device.finish_map(0 if step == "m" else -1)
        elif step in ("on", "off"):
            engine.set_gpu_timing_enabled(step == "on")
        elif step == "loss":
            rig.device.destroy()
        await settle()
        await settle()
        rig.of(protocol.Frames)
    assert [frame.number for frame in rig.frames] == list(expected)
    for frame in rig.frames:
        assert frame.lost or frame.stamps[1] - frame.stamps[0] == expected[frame.number]
    for device in rig.worker.devices:
        assert (device.errors, device.unwritten_resolved) == ([], 0)
        assert sum(isinstance(resource, QuerySet) for resource in device.resources) <= 1


@scenario
async def test_switching_off_or_closing_during_recovery_is_obeyed(rig):
    engine = await rig.start()
    await rig.enable()
    for action in (lambda: engine.set_gpu_timing_enabled(False), engine.close):
        await rig.worker.frames(5)
        rig.device.destroy()
        await asyncio.sleep(0)
        action()
        await rig.worker.frames(2)
    assert (rig.status.timing, len(rig.worker.devices)) == ("off", 2)


@scenario
async def test_scene_that_raises_on_the_new_device_goes_on_once_its_control_is_mended(rig):
    engine = await rig.start()
    await rig.enable()
    engine.set_control("fail", 1)
    rig.device.destroy()
    await rig.worker.frames(3)
    assert rig.of(protocol.Problem)[-1].cause == "scene_error"
    engine.set_control("fail", 0)
    await rig.worker.frames(2)
    assert [frame.lost for frame in rig.frames] == [None, None]
