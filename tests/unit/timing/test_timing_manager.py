import asyncio
import gc
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pyengine import LostReason, PassType, TimingConfig, TimingError, TimingManager, TimingStatus
from pyengine.capture.model import PassInfo, RawFrame
from pyengine.frames.validity import Validator
from pyengine.timing import manager as manager_module
from tests.unit.fakes import Buffer, Device, QuerySet, Worker, scenario, settle


@pytest.fixture(autouse=True)
def worker(monkeypatch):
    return Worker().install(monkeypatch)


async def start(device=None, **config):
    device = device or Device()
    timing = TimingManager(TimingConfig(**config))
    await timing.initialize(device)
    return timing, device


def encode(timing, device, number, passes=("main",), buffer_index=None):
    encoder = device.createCommandEncoder()
    timing.begin_frame(number)
    for entry in passes:
        name, kind = (entry, "compute") if isinstance(entry, str) else entry
        encoder.beginComputePass(timing.timed({"label": name}, name, kind)).end()
    timing.end_frame(encoder)
    timing.copy_for_readback(encoder, buffer_index)
    return encoder


def frame(timing, device, *arguments, **keywords):
    device.queue.submit([encode(timing, device, *arguments, **keywords).finish()])


@pytest.mark.parametrize(
    "bad",
    [
        {"max_history_size": 0},
        {"max_history_size": 1.5},
        {"max_passes_per_frame": 0},
        {"max_passes_per_frame": 2049},
        {"max_passes_per_frame": True},
        {"auto_readback": "yes"},
    ],
)
def test_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        TimingConfig(**bad)


@scenario
async def test_result_is_exact_above_2_to_the_60():
    timing, device = await start()
    frame(timing, device, 7)
    result = await timing.read_results()
    (only,) = result.passes
    assert (only.start_ns, only.end_ns) == (2**60 + 1_000_001, 2**60 + 1_001_001)
    assert (only.duration_ms, result.total_ms, result.frame_number) == (0.001, 0.001, 7)
    assert timing.get_latest_timing() is result


@scenario
async def test_equal_labels_and_type_names_keep_their_own_times():
    timing, device = await start()
    device.durations_ns = {"blur": 2000, "shadow": 5000, "cascade": 3000}
    frame(timing, device, 0, ["blur", "blur", ("shadow", "shadow"), ("cascade", PassType.SHADOW)])
    breakdown = (await timing.read_results()).breakdown
    assert breakdown.by_name == {"blur": 0.002, "blur #2": 0.002, "shadow": 0.005, "cascade": 0.003}
    assert breakdown.by_type == {"compute": 0.004, "shadow": 0.008}


@scenario
async def test_average_is_per_run_by_name_and_per_frame_by_type():
    timing, device = await start()
    device.durations_ns["probe"] = 8000
    for number in range(12):
        frame(timing, device, number, ["main", *[("probe", "render")] * (number % 4 == 0)])
        await timing.read_results()
    average = timing.get_average_timing(8)
    assert average.frame_count == 8
    assert average.breakdown.by_name == pytest.approx({"main": 0.001, "probe": 0.008})
    assert average.breakdown.by_type == pytest.approx({"compute": 0.001, "render": 0.002})
    assert average.total_ms == pytest.approx(0.003)


@scenario
async def test_slot_that_keeps_its_old_pair_is_lost_and_stays_out_of_the_mean():
    timing, device = await start()
    for number in range(8):
        device.silent = {"b"} if number == 6 else set()
        frame(timing, device, number, ["a", "b"])
        await timing.read_results()
    stale = timing.get_history()[6]
    assert (stale.passes[1].lost, stale.passes[1].duration_ms) == (LostReason.STALE, None)
    assert not stale.complete
    assert timing.lost == {LostReason.STALE: 1}
    assert timing.get_average_timing().total_ms == pytest.approx(0.002)


@scenario
async def test_copy_is_timed_between_two_markers():
    timing, device = await start()
    device.durations_ns = {"copy": 40_000, "GPU Lens marker": 0}
    data = device.createBuffer(SimpleNamespace(size=8, usage=12))
    encoder = device.createCommandEncoder()
    timing.begin_frame(0)
    timing.write_timestamp(encoder, timing.get_pass_start_query_index("upload", PassType.COPY))
    encoder.copyBufferToBuffer(data, 0, data, 4, 4)
    timing.write_timestamp(encoder, timing.get_pass_end_query_index())
    timing.end_frame(encoder)
    timing.copy_for_readback(encoder)
    assert (device.submits, device.maps) == (0, [])
    device.queue.submit([encoder])
    assert (await timing.read_results()).breakdown.by_type == {"copy": 0.040007}


@pytest.mark.parametrize("capacity", [1, 5, 16, 682, 700, 2048])
@scenario
async def test_every_slot_is_valid_at_any_capacity(capacity):
    timing, device = await start(max_passes_per_frame=capacity)
    for number in range(7):
        frame(timing, device, number, ["p"] * capacity, buffer_index=number % 3)
        assert (await timing.read_results()).total_ms == pytest.approx(capacity / 1000)
    assert (device.errors, device.unwritten_resolved, timing.lost) == ([], 0, {})
    assert len([buffer for buffer in device.live(Buffer) if buffer.usage & 1]) == 3


