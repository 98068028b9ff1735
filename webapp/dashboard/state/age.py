"""Whether a figure belongs to the present work, and if not, what has changed since."""

import itertools
from collections.abc import Sequence

from pyengine.analysis.own_streams import find_stream, stream_id_of
from pyengine.capture.contents import Measurement
from pyengine.capture.setting import Setting, setting_of
from pyengine.frames.validity import CheckedFrame
from pyengine.present.units import TIMES, shortened
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.results import latest

_ARROW = "\N{RIGHTWARDS ARROW}"
_MOST_NAMED = 3


def differences(old: Setting, new: Setting) -> list[str]:
    """Returns a phrase for each change between two settings, such as "file saved"."""
    found = ["file saved"] if old.version != new.version else []
    found += [
        f"{name} {value:g} {_ARROW} {new.parameters[name]:g}"
        for name, value in old.parameters.items()
        if new.parameters.get(name, value) != value
    ]
    if old.width and new.width and (old.width, old.height) != (new.width, new.height):
        found.append(f"size {old.width}{TIMES}{old.height} {_ARROW} {new.width}{TIMES}{new.height}")
    return found


def marks(state: DashboardState) -> list[tuple[int, str]]:
    """Returns the frames in view at which the statistics started again, each with the reason."""
    restart = state.shown.restart
    return [
        (after.raw.number, _cause(state, before, after))
        for before, after in itertools.pairwise(state.shown.whole_summary.table.frames)
        if before.raw.work_revision != after.raw.work_revision or before.raw.number == restart
    ]


def _cause(state: DashboardState, before: CheckedFrame, after: CheckedFrame) -> str:
    old, new = (state.source.settings.get(f.raw.work_revision) for f in (before, after))
    if state.shown.opened:
        return "work changed"
    if before.raw.work_revision == after.raw.work_revision:
        return "timing on again"
    if old and new:
        return _listed(differences(old, new)) or "scene restarted"
    # A page tells of no other change.
    return "canvas resized"


def of_frame(state: DashboardState, frame: CheckedFrame | None) -> str:
    """Returns a note on what has changed since the frame was drawn, or "" if nothing has."""
    source = state.source
    used = frame and not state.shown.opened and source.settings.get(frame.raw.work_revision)
    changes = differences(used, source.setting) if used else []
    return f"Older figures, from before this change: {_listed(changes)}." if changes else ""


def of_statistics(state: DashboardState) -> str:
    """Returns a note that the live statistics are out of date, or "" if they are not."""
    shown, source = state.shown, state.source
    level, frames = shown.summary.headline, shown.summary.table.frames
    if shown.opened or not level.frames:
        return ""
    if source.ended:
        return "Older figures: nothing is running now."
    last = frames[level.rows.stop - 1]
    changed = of_frame(state, last)
    if not source.timing_on:
        return f"Timing is off, and this is the history. {changed}".strip()
    if not changed and shown.restart is not None and last.raw.number <= shown.restart:
        changed = "Older figures, from before timing was switched off."
    return changed and changed + (" Resume or Step to measure again." if source.paused else "")


def of_results(state: DashboardState, kinds: Sequence[str]) -> str:
    """Returns a note that a shown result of these kinds is of other work, or "" if none is."""
    on_show = latest(state.shown.recorder.measurements, kinds)
    return next(filter(None, (of_result(state, each) for each in on_show)), "")


def of_result(state: DashboardState, measurement: Measurement) -> str:
    """Returns a note that this result is of other work than is in view, or "" if it is not."""
    shown, used = state.shown, setting_of(measurement)
    if (stream_id := stream_id_of(measurement)) and not shown.shows(stream_id):
        stream = find_stream(shown.recorder, stream_id)
        page = f" It was measured on {shortened(stream.info.target, 200)}" if stream else ""
        return f"This result is of another stream than the one in view, as after a reload.{page}"
    if used is None:
        return ""
    if shown.opened:
        had = shown.opened.conditions
        version = had.scene_version or used.version
        changes = differences(used, Setting(had.parameters, had.width, had.height, version))
        lead = "This result and the capture's frames differ"
    else:
        changes = differences(used, state.source.setting)
        lead = "An older result, from before this change"
    return f"{lead}: {_listed(changes)}." if changes else ""


def _listed(changes: list[str]) -> str:
    more = f" and {len(changes) - _MOST_NAMED} more" if changes[_MOST_NAMED:] else ""
    return ", ".join(changes[:_MOST_NAMED]) + more
