"""Words for the result of `draws`: the time of each draw."""

import re
from collections.abc import Iterator, Mapping, Sequence

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.estimate import Estimate
from pyengine.capture.model import WorkKind
from pyengine.measurements.draws.saved import WHY_ALONE_DIFFERS, DrawsResult, DrawTime, PassDraws
from pyengine.measurements.lines.saved import OTHER_WORK
from pyengine.present import conditions
from pyengine.present.commands import advising, target_words
from pyengine.present.model import NAME_LIMIT, Cell, Name, Row, Section, Table, Tone, time
from pyengine.present.units import (
    MISSING,
    counted,
    duration,
    elided,
    milliseconds,
    percent,
    plain,
    whole,
)

#: A longer pass is listed as groups, unless the reader asks otherwise.
MOST_IN_ORDER = 100

#: A row leaves the pipeline out of its name if the two together are longer.
_CROWDED = 40
_ESTIMATE = ("mean ms", "+/- 95%")
_FIGURES = ("triangles", "instances", *_ESTIMATE, "share")


def sections(recorder: Recorder, result: DrawsResult, by: str | None = None) -> Iterator[Section]:
    """Yields what the command prints. `by` is "draw", "group", or None to suit each pass."""
    yield conditions.of_replay(recorder, result)
    yield from _passes(result, by, live_ms(recorder, result))
    yield Section("", [WHY_ALONE_DIFFERS, *_next_step(result, by, target_words(recorder))])


def saved(result: DrawsResult) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    yield Section("", conditions.replay_notes(result.quality))
    yield from _passes(result, None, None)


def one_line(recorder: Recorder, result: DrawsResult) -> str:
    """Returns a sentence that names the costliest pass."""
    top = costliest_first(result.passes)[0]
    cost = duration(top.alone.mean_ms if top.alone else None)
    return f"The costliest pass is {top.name}, at {cost}."


def live_ms(recorder: Recorder, result: DrawsResult) -> dict[str, float]:
    """Returns each pass's mean time in the frames before the frozen one."""
    if result.frames > 1:
        # A pass's name in a run of submits is only its position, which no live frame shares.
        return {}
    history = conditions.replayed_stream(recorder, result)
    level = summarize(history.frames, history.clock_step_ns).headline
    return {item.name: item.stats.mean_ms for item in level.passes if item.stats}


def draw_count(item: PassDraws) -> int:
    """Returns how many draws or dispatches the pass has."""
    return sum(row.count for row in item.draws)


def is_grouped(item: PassDraws, by: str | None = None) -> bool:
    """Returns whether the pass is listed as groups. A result saved by 0.1.0 has none."""
    return bool(item.groups) and (by == "group" if by else draw_count(item) > MOST_IN_ORDER)


def listed(item: PassDraws, by: str | None = None) -> Sequence[DrawTime]:
    """Returns the pass's rows: its groups, or its draws in order."""
    return item.groups if is_grouped(item, by) else item.draws


def costliest_first(passes: Sequence[PassDraws]) -> list[PassDraws]:
    """Returns the passes in order of their time when replayed alone."""
    return sorted(passes, key=lambda item: -mean_ms(item.alone))


def costliest_rows(item: PassDraws, by: str | None = None) -> list[DrawTime]:
    """Returns the rows that can be told from noise, costliest first."""
    clear = [row for row in listed(item, by) if row.time and row.time.above_noise]
    return sorted(clear, key=lambda row: -mean_ms(row.time))


def share_text(item: PassDraws, draw: DrawTime) -> str:
    """Returns a draw's share of its pass as a percentage, or why it has none."""
    if item.changed_other_work(draw):
        return OTHER_WORK
    share = item.share(draw)
    return "in noise" if draw.time and share is None else percent(share)


def noun(item: PassDraws) -> str:
    """Returns "dispatch" for a compute pass, and "draw" for any other."""
    return "dispatch" if item.kind is WorkKind.COMPUTE else "draw"


def short_name(item: PassDraws, draw: DrawTime) -> str:
    """Returns a draw's name without its pipeline's, for a table that has a column for that."""
    if draw.name == draw.pipeline:
        return f"{noun(item)} {draw.first}"
    named = rf"(?:^|(?<= to )){re.escape(draw.pipeline)} \((\w+ \d+)\)"
    return re.sub(named, r"\1", draw.name) if draw.pipeline else draw.name


def mean_ms(value: Estimate | None) -> float:
    """Returns the mean, or 0 for a missing time, for sorting."""
    return value.mean_ms if value else 0


