"""Runs in Pyodide: the benchmark's Python API under the conditions of conditions.js."""

import contextlib
import dataclasses
from unittest import mock

import numpy as np
from js import imposed

from pyengine.bench import BenchError, Case, api, benchmark
from pyengine.bench.pipelines import PipelineKey
from pyengine.bench.workload import Workload

DOUBLE = """
@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i < arrayLength(&y)) { BODY }
}
"""
SCALED_SUM = """
struct Settings { scale: u32, unused: f32 }
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read_write> total: atomic<u32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicAdd(&total, settings.scale * extractBits(x[id.x / 4], id.x % 4 * 8, 8));
}
"""


@contextlib.contextmanager
def imposing(**conditions):
    before = {name: getattr(imposed, name) for name in conditions}
    for name, value in conditions.items():
        setattr(imposed, name, value)
    try:
        yield
    finally:
        for name, value in before.items():
            setattr(imposed, name, value)


def delayed(place, function):
    def call(*arguments):
        imposed.passing(place)
        return function(*arguments)

    return call


def doubling(body="y[i] = 2 * x[i];", **changes):
    def case(length):
        members = {
            "wgsl": DOUBLE.replace("BODY", body),
            "inputs": [np.arange(length, dtype=np.float32)],
            "reference": delayed("numpy", lambda x: 2 * x),
            "workgroups": -(-length // 64),
        }
        return Case(**members | changes)

    return case


async def with_delay(place):
    with (
        imposing(delay=place),
        mock.patch.object(PipelineKey, "of", delayed("construct", PipelineKey.of)),
        mock.patch.object(Workload, "mismatch", delayed("check", Workload.mismatch)),
    ):
        return dataclasses.asdict(await benchmark(doubling(), length=64, warmups=1, samples=2))


async def built_in(conditions, options):
    imposed.sources.length = 0
    imposed.liveBuffers.clear()
    with imposing(**conditions):
        result = dataclasses.asdict(await benchmark(**options))
    return result | {"sources": list(imposed.sources), "live_buffers": imposed.liveBuffers.size}


async def as_on_hardware(place):
    open_device = api.open_device

    async def open_as_hardware():
        device, adapter = await open_device()
        return device, dataclasses.replace(adapter, software=False)

    with mock.patch.object(api, "open_device", open_as_hardware):
        return await with_delay(place)


async def shape_free_sweep():
    return dataclasses.asdict(await benchmark(doubling(), length=64, samples=1, sweep=[128, 2**22]))


async def scaled_sum():
    def case(length):
        settings = np.array((3, 0), dtype=[("scale", "u4"), ("unused", "f4")])
        return Case(
            wgsl=SCALED_SUM,
            inputs=[np.arange(2 * length, dtype=np.uint8)[::2], settings],
            reference=lambda x, settings: x.sum(dtype=np.uint64) * settings["scale"],
            workgroups=length,
        )

    return dataclasses.asdict(await benchmark(case, length=7, samples=2))


async def failure(body, changes):
    try:
        await benchmark(doubling(body, **changes), length=64, samples=1)
    except BenchError as error:
        return str(error)
    return "it passed"
