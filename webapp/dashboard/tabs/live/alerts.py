"""The lines in which the Live tab says that it sees a stutter or a leak."""

import time

from pyengine.analysis.usage.page_usage import page_memory
from pyengine.present import hitches as hitch_words
from pyengine.present.leaks import leak_text
from pyengine.present.units import counted, duration, escaped
from webapp.dashboard.state.actions import link
from webapp.dashboard.state.destination import Destination
from webapp.dashboard.state.shown import Shown

#: Looking for leaks walks every label of every frame, so it is not done for each redraw.
_LEAKS_EVERY_S = 2


class Alerts:
    """Makes the lines for what is in view, and remembers the last look for leaks."""

    def __init__(self) -> None:
        self._leak = ""
        self._looked_at: tuple[object, object] = (None, None)
        self._due_s = 0.0

    def markup(self, shown: Shown) -> str:
        """Returns the HTML of both lines, or "" while all is well."""
        history, summary = self._looked_at
        is_due = shown.summary is not summary and time.monotonic() >= self._due_s
        if is_due or shown.history is not history:
            self._looked_at = shown.history, shown.summary
            self._leak, self._due_s = _leak(shown), time.monotonic() + _LEAKS_EVERY_S
        return _stutter(shown) + self._leak


def _stutter(shown: Shown) -> str:
    """Words the alert about late frames, or returns an empty string.

    A late frame that was watched, and has no cause, is the machine's and not the page's.
    """
    hitches = [hitch for stream in shown.lineage for hitch in stream.hitches]
    found = [each for each in hitches if each.causes] or [h for h in hitches if not h.watched]
    if not found:
        return ""
    worst = max(found, key=lambda hitch: hitch.late_ms)
    words = (
        f"Stutter: {counted(len(found), 'late frame')}. "
        f"{'One' if found[1:] else 'It'} was {duration(worst.late_ms)} late: "
        f"{hitch_words.causes_text(worst)}."
    )
    return _line(words, link("Open that frame", Destination("Frame", frame=worst.frame)))


def _leak(shown: Shown) -> str:
    history, runs, recorder = shown.history, shown.runs, shown.recorder
    if history is None:
        return ""
    memory = page_memory(
        history,
        recorder.streams,
        runs.all if runs else (),
        recorder.lanes.other_tracks,
        other_sessions=shown.opened is not None,
    )
    if not (memory and memory.all_leaks):
        return ""
    first, *others = memory.all_leaks
    words = leak_text(first, "submit" if runs else "frame")
    words += f" And {counted(len(others), 'other')}." if others else ""
    return _line(words, link("Open Memory", Destination("Memory")))


def _line(words: str, way_on: str) -> str:
    text = escaped(words, 600)
    return f'<div class="problem alert"><span title="{text}">{text}</span>{way_on}</div>'
