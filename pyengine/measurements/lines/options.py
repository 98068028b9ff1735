"""The options of `lines`."""

from dataclasses import dataclass
from typing import Annotated

from pyengine.measurements.lines.saved import Stage
from pyengine.measurements.options import Flag, PassName, ReplayOptions, Seconds


@dataclass(frozen=True, slots=True)
class LinesOptions(ReplayOptions):
    """The options of `lines`. Where the pass, draw or stage is None, the costliest is taken."""

    OUTPUT_HELP = "A .wgsl of the shader, to edit, an .html report, or a capture."

    pass_name: PassName = None
    draw: Annotated[
        str | None,
        Flag(
            "An object's name or a part of it, or a name or id from `draws`. "
            "By default, the costliest.",
            "NAME",
        ),
    ] = None
    stage: Annotated[Stage | None, Flag("By default, the costlier.")] = None
    seconds: Seconds = None
