"""What the tests do inside the engine's worker. Each function takes the engine first."""

import dataclasses
import hashlib
import json
import struct

import conformance
from awkward import COLOUR, Awkward, Transient, Wasteful

from pyengine import BufferUsage
from pyengine.engine.replay import SceneExecutor
from pyengine.gpu.bridge import mapped_bytes, to_js
from pyengine.gpu.texture import Texture
from pyengine.measurements.why import plan as job
from pyengine.measurements.why import unused


async def call(engine, name, arguments):
    async with engine.frozen():
        return json.dumps(await globals()[name](engine, *json.loads(arguments)))


async def load_transient(engine):
    engine.load_scene(Transient)


async def load_wasteful(engine):
    """With a short watch, and every saving counted, so that the machine's speed decides nothing."""
    unused.FEWEST_FRAMES = unused._ENOUGH_FRAMES = 15
    unused._LONGEST_WATCH_MS, job._ROUGHNESS = 1e9, 0
    job._Inquiry.matters = lambda _, finding: finding.kind == "unused"
    engine.load_scene(Wasteful)


async def load_awkward(engine):
    engine.load_scene(Awkward)


async def pass_for_software(engine, software):
    device = engine.running.device
    device.adapter = dataclasses.replace(device.adapter, software=software)


async def run_check(engine, name):
    await conformance.run_check(name, SceneExecutor(engine.running, 0))


async def read(device, resource):
    texture = isinstance(resource, Texture)
    row = -(-resource.width * 4 // 256) * 256 if texture else 0
    size = row * resource.height if texture else resource.size
    usage = BufferUsage.MAP_READ | BufferUsage.COPY_DST
    buffer = device.createBuffer(to_js({"size": size, "usage": usage}))
    encoder = device.createCommandEncoder()
    if texture:
        ends = [{"texture": resource}, {"buffer": buffer, "bytesPerRow": row}]
        encoder.copyTextureToBuffer(*to_js([*ends, [resource.width, resource.height]]))
    else:
        encoder.copyBufferToBuffer(resource, 0, buffer, 0, size)
    device.queue.submit(to_js([encoder.finish()]))
    await buffer.mapAsync(1)
    data = mapped_bytes(buffer, size)
    buffer.destroy()
    return data


async def state(engine):
    """A digest of each buffer and 8-bit texture of any scene that the GPU can write."""
    digests = []
    for resource in engine.running.device.resources:
        if isinstance(resource, Texture):
            readable = resource.format == COLOUR and resource.sampleCount == 1
        else:
            readable = resource.usage & BufferUsage.COPY_SRC
        if readable:
            digests.append(
                hashlib.sha1(await read(engine.running.device.raw, resource)).hexdigest()
            )
    return digests


async def take_seen(engine):
    """What the shaders saw since the last call, and the count that the scene holds."""
    device, scene = engine.running.device.raw, engine.running.scene
    not_lowest, highest, stray, pixels = struct.unpack("<4I", await read(device, scene.seen))
    engine.running.device.queue.writeBuffer(scene.seen, 0, bytes(16))
    (count,) = struct.unpack("<I", await read(device, scene.count))
    lowest = ~not_lowest & 0xFFFFFFFF
    return {"range": [lowest, highest], "stray": stray, "pixels": pixels, "count": count}
