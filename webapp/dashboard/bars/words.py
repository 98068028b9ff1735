"""The markup of the bars. It needs no Panel, so that tests can read it without a browser."""

from collections import Counter

from pyengine.analysis.hitches.detector import MAX_HITCHES
from pyengine.capture.contents import Hitch
from pyengine.capture.model import Conditions, LostReason
from pyengine.present import units, usage
from pyengine.present.conditions import as_drawn, what_ran
from pyengine.present.hitches import causes_text, what_took
from pyengine.present.units import TIMES, duration, escaped, prose
from webapp.dashboard.state.actions import button
from webapp.dashboard.state.captures import kept_aside
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.shown import Shown


def banners(state: DashboardState) -> str:
    """Returns the HTML of the banners for the current problem and for unsaved work."""
    return _problem(state) + _unsaved(state)


def _problem(state: DashboardState) -> str:
    problems, status = state.source.problems, state.source.status
    if problem := problems.shown:
        words = prose(problem.message, 1000)
        if problem is problems.final and problems.without_gpu:
            words += " Saved captures still open."
        if problem.detail:
            detail = escaped(problem.detail[-4000:], 4000)
            words += (
                f'<details><summary>Details</summary><pre tabindex="0">{detail}</pre></details>'
            )
        dismiss = button("Dismiss", "dismiss", problems.key)
        way_on = button("Stop scene", "stop") if problems.hung else dismiss
    elif status and status.timing_note:
        words, way_on = prose(status.timing_note, 1000), ""
    else:
        return ""
    return f'<div class="problem banner"><div role="alert">{words}</div>{way_on}</div>'


def _unsaved(state: DashboardState) -> str:
    if not (kept := kept_aside(state)):
        return ""
    recorder, name, kept_id, extent = kept[-1]
    what = escaped(what_ran(recorder.conditions), 120)
    words = f"<b>Not saved:</b> {name.lower()} of {what}, at {extent}."
    if kept[1:]:
        words += f" {len(kept) - 1} more behind it."
    choices = {"Save it": "save", "Show it": "show", "Discard": "discard"}
    if state.recording.recorder:
        del choices["Show it"]
    buttons = "".join(
        button(label, "kept", f"{choice} {kept_id}") for label, choice in choices.items()
    )
    return f'<div class="unsaved banner"><div aria-live="polite">{words}</div>{buttons}</div>'


def about(state: DashboardState) -> str:
    """Returns HTML that describes what is being measured, or a capture's conditions."""
    shown, source = state.shown, state.source
    if shown.opened:
        conditions = shown.opened.conditions
        if history := shown.history:
            conditions = as_drawn(conditions, history, shown.summary.headline)
        unsaved = any(each.recorder is shown.opened for each in state.unsaved.kept)
        note = "<p><em>It is in no file until you save it.</em></p>" * unsaved
        return _conditions(shown.opened_name, conditions) + note
    if source.scene:
        older = "<p><em>What runs may not be the file as last saved.</em></p>"
        return f"<p>{escaped(source.scene.description)}</p>{older * bool(source.problems.of_file)}"
    if source.stream:
        lead = "Was attached to" if source.ended else "Attached to"
        return f"<h2>{lead}</h2><p>{escaped(source.stream.target)}</p>"
    return ""


def _conditions(name: str, conditions: Conditions) -> str:
    size = f"{conditions.width} {TIMES} {conditions.height}" if conditions.width else ""
    rows = {
        "Target": conditions.target,
        "Parameters": ", ".join(f"{key}={value:g}" for key, value in conditions.parameters.items()),
        "Size": size,
        "Browser": conditions.browser,
        "Recorded": conditions.recorded_at,
    }
    cells = "".join(f"<dt>{key}</dt><dd>{escaped(text)}</dd>" for key, text in rows.items() if text)
    return f"<h2>Showing {escaped(name, 80)}</h2><dl>{cells}</dl>"


def hitches(shown: Shown) -> str:
    """Returns an HTML list of the late frames, latest first. It is one stop of the Tab key."""
    found = [hitch for stream in shown.lineage for hitch in stream.hitches]
    if not found:
        return ""
    chosen = next((hitch for hitch in found if hitch.frame == shown.selected_frame), None)
    stop = chosen or found[-1]
    rows = "".join(_hitch(hitch, hitch is chosen, hitch is stop) for hitch in reversed(found))
    thinned = any(len(stream.hitches) >= MAX_HITCHES for stream in shown.lineage)
    return f"<h2>Hitches ({'the worst ' * thinned}{len(found)})</h2>{rows}"


def _hitch(hitch: Hitch, chosen: bool, tab_stop: bool) -> str:
    took = what_took(hitch, f"<b>{duration(hitch.time_ms)}</b>")
    times = f"{took}, norm {duration(hitch.norm_ms)}"
    causes = escaped(causes_text(hitch), 300)
    label = f"<span>Frame {hitch.frame}: {causes}</span> <small>{times}</small>"
    css_class = "hitch chosen" if chosen else "hitch"
    return button(label, "inspect", hitch.frame, css_class, tab_stop=tab_stop)


def status(state: DashboardState) -> str:
    """Returns the status bar's HTML, with the adapter, the clock step and the lost samples."""
    shown, source = state.shown, state.source
    lost = sum((Counter(stream.lost) for stream in shown.recorder.streams), Counter[LostReason]())
    reasons = ", ".join(
        f'<span title="{escaped(reason.explanation)}">{count:,} {reason.replace("_", " ")}</span>'
        for reason, count in lost.most_common()
    )
    items = {
        "Adapter": _adapter(state),
        "Clock step": units.clock_step(shown.clock_step_ns),
        "Lost samples": f"<em>{lost.total():,}</em> ({reasons})" if lost else "0",
    }
    if faults := shown.recorder.faults:
        items["WebGPU"] = f"<em>{usage.faults_summary(faults)}</em>"
    if (now := source.status) and not shown.opened:
        if source.ended:
            items["Source"] = "<em>ended</em>"
        else:
            items["Timing"] = now.timing + (", paused" if now.paused else "")
        if now.width:
            items["Canvas"] = f"{now.width} {TIMES} {now.height}"
    if state.recording.recorder:
        items["Recording"] = f"<em>{state.recording.recorder.frame_count:,} frames</em>"
    markup = "".join(f"<span>{name} <b>{value}</b></span> " for name, value in items.items())
    return f'<div class="items">{markup}</div>'


def _adapter(state: DashboardState) -> str:
    history, now = state.shown.history, None if state.shown.opened else state.source.status
    adapter = history.info.adapter if history else now.adapter if now else None
    if adapter is None:
        return "none" if state.source.problems.without_gpu else "not known yet"
    software = ' <em title="Times come from the CPU that emulates a GPU.">software</em>'
    return escaped(adapter.name, 60) + software * adapter.software
