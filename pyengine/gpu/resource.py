"""What a buffer or a texture takes in memory, and a draw in triangles, from their descriptors."""

import math
from dataclasses import dataclass

from pyengine.gpu.formats import FORMATS, Block

QUERY_BYTES = 8


@dataclass(frozen=True, slots=True)
class Resource:
    """A texture, or with no `format` a buffer of `width` bytes."""

    label: str
    usage: int
    width: int
    height: int = 1
    layers: int = 1
    format: str = ""
    levels: int = 1
    samples: int = 1
    dimension: str = "2d"

    @property
    def block(self) -> Block:
        """The format's block of texels. A buffer or an unknown format has one of 1 byte."""
        return FORMATS.get(self.format, Block(1, 1, 1))

    @property
    def size_bytes(self) -> int:
        """The bytes of every mip level, layer and sample."""
        texels = sum(math.prod(self.size(level)) for level in range(self.levels)) * self.samples
        return texels * self.block.size_bytes // (self.block.width * self.block.height)

    def size(self, level: int) -> list[int]:
        """Returns a mip level's width, height and layers, rounded up to whole blocks."""
        layers = self.layers >> (level if self.dimension == "3d" else 0)
        sides = (self.width >> level, self.height >> level, layers)
        steps = (self.block.width, self.block.height, 1)
        return [-(-max(1, side) // step) * step for side, step in zip(sides, steps, strict=True)]


def triangles_in(topology: str, count: int) -> int:
    """Returns the triangles that `count` vertices make. Points and lines make none."""
    return {"triangle-list": count // 3, "triangle-strip": max(0, count - 2)}.get(topology, 0)
