"""Opens a file of either form: a capture, or the messages that a page saved of itself."""

from dataclasses import replace
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Capture
from pyengine.capture.file import CaptureError, StrPath, from_bytes, read_capture
from pyengine.capture.model import LostReason
from pyengine.protocol import Problem


def open_file(path: StrPath) -> Recorder:
    """Returns a recorder that holds the file. Raises `CaptureError`, and nothing else."""
    return Recorder.from_capture(read_capture(path, _from_messages))


def open_bytes(data: bytes, name: str = "the file") -> Recorder:
    """Returns a recorder that holds a file's contents. Errors call the file `name`."""
    return Recorder.from_capture(from_bytes(data, name, _from_messages))


def _from_messages(document: dict[str, Any]) -> Capture:
    # The dashboard starts sooner without it.
    from pyengine.probe.saved import SavedMessages

    saved = codec.decode(SavedMessages, document, "the recording")
    conditions = saved.plain_conditions()
    recorder = Recorder()
    notes = dict.fromkeys(conditions.notes)
    for report in saved.reports():
        recorder.feed(report)
        if isinstance(report, Problem):
            notes[report.message] = None
    if recorder.full:
        notes["The later frames are left out, because a capture can hold no more."] = None
    main = recorder.main
    if not (main and main.frames):
        cause = next(iter(notes), "The page submitted nothing between start() and stop().")
        raise CaptureError(f"nothing was recorded. {ascii(cause[:300])[1:-1]}")
    if saved.dropped_frames:
        main.lost[LostReason.DROPPED] += saved.dropped_frames
    return recorder.capture(replace(conditions, notes=tuple(notes)))
