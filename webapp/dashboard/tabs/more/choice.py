"""What the More tab does with the measurement that is chosen, apart from its widgets."""

import dataclasses

from pyengine.measurements.kernels.usual_run import find_usual
from pyengine.measurements.registry import Entry
from pyengine.measurements.sections import sections
from pyengine.present.html import markup
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.results import latest


def refusal(state: DashboardState, entry: Entry) -> str | None:
    """Returns why the measurement cannot be run now, or None if it can."""
    if not entry.replays:
        return f"To measure it again, run `gpulens {entry.name}`."
    offered = entry.options_type.offered().values()
    if any(option.default is dataclasses.MISSING for option in offered):
        return f"It needs an option, so run it as `gpulens {entry.name}`."
    return state.replay_refusal


def start(state: DashboardState, entry: Entry) -> None:
    """Runs the measurement on the stream in view, with its default options."""
    options, shown = entry.options_type(), state.shown
    if options.FREEZES_USUAL_RUN and (usual := find_usual(shown.recorder, None, shown.history)):
        options = dataclasses.replace(options, dispatches=usual.dispatches)
    state.replay(entry.name, options)


def latest_result(state: DashboardState, entry: Entry) -> str:
    """Returns the HTML of its latest result as a report words it, or "" if there is none."""
    shown = state.shown
    found = latest(shown.recorder.measurements, [entry.name])
    return markup(sections(found[0], shown.recorder, shown.history)) if found else ""
