"""The options of `why`."""

from dataclasses import dataclass
from typing import Annotated

from pyengine.measurements.options import Flag, ReplayOptions, Seconds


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
