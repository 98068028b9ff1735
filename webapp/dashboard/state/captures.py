"""Opens and saves the dashboard's captures."""

import re
from datetime import datetime

from pyengine.analysis.opening import open_bytes
from pyengine.analysis.recorder import Recorder
from pyengine.capture.contents import Capture
from pyengine.capture.file import SUFFIX, CaptureError, to_bytes
from pyengine.present.units import counted, shortened
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.unsaved import Kept

#: What a user has chosen, by name.
Files = dict[str, bytes]


def read(state: DashboardState, files: Files) -> tuple[Recorder, str] | None:
    """Returns the capture in a file, and its name. A bad file gets a banner, and gives None."""
    ((name, data),) = files.items()
    try:
        recorder = open_bytes(data, name)
    except CaptureError as error:
        state.source.complain(str(error))
        return None
    state.source.complain(None)
    state.page.say(f"Opened {shortened(name)}, with {counted(recorder.frame_count, 'frame')}.")
    return recorder, name


def open_files(state: DashboardState, files: Files) -> None:
    """Shows the capture that the user has chosen, in place of the live view."""
    if found := read(state, files):
        state.shown.open(*found)


def kept_aside(state: DashboardState) -> list[Kept]:
    """Returns the unsaved captures that are not being shown, oldest first."""
    return [each for each in state.unsaved.kept if each.recorder is not state.shown.opened]


def settle_kept(state: DashboardState, pressed: str) -> None:
    """Shows, saves or discards an unsaved capture, by a choice and an id such as "discard 3"."""
    choice, _, kept_id = pressed.partition(" ")
    for recorder, name, *_ in (each for each in kept_aside(state) if str(each.id) == kept_id):
        if choice == "show":
            state.shown.open(recorder, name)
        elif choice == "save":
            save(state, recorder, recorder.capture())
        else:
            state.unsaved.discard(recorder)


def save_in_view(state: DashboardState) -> None:
    """Saves the opened capture, or else the recording under way, or else the live history."""
    save(state, state.recording.in_view, state.recording.capture())


def save(state: DashboardState, recorder: Recorder, capture: Capture) -> None:
    """Downloads the capture under a name made of its target and the time, and marks it as saved."""
    # A command would take a name that starts with a dash for an option.
    target = re.sub(r"\W+", "-", capture.conditions.target)[-40:].strip("-") or "capture"
    name = f"{target}-{datetime.now():%Y%m%d-%H%M%S}{SUFFIX}"
    state.page.download(name, to_bytes(capture))
    state.page.say(f"Saved {name}.")
    state.unsaved.saved(recorder)
    state.changed()
