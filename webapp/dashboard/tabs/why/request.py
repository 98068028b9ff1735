"""Which run the Why tab asks about."""

from pyengine.measurements.kernels.usual_run import find_usual
from pyengine.measurements.why.options import WhyOptions
from webapp.dashboard.state.shown import Shown


def why_options(shown: Shown) -> WhyOptions:
    """Where runs differ, the headline is of the usual one, so the findings must be too."""
    usual = find_usual(shown.recorder, None, shown.history) if shown.runs else None
    return WhyOptions(dispatches=usual.dispatches if usual else None)