@scenario
async def test_extra_passes_run_untimed_and_an_empty_frame_resolves_nothing():
    timing, device = await start(max_passes_per_frame=2)
    frame(timing, device, 0, ["a", "b", "c", "d"])
    result = await timing.read_results()
    assert device.ran == [("a", True), ("b", True), ("c", False), ("d", False)]
    assert [p.duration_ms for p in result.passes] == [0.001, 0.001, None, None]
    assert not result.complete
    assert encode(timing, device, 1, []).commands == []
    assert await timing.read_results() is None
    assert (timing.lost, device.unwritten_resolved) == ({LostReason.OVER_CAPACITY: 2}, 0)


@scenario
async def test_late_maps_lose_frames_and_late_results_keep_their_numbers():
    timing, device = await start(Device(auto_map=False))
    for number in range(5):
        device.durations_ns["main"] = 1000 * (number + 1)
        frame(timing, device, number)
    assert len(device.ran) == 5
    assert timing.lost == {LostReason.READBACK_BUSY: 2}
    for position in (2, 0, 0):
        device.finish_map(position)
        await settle()
    history = [(result.frame_number, result.total_ms) for result in timing.get_history()]
    assert history == [(0, 0.001), (1, 0.002), (2, 0.003)]
    assert await timing.read_results() is None


@pytest.mark.parametrize("how", ["destroy", "dispose"])
@scenario
async def test_ending_with_three_maps_pending_keeps_the_history(how):
    timing, device = await start()
    frame(timing, device, 0)
    await timing.read_results()
    device.auto_map = False
    for number in (1, 2, 3):
        frame(timing, device, number)
    reading = asyncio.ensure_future(timing.read_results())
    await settle()
    assert len(device.maps) == 3
    device.destroy() if how == "destroy" else timing.dispose()
    assert await reading is None
    await settle()
    assert [result.frame_number for result in timing.get_history()] == [0]
    assert timing.status == {"destroy": "device_lost", "dispose": "disposed"}[how]
    assert timing.lost == {{"destroy": "device_lost", "dispose": "abandoned"}[how]: 3}
    assert (timing.is_enabled, device.live()) == (False, [])
    frame(timing, device, 4)
    assert device.errors == []


@scenario
async def test_dispose_before_the_submit_does_not_drop_the_frame():
    timing, device = await start()
    encoder = encode(timing, device, 0)
    timing.dispose()
    device.queue.submit([encoder])
    assert (device.errors, len(device.ran)) == ([], 1)


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [("feature", "unsupported", "requiredFeatures"), ("memory", "failed", "out of query sets")],
)
@scenario
async def test_without_queries_the_frames_run_untimed(fault, status, words):
    device = Device(timestamps=fault != "feature")
    device.refuse_query_sets = fault == "memory"
    timing = TimingManager()
    assert await timing.initialize(device) is False
    assert (timing.status, timing.is_enabled, timing.query_set) == (status, False, None)
    assert words in timing.status_detail
    frame(timing, device, 0)
    assert (device.ran, device.errors, device.live()) == ([("main", False)], [], [])
    assert timing.get_average_timing(30) is None


@scenario
async def test_cached_descriptor_never_keeps_timestamp_writes():
    cached = SimpleNamespace(label="main")
    timing, device = await start(max_passes_per_frame=1)
    for current in (device, Device(), Device(timestamps=False)):
        await timing.initialize(current)
        encoder = current.createCommandEncoder()
        timing.begin_frame()
        for _ in range(2):
            encoder.beginComputePass(timing.timed(cached, "main"))
        timing.end_frame(encoder)
        timing.copy_for_readback(encoder)
        current.queue.submit([encoder])
        await timing.read_results()
        assert current.ran == [("main", timing.is_enabled), ("main", False)]
        assert (current.errors, vars(cached)) == ([], {"label": "main"})


@scenario
async def test_descriptor_with_its_own_queries_is_left_alone_and_counted():
    timing, device = await start()
    own = device.createQuerySet(SimpleNamespace(count=2))
    encoder = device.createCommandEncoder()
    timing.begin_frame()
    writes = {"querySet": own, "beginningOfPassWriteIndex": 0}
    encoder.beginComputePass(timing.timed({"timestampWrites": writes}, "theirs"))
    encoder.beginComputePass(timing.timed(None, "ours"))
    timing.end_frame(encoder)
    timing.copy_for_readback(encoder)
    device.queue.submit([encoder])
    result = await timing.read_results()
    assert [(p.lost, p.duration_ms) for p in result.passes] == [
        ("own_queries", None),
        (None, 0.001),
    ]
    assert own.values[0] > 0


@scenario
async def test_memory_levels_off_with_a_new_label_in_every_frame():
    timing, device = await start()
    sizes = []
    for number in range(20_000):
        frame(timing, device, number, [f"label {number}"])
        await timing.read_results()
        device.ran.clear()
        if number in (2_000, 19_999):
            gc.collect()
            sizes.append(sys.getallocatedblocks())
    assert len(timing.get_history()) == 120
    assert sizes[1] - sizes[0] < 1000


