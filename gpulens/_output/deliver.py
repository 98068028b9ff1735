"""How a measurement ends: it is saved and printed, and a failure of one never costs the other."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from gpulens._errors import Error, InputError, WouldReplaceError, failing_as
from gpulens._listener import note
from gpulens._output.destination import Destination
from gpulens._output.files import write_page, write_recording
from gpulens._output.formats import Format
from gpulens._output.markdown import comparison_markdown
from gpulens._output.terminal import show, show_json
from gpulens._tasks.captures import unused_path
from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import SUFFIX
from pyengine.compare.verdicts import Outcome
from pyengine.present import comparison
from pyengine.present.report import of_main_stream
from pyengine.present.units import counted

Save = Callable[[Destination], None]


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
        _save_measurement(save, output)
    except Exception:
        show(of_main_stream(recorder))
        raise


def rescue_recording(recorder: Recorder) -> None:
    """Saves the frames under an unused name, for an `attach` with no `-o` whose page has failed."""
    save_recording(recorder, Destination(unused_path(Path(f"attach{SUFFIX}")), Format.CAPTURE))


def deliver_comparison(
    outcome: Outcome, output: Destination | None, *, gating: bool, as_json: object, markdown: bool
) -> None:
    """Saves and prints a comparison. `as_json` is the JSON value to print, or None."""

    def save(destination: Destination) -> None:
        from gpulens._output.page.results import comparison_page

        write_page(comparison_page(outcome, gating=gating), destination)
        note(f"Saved a report to {destination.path}")

    def print_result() -> None:
        if as_json:
            show_json(as_json)
        elif markdown:
            print(comparison_markdown(outcome, gating=gating))
        else:
            show(comparison.sections(outcome, gating=gating))

    save_then_print(output, save, print_result)


def save_then_print(
    output: Destination | None, save: Save, print_result: Callable[[], None]
) -> None:
    """Saves first, since a pager may hold the printing up, and prints even if the saving fails."""
    try:
        if output:
            _save_measurement(save, output)
    finally:
        print_result()


def _save_measurement(save: Save, output: Destination) -> None:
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
