"""The sizes at which a frame really draws, whatever the window's."""

from typing import NamedTuple

from pyengine.analysis.summary import Level


class TargetSize(NamedTuple):
    """A size in pixels at which passes draw, and whether it is a canvas's."""

    width: int
    height: int
    canvas: bool


def target_sizes(level: Level) -> list[TargetSize]:
    """Returns each size drawn at: the canvas's (or the last pass's), then the largest."""
    drawn = [each for item in level.passes for each in item.info.attachments if each.width]
    canvases = {(each.width, each.height) for each in drawn if each.canvas}
    leading = canvases or {(each.width, each.height) for each in drawn[-1:]}
    sizes = {(each.width, each.height) for each in drawn}
    ordered = sorted(sizes, key=lambda size: (size not in leading, -size[0] * size[1], size))
    return [TargetSize(*size, size in canvases) for size in ordered]
