"""Reads back what a render pass draws, whatever its target's format, and which draw drew what."""

import contextlib
import struct
from array import array
from collections.abc import Sequence

from pyengine.capture.pictures import Owners, Picture
from pyengine.replay.executor import CommandList
from pyengine.replay.frame import QUEUE, Ref, Resource
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.program import aspects, covering, texture_type
from pyengine.replay.slices import Slicer
from pyengine.replay.targets import Targets
from pyengine.replay.trial import Trial

# The shader's `Output` begins with the picture's size and the range of its values.
_HEAD_BYTES = 16
_SLICES_PER_SUBMIT = 64


async def take_picture(
    frame: FrozenFrame,
    whole: Trial,
    targets: Targets,
    side: int,
    only: Sequence[range] | None = None,
) -> Picture:
    """Returns a picture of a pass's first colour target, or of its depth if it has none.

    With `only`, the pass makes no other draws than those.
    """
    assert whole.outline
    with contextlib.closing(Slicer(frame.executor, whole, targets)) as slicer:
        texture, shape = slicer.textures[0]
        aspect = aspects(shape.format)[0]
        width, height = shrunk(shape, side)
        output = _sized(frame, _HEAD_BYTES + 4 * width * height, width, height)
        source = texture_type(shape, aspect)
        linear = aspect == "all" and shape.format.endswith(("float", "srgb"))
        stretched = aspect != "all" or "f32" not in source
        shrink = frame.programs.dispatch(
            "picture.wgsl",
            [frame.programs.view(texture, aspect), {"buffer": output}],
            *covering(width, height),
            prelude=f"alias Source = {source};\nconst ENCODE = {linear:d} == 1;\n"
            f"const STRETCH = {stretched:d} == 1;\n",
        )
        opening, draws = slicer.cut([[range(len(whole.outline.draws))] if only is None else only])
        # The first shrink finds the range of values, and the second uses it.
        frame.executor.run([*filter(None, [opening.restoring]), opening, draws, shrink, shrink])
        pixels = bytearray(await frame.programs.fetch(output, 4 * width * height, _HEAD_BYTES))
    del pixels[3::4]
    return Picture.of(width, height, bytes(pixels))


async def find_owners(
    frame: FrozenFrame, whole: Trial, targets: Targets, side: int, slices: Sequence[Sequence[range]]
) -> Owners:
    """Returns, for each pixel, the last slice that changed the first or the last target."""
    programs = frame.programs
    with contextlib.closing(Slicer(frame.executor, whole, targets)) as slicer:
        ends = [(t, s, aspects(s.format)[0]) for t, s in (slicer.textures[0], slicer.textures[-1])]
        width, height = shrunk(ends[0][1], side)
        size = 4 * width * height
        output, seen = _sized(frame, _HEAD_BYTES + size, width, height), programs.storage(size)
        first, last = (texture_type(shape, aspect) for _, shape, aspect in ends)
        look = programs.dispatch(
            "owners.wgsl",
            [
                *(programs.view(t, aspect) for t, _, aspect in ends),
                {"buffer": output},
                {"buffer": seen},
            ],
            *covering(width, height),
            prelude=f"alias First = {first};\nalias Last = {last};\n",
        )
        trials = slicer.cut(slices)
        for start in range(0, len(trials), _SLICES_PER_SUBMIT):
            batch = trials[start : start + _SLICES_PER_SUBMIT]
            frame.executor.run([s for t in batch for s in (t.restoring, t, look) if s])
        halves = array("H", await programs.fetch(output, size, _HEAD_BYTES))
        frame.executor.destroy(seen)
    spans = tuple(tuple((indices.start, indices.stop) for indices in ranges) for ranges in slices)
    return Owners.of(width, height, halves[::2].tobytes(), spans)


def shrunk(texture: Resource, side: int) -> tuple[int, int]:
    """Returns a texture's width and height, scaled down so that neither exceeds `side`."""
    scale = min(1, side / max(texture.width, texture.height))
    return max(1, round(texture.width * scale)), max(1, round(texture.height * scale))


def _sized(frame: FrozenFrame, size: int, width: int, height: int) -> Ref:
    """A storage buffer that begins with a picture's size."""
    buffer = frame.programs.storage(size)
    write = ("writeBuffer", (buffer, 0, struct.pack("<2I", width, height)))
    frame.executor.run([CommandList(QUEUE, [write])])
    return buffer
