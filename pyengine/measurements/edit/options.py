"""The options of `try`."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from pyengine.capture.pictures import check_sides
from pyengine.measurements.options import PICTURE_SIDE, Flag, ReplayOptions, Seconds


@dataclass(frozen=True, slots=True)
class TryOptions(ReplayOptions):
    """Which shader to replace, and with what."""

    OUTPUT_HELP = "A .png of what changed, an .html report, or a capture."

    #: The job gets the name alone, since the host has by then read the file into `code`.
    shader: Annotated[
        str,
        Flag("A shader, as `lines` names it, and the file to run in its place.", "NAME=FILE.wgsl"),
    ]
    code: str
    #: What messages call the code.
    file: str = "The edited shader"
    seconds: Seconds = None
    #: None takes no picture.
    picture_side: int | None = PICTURE_SIDE
    #: How long the GPU may take over one step with the edit, which may loop for ever.
    timeout_s: float = 30

    def __post_init__(self) -> None:
        check_sides(1 if self.picture_side is None else self.picture_side)

    def for_output(self, picture_side: int | None) -> Self:
        """Returns options that take a picture of that size, or none."""
        return replace(self, picture_side=picture_side)
