"""Shows any result that a capture holds, under a title that says what it was measured on."""

from collections.abc import Callable, Iterable

from pyengine.analysis.own_streams import source_id, stream_id_of
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.bench import BENCH, BenchResult
from pyengine.capture.codec import DecodeError, decode
from pyengine.capture.contents import Measurement
from pyengine.capture.setting import setting_of
from pyengine.measurements import registry
from pyengine.measurements.origin import Origin, origin_of
from pyengine.measurements.why.checkup import Checkup
from pyengine.measurements.why.wording import details
from pyengine.present import bench, conditions
from pyengine.present.model import NAME_LIMIT, Hinted, Line, Section, Tone


def sections(
    measurement: Measurement,
    recorder: Recorder | None = None,
    shown: StreamHistory | None = None,
    led: Checkup | None = None,
) -> list[Section]:
    """Returns a saved result in words, or says that it is unknown or damaged.

    `recorder` holds the result, and `shown` is the stream that the report around it is on.
    `led` is the answer that the report has begun with, whose list is not given twice.
    """
    recorder = recorder or Recorder()
    origin = origin_of(measurement, recorder)
    doubts = []
    kind, frame = measurement.kind, measurement.frame
    title = f"Measurement{'' if frame is None else f' of frame {frame}'}: {kind[:NAME_LIMIT]}"
    stream_id, setting = stream_id_of(measurement), setting_of(measurement)
    if stream_id and shown and stream_id != source_id(shown):
        title += f", on {origin.target[:200]}" if origin.target else ""
        doubts.append(
            f"This result is of the stream {stream_id[:NAME_LIMIT]}, and the report above it of "
            f"{shown.info.id[:NAME_LIMIT]}: another load of the page, or another device."
        )
    if setting and (words := conditions.setting(setting)):
        title += f", with {words}"
    if setting and recorder.conditions.scene_version not in (0, setting.version):
        doubts.append("This result is of another version of the scene's files than the report.")
    if kind != BENCH and not registry.find(kind):
        return [
            Section(
                title, [Hinted("This release does not know that kind.", " --json has its data.")]
            )
        ]
    try:
        first, *others = _presented(measurement, origin, led)
    except DecodeError as error:
        return [Section(title, [Line(f"It is damaged: {error}.", Tone.DOUBT)])]
    return [Section(title, [*(Line(text, Tone.DOUBT) for text in doubts), *first.blocks]), *others]


def _presented(measurement: Measurement, origin: Origin, led: Checkup | None) -> Iterable[Section]:
    result = result_of(measurement)
    if led and led.result and led.result == result and origin.limit in (None, led.limit):
        return [Section("", conditions.replay_notes(led.result.quality)), *details(led)]
    if isinstance(result, BenchResult):
        return bench.sections(result)
    wording = registry.named(measurement.kind).module("wording")
    present: Callable[..., Iterable[Section]] = wording.saved
    live = origin.live_figures(measurement.kind)
    return present(result, live) if live else present(result)


def result_of(measurement: Measurement) -> object:
    """Returns the typed result, or None if its kind is not known. Raises `DecodeError`."""
    kind = measurement.kind
    if entry := registry.find(kind):
        return decode(entry.saved_type, measurement.data, kind)
    return decode(BenchResult, measurement.data, kind) if kind == BENCH else None
