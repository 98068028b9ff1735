"""The options of `toy`."""

from dataclasses import dataclass
from typing import Annotated

from pyengine.measurements.options import Flag, PassName, ReplayOptions, Seconds


@dataclass(frozen=True, slots=True)
class ToyOptions(ReplayOptions):
    pass_name: PassName = None
    most_passes: Annotated[int, Flag("Stop after this many passes.", "N")] = 100
    seconds: Seconds = None
