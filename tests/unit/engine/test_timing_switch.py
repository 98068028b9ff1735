"""Turning timing on and off."""

import asyncio
import subprocess
import sys

import pytest

from pyengine import protocol
from tests.unit.fakes import QuerySet, scenario, settle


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
