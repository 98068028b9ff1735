"""Runs in Pyodide: TimingManager on a real device, with raw WebGPU calls."""

import asyncio
import contextlib
from array import array

from js import GPUBufferUsage as Usage
from js import GPUMapMode, navigator
from pyodide.ffi import jsnull, to_js

from pyengine import PassType, TimingConfig, TimingManager

COUNTER = """
@group(0) @binding(0) var<storage, read_write> count: u32;
@compute @workgroup_size(1) fn main() { count += 1u; }
"""


class Program:
    """Each pass adds one to a counter, so a dropped submit shows."""

    def __init__(self, device, timing):
        self.device, self.timing = device, timing
        module = device.createShaderModule(code=COUNTER)
        self.pipeline = device.createComputePipeline(
            layout="auto", compute=to_js({"module": module})
        )
        self.counter = device.createBuffer(size=4, usage=Usage.STORAGE | Usage.COPY_SRC)
        self.group = device.createBindGroup(
            layout=self.pipeline.getBindGroupLayout(0),
            entries=to_js([{"binding": 0, "resource": {"buffer": self.counter}}]),
        )

    def encode(self, number, passes=1):
        self.timing.begin_frame(number)
        encoder = self.device.createCommandEncoder()
        for index in range(passes):
            compute = encoder.beginComputePass(self.timing.timed(None, f"pass-{index}"))
            compute.setPipeline(self.pipeline)
            compute.setBindGroup(0, self.group)
            compute.dispatchWorkgroups(1)
            compute.end()
        self.timing.end_frame(encoder)
        self.timing.copy_for_readback(encoder)
        return encoder

    def submit(self, encoder):
        self.device.queue.submit(to_js([encoder.finish()]))

    async def read(self, source):
        buffer = self.device.createBuffer(size=4, usage=Usage.MAP_READ | Usage.COPY_DST)
        encoder = self.device.createCommandEncoder()
        encoder.copyBufferToBuffer(source, 0, buffer, 0, 4)
        self.submit(encoder)
        await buffer.mapAsync(GPUMapMode.READ)
        return array("I", buffer.getMappedRange().to_bytes())[0]

    async def until_read(self, number):
        async with asyncio.timeout(30):
            while number not in [frame.frame_number for frame in self.timing.get_history()]:
                await asyncio.sleep(0.02)

    async def outcome(self):
        passes_run = await self.read(self.counter)
        error = await self.device.popErrorScope()
        return {
            "error": None if error is jsnull else error.message,
            "passes_run": passes_run,
            **self.timed(),
        }

    def timed(self):
        return {
            "frames": [
                [frame.frame_number, sum(p.duration_ms is not None for p in frame.passes)]
                for frame in self.timing.get_history()
            ],
            "lost": self.timing.lost,
        }


@contextlib.asynccontextmanager
async def program(**config):
    adapter = await navigator.gpu.requestAdapter()
    device = await adapter.requestDevice(requiredFeatures=to_js(["timestamp-query"]))
    device.pushErrorScope("validation")
    timing = TimingManager(TimingConfig(**config))
    assert await timing.initialize(device), timing.status_detail
    try:
        yield Program(device, timing)
    finally:
        timing.dispose()
        device.destroy()


async def fill_every_slot(passes):
    async with program(max_passes_per_frame=passes) as app:
        # Three frames with no await between them take all three readback buffers.
        for first in (0, 3):
            for number in range(first, first + 3):
                app.submit(app.encode(number, passes))
            await app.timing.read_results()
        return await app.outcome()


async def timed_copy():
    async with program() as app:
        device, timing, size = app.device, app.timing, 2**24
        source, target = (
            device.createBuffer(size=size, usage=Usage.COPY_SRC | Usage.COPY_DST) for _ in "ab"
        )
        device.queue.writeBuffer(source, 0, to_js(array("I", [42]).tobytes()))
        timing.begin_frame(0)
        encoder = device.createCommandEncoder()
        timing.write_timestamp(encoder, timing.get_pass_start_query_index("copy", PassType.COPY))
        encoder.copyBufferToBuffer(source, 0, target, 0, size)
        timing.write_timestamp(encoder, timing.get_pass_end_query_index())
        timing.end_frame(encoder)
        timing.copy_for_readback(encoder)
        app.submit(encoder)
        frame = await timing.read_results()
        return {
            "has_write_timestamp": hasattr(encoder, "writeTimestamp"),
            "copied": await app.read(target),
            "by_type": frame.breakdown.by_type,
            **await app.outcome(),
        }


async def stop_after(frames):
    async with program() as app:
        for number in range(frames):
            app.submit(app.encode(number))
        await app.until_read(frames - 1)
        return await app.outcome()


async def wait_before_submit(seconds):
    async with program() as app:
        # By the fourth frame, the query region still holds the first one's timestamps.
        for number in range(3):
            app.submit(app.encode(number))
            await app.timing.read_results()
        encoder = app.encode(3)
        await asyncio.sleep(seconds)
        before_submit = app.timed()["frames"]
        app.submit(encoder)
        await app.until_read(3)
        return {"before_submit": before_submit, **await app.outcome()}


async def destroy_with_maps_pending():
    async with program() as app:
        app.submit(app.encode(0))
        await app.timing.read_results()
        for number in (1, 2, 3):
            app.submit(app.encode(number))
        # This starts the third map, and the frame itself finds no buffer free.
        app.submit(app.encode(4))
        app.device.destroy()
        await app.device.lost
        await asyncio.sleep(0.2)
        app.submit(app.encode(5))
        return {
            "last": await app.timing.read_results(),
            "status": app.timing.status,
            "detail": app.timing.status_detail,
            **app.timed(),
        }
