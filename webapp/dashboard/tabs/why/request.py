"""What the Why tab's button starts, and on which run."""

from pyengine.measurements.kernels.usual_run import find_usual
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.shown import Shown
from webapp.dashboard.tabs.cpu import profile


def start(state: DashboardState) -> None:
    """Profiles a page that is animating, as the command does, and then makes the experiments."""

    def experiment() -> None:
        state.replay(WHY, why_options(state.shown))

    # A page that draws on demand might give its one frame to the profile, and none to replay.
    meter = state.shown.meter
    is_steady = meter is not None and meter.period_ms is not None and not state.shown.runs
    if is_steady and profile.can_profile(state) and not profile.refusal(state):
        profile.start(state, then=experiment)
    else:
        experiment()


def why_options(shown: Shown) -> WhyOptions:
    """Where runs differ, the headline is of the usual one, so the findings must be too."""
    usual = find_usual(shown.recorder, None, shown.history) if shown.runs else None
    return WhyOptions(dispatches=usual.dispatches if usual else None)
