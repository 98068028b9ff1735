"""The options of `draws`."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated, Any, Self

from pyengine.capture.pictures import check_sides
from pyengine.measurements.options import PICTURE_SIDE, Flag, PassName, ReplayOptions, Seconds


class By(StrEnum):
    """What one row of a pass is."""

    DRAW = "draw"
    GROUP = "group"


@dataclass(frozen=True, slots=True)
class DrawsOptions(ReplayOptions):
    """Which passes to time, and how to list their draws."""

    OUTPUT_HELP = "A .png of the costliest draws, an .html report, or a capture."

    pass_name: PassName = None
    seconds: Seconds = None
    #: None takes no pictures.
    picture_side: int | None = PICTURE_SIDE
    by: Annotated[
        By | None,
        Flag(
            "Rows in draw order, or groups that share pipeline and geometry, costliest first. "
            "By default, groups for a pass of over 100 draws."
        ),
    ] = None

    def __post_init__(self) -> None:
        check_sides(1 if self.picture_side is None else self.picture_side)

    def for_output(self, picture_side: int | None) -> Self:
        """Returns options that take pictures of that size, or none."""
        return replace(self, picture_side=picture_side)

    def view(self) -> dict[str, Any]:
        """Returns the choice between draws and groups."""
        return {"by": self.by}
