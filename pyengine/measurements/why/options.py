"""The options of `why`."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from pyengine.measurements.options import Flag, ReplayOptions, Seconds

_PICTURE_SIDE = 800


@dataclass(frozen=True, slots=True)
class WhyOptions(ReplayOptions):
    """How long to experiment, and on which run."""

    OUTPUT_HELP = "An .html report, or a capture with the findings."
    FREEZES_USUAL_RUN = True
    CHECKS_UP = True
    HAS_MARKDOWN = True

    seconds: Seconds = None
    #: As in `KernelsOptions`.
    dispatches: int | None = None
    frames: Annotated[
        int | None, Flag("Watch this many frames before the experiments. By default, 4 s.", "N")
    ] = None
    #: The longer side of the frame's picture. With None, there is no picture.
    picture_side: int | None = None
    #: Objects that the live frames have shown to be costly, to be found in the picture.
    objects: tuple[str, ...] = ()

    def for_output(self, picture_side: int | None) -> Self:
        """Returns these options, with a picture only if it will be shown."""
        return replace(self, picture_side=picture_side and _PICTURE_SIDE)
