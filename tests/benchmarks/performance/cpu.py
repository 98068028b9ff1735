"""CPU time for a frame of 16 passes."""

from functools import partial
from pathlib import Path

from tests.benchmarks.performance.rig import print_ratio, take_turns

ROUNDS = 12
TURN_MS = 700


def worker_threads(process=Path("/proc/self")):
    """The threads of web workers, among this process's descendants."""
    for task in (process / "task").iterdir():
        if (task / "comm").read_text().startswith("DedicatedWorker"):
            yield task
        for child in (task / "children").read_text().split():
            yield from worker_threads(Path("/proc") / child)


def worker_cpu_ns():
    return sum(int((task / "schedstat").read_text().split()[0]) for task in worker_threads())


def cpu_us_a_frame(engine, timing, hook_slots):
    """All of the worker thread's time: callbacks, readback and hand-off too."""
    engine.call("use_hook_slots", hook_slots)
    engine.call("set_timing", timing)
    first = engine.call("frame_number")
    start = worker_cpu_ns()
    engine.page.wait_for_timeout(TURN_MS)
    used = worker_cpu_ns() - start
    frames = engine.call("frame_number") - first
    engine.page.evaluate("void gpulens.drain(0)")
    return used / frames / 1000


def run_timing(rig):
    with rig.engine() as engine:
        engine.call("load_spins", [1] * 16)
        sides = {on: partial(cpu_us_a_frame, engine, on, True) for on in (False, True)}
        take_turns(sides, 2)
        times = take_turns(sides, rig.rounds or ROUNDS)
        print_ratio("Timing on, beside off", times[True], times[False], "us", "1.2x")
        engine.call("set_timing", True)
        print(f"  Steps, in us: {engine.call('timing_steps_us', 4)}")
        print(f"  WebGPU calls: {engine.call('webgpu_calls_in_a_frame')}")


def run(rig):
    with rig.engine() as engine:
        engine.call("load_spins", [1] * 16)
        turn, rounds = partial(cpu_us_a_frame, engine), rig.rounds or ROUNDS

        def calls(hook_slots):
            engine.call("set_timing", False)
            engine.call("use_hook_slots", hook_slots)
            return engine.call("webgpu_calls_in_a_frame")

        off = {"bare": partial(turn, False, False), "off": partial(turn, False, True)}
        take_turns(off, 2)
        times = take_turns(off, rounds)
        print_ratio("Timing never enabled", times["off"], times["bare"], "us", "includes 1")
        print(f"  WebGPU calls: {calls(True)} beside {calls(False)}")
        turn(True, True)
        times = take_turns({**off, "on": partial(turn, True, True)}, rounds)
        print_ratio("Timing turned off", times["off"], times["bare"], "us", "includes 1")
        print(f"  WebGPU calls: {calls(True)} beside {calls(False)}")

        engine.call("set_paused", True)
        sides = ("engine", "raw", "javascript")
        times = take_turns({s: partial(engine.call, "encode_us", s, 40) for s in sides}, rounds)
        print_ratio("Encoding, beside raw Pyodide", times["engine"], times["raw"], "us", "1.15x")
        print_ratio(
            "Encoding, beside JavaScript", times["engine"], times["javascript"], "us", "none"
        )
