"""The options of `why`."""

from dataclasses import dataclass

from pyengine.measurements.options import ReplayOptions, Seconds


@dataclass(frozen=True, slots=True)
class WhyOptions(ReplayOptions):
    """How long to experiment, and on which run."""

    OUTPUT_HELP = "An .html report, or a capture with the findings."
    FREEZES_USUAL_RUN = True
    WATCHES_FOR_LEAKS = True

    seconds: Seconds = None
    #: As in `KernelsOptions`.
    dispatches: int | None = None
