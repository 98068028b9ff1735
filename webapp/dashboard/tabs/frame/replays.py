"""Finds the per-draw results that apply to a frame."""

from collections.abc import Iterable

from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.model import WorkKind
from pyengine.frames.timeline import PassEvent, event_tree, walk
from pyengine.frames.validity import CheckedFrame
from pyengine.measurements.draws.saved import DRAWS, DrawsResult, PassDraws
from pyengine.present import units
from pyengine.present.conditions import replay_notes
from pyengine.present.html import remarks
from pyengine.present.model import Line, Tone
from webapp.dashboard.state.shown import Shown

#: By the id of the measurement, which is held so that its id stays its own. A result may have
#: thousands of rows, and a running frame is redrawn every second.
_decoded: dict[int, tuple[Measurement, DrawsResult | codec.DecodeError]] = {}


def replays_for(shown: Shown, frame: CheckedFrame) -> tuple[dict[str, PassDraws], str]:
    """Returns each pass's latest result by its row's name, and HTML on how far to trust them."""
    passes: dict[str, PassDraws] = {}
    origins: dict[str, DrawsResult] = {}
    note = ""
    names = {node.name for _, node in walk(event_tree(frame)) if isinstance(node, PassEvent)}
    for measurement, result in _results(shown):
        if isinstance(result, codec.DecodeError):
            note = units.escaped(f"A replay result in this capture cannot be read: {result}.")
        elif result.stream and not shown.shows(result.stream):
            note = note or f"Stream {units.escaped(result.stream, 40)} has replay results."
        elif result.stream or _same_work(shown, measurement, result, frame):
            own = {item.name for item in result.passes if item.kind is not WorkKind.COPY}
            # A page's passes may be named for their places, which other frames fill otherwise.
            ending = "" if result.frames == 1 and own <= names else " (replayed)"
            passes.update({item.name + ending: item for item in result.passes})
            origins.update({item.name + ending: result for item in result.passes})
            note = _note(result, origins.values())
    return passes, note


def _note(latest: DrawsResult, origins: Iterable[DrawsResult]) -> str:
    origin = f"frame {latest.frame:,}"
    if latest.frames > 1:
        origin = f"a run of {latest.frames:,} submits, at {origin}"
    lines = [Line(f"Replay is of {origin}."), *replay_notes(latest.quality)]
    if earlier := [result for result in origins if result is not latest]:
        lines.append(Line("Other passes are from earlier replays."))
        if any(result.quality.verified is False for result in earlier):
            lines.append(Line("Some of those were not verified.", Tone.DOUBT))
    return remarks(lines)


def _same_work(
    shown: Shown, measurement: Measurement, result: DrawsResult, frame: CheckedFrame
) -> bool:
    replayed = shown.frame(result.frame)
    revision = replayed.raw.work_revision if replayed else measurement.data.get("work_revision")
    return bool(revision == frame.raw.work_revision)


def _results(shown: Shown) -> list[tuple[Measurement, DrawsResult | codec.DecodeError]]:
    wanted = [each for each in shown.recorder.measurements if each.kind == DRAWS]
    results = [_decoded.get(id(each)) or (each, _decode(each)) for each in wanted]
    _decoded.clear()
    _decoded.update({id(pair[0]): pair for pair in results})
    return results


def _decode(measurement: Measurement) -> DrawsResult | codec.DecodeError:
    try:
        return codec.decode(DrawsResult, measurement.data, DRAWS)
    except codec.DecodeError as error:
        return error
