"""Which streams a result was measured on. A recorder may also hold those of other page loads."""

import copy

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import is_animated
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.contents import Measurement
from pyengine.capture.model import StreamCause


def source_id(stream: StreamHistory) -> str:
    """Returns the source's id for a stream, without the number that a clock reset added."""
    info = stream.info
    renamed = info.cause is StreamCause.CLOCK_RESET and "." in info.id
    return info.id.rpartition(".")[0] if renamed else info.id


def stream_id_of(measurement: Measurement) -> str:
    """Returns the stream that a result names. Empty for a benchmark or a scene's result."""
    found = measurement.data.get("stream") if isinstance(measurement.data, dict) else None
    return found if isinstance(found, str) else ""


def find_stream(recorder: Recorder, stream_id: str) -> StreamHistory | None:
    """Returns the latest stream that the source calls so. An empty id stands for any."""
    named = [each for each in recorder.streams if stream_id in ("", source_id(each))]
    return max(reversed(named), key=lambda each: bool(each.frames), default=None)


def same_load(recorder: Recorder, stream: StreamHistory) -> list[StreamHistory]:
    """Returns the streams that the page opened between the two reloads around this one."""
    found: list[StreamHistory] = []
    for each in recorder.streams:
        if each.info.cause is StreamCause.RELOAD:
            if stream in found:
                break
            found = []
        found.append(each)
    return found


def narrowed_to(recorder: Recorder, stream_id: str) -> Recorder:
    """Returns a copy to read from, with only the streams that give a result its live figures.

    That is one stream of an animation. Runs may use several devices, so they have all of one load.
    """
    stream = find_stream(recorder, stream_id)
    if stream is None:
        return recorder
    narrowed = copy.copy(recorder)
    narrowed.streams = [stream] if is_animated(stream.frames) else same_load(recorder, stream)
    return narrowed


def results_of_main_load(recorder: Recorder, kind: str) -> list[Measurement]:
    """Returns the results of this kind, oldest first, but none from another page load."""
    own = same_load(recorder, main) if (main := recorder.main) else recorder.streams
    others = {source_id(each) for each in recorder.streams if each not in own}
    return [m for m in recorder.measurements if m.kind == kind and stream_id_of(m) not in others]
