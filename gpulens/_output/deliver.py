"""Saves what a command has measured, so that a failure on the way loses as little as it can."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from gpulens._errors import Error, InputError, WouldReplaceError, failing_as
from gpulens._listener import note
from gpulens._output.destination import Destination
from gpulens._output.files import write_recording
from gpulens._output.formats import Format
from gpulens._output.terminal import show
from gpulens._tasks.captures import unused_path
from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import SUFFIX
from pyengine.present.report import of_main_stream
from pyengine.present.units import counted


def save_recording(recorder: Recorder, output: Destination) -> None:
    """Saves a recording, if it has any frame.

    If the saving fails, the report is printed, since nothing else is left of the frames.
    """

    def save(destination: Destination) -> None:
        write_recording(recorder, destination)
        note(f"Saved {counted(recorder.frame_count, 'frame')} to {destination.path}")

    if not recorder.frame_count:
        note(f"No frame was recorded, so {output.path} was not written.")
        return
    try:
        save_measurement(save, output)
    except Exception:
        show(of_main_stream(recorder))
        raise


def rescue_recording(recorder: Recorder) -> None:
    """Saves the frames under an unused name, for an `attach` with no `-o` whose page has failed."""
    save_recording(recorder, Destination(unused_path(Path(f"attach{SUFFIX}")), Format.CAPTURE))


def save_measurement(save: Callable[[Destination], None], output: Destination) -> None:
    """Saves a result, beside its file if the user has changed that since it was checked."""
    with failing_as(Error):
        try:
            save(output)
        except WouldReplaceError:
            beside = dataclasses.replace(output, path=unused_path(output.path))
            save(beside)
            raise InputError(
                f"{output.path} was changed during the measurement, so it was kept. "
                f"The result is in {beside.path}."
            ) from None
