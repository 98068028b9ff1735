"""Splits a surface into bins, coarse to fine. A coarse bin is a block of whole base tiles."""

import itertools
from dataclasses import dataclass

from pyengine.replay.trial import Rectangle

# Base tiles along a bin's side.
_BLOCKS = (4, 2, 1)


@dataclass(frozen=True, slots=True)
class Split:
    """One way to divide a surface into bins."""

    columns: int
    rows: int
    #: Row by row: each bin, and how many base tiles it covers.
    bins: list[tuple[Rectangle, int]]


def splits(width: int, height: int, columns: int, rows: int) -> list[Split]:
    """Returns ever finer splits. Base tiles differ by a pixel at most, and none is empty."""
    columns, rows = min(columns, width), min(rows, height)
    found = []
    for block in _BLOCKS:
        across, down = _cuts(width, columns, block), _cuts(height, rows, block)
        bins = [((x, y, w, h), wide * high) for y, h, high in down for x, w, wide in across]
        if len(bins) > 1 or block == 1:
            found.append(Split(len(across), len(down), bins))
    return found


def _cuts(pixels: int, tiles: int, block: int) -> list[tuple[int, int, int]]:
    """The start, the length and the number of base tiles of each bin along one side."""
    return [
        (start := pixels * a // tiles, pixels * b // tiles - start, b - a)
        for a, b in itertools.pairwise([*range(0, tiles, block), tiles])
    ]
