"""What the views of a tile trace derive from it: a timeline's layout, bit counts and sums."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyengine.capture.estimate import Estimate
from pyengine.capture.pictures import LayerMap
from pyengine.measurements.tiles.saved import MAX_GRID_SIDE, Bin, Grid, StageType, Surface

# One bin in 40 clears its interval by chance, and seldom by as much again.
_LEAST_SCALE_MARGINS = 4


@dataclass(frozen=True, slots=True)
class PlacedStage:
    """A stage or a bin, with its place on the timeline."""

    type: StageType
    time: Estimate | None
    start_ms: float
    end_ms: float
    #: For Render, the bin's place in its grid.
    bin: int | None = None


@dataclass(frozen=True, slots=True)
class PlacedSurface:
    """A surface and its stages, with their place on the timeline."""

    surface: Surface
    grid: Grid | None
    #: The unsplit pass, from the same rounds as the grid if there is one.
    duration: Estimate | None
    start_ms: float
    end_ms: float
    stages: tuple[PlacedStage, ...]


def lay_out(surfaces: Sequence[Surface], max_side: int = MAX_GRID_SIDE) -> list[PlacedSurface]:
    """Places the replayed times end to end, with each surface's finest grid within `max_side`.

    The positions are not timestamps: a GPU overlaps stages, and chooses its own order of bins.
    """
    placed = []
    start_ms = 0.0
    for surface in surfaces:
        fitting = [grid for grid in surface.grids if max(grid.columns, grid.rows) <= max_side]
        grid = next(reversed(fitting or surface.grids[:1]), None)
        parts: list[tuple[StageType, Estimate | None, int | None]]
        parts = [(stage.type, stage.time, None) for stage in surface.stages]
        parts += [(StageType.RENDER, b.time, i) for i, b in enumerate(grid.bins if grid else ())]
        stages, at_ms = [], start_ms
        for stage, time, index in sorted(parts, key=lambda part: list(StageType).index(part[0])):
            # Bins that are each in the noise still add up to a time, so they keep their room.
            length_ms = (
                max(0, time.mean_ms) if time and (time.above_noise or index is not None) else 0
            )
            stages.append(PlacedStage(stage, time, at_ms, at_ms + length_ms, index))
            at_ms += length_ms
        duration = grid.unsplit if grid else surface.alone
        end_ms = max(at_ms, start_ms + (duration.mean_ms if duration else 0))
        placed.append(PlacedSurface(surface, grid, duration, start_ms, end_ms, tuple(stages)))
        start_ms = end_ms
    return placed


def bits(surface: Surface) -> tuple[int, int, int]:
    """Returns the bits of colour, depth and stencil in one sample, over all the targets."""
    formats = [attachment.format for attachment in surface.attachments]
    # "rg11b10ufloat" is two channels of 11 bits and one of 10.
    channels = [found for f in formats for found in re.findall(r"([rgba]+)(\d{1,2})", f)]
    depth, stencil = (
        sum(int(count) for f in formats for count in re.findall(aspect + r"(\d{1,2})", f))
        for aspect in ("depth", "stencil")
    )
    return sum(len(names) * int(count) for names, count in channels), depth, stencil


def layer_counts(layers: LayerMap) -> NDArray[np.uint16]:
    """Returns each pixel's layers, by row from the top. Raises `DecodeError`."""
    return np.frombuffer(layers.counts(), "<u2").reshape(layers.height, layers.width)


def heat_ms(bin: Bin) -> float:
    """Returns the time that a bin is painted as: 0 if it cannot be told from noise."""
    return bin.time.mean_ms if bin.time and bin.time.above_noise else 0


def hottest_ms(grid: Grid) -> float:
    """Returns the top of the heat scale, which starts at 0. Noise alone does not reach it."""
    margins = [bin.time.margin_ms for bin in grid.bins if bin.time]
    return max(_LEAST_SCALE_MARGINS * statistics.median(margins or [0]), *map(heat_ms, grid.bins))


def sum_over_unsplit(grid: Grid) -> float | None:
    """Returns the bins plus the fixed cost, over the unsplit pass. 1 is a perfect match."""
    if not (grid.total and grid.unsplit and grid.unsplit.above_noise):
        return None
    return grid.total.mean_ms / grid.unsplit.mean_ms
