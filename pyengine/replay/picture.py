"""Reads back what a render pass draws, whatever its target's format."""

import contextlib
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyengine.capture.tiles import Picture
from pyengine.gpu.bridge import Js, mapped_bytes, to_js
from pyengine.gpu.flags import BufferUsage, MapMode, TextureUsage
from pyengine.gpu.texture import View
from pyengine.replay.targets import STORES, Targets
from pyengine.replay.trial import Trial, make_calls

_RANGE_BYTES = 8
_WORKGROUP_SIDE = 8


async def take_picture(device: Js, whole: Trial, targets: Targets, max_side: int) -> Picture:
    """Of the first colour target, or of the depth if there is none."""
    attachment = next(iter(targets))
    resolved = attachment.get("resolveTarget")
    view: View = resolved or attachment["view"]
    layer = view.descriptor.get("baseArrayLayer", 0) + attachment.get("depthSlice", 0)
    scale = min(1, max_side / max(view.width, view.height))
    width, height = (max(1, round(side * scale)) for side in (view.width, view.height))
    size = 4 * width * height
    with contextlib.ExitStack() as cleanup:

        def own(method: str, **descriptor: Any) -> Js:
            made = getattr(device, method)(to_js(descriptor))
            cleanup.callback(made.destroy)
            return made

        # The target itself may not be readable by a shader.
        copy = own(
            "createTexture",
            size=[view.width, view.height],
            format=view.texture.format,
            sampleCount=view.samples,
            usage=TextureUsage.COPY_DST
            | TextureUsage.TEXTURE_BINDING
            | TextureUsage.RENDER_ATTACHMENT,
        )
        usage = BufferUsage.STORAGE | BufferUsage.COPY_SRC
        output = own("createBuffer", size=_RANGE_BYTES + size, usage=usage)
        readback = own("createBuffer", size=size, usage=BufferUsage.MAP_READ | BufferUsage.COPY_DST)
        shape = own("createBuffer", size=8, usage=BufferUsage.UNIFORM | BufferUsage.COPY_DST)
        device.queue.writeBuffer(shape, 0, to_js(struct.pack("<2I", width, height)))

        encoder = device.createCommandEncoder()
        make_calls(encoder, whole.restoring)
        kept = targets.swapped(STORES, "discard", "store")
        replace(whole, descriptor=kept.descriptor()).encode(encoder)
        level = view.descriptor.get("baseMipLevel", 0)
        source = {"texture": view.texture, "mipLevel": level, "origin": [0, 0, layer]}
        encoder.copyTextureToTexture(*to_js([source, {"texture": copy}, [view.width, view.height]]))
        _shrink(device, encoder, copy, [output, shape], (width, height))
        encoder.copyBufferToBuffer(output, _RANGE_BYTES, readback, 0, size)
        device.queue.submit(to_js([encoder.finish()]))
        await readback.mapAsync(MapMode.READ, 0, size)
        pixels = bytearray(mapped_bytes(readback, size))
    del pixels[3::4]
    return Picture.of(width, height, bytes(pixels))


def _shrink(device: Js, encoder: Js, texture: Js, buffers: list[Js], size: tuple[int, int]) -> None:
    format: str = texture.format
    depth = format.startswith("depth")
    unsigned = format.endswith("uint") or format == "stencil8"
    scalar = "u32" if unsigned else "i32" if format.endswith("sint") else "f32"
    kind = "texture_multisampled_2d" if texture.sampleCount > 1 else "texture_2d"
    linear = not depth and format.endswith(("float", "srgb"))
    code = (
        f"alias Source = {kind}<{scalar}>;\n"
        f"const ENCODE = {str(linear).lower()};\n"
        f"const STRETCH = {str(depth or scalar != 'f32').lower()};\n"
    ) + Path(__file__).with_name("picture.wgsl").read_text(encoding="utf-8")
    module = device.createShaderModule(to_js({"label": "GPU Lens picture", "code": code}))
    pipeline = device.createComputePipeline(
        to_js({"layout": "auto", "compute": {"module": module}})
    )
    view = texture.createView(to_js({"aspect": "depth-only" if depth else "all"}))
    resources = [view, *({"buffer": buffer} for buffer in buffers)]
    entries = [{"binding": index, "resource": item} for index, item in enumerate(resources)]
    group = device.createBindGroup(
        to_js({"layout": pipeline.getBindGroupLayout(0), "entries": entries})
    )
    shrink = encoder.beginComputePass()
    shrink.setPipeline(pipeline)
    shrink.setBindGroup(0, group)
    # The first run finds the range of values, and the second uses it.
    for _ in range(2):
        shrink.dispatchWorkgroups(*(-(-side // _WORKGROUP_SIDE) for side in size))
    shrink.end()
