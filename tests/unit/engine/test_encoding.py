"""What a scene's frame asks of the device, timed and untimed."""

import weakref

import pytest

from pyengine import Copy, Draw, Scene
from pyengine.engine.commands import draw_calls
from pyengine.timing.hooks import MAX_PASSES
from tests.unit.engine.rig import Crowd, Passes
from tests.unit.fakes import QuerySet, Worker, scenario


@scenario
async def test_objects_made_and_dropped_in_every_frame_do_not_pile_up(rig):
    class Code(str):
        pass

    codes = weakref.WeakSet()

    class Churning(Passes):
        def update(self, time):
            self.device.createBuffer(size=4, usage=0).destroy()
            codes.add(code := Code(time))
            self.module = self.device.createShaderModule(code=code)

    engine = await rig.start(Churning)
    await rig.worker.frames(20)
    device = engine.running.device
    assert (len(device.resources), len(codes)) == (1, 1)
    assert device.descriptor_of(engine.running.scene.module)["code"] in codes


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
