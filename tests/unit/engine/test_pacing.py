"""When the engine draws its next frame."""

from tests.unit.fakes import scenario, settle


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
