"""What the CPU tab shows and does, apart from its widgets."""

from collections.abc import Callable
from typing import Any

from pyengine.analysis.lanes.account import account_of
from pyengine.analysis.lanes.calls import call_costs
from pyengine.capture.contents import Measurement
from pyengine.capture.location import CodeLocation
from pyengine.measurements.cpu import wording
from pyengine.measurements.cpu.options import CpuOptions
from pyengine.measurements.cpu.saved import CPU, CpuResult
from pyengine.measurements.cpu.watch import unknown_lanes
from pyengine.present import html, lanes
from pyengine.present.model import Line, Tone
from pyengine.present.units import counted, escaped
from pyengine.present.views.flame import flame_graphs
from pyengine.present.views.lanes import lane_bars
from pyengine.protocol import Capability
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.lanes import live_account

_INVITATION = "Profile samples the page for 3 s, and then counts its WebGPU calls."
_NOT_YET = "Functions, calls and garbage are unknown until you press Profile."


def can_profile(state: DashboardState) -> bool:
    """Returns whether what is in view is a running page, which has JavaScript to sample."""
    return state.source.can(Capability.TRACKS) and not (state.shown.opened or state.source.ended)


def refusal(state: DashboardState) -> str | None:
    """Returns why such a page cannot be profiled just now, or None if it can."""
    source = state.source
    if source.jobs.running:
        return "A measurement is running."
    if not source.timing_on:
        return "Switch on GPU timing to profile."
    return "Resume the page to profile it." if source.paused else None


def start(state: DashboardState, then: Callable[[], object] = lambda: None) -> None:
    """Runs the `cpu` measurement on the attached page and calls `then`, or says why not."""

    def done(data: Any) -> None:
        state.add_measurement(Measurement(CPU, None, data))
        then()

    if why_not := refusal(state):
        state.page.say(why_not)
    else:
        state.source.jobs.start(CPU, CpuOptions(), done)


def from_frames(state: DashboardState) -> CpuResult | None:
    """Returns as much of a result as the frames and tracks in view give with no measurement."""
    shown = state.shown
    account = account_of(shown.opened) if shown.opened else live_account(shown)
    if account is None:
        return None
    untold = (_NOT_YET,) if can_profile(state) else tuple(unknown_lanes(shown.recorder, account))
    return CpuResult("", account, call_costs(account, None), untold)


def caption(state: DashboardState, result: CpuResult | None, complaint: str) -> str:
    """Returns the HTML beside the button: what the figures rest on, and what is in the way."""
    words = "No timed frame yet."
    if result:
        account = result.account
        done = "Sampled over" if account.threads else "The mean of"
        words = f"{done} {counted(account.count, account.unit)}."
    lines = [Line(words), Line(complaint, Tone.DOUBT)]
    if can_profile(state):
        why_not = refusal(state)
        lines.append(Line(why_not, Tone.DOUBT) if why_not else Line(_INVITATION))
    return html.remarks(lines)


def markup(result: CpuResult, function: CodeLocation | None) -> str:
    """Returns the HTML of a result. `function` is one that the user has asked to see."""
    account = result.account
    doubts = html.remarks(Line(text, Tone.DOUBT) for text in result.untold)
    return (
        f"<h2>{escaped(lanes.headline(account), 400)}</h2>{lane_bars(account)}"
        f"{doubts and f'<p>{doubts}</p>'}{_of_function(result, function) if function else ''}"
        f"{flame_graphs(account)}{html.markup(wording.tables(account, result.calls))}"
    )


def _of_function(result: CpuResult, wanted: CodeLocation) -> str:
    """Words the cost of the function at a place.

    The place may be a call's, which lies below the line where its function begins.
    """
    account = result.account
    found = [
        each
        for each in account.functions
        if (each.location.file, each.location.function) == (wanted.file, wanted.function)
        and each.location.line <= wanted.line
    ]
    words = "has no samples here"
    if cost := max(found, key=lambda each: each.location.line, default=None):
        words = (
            f"takes {lanes.mean(cost.total)} a {account.unit} with all that it calls, "
            f"and {lanes.mean(cost.self_time)} alone"
        )
    name, place = escaped(lanes.function_name(wanted)), escaped(str(wanted))
    return f'<p class="asked"><b>{name}</b> at <code>{place}</code> {words}.</p>'
