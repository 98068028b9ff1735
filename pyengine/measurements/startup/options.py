"""The options of `startup`."""

from dataclasses import dataclass
from typing import Annotated

from pyengine.measurements.options import Flag, ReplayOptions


@dataclass(frozen=True, slots=True)
class StartupOptions(ReplayOptions):
    """How often to load the page, and where its start ends."""

    OUTPUT_HELP = "An .html report, or a capture for `report --budget` and `compare`."

    repeats: Annotated[
        int | None, Flag("Make each visit so many times, for the intervals. By default, 3.", "N")
    ] = None
    seconds: Annotated[
        float | None, Flag("Watch for this long after the first frame. By default, 1 s.", "S")
    ] = None
    run: Annotated[
        str | None, Flag("End the start at the page's first performance.measure NAME.", "NAME")
    ] = None
