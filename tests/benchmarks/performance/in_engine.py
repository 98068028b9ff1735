"""The half of the benchmarks that runs in the engine's worker."""

import ast
import asyncio
import inspect
import json
import statistics
import sys
import textwrap
import time
from array import array
from collections import defaultdict
from functools import partial

import js
from pyodide.code import run_js

from pyengine import BufferUsage, ComputePass, Dispatch, Engine, Scene
from pyengine.capture.model import RawFrame
from pyengine.gpu.bridge import to_js
from pyengine.scenes import find_scene

engine = js.service.engine
WITH_HOOK_SLOTS = Engine._submit_frame
SPIN = """
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
override turns: u32;
@compute @workgroup_size(1) fn main() {
  var x = out[0];
  for (var i = 0u; i < turns; i++) { x = fract(x * 1.7 + 0.3); }
  out[0] = x;
}"""


async def call(function, *arguments):
    result = function(*arguments)
    return json.dumps(await result if inspect.isawaitable(result) else result)


def load_spins(turns):
    """One compute pass for each entry of `turns`."""

    class Spins(Scene):
        def build(self):
            device = self.device
            module = device.createShaderModule(code=SPIN)
            out = device.createBuffer(size=4, usage=BufferUsage.STORAGE)
            passes = []
            for index, count in enumerate(turns):
                compute = {"module": module, "constants": {"turns": count}}
                pipeline = device.createComputePipeline(layout="auto", compute=compute)
                entries = [{"binding": 0, "resource": {"buffer": out}}]
                group = device.createBindGroup(
                    layout=pipeline.getBindGroupLayout(0), entries=entries
                )
                passes.append(
                    ComputePass(f"spin-{index}", [Dispatch(pipeline, bind_groups=[group])])
                )
            return passes

    engine.load_scene(Spins)


def load_demo(name):
    engine.load_scene(find_scene(name), name=name)


def leave_display():
    """As the command line does."""
    engine.leave_display(paced=True)


async def next_scene_drawn_at_ms():
    """When, since 1970, the GPU finishes the first frame of the next scene to be chosen."""
    before, draw = engine._running, engine._loop._draw
    first = asyncio.get_event_loop().create_future()

    def watch():
        done = draw()
        if engine._running is not before:
            engine._loop._draw = draw
            first.set_result([done])
        return done

    engine._loop._draw = watch
    await (await first)[0]
    return js.performance.timeOrigin + js.performance.now()


def frame_number():
    return engine._frame_number


def set_paused(paused):
    engine.paused = paused


async def set_timing(enabled):
    engine.set_gpu_timing_enabled(enabled)
    while enabled and not engine._timing.begin:
        await asyncio.sleep(0.01)


def use_hook_slots(wanted):
    """The loop with no hook slots is the engine's own, less every statement about timing."""
    if wanted:
        Engine._submit_frame = WITH_HOOK_SLOTS
        return
    tree = ast.parse(textwrap.dedent(inspect.getsource(WITH_HOOK_SLOTS)))
    function = tree.body[0]
    kept = [statement for statement in function.body if "timing" not in ast.unparse(statement)]
    assert len(kept) <= len(function.body) - 3
    function.body, scope = kept, {}
    exec(compile(tree, "<no hooks>", "exec"), vars(sys.modules[Engine.__module__]), scope)
    Engine._submit_frame = scope[function.name]


