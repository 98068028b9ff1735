"""What is selected in the Tiles tab."""

from dataclasses import dataclass

from pyengine.measurements.tiles.layout import PlacedStage, PlacedSurface
from pyengine.measurements.tiles.saved import StageType


@dataclass(frozen=True, slots=True)
class Selection:
    """A surface, one of its bins, or one of its stages. A Render stage has a bin too."""

    #: The surface's place in the trace.
    surface: int
    bin: int | None = None
    stage: StageType | None = None

    def part_of(self, placed: PlacedSurface) -> PlacedStage | None:
        """Returns where on the timeline the bin or the stage lies."""
        wanted = (self.stage or StageType.RENDER, self.bin)
        return next((part for part in placed.stages if (part.type, part.bin) == wanted), None)
