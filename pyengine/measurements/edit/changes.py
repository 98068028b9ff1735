"""What an edited shader changes in the textures and buffers that its passes write."""

import math
from collections.abc import Mapping, Sequence

from pyengine.capture.pictures import Picture
from pyengine.measurements.edit.saved import Output
from pyengine.replay.frame import Resource
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.picture import shrunk, take_picture
from pyengine.replay.proof.verify import DifferenceCount, count_differences, extent, resource_name
from pyengine.replay.rewrites.outputs import compared, targets_drawn
from pyengine.replay.trial import Trial

_DIMMED = bytes(value // 3 for value in range(256))


async def changes(
    frame: FrozenFrame, edited: Mapping[int, Trial], side: int | None
) -> tuple[tuple[Output, ...], Picture | None]:
    """Returns how each output differs after the last edited pass, and a picture of the first."""
    resources, drawn_by = frame.recorded.resources, targets_drawn(frame, edited)
    async with compared(frame, edited) as (counts_by_handle, twins, layouts):
        outputs = {
            handle: _output(resources[handle], counts_by_handle[handle])
            for handle in counts_by_handle
        }
        # A new NaN matters most, and a changed colour says more than a changed depth.
        order = sorted(
            outputs,
            key=lambda h: (
                not outputs[h].not_finite,
                not outputs[h].changed,
                "depth" in resources[h].format or resources[h].samples > 1,
                -outputs[h].changed_pct,
            ),
        )
        if not (order and side):
            return tuple(outputs[handle] for handle in order), None
        first = order[0]
        size = _picture_size(resources[first], side)
        cells = (await count_differences(frame, {first: twins[first]}, layouts, size))[first].cells
    backdrop = bytes(3 * math.prod(size))
    if first in drawn_by and (targets := frame.targets(drawn_by[first])):
        with frame.at(drawn_by[first]) as whole:
            seen = await take_picture(frame, whole, targets, side)
        backdrop = seen.rgb() if (seen.width, seen.height) == size else backdrop
    picture = Picture.of(*size, _painted(backdrop, cells))
    return tuple(outputs[handle] for handle in order), picture


def _output(resource: Resource, found: DifferenceCount) -> Output:
    largest = found.largest if math.isfinite(found.largest) else None
    name = resource_name(resource)
    return Output(name, found.differing, *extent(resource), largest, found.not_finite)


def _picture_size(resource: Resource, side: int) -> tuple[int, int]:
    """Returns the size of a resource's picture. A buffer's words run in rows."""
    if resource.format:
        return shrunk(resource, side)
    words = max(1, resource.width // 4)
    width = min(side, math.isqrt(words - 1) + 1)
    return width, min(side, -(-words // width))


def _painted(backdrop: bytes, cells: Sequence[float]) -> bytes:
    """Returns the picture of a difference.

    It is dim grey where nothing changed, and goes from red to yellow as the change grows.
    """
    pixels = bytearray(backdrop)
    pixels[0::3] = pixels[1::3] = pixels[2::3] = backdrop[1::3].translate(_DIMMED)
    largest = max((cell for cell in cells if cell < math.inf), default=0)
    for at, cell in enumerate(cells):
        if cell:
            pixels[3 * at : 3 * at + 3] = 255, 40 + int(215 * min(1, cell / (largest or 1))), 40
    return bytes(pixels)
