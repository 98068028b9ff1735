"""What an edited shader changes in the textures and buffers that its passes write."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from pyengine.capture.pictures import Picture
from pyengine.measurements.edit.saved import Output
from pyengine.replay.frame import Resource
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.picture import shrunk, take_picture
from pyengine.replay.snapshot import Snapshot
from pyengine.replay.trial import Trial
from pyengine.replay.variant import parsed
from pyengine.replay.verify import DifferenceCount, count_differences, extent, resource_name
from pyengine.shader.bindings import storage_buffers
from pyengine.shader.memory_layout import RAW_WORDS, Layout, layout_of
from pyengine.shader.tokens import WgslError

_DIMMED = bytes(value // 3 for value in range(256))


async def changes(
    frame: FrozenFrame, edited: Mapping[int, Trial], side: int | None
) -> tuple[tuple[Output, ...], Picture | None]:
    """Returns how each output differs after the last edited pass, and a picture of the first."""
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
    command_lists = frame.command_lists[: frame.place(max(edited)) + 1]
    swaps = {frame.place(index): trial for index, trial in edited.items()}
    with contextlib.closing(Snapshot(executor, written)) as before:
        executor.seek([*command_lists, before.saving])
        executor.seek([swaps.get(place, commands) for place, commands in enumerate(command_lists)])
        counts_by_handle = await count_differences(frame, before.twins)
        buffers = {
            handle: twin
            for handle, twin in before.twins.items()
            if counts_by_handle[handle].differing and not resources[handle].format
        }
        layouts = await _layouts(frame, edited, buffers) if buffers else {}
        counts_by_handle |= await count_differences(frame, buffers, layouts)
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
        cells = (await count_differences(frame, {first: before.twins[first]}, layouts, size))[
            first
        ].cells
    backdrop = bytes(3 * math.prod(size))
    if first in drawn_by and (targets := frame.targets(drawn_by[first])):
        with frame.at(drawn_by[first]) as whole:
            seen = await take_picture(frame, whole, targets, side)
        backdrop = seen.rgb() if (seen.width, seen.height) == size else backdrop
    picture = Picture.of(*size, _painted(backdrop, cells))
    return tuple(outputs[handle] for handle in order), picture


async def _layouts(
    frame: FrozenFrame, indices: Iterable[int], buffers: Container[int]
) -> dict[int, dict[int, Layout]]:
    """Returns, by buffer and offset, the types that these passes' shaders declare for it."""
    found: defaultdict[int, dict[int, Layout]] = defaultdict(dict)
    for index in indices:
        bound = await frame.pipelines.bound_buffers(frame.command_lists[frame.place(index)])
        for part in (each for each in bound if each.handle in buffers):
            original, parts = await frame.pipelines.read(part.pipeline), found[part.handle]
            for stage, shader in original.shaders.items():
                try:
                    used = storage_buffers(parsed(shader.code), stage, original.entry_point(stage))
                except WgslError:
                    continue
                variable = used.get(part.place)
                if variable and (variable.access == "read_write" or part.offset not in parts):
                    layout = layout_of(variable)
                    parts[part.offset] = RAW_WORDS if part.dynamic and layout.is_mixed else layout
    return found


def _output(resource: Resource, found: DifferenceCount) -> Output:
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
