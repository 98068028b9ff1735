"""The options of `tiles`."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from pyengine.capture.pictures import check_sides
from pyengine.measurements.options import PICTURE_SIDE, Flag, PassName, ReplayOptions, Seconds
from pyengine.measurements.tiles.saved import MAX_GRID_SIDE


@dataclass(frozen=True, slots=True)
class TilesOptions(ReplayOptions):
    """Which passes to split, and how finely."""

    OUTPUT_HELP = "A .png heatmap, an .html report or a .gpulens file."

    pass_name: PassName = None
    grid: Annotated[
        tuple[int, int],
        Flag("Columns and rows of tiles.", "CxR", pair=("columns and rows", MAX_GRID_SIDE)),
    ] = (4, 4)
    seconds: Seconds = None
    picture_side: int = PICTURE_SIDE
    #: Whether progress carries the result so far, pictures and all.
    previews: bool = True
    #: Whether to count each pixel's fragments too, which compiles a variant of every pipeline.
    overdraw: bool = False

    def __post_init__(self) -> None:
        if not all(1 <= side <= MAX_GRID_SIDE for side in self.grid):
            raise ValueError(f"a grid has from 1 to {MAX_GRID_SIDE} columns and rows")
        check_sides(self.picture_side)

    def for_output(self, picture_side: int | None) -> Self:
        """Returns options with no previews. A trace always has its pictures."""
        return replace(self, picture_side=picture_side or self.picture_side, previews=False)
