"""Which buffers and textures WebGPU refuses to create. It returns an object that takes no memory.

The browser's error does not say which object it is about, so this applies the specification's
rules to the descriptor. It leaves out which uses of a format need which feature.
"""

import math
import operator
from dataclasses import dataclass

from pyengine.gpu.flags import BufferUsage, TextureUsage
from pyengine.gpu.formats import FORMATS
from pyengine.gpu.resource import QUERY_BYTES, Resource

_MOST_QUERIES = 4096


@dataclass(frozen=True, slots=True)
class Limits:
    """A device's `maxBufferSize`, `maxTextureDimension1D` to `3D` and `maxTextureArrayLayers`."""

    buffer_bytes: float = math.inf
    side_1d: float = math.inf
    side_2d: float = math.inf
    side_3d: float = math.inf
    layers: float = math.inf
    #: 1 if it has the feature `texture-compression-unaligned`.
    unaligned_blocks: int = 1


def refuses(kind: str, resource: Resource, limits: Limits) -> bool:
    """Returns whether WebGPU would refuse to create this buffer, texture or query set."""
    if kind == "query set":
        return resource.width > _MOST_QUERIES * QUERY_BYTES
    if kind == "buffer":
        return not _buffer_is_valid(resource, limits)
    return kind == "texture" and not (
        _size_is_valid(resource, limits) and _usage_is_valid(resource)
    )


def _buffer_is_valid(buffer: Resource, limits: Limits) -> bool:
    usage = buffer.usage
    reads, writes = (
        BufferUsage.MAP_READ | BufferUsage.COPY_DST,
        BufferUsage.MAP_WRITE | BufferUsage.COPY_SRC,
    )
    return (
        usage != 0
        and buffer.width <= limits.buffer_bytes
        and not (usage & BufferUsage.MAP_READ and usage & ~reads)
        and not (usage & BufferUsage.MAP_WRITE and usage & ~writes)
    )


def _size_is_valid(texture: Resource, limits: Limits) -> bool:
    sides = texture.width, texture.height, texture.layers
    largest, mipmapped = {
        "1d": ((limits.side_1d, 1, 1), 1),
        "3d": ((limits.side_3d,) * 3, max(sides)),
    }.get(texture.dimension, ((limits.side_2d, limits.side_2d, limits.layers), max(sides[:2])))
    return (
        all(1 <= side <= limit for side, limit in zip(sides, largest, strict=True))
        and 1 <= texture.levels <= mipmapped.bit_length()
        and bool(limits.unaligned_blocks or not any(map(operator.mod, sides[:2], texture.block)))
    )


def _usage_is_valid(texture: Resource) -> bool:
    drawn_to = texture.usage & TextureUsage.RENDER_ATTACHMENT
    stored_to = texture.usage & TextureUsage.STORAGE_BINDING
    compressed = texture.format in FORMATS and texture.block.width > 1
    depth = texture.format.startswith(("depth", "stencil"))
    can_multisample = (
        texture.dimension == "2d" and texture.levels == 1 and drawn_to and not stored_to
    )
    return not (
        texture.usage == 0
        or texture.samples not in (1, 4)
        or (texture.samples > 1 and not can_multisample)
        or (
            drawn_to
            and (compressed or texture.dimension == "1d" or texture.format == "rgb9e5ufloat")
        )
        or (stored_to and (compressed or depth or texture.format.endswith("-srgb")))
        or (depth and texture.dimension != "2d")
    )
