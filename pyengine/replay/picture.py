"""Reads back what a render pass draws, whatever its target's format."""

from dataclasses import replace

from pyengine.capture.tiles import Picture
from pyengine.gpu.flags import BufferUsage, TextureUsage
from pyengine.replay.executor import Executor, Script
from pyengine.replay.frame import ENCODER, Ref, Resource
from pyengine.replay.program import Program
from pyengine.replay.snapshot import create_like
from pyengine.replay.targets import STORES, Targets
from pyengine.replay.trial import Trial

_RANGE_BYTES = 8
_WORKGROUP_SIDE = 8


async def take_picture(
    executor: Executor, whole: Trial, targets: Targets, max_side: int
) -> Picture:
    """Of the first colour target, or of the depth if there is none."""
    attachment = next(iter(targets))
    view = targets.view(attachment, "resolveTarget" if "resolveTarget" in attachment else "view")
    texture = targets.frame.resources[view.texture]
    sides = texture.size(view.level)[:2]
    scale = min(1, max_side / max(sides))
    width, height = (max(1, round(side * scale)) for side in sides)
    size = 4 * width * height

    # The target itself may not be readable by a shader.
    shape = Resource("", 0, sides[0], sides[1], format=texture.format, samples=texture.samples)
    copy = create_like(executor, shape, TextureUsage.TEXTURE_BINDING)
    output = create_like(executor, Resource("", 0, _RANGE_BYTES + size), BufferUsage.STORAGE)
    usage = BufferUsage.MAP_READ | BufferUsage.COPY_DST
    readback = executor.create("createBuffer", {"size": size, "usage": usage})

    aspect = "depth-only" if texture.format.startswith("depth") else "all"
    bound = [executor.create("createView", {"aspect": aspect}, owner=copy), {"buffer": output}]
    program = Program(executor, "picture.wgsl", _prelude(texture, width, height))
    shrink = program.dispatch(bound, *(-(-side // _WORKGROUP_SIDE) for side in (width, height)))
    source = {"texture": Ref(view.texture), "mipLevel": view.level, "origin": [0, 0, view.layer]}
    executor.run(
        [
            *filter(None, [whole.restoring]),
            replace(whole, descriptor=targets.swapped(STORES, "discard", "store").descriptor),
            Script(ENCODER, [("copyTextureToTexture", (source, {"texture": copy}, sides))]),
            # The first run finds the range of values, and the second uses it.
            *[shrink] * 2,
            Script(ENCODER, [("copyBufferToBuffer", (output, _RANGE_BYTES, readback, 0, size))]),
        ]
    )
    pixels = bytearray((await executor.read(readback, size)).data)
    for made in (copy, output, readback):
        executor.destroy(made)
    del pixels[3::4]
    return Picture.of(width, height, bytes(pixels))


def _prelude(texture: Resource, width: int, height: int) -> str:
    format, depth = texture.format, texture.format.startswith("depth")
    unsigned = format.endswith("uint") or format == "stencil8"
    scalar = "u32" if unsigned else "i32" if format.endswith("sint") else "f32"
    kind = "texture_multisampled_2d" if texture.samples > 1 else "texture_2d"
    linear = not depth and format.endswith(("float", "srgb"))
    return (
        f"alias Source = {kind}<{scalar}>;\nconst SIZE = vec2u({width}, {height});\n"
        f"const ENCODE = {str(linear).lower()};\n"
        f"const STRETCH = {str(depth or scalar != 'f32').lower()};\n"
    )
