"""One set of scenarios, played to the probe and to `TimingManager`, with one right answer each."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest

from gpulens._sources.page.probe_code import ProbeLimits
from pyengine.capture.model import LostReason
from pyengine.frames.durations import distinct_names
from tests.browser.probe.driver import PAGES, names
from tests.unit import fakes

LIMITS = ProbeLimits(passes=4, readbacks=3)
A, AB = ("frame", ["a"]), ("frame", ["a", "b"])
MAP = ("map", 0)
BOTH = {"a": 1000, "b": 1000}


@dataclass
class Scenario:
    steps: list
    #: Nanoseconds of each pass that has a time, by frame number.
    times: dict
    lost: dict = field(default_factory=dict)


SCENARIOS = {
    "exact_above_2_to_the_53": Scenario(
        [("durations", {"a": 1, "b": 0}), AB, MAP], {0: {"a": 1, "b": 0}}
    ),
    "one_label_twice": Scenario([("frame", ["a", "a"]), MAP], {0: {"a": 1000, "a #2": 1000}}),
    "end_before_begin": Scenario(
        [AB, MAP, ("durations", {"b": -5}), AB, MAP],
        {0: BOTH, 1: {"a": 1000}},
        {LostReason.REVERSED: 1},
    ),
    "unwritten": Scenario(
        [("silent", ["b"]), AB, MAP], {0: {"a": 1000}}, {LostReason.UNWRITTEN: 1}
    ),
    "stale_once_every_query_has_been_used": Scenario(
        [*[AB, MAP] * 70, ("silent", ["b"]), AB, MAP],
        {**dict.fromkeys(range(70), BOTH), 70: {"a": 1000}},
        {LostReason.STALE: 1},
    ),
    "counter_reset": Scenario(
        [AB, MAP, AB, MAP, ("clock", 5), AB, MAP, AB, MAP], dict.fromkeys(range(4), BOTH)
    ),
    "over_capacity_then_no_pass": Scenario(
        [("frame", list("abcdef")), MAP, ("frame", []), A, MAP],
        {0: dict.fromkeys("abcd", 1000), 2: {"a": 1000}},
        {LostReason.OVER_CAPACITY: 2},
    ),
    "maps_five_frames_late": Scenario(
        [*[A] * 5, *[MAP] * 3, A, MAP],
        {number: {"a": 1000} for number in (0, 1, 2, 5)},
        {LostReason.READBACK_BUSY: 2},
    ),
    "maps_out_of_order": Scenario(
        [
            *[step for ns in (10, 20, 30) for step in (("durations", {"a": ns}), A)],
            *[("map", 2), MAP, MAP],
        ],
        {0: {"a": 10}, 1: {"a": 20}, 2: {"a": 30}},
    ),
    "device_destroyed_with_three_maps_pending": Scenario(
        [A, MAP, A, A, A, ("destroy", None)], {0: {"a": 1000}}, {LostReason.DEVICE_LOST: 3}
    ),
    "off_with_maps_pending": Scenario(
        [A, MAP, A, A, ("stop", None)], {0: {"a": 1000}}, {LostReason.ABANDONED: 2}
    ),
}
each_scenario = pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)


@each_scenario
def test_probe_times_or_loses_each_scripted_pass(watch, scenario):
    page = watch(limits=LIMITS)
    page.page.add_init_script(path=PAGES / "scripted-gpu.js")
    page.page.reload()
    page.page.evaluate("steps => play(steps)", [list(step) for step in scenario.steps])
    if scenario.steps[-1][0] == "stop":
        page.switch_timing(False)
    frames = page.frames(sum(action == "frame" for action, _ in scenario.steps))
    times = {
        frame.raw.number: {
            name: span[1] - span[0]
            for name, span in zip(names(frame), frame.spans, strict=True)
            if span
        }
        for frame in frames
        if any(frame.spans)
    }
    assert times == scenario.times
    assert Counter(why for frame in frames for why in frame.lost_reasons) == scenario.lost


@each_scenario
def test_python_ring_times_or_loses_the_same_passes(monkeypatch, scenario):
    fakes.Worker().install(monkeypatch)
    # Playwright's event loop counts as running in this thread.
    with ThreadPoolExecutor(1) as thread:
        timing = thread.submit(asyncio.run, play_to_ring(scenario.steps)).result()
    times = {
        frame.frame_number: {
            name: each.end_ns - each.start_ns
            for name, each in zip(distinct_names(frame.passes), frame.passes, strict=True)
            if each.duration_ms is not None
        }
        for frame in timing.get_history()
    }
    assert times == scenario.times
    assert timing.lost == scenario.lost


async def play_to_ring(steps):
    from pyengine import TimingConfig, TimingManager

    device = fakes.Device(auto_map=False)
    timing = TimingManager(TimingConfig(auto_readback=False, max_passes_per_frame=LIMITS.passes))
    await timing.initialize(device)
    reads = []

    def frame(labels):
        encoder = device.createCommandEncoder()
        timing.begin_frame()
        for label in labels:
            encoder.beginComputePass(timing.timed({"label": label}, label)).end()
        timing.end_frame(encoder)
        timing.copy_for_readback(encoder)
        device.submit([encoder.finish()])
        reads.append(asyncio.ensure_future(timing.read_results()))

    actions = {
        "frame": frame,
        "map": device.finish_map,
        "durations": lambda durations: setattr(device, "durations_ns", durations),
        "silent": lambda labels: setattr(device, "silent", set(labels)),
        "clock": lambda ns: setattr(device, "clock_ns", ns),
        "destroy": lambda _: device.destroy(),
        "stop": lambda _: timing.dispose(),
    }
    for action, argument in steps:
        actions[action](argument)
        await fakes.settle()
    assert device.errors == []
    return timing
