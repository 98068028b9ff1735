"""The options of `cpu`."""

from dataclasses import dataclass
from typing import Annotated

from pyengine.measurements.options import Flag, ReplayOptions, RunName


@dataclass(frozen=True, slots=True)
class CpuOptions(ReplayOptions):
    """How long to watch, and what a run is."""

    OUTPUT_HELP = "An .html report, or a capture with the samples and the result."

    frames: Annotated[int | None, Flag("Watch this many frames.", "N")] = None
    seconds: Annotated[float | None, Flag("Watch for this long. By default, 3 s.", "S")] = None
    run: RunName = None
