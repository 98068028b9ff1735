"""The engine after a lost device, a broken scene or a missing adapter."""

import asyncio
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pyengine import protocol
from pyengine.engine.parameters import ParameterError
from pyengine.engine.service import EngineService
from tests.unit.engine.rig import Passes, Rig
from tests.unit.fakes import QuerySet, Worker, scenario, settle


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
    assert "rig.py" in problem.detail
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


@settings(suppress_health_check=list(HealthCheck))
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
