"""The time of each draw."""

from collections.abc import Iterator, Mapping

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.draws import WHY_ALONE_DIFFERS, DrawsResult, PassDraws
from pyengine.capture.model import WorkKind
from webapp.present import conditions
from webapp.present.model import (
    ESTIMATE,
    NAME_LIMIT,
    Name,
    Row,
    Section,
    Table,
    Tone,
    estimate,
    time,
)
from webapp.present.units import percent, shortened


def sections(recorder: Recorder, result: DrawsResult) -> Iterator[Section]:
    yield conditions.of_replay(recorder, result.frame, result.quality)
    live = live_ms(recorder)
    yield from (Section("", [_table(item, live)]) for item in result.passes)
    yield Section("", [WHY_ALONE_DIFFERS])


def saved(result: DrawsResult) -> Iterator[Section]:
    yield Section("", result.quality.notes)
    yield from (Section("", [_table(item)]) for item in result.passes)


def live_ms(recorder: Recorder) -> dict[str, float]:
    """Each pass's mean in the frames before the frozen one."""
    history = recorder.streams[-1]
    level = summarize(history.frames, history.clock_step_ns).headline
    return {item.name: item.stats.mean_ms for item in level.passes if item.stats}


def _table(item: PassDraws, live: Mapping[str, float] | None = None) -> Table:
    rows, totals = [], []
    for draw in item.draws:
        share = item.share(draw)
        shown = "in noise" if draw.time and share is None else percent(share)
        rows.append(Row([Name(draw.name), *estimate(draw.time), shown]))
    if item.kind is not WorkKind.COPY:
        what = "load, clear, store" if item.kind is WorkKind.GRAPHICS else "an empty pass"
        fixed = f"fixed cost ({what if item.fixed else 'inside the first row'})"
        rows.append(Row([fixed, *estimate(item.fixed)]))
        totals.append(Row(["sum", *estimate(item.total)], Tone.STRONG))
    totals.append(Row(["replayed alone", *estimate(item.alone)], Tone.STRONG))
    if live is not None:
        totals.append(Row(["in live frames", time(live.get(item.name))]))
    return Table([shortened(item.name, NAME_LIMIT)], (*ESTIMATE, "share"), rows, totals)