async def timing_steps_us(seconds):
    """Wall time for a frame in each step, without the slowest tenth of its calls."""
    timer, took = engine._timing.timer, defaultdict(list)
    steps = {
        "opening marker": (engine._timing, "begin"),
        "closing marker": (engine._timing, "end"),
        "resolve, copy, submit and mapAsync": (engine._timing, "resolve"),
        "taking in the timestamps": (timer, "_settle"),
        "counts and memory": (engine._running.device.accounts, "end_frame"),
        "hand-off": (engine._outbox, "flush"),
    }

    def timed(step, function, *arguments):
        start = time.perf_counter()
        try:
            return function(*arguments)
        finally:
            took[step].append(time.perf_counter() - start)

    originals = {step: getattr(*place) for step, place in steps.items()}
    for step, place in steps.items():
        setattr(*place, partial(timed, step, originals[step]))
    first = engine._frame_number
    await asyncio.sleep(seconds)
    for step, place in steps.items():
        setattr(*place, originals[step])
    frames = engine._frame_number - first
    usual = {step: statistics.fmean(sorted(s)[: len(s) * 9 // 10]) for step, s in took.items()}
    return {step: round(1e6 * s * len(took[step]) / frames) for step, s in usual.items()}


def webgpu_calls_in_a_frame():
    """Counts calls of every method of every WebGPU class."""
    stop = run_js("""() => {
      let calls = 0; const undo = [];
      for (const name of Object.getOwnPropertyNames(self).filter((n) => n.startsWith("GPU"))) {
        const prototype = self[name].prototype ?? {};
        const members = Object.getOwnPropertyDescriptors(prototype);
        for (const [key, { value }] of Object.entries(members)) {
          if (typeof value !== "function" || key === "constructor") continue;
          prototype[key] = function (...args) { calls++; return value.apply(this, args); };
          undo.push(() => (prototype[key] = value));
        }
      }
      return () => (undo.forEach((step) => step()), calls);
    }""")()
    engine._draw()
    return stop()


async def encode_us(side, frames):
    """Mean time to encode and submit the plan's passes, by the engine or by hand."""
    device, queue, plan = engine._device, engine._queue, engine._running.plan
    work = [(s.descriptor, s.calls[0][1][0], s.calls[1][1][1]) for s in plan.steps]
    buffers = to_js([None])

    def by_engine():
        encoder = device.createCommandEncoder()
        plan.encode(encoder, plan.descriptors)
        buffers[0] = encoder.finish()
        queue.submit(buffers)

    def raw():
        encoder = device.createCommandEncoder()
        for descriptor, pipeline, group in work:
            compute = encoder.beginComputePass(descriptor)
            compute.setPipeline(pipeline)
            compute.setBindGroup(0, group)
            compute.dispatchWorkgroups(1)
            compute.end()
        buffers[0] = encoder.finish()
        queue.submit(buffers)

    javascript = run_js("""(device, work) => () => {
      const encoder = device.createCommandEncoder();
      for (const [descriptor, pipeline, group] of work) {
        const compute = encoder.beginComputePass(descriptor);
        compute.setPipeline(pipeline);
        compute.setBindGroup(0, group);
        compute.dispatchWorkgroups(1);
        compute.end();
      }
      device.queue.submit([encoder.finish()]);
    }""")(device, to_js(work))
    encode = {"engine": by_engine, "raw": raw, "javascript": javascript}[side]
    total = 0.0
    for _ in range(frames):
        start = time.perf_counter()
        encode()
        total += time.perf_counter() - start
        await queue.onSubmittedWorkDone()
    return total / frames * 1e6


async def gpu_us_between_outer_markers(pairs):
    """Timed and untimed frames by turns in one submit, each between markers of our own.

    The timed ones include their resolve and copy, so that no wait for the CPU is counted.
    """
    device, plan, timer = engine._device, engine._running.plan, engine._timing.timer
    ring, count = timer._ring, 2 * pairs + 1
    outer = device.createQuerySet(type="timestamp", count=count)
    resolved = device.createBuffer(size=8 * count, usage=0x204)
    mappable = device.createBuffer(size=8 * count, usage=0x9)
    plan.set_screen(engine._canvas.next_view())
    encoder = device.createCommandEncoder()
    order = [bool((index + 1) // 2 % 2) for index in range(2 * pairs)]
    for index, timed in enumerate(order):
        ring.marker.write(encoder, ring.marker.descriptor(outer, index))
        if not timed:
            plan.encode(encoder, plan.descriptors)
            continue
        plan.encode(encoder, timer.begin(encoder, plan, RawFrame(0, plan.passes, ())))
        timer.end(encoder)
        (region, readback, _), queries = timer._slot, 2 + 2 * len(plan.steps)
        ring.resolve(encoder, region, queries)
        ring.copy(encoder, region, queries, readback, None)
        readback.size = 0
    ring.marker.write(encoder, ring.marker.descriptor(outer, count - 1))
    encoder.resolveQuerySet(outer, 0, count, resolved, 0)
    encoder.copyBufferToBuffer(resolved, 0, mappable, 0, 8 * count)
    device.queue.submit(to_js([encoder.finish()]))
    await mappable.mapAsync(1)
    stamps = array("Q", mappable.getMappedRange().to_bytes())
    for gpu_object in (outer, resolved, mappable):
        gpu_object.destroy()
    sums = {True: 0, False: 0}
    for index, timed in enumerate(order):
        sums[timed] += stamps[index + 1] - stamps[index]
    return sums[True] / pairs / 1000, sums[False] / pairs / 1000


async def watch_frames(count):
    """How many of the next frames are lost, and how many frames late the latest result is."""
    timer, seen = engine._timing.timer, []
    deliver = timer._deliver

    def watch(frame):
        seen.append((bool(frame.lost), engine._frame_number - frame.number))
        deliver(frame)

    timer._deliver, start = watch, time.perf_counter()
    while len(seen) < count:
        await asyncio.sleep(0.25)
    timer._deliver, rate = deliver, len(seen) / (time.perf_counter() - start)
    return sum(lost for lost, _ in seen[:count]), max(late for _, late in seen[:count]), rate
