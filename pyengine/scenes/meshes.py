"""Solids of revolution, which are all the geometry that the demo scenes need."""

import math
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pyengine import BufferUsage, Draw
from pyengine.gpu.bridge import Js
from pyengine.scenes.kit import DemoScene, depth_test

#: Pairs of radius and height, from the bottom up, with the outside on the right.
Profile = Sequence[tuple[float, float]]

#: Position at location 0, and normal at location 1.
VERTEX_LAYOUT = {
    "arrayStride": 24,
    "attributes": [{"shaderLocation": n, "offset": 12 * n, "format": "float32x3"} for n in (0, 1)],
}
#: What a pipeline needs to draw the shapes.
SOLID: dict[str, Any] = {
    "buffers": [VERTEX_LAYOUT],
    "primitive": {"cullMode": "back"},
    "depthStencil": depth_test(),
}
_FLOATS_PER_VERTEX = 6


@dataclass(frozen=True)
class Lathe:
    """A profile revolved around the y axis."""

    profile: Profile
    sides: int
    #: Shade the profile as a curve, not as straight pieces.
    curved: bool = False
    #: Shade each side flat.
    faceted: bool = False


def sphere(sides: int) -> Lathe:
    """Returns a smooth sphere of radius 1."""
    rows = sides // 2
    angles = [math.pi * row / rows for row in range(rows + 1)]
    return Lathe([(round(math.sin(a), 6), -math.cos(a)) for a in angles], sides, curved=True)


def torus(thickness: float, sides: int, rows: int) -> Lathe:
    """Returns a smooth ring of radius 1, whose tube has the radius `thickness`."""
    angles = [math.tau * row / rows for row in range(rows + 1)]
    profile = [(1 - thickness * math.cos(a), -thickness * math.sin(a)) for a in angles]
    return Lathe(profile, sides, curved=True)


class Meshes:
    """Named shapes in one vertex buffer and one index buffer."""

    def __init__(self, scene: DemoScene, shapes: Mapping[str, Lathe]) -> None:
        vertices, indices = array("f"), array("I")
        self._ranges = {}
        for name, shape in shapes.items():
            first = len(indices)
            _revolve(shape, vertices, indices)
            self._ranges[name] = first, len(indices) - first
        self._vertices = scene.buffer("vertices", BufferUsage.VERTEX, vertices.tobytes())
        self._indices = scene.buffer("indices", BufferUsage.INDEX, indices.tobytes())

    def draw(
        self, name: str, shape: str, pipeline: Js, group: Js, instances: int = 1, first: int = 0
    ) -> Draw:
        """A draw of `shape`, whose instances are numbered from `first`."""
        first_index, count = self._ranges[shape]
        return Draw(
            pipeline,
            count,
            name=name,
            instances=instances,
            first=first_index,
            first_instance=first,
            bind_groups=[group],
            vertex_buffers=[self._vertices],
            index_buffer=self._indices,
            index_format="uint32",
        )


def _revolve(shape: Lathe, vertices: "array[float]", indices: "array[int]") -> None:
    columns = _columns(shape)
    stride = 2 if shape.faceted else 1
    for strip in [shape.profile] if shape.curved else pairwise(shape.profile):
        for row, (radius, y) in enumerate(strip):
            below, above = strip[max(row - 1, 0)], strip[min(row + 1, len(strip) - 1)]
            length = math.dist(below, above)
            out, up = (above[1] - below[1]) / length, (below[0] - above[0]) / length
            start = len(vertices) // _FLOATS_PER_VERTEX
            for x, z, normal_x, normal_z in columns:
                vertices.extend((radius * x, y, radius * z, out * normal_x, up, out * normal_z))
            if row == 0:
                continue
            for top in range(start, start + shape.sides * stride, stride):
                bottom = top - len(columns)
                # A row on the axis is one point, so half of its triangles would have no area.
                if radius:
                    indices.extend((bottom, top + 1, top))
                if below[0]:
                    indices.extend((bottom, bottom + 1, top + 1))


def _columns(shape: Lathe) -> list[tuple[float, float, float, float]]:
    """The direction of each vertex around the axis, and of its normal."""
    if shape.faceted:
        turns = [(side + edge, side + 0.5) for side in range(shape.sides) for edge in (0, 1)]
    else:
        turns = [(side, side) for side in range(shape.sides + 1)]
    step = math.tau / shape.sides
    return [
        (math.sin(at * step), math.cos(at * step), math.sin(to * step), math.cos(to * step))
        for at, to in turns
    ]
