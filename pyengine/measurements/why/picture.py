"""Takes a picture of the frozen frame, and finds each costly object in it.

An object's pixels are those that change when the frame is replayed without its draws. That holds
through any later passes, which may flip, scale or cover what the object drew.
"""

import operator
from collections.abc import Mapping, Sequence

from pyengine.capture.pictures import Mask, Picture
from pyengine.measurements.why.saved import FramePicture
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.picture import take_picture
from pyengine.replay.rows import as_ranges
from pyengine.replay.session import ReplaySession
from pyengine.replay.timer import now_ms

#: By the index of a pass, some of its draws.
Draws = Mapping[int, Sequence[int]]

#: Each object takes one more frame, and no further one is begun after this time.
_MOST_OBJECTS, _MOST_MS = 8, 2500
#: Of 255. A smaller change, such as the far edge of a glow, does not count.
_LEAST_CHANGE = 10
_IS_CHANGED = bytes(change >= _LEAST_CHANGE for change in range(256))
#: If this share of the pixels changes from one replay to the next, no object can be told by them.
_MOST_UNSTEADY = 0.001


async def frame_picture(
    session: ReplaySession, objects: Mapping[str, Draws], side: int
) -> FramePicture | None:
    """Returns the frame's picture with the pixels of the first objects, or None if it draws none.

    An object that has no draws in `objects`, or only in shadow maps, is looked for by its name.
    """
    frame, colour = session.frame, _colour_passes(session.frame)
    if not colour:
        return None
    session.announce("taking a picture of the frame")
    last, end_ms = colour[-1], now_ms() + _MOST_MS
    whole = await _without(frame, last, {}, side)
    if objects and not session.quality.verified:
        unsteady = _changed(whole, await _without(frame, last, {}, side))
        objects = {} if sum(unsteady) > _MOST_UNSTEADY * len(unsteady) else objects
    masks: dict[str, Mask] = {}
    for name, known in objects.items():
        if len(masks) == _MOST_OBJECTS or (masks and now_ms() > end_ms):
            break
        draws = {at: known[at] for at in colour if at in known} or _named(frame, colour, name)
        if draws:
            changed = _changed(whole, await _without(frame, last, draws, side))
            masks[name] = Mask.of(whole.width, whole.height, changed)
    return FramePicture(whole, masks)


def _colour_passes(frame: FrozenFrame) -> list[int]:
    """Returns the passes that draw colours, up to the last one on the largest canvas."""
    canvas_pixels = {
        index: max((a.width * a.height for a in info.attachments if a.canvas), default=0)
        for index, info in enumerate(frame.passes)
        if (targets := frame.targets(index)) and any(targets.descriptor["colorAttachments"])
    }
    last = max(reversed(canvas_pixels), key=canvas_pixels.__getitem__, default=-1)
    return [index for index in canvas_pixels if index <= last]


def _named(frame: FrozenFrame, passes: Sequence[int], name: str) -> Draws:
    found = {
        index: [
            at for at, each in enumerate(frame.facts(index)) if name in (each.object, each.stem)
        ]
        for index in passes
    }
    return {index: draws for index, draws in found.items() if draws}


async def _without(frame: FrozenFrame, last: int, draws: Draws, side: int) -> Picture:
    kept = {
        index: as_ranges(set(range(len(frame.facts(index)))) - set(left_out))
        for index, left_out in draws.items()
    }
    targets = frame.targets(last)
    assert targets
    with frame.at(last, only=kept) as whole:
        return await take_picture(frame, whole, targets, side, kept.get(last))


def _changed(one: Picture, other: Picture) -> bytes:
    """Returns a byte for each pixel: 1 if any of its channels differs. The engine has no NumPy."""
    channels = bytes(map(abs, map(operator.sub, one.rgb(), other.rgb()))).translate(_IS_CHANGED)
    red, green, blue = (int.from_bytes(channels[at::3]) for at in range(3))
    return (red | green | blue).to_bytes(one.width * one.height)