@scenario
async def test_auto_readback_reads_a_last_frame_but_never_maps_before_its_submit(monkeypatch):
    monkeypatch.setattr(manager_module, "_IDLE_S", 0.002)
    timing, device = await start()
    encoder = encode(timing, device, 0)
    while device.submits < 2:
        await asyncio.sleep(0.001)
    assert timing.get_latest_timing() is None
    device.queue.submit([encoder])
    async with asyncio.timeout(20):
        while timing.get_latest_timing() is None:
            await asyncio.sleep(0.001)
    assert (timing.get_latest_timing().total_ms, device.errors, timing.lost) == (0.001, [], {})


@scenario
async def test_without_auto_readback_nothing_maps_until_asked():
    timing, device = await start(Device(auto_map=False), auto_readback=False)
    for number in range(3):
        frame(timing, device, number)
        await settle()
    assert device.maps == []
    device.auto_map = True
    assert (await timing.read_results()).frame_number == 2
    assert len(timing.get_history()) == 3


@pytest.mark.parametrize(
    ("calls", "remedy"),
    [
        ("start", r"Call begin_frame\(\) first"),
        ("begin start start", r"Call get_pass_end_query_index\(\) first"),
        ("begin stop", r"Call get_pass_start_query_index\(\) first"),
        ("begin start end", r"Call get_pass_end_query_index\(\) before"),
        ("begin copy", r"Call end_frame\(encoder\) first"),
        ("begin begin", r"Call end_frame\(\) before"),
        ("begin end begin", r"Call copy_for_readback\(\) before"),
        ("begin end fourth", "Use 0, 1, 2"),
        ("begin mistyped", "Use one of: render"),
        ("begin foreign", "Take the index from"),
    ],
)
@scenario
async def test_misuse_names_the_remedy(calls, remedy):
    timing, device = await start()
    encoder = device.createCommandEncoder()
    actions = {
        "begin": timing.begin_frame,
        "start": lambda: timing.get_pass_start_query_index("main", "render"),
        "stop": timing.get_pass_end_query_index,
        "end": lambda: timing.end_frame(encoder),
        "copy": lambda: timing.copy_for_readback(encoder),
        "fourth": lambda: timing.copy_for_readback(encoder, 3),
        "mistyped": lambda: timing.get_pass_start_query_index("main", "postprocess"),
        "foreign": lambda: timing.write_timestamp(encoder, 9999),
    }
    *before, last = calls.split()
    for call in before:
        actions[call]()
    with pytest.raises(TimingError, match=remedy):
        actions[last]()


def test_frame_before_initialize_names_the_remedy():
    with pytest.raises(TimingError, match="initialize"):
        TimingManager().begin_frame(0)


@settings(suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*"ffffmmmMMrd", "loss", "new"]), max_size=50))
@scenario
async def test_any_order_of_frame_map_dispose_and_loss_accounts_for_every_frame(steps):
    timing, device = await start(Device(auto_map=False), max_history_size=99)
    devices, readers, timed_frames = [device], [], 0
    for number, step in enumerate([*steps, "d"]):
        if step == "f":
            device.durations_ns["main"] = 1000 + number
            timed_frames += timing.is_enabled
            frame(timing, device, number)
        elif step in "mM" and device.maps:
            device.finish_map(0 if step == "m" else -1)
        elif step == "r":
            readers.append(asyncio.ensure_future(timing.read_results()))
        elif step == "d":
            timing.dispose()
        elif step == "loss":
            device.destroy()
        elif step == "new":
            devices.append(device := Device(auto_map=False, clock_ns=1))
            await timing.initialize(device)
            assert len(device.live(QuerySet)) == 1
        await settle()
    for each in devices:
        while each.maps:
            each.finish_map()
    await settle()
    history = timing.get_history()
    assert len(history) + sum(timing.lost.values()) == timed_frames
    assert all(r.total_ms == (1000 + r.frame_number) / 1e6 for r in history)
    assert [r.frame_number for r in history] == sorted({r.frame_number for r in history})
    assert all(reader.done() for reader in readers)
    assert all((d.errors, d.unwritten_resolved) == ([], 0) for d in devices)
    assert timing.status is TimingStatus.DISPOSED


@scenario
async def test_frames_run_untimed_while_a_second_initialize_is_under_way():
    timing, _ = await start()
    device = Device()
    pending = asyncio.ensure_future(timing.initialize(device))
    await asyncio.sleep(0)
    frame(timing, device, 0)
    assert await pending
    frame(timing, device, 1)
    assert (device.ran, device.errors) == ([("main", False), ("main", True)], [])


def test_old_begin_beside_a_fresh_end_is_stale():
    validator = Validator()
    for number in range(5):
        begin = (2 if number == 4 else number + 1) * 16_000_000
        stamps = [begin, (number + 1) * 16_000_000 + 100_000]
        checked = validator.check(RawFrame(number, (PassInfo("p"),), stamps, number * 16))
    assert (checked.spans, checked.lost) == ([None], {0: LostReason.STALE})
