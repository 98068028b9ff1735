"""Finds the per-draw results that apply to a frame."""

from pyengine.capture import codec
from pyengine.capture.draws import DRAWS, WHY_ALONE_DIFFERS, DrawsResult, PassDraws
from pyengine.frames.validity import CheckedFrame
from webapp.dashboard.state.shown import Shown


def replays_for(shown: Shown, frame: CheckedFrame) -> tuple[dict[str, PassDraws], str]:
    """The latest result for each pass, by name, and what the reader should know about them."""
    passes: dict[str, PassDraws] = {}
    note = ""
    for measurement in shown.recorder.measurements:
        if measurement.kind != DRAWS:
            continue
        try:
            result = codec.decode(DrawsResult, measurement.data, DRAWS)
        except codec.DecodeError as error:
            note = f"A replay result in this capture cannot be read: {error}."
            continue
        replayed = shown.frame(result.frame)
        revision = replayed.raw.work_revision if replayed else measurement.data.get("work_revision")
        if revision == frame.raw.work_revision:
            passes.update({draws.name: draws for draws in result.passes})
            origin = f"Replay is of frame {result.frame:,}."
            note = " ".join([origin, WHY_ALONE_DIFFERS, *result.quality.notes])
    return passes, note
