"""A demo scene's first visit on a hardware adapter, which the fake one counts as."""

import asyncio

import pytest

from pyengine import ComputePass, Control, Dispatch, Scene, protocol
from pyengine.engine import precompile, service
from pyengine.protocol import LoadScene, Problem, SceneLoaded, SetControl
from tests.unit.fakes import Device, Worker, scenario, settle


class First(Scene):
    def controls(self):
        return [Control("size", 1, 1, 9)]

    def setup(self):
        self.device.createBuffer(size=4, usage=0)
        self.pipelines = [self.device.createComputePipeline(label=name) for name in "ab"]

    def build(self):
        return [ComputePass(type(self).__name__, [Dispatch(self.pipelines[0])])]


class Second(First):
    pass


class Broken(First):
    def setup(self):
        raise RuntimeError("planted")


class Rig:
    def __init__(self, monkeypatch):
        self.worker, self.reports, self.compiling = Worker().install(monkeypatch), [], []
        self.service = service.EngineService(
            lambda text: self.reports.append(protocol.decode_report(text)), None
        )
        monkeypatch.setattr(service, "find_scene", globals().get)
        monkeypatch.setattr(Device, "createComputePipelineAsync", self._compile, raising=False)

    def _compile(self, descriptor):
        self.compiling.append(asyncio.get_event_loop().create_future())
        return self.compiling[-1]

    async def send(self, *commands):
        if not self.service.engine:
            await self.service.start(self.worker.canvas)
        for command in commands:
            self.service.receive(protocol.encode_message(command))
        await settle()

    async def running(self):
        await settle()
        await self.worker.frames()
        return self.worker.devices[-1].ran.pop()[0]


@pytest.fixture
def rig(monkeypatch):
    return Rig(monkeypatch)


@scenario
async def test_old_scene_draws_meanwhile_and_later_commands_keep_their_order(rig):
    await rig.send(LoadScene("First"), LoadScene("Second"), SetControl("size", 5))
    assert len(rig.compiling) == 2
    assert await rig.running() == "First"
    rig.compiling[0].set_result(None)
    rig.compiling[1].set_exception(RuntimeError("no such entry point"))
    assert await rig.running() == "Second"
    loads = [(r.name, r.values["size"]) for r in rig.reports if isinstance(r, SceneLoaded)]
    assert loads == [("First", 1), ("Second", 1), ("Second", 5)]
    assert len(rig.worker.devices[-1].live()) == 1

    await rig.send(LoadScene("First"), LoadScene("Second"))
    assert len(rig.compiling) == 2


@scenario
async def test_a_compilation_that_never_ends_does_not_hold_the_scene_back(rig, monkeypatch):
    monkeypatch.setattr(precompile, "_LONGEST_WAIT_S", 0)
    await rig.send(LoadScene("First"), LoadScene("Second"))
    assert await rig.running() == "Second"
    assert not any(future.done() for future in rig.compiling)


@scenario
async def test_a_failing_setup_is_reported_once_and_the_old_scene_goes_on(rig):
    await rig.send(LoadScene("First"), LoadScene("Broken"))
    assert await rig.running() == "First"
    (problem,) = (report for report in rig.reports if isinstance(report, Problem))
    assert "planted" in problem.message
