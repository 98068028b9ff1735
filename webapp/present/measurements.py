"""The results that a capture holds besides its frames."""

from collections.abc import Callable, Iterable
from typing import Any

from pyengine.capture.bench import BENCH, BenchResult
from pyengine.capture.codec import DecodeError, decode
from pyengine.capture.contents import Measurement
from pyengine.capture.draws import DRAWS, DrawsResult
from pyengine.capture.kernels import KERNELS, KernelsResult
from pyengine.capture.lines import LINES, TRY, LinesResult, TryResult
from pyengine.capture.setting import setting_of
from pyengine.capture.tiles import TILES, TilesResult
from pyengine.capture.why import WHY, WhyResult
from webapp.present import bench, conditions, draws, kernels, lines, tiles, why
from webapp.present.model import NAME_LIMIT, Line, Section, Tone

_KINDS: dict[str, tuple[type, Callable[[Any], Iterable[Section]]]] = {
    DRAWS: (DrawsResult, draws.saved),
    KERNELS: (KernelsResult, kernels.saved),
    TILES: (TilesResult, tiles.saved),
    WHY: (WhyResult, why.saved),
    LINES: (LinesResult, lines.saved),
    TRY: (TryResult, lines.try_saved),
    BENCH: (BenchResult, bench.sections),
}


def sections(measurement: Measurement) -> list[Section]:
    kind, frame = measurement.kind, measurement.frame
    title = f"Measurement{'' if frame is None else f' of frame {frame}'}: {kind[:NAME_LIMIT]}"
    if (setting := setting_of(measurement)) and (words := conditions.setting(setting)):
        title += f", with {words}"
    if kind not in _KINDS:
        return [Section(title, ["This release does not know that kind. --json has its data."])]
    _, present = _KINDS[kind]
    try:
        first, *others = present(result_of(measurement))
    except DecodeError as error:
        return [Section(title, [Line(f"It is damaged: {error}.", Tone.DOUBT)])]
    return [first._replace(title=title), *others]


def result_of(measurement: Measurement) -> object:
    """None if its kind is not known. Raises `DecodeError`."""
    kind = measurement.kind
    return decode(_KINDS[kind][0], measurement.data, kind) if kind in _KINDS else None