def _costliest(result: DrawsResult, by: str | None) -> tuple[DrawTime, PassDraws] | None:
    tops = [(rows[0], item) for item in result.passes if (rows := costliest_rows(item, by))]
    return max(tops, key=lambda top: mean_ms(top[0].time), default=None)


def _next_step(result: DrawsResult, by: str | None, target: Sequence[str]) -> list[str]:
    if not (target and (top := _costliest(result, by)) and top[0].identity.choice):
        return []
    words = f"--pass={top[1].name}", f"--draw={top[0].identity.choice}"
    return [advising("Next, time the costliest one's shader.", target, "lines", *words)]


def _passes(
    result: DrawsResult, by: str | None, live: Mapping[str, float] | None
) -> Iterator[Section]:
    passes = costliest_first(result.passes)
    if top := _costliest(result, by):
        row, item = top
        name, where = elided(row.name, 44), elided(item.name, 24)
        cost = f"in {where}"
        if share := item.share(row):
            cost = f"{milliseconds(mean_ms(row.time))} ms, {percent(share)} of {where}"
        name += f" ({elided(str(row.identity.source), 60)})" if row.identity.source else ""
        yield Section(f"Costliest: {name}, {cost}.", [])
    if passes[1:]:
        yield Section("", [_overview(passes, live)])
    # The overview says nearly all that there is to say of a pass with one draw.
    for item in (*passes[:1], *(item for item in passes[1:] if item.draws[1:])):
        count = counted(
            draw_count(item), noun(item), "es" if item.kind is WorkKind.COMPUTE else "s"
        )
        title = f"{plain(item.name, NAME_LIMIT)}: {count} in groups, costliest first"
        yield Section(title if is_grouped(item, by) else "", [_table(item, by, live)])


def _overview(passes: Sequence[PassDraws], live: Mapping[str, float] | None) -> Table:
    figures = ("draws", "triangles", *_ESTIMATE, "fixed ms", "live ms")
    rows = []
    for item in passes:
        counts = [row.triangles for row in item.draws]
        triangles = None if None in counts or not counts else sum(filter(None, counts))
        times = (*_estimate(item.alone), _estimate(item.fixed)[0])
        cells = [whole(draw_count(item)), whole(triangles), *times]
        rows.append(Row([Name(item.name), *cells, time((live or {}).get(item.name))]))
    table = Table(["pass, replayed alone"], figures, rows, shortest_name=0)
    return table.without("live ms") if live is None else table


def _table(item: PassDraws, by: str | None, live: Mapping[str, float] | None) -> Table:
    def summing(name: str, value: Estimate | None, note: str = "", tone: Tone = Tone.STRONG) -> Row:
        return Row([name, note, "", "", "", *_estimate(value)], tone)

    draws = listed(item, by)
    crowded = any(len(draw.name + draw.pipeline) > _CROWDED for draw in draws)
    placed = any(draw.identity.source for draw in draws)
    rows, totals = [], []
    for draw in draws:
        name = short_name(item, draw) if crowded else draw.name
        place = elided(draw.identity.source.short, 22) if draw.identity.source else ""
        words = (Name(name), Name(draw.identity.material or draw.pipeline or MISSING), place)
        counts = (whole(draw.triangles), whole(draw.instances))
        rows.append(Row([*words, *counts, *_estimate(draw.time), share_text(item, draw)]))
    if item.kind is not WorkKind.COPY:
        what = "load, clear, store" if item.kind is WorkKind.GRAPHICS else "an empty pass"
        what = f"({what if item.fixed else 'inside the first row'})"
        # Sources need the room.
        rows.append(
            summing("fixed cost", item.fixed, "" if placed and item.fixed else what, Tone.PLAIN)
        )
        totals.append(summing("sum", item.total))
    totals.append(summing("replayed alone", item.alone))
    if live is not None:
        totals.append(Row(["in live frames", "", "", "", "", time(live.get(item.name))]))
    paint = "material" if any(draw.identity.material for draw in draws) else "pipeline"
    # The pass's own name goes in last, since it may be that of a column.
    table = Table(["", paint, "source"], _FIGURES, rows, totals, shortest_name=0)
    if not placed:
        table = table.without("source")
    elif all(draw.instances in (None, draw.count) for draw in draws):
        table = table.without("instances")
    return table._replace(words=[plain(item.name, 24), *table.words[1:]])


def _estimate(value: Estimate | None) -> tuple[Cell, Cell]:
    """Returns a time's cells: its mean and a margin, as an interval leaves no room for names."""
    return (time(value.mean_ms), time(value.margin_ms)) if value else (time(None), time(None))
