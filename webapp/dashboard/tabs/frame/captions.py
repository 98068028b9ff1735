"""The Frame tab's lines of text, as markup."""

from pyengine.capture.contents import Hitch
from pyengine.frames.durations import frame_totals
from pyengine.frames.validity import CheckedFrame
from pyengine.measurements.draws.saved import WHY_ALONE_DIFFERS
from pyengine.present import units
from pyengine.present.hitches import causes_text
from webapp.dashboard.tabs.frame.events import Event, durations

NO_FRAME = "No timed frame yet. Switch on GPU timing, or open a capture."


def nearest_frame(kept: list[int], typed: float) -> tuple[int | None, str]:
    """Returns the frame to show, and what to say if it is not the one asked for."""
    nearest = min(kept, key=lambda number: abs(number - typed), default=None)
    if nearest is None:
        return None, NO_FRAME
    missed = f"There is no frame {typed:.15g} among those kept. Frame {nearest} is the nearest."
    return nearest, "" if nearest == typed else missed


def totals_markup(frame: CheckedFrame | None, clock_step_ns: int | None, older: str) -> str:
    """Returns the HTML of a frame's total, sum, span and idle times, with any caveats."""
    if frame is None:
        return NO_FRAME
    totals = frame_totals(frame.spans, frame.earlier_end_ns)
    if totals is None:
        reason = f": {frame.raw.lost.explanation}" if frame.raw.lost else ""
        return f"<em>This frame has no time{reason}.</em>"
    figures = {
        "Total": totals.total_ns,
        "Sum": totals.sum_ns,
        "Span": totals.span_ns,
        "Idle": totals.idle_ns,
    }
    parts = [f"{name} <b>{units.duration_ns(ns)}</b>" for name, ns in figures.items()]
    if totals.sum_ns > totals.total_ns:
        parts.append("<em>Passes overlap.</em>")
    if not frame.complete:
        parts.append("<em>Incomplete.</em>")
    if clock_step_ns and clock_step_ns >= 1000:
        parts.append(f"<em>Each time is \N{PLUS-MINUS SIGN}{units.clock_step(clock_step_ns)}.</em>")
    if older:
        parts.append(f"<em>{units.escaped(older)}</em>")
    return " &ensp;".join(parts)


def late_markup(hitch: Hitch | None) -> str:
    """Returns the HTML that says how late a frame was and why, or "" if it was on time."""
    if hitch is None:
        return ""
    return (
        f"<em>{units.duration(hitch.late_ms)} late:</em> {units.escaped(causes_text(hitch), 400)}."
    )


def details_markup(event: Event | None) -> str:
    """Returns the HTML of the selected event's times, or a hint if none is selected."""
    if event is None:
        return "Wheel to zoom, drag to pan, click to select."
    parts = [durations(event)] if event.times else []
    if replay := event.replay:
        mean, interval = units.duration(replay.mean_ms), units.interval(replay.ci95_ms)
        parts.append(f"{'alone' if event.parent is None else 'by replay'} {mean} ({interval})")
    words = units.escaped(", ".join(parts) or event.note)
    if event.replay and event.parent is None:
        words = f'<span title="{WHY_ALONE_DIFFERS}">{words}</span>'
    return f"<b>{units.escaped(units.elided(event.name, 48))}</b>: {words}"
