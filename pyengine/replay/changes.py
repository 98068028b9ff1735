"""What an edited shader changes in the textures and buffers that its passes write."""

import contextlib
import math
from collections.abc import Mapping, Sequence

from pyengine.capture.lines import Output
from pyengine.capture.pictures import Picture
from pyengine.replay.frame import Resource
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.picture import shrunk, take_picture
from pyengine.replay.shaders import Use
from pyengine.replay.snapshot import Snapshot
from pyengine.replay.trial import Trial
from pyengine.replay.verify import Tally, extent, resource_name, tally
from pyengine.shader.bindings import written_scalar

_DIMMED = bytes(value // 3 for value in range(256))


async def changes(
    frame: FrozenFrame, edited: Mapping[int, Trial], uses: Sequence[Use], side: int | None
) -> tuple[tuple[Output, ...], Picture | None]:
    """As they are after the last of the edited passes. The picture is of the first."""
    executor, resources = frame.executor, frame.recorded.resources
    drawn_by = {
        frame.recorded.views[attachment[member].handle].texture: index
        for index in edited
        for attachment in frame.targets(index) or ()
        for member in ("resolveTarget", "view")
        if member in attachment
    }
    stored = [handle for index in edited for handle in frame.steps[index].storage]
    written = {handle: resources[handle] for handle in (*drawn_by, *stored)}
    scripts = frame.scripts[: frame.place(max(edited)) + 1]
    swaps = {frame.place(index): trial for index, trial in edited.items()}
    word = written_scalar(uses[0].code)
    with contextlib.closing(Snapshot(executor, written)) as before:
        executor.seek([*scripts, before.saving])
        executor.seek([swaps.get(place, script) for place, script in enumerate(scripts)])
        tallies = await tally(frame, before.twins, word)
        outputs = {handle: _output(resources[handle], tallies[handle]) for handle in tallies}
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
        cells = (await tally(frame, {first: before.twins[first]}, word, size))[first].cells
    backdrop = bytes(3 * math.prod(size))
    if first in drawn_by and (targets := frame.targets(drawn_by[first])):
        with frame.at(drawn_by[first]) as whole:
            seen = await take_picture(frame, whole, targets, side)
        backdrop = seen.rgb() if (seen.width, seen.height) == size else backdrop
    picture = Picture.of(*size, _painted(backdrop, cells))
    return tuple(outputs[handle] for handle in order), picture


def _output(resource: Resource, found: Tally) -> Output:
    largest = found.largest if math.isfinite(found.largest) else None
    name = resource_name(resource)
    return Output(name, found.differing, *extent(resource), largest, found.not_finite)


def _picture_size(resource: Resource, side: int) -> tuple[int, int]:
    """A buffer's words run in rows."""
    if resource.format:
        return shrunk(resource, side)
    words = max(1, resource.width // 4)
    width = min(side, math.isqrt(words - 1) + 1)
    return width, min(side, -(-words // width))


def _painted(backdrop: bytes, cells: Sequence[float]) -> bytes:
    """Dim grey where nothing changed, and from red to yellow as the change grows."""
    pixels = bytearray(backdrop)
    pixels[0::3] = pixels[1::3] = pixels[2::3] = backdrop[1::3].translate(_DIMMED)
    largest = max((cell for cell in cells if cell < math.inf), default=0)
    for at, cell in enumerate(cells):
        if cell:
            pixels[3 * at : 3 * at + 3] = 255, 40 + int(215 * min(1, cell / (largest or 1))), 40
    return bytes(pixels)
