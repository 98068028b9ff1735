"""The Live tab's words, as markup."""

from pyengine.analysis.summary import Summary
from pyengine.capture.file import SUFFIX
from pyengine.present import answer
from pyengine.present import runs as run_words
from pyengine.present.units import escaped, prose
from pyengine.protocol import Capability, TimingState
from webapp.dashboard.state import age
from webapp.dashboard.state.actions import button
from webapp.dashboard.state.dashboard import DashboardState

_STEPS = (
    "<b>Switch on GPU timing.</b> Each pass's cost is charted here, frame by frame.",
    "<b>Click a frame</b> to see its passes, or ask <b>Why</b> for what to change.",
    "<b>Pin a baseline</b> in Compare, make a change, and see whether it helped.",
)
_OWN_PAGE = "For your own page, run <code>gpulens attach URL</code>. <b>Open</b> shows a capture."
_NO_TIMES = "<b>Open</b> shows a capture, as <code>gpulens record URL -o FILE</code> saves one."


def welcome(state: DashboardState) -> str:
    """Returns HTML on what to do, in place of a chart that would stay empty, or else ""."""
    source, status = state.source, state.source.status
    if state.shown.opened or state.shown.summary.frames:
        return ""
    if final := source.problems.final:
        return f"<h2>Nothing to measure</h2><p>{prose(final.message, 1000)}</p><p>{_NO_TIMES}</p>"
    if status is None:
        return ""
    scenes = source.can(Capability.SCENES)
    if scenes and source.scene is None and (source.problems.shown or source.problems.of_file):
        return f"<h2>No scene is running</h2><p>Choose one at the top.</p><p>{_OWN_PAGE}</p>"
    if status.timing is TimingState.UNSUPPORTED:
        return f"<h2>This adapter gives no GPU times</h2><p>{_NO_TIMES}</p>"
    if status.timing in (TimingState.ON, TimingState.LOADING):
        return ""
    steps = "".join(f"<li>{step}</li>" for step in _STEPS)
    start = button("Start timing", "time", css_class="plain primary")
    return (
        f"<h2>See where the GPU's time goes</h2><ol>{steps}</ol>{start}<p>{_OWN_PAGE * scenes}</p>"
    )


def caption(state: DashboardState, summary: Summary, *, clickable: bool = True) -> str:
    """Returns the HTML above the chart: which frames the statistics cover, or why none do."""
    if not summary.frames:
        return _waiting(state)
    older = age.of_statistics(state)
    lead = (
        "Click a run to open its first submit." if state.shown.runs else "Click a frame to open it."
    )
    lead = f"<em>{escaped(older)}</em>" if older else lead * clickable
    return f"{lead} {escaped(_scope(state, summary), 400)}{_next_step(state)}"


def _waiting(state: DashboardState) -> str:
    source = state.source
    if state.shown.opened:
        return "This capture has no frames."
    if source.status and source.status.timing is TimingState.LOADING:
        return "Starting to time."
    if source.timing_on and source.paused:
        return "<em>Paused before any frame was timed.</em> Resume to measure."
    return "Waiting for the first timed frame." if source.timing_on else ""


def _scope(state: DashboardState, summary: Summary) -> str:
    shown = state.shown
    if runs := shown.runs:
        whole = shown.opened or (shown.restart is None and shown.frames[0].raw.number == 0)
        return run_words.scope(runs, bool(whole))
    level = summary.headline
    scope = summary.headline_note or (
        f"Statistics cover frames {level.first_frame:,} to {level.last_frame:,}."
    )
    if level.frames == 1 and state.source.paused and not shown.opened:
        scope = f"These are frame {level.first_frame:,}'s own times. Resume for statistics."
    if level.lone:
        scope += " Each frame is one submit."
    if startup := answer.startup(summary):
        scope += f" Start-up: {startup}."
    return scope


def _next_step(state: DashboardState) -> str:
    """Returns the command to run next for a capture, which cannot be replayed here."""
    shown = state.shown
    if not shown.opened:
        return ""
    file = shown.opened_name if shown.opened_name.endswith(SUFFIX) else "FILE"
    step = answer.next_step(shown.summary, shown.runs, shown.opened.conditions, file)
    return step and f"<br>{prose(step, 1000)}"
