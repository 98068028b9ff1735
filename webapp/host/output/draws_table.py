"""Per-draw times, for a terminal and as JSON."""

from collections.abc import Mapping
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.draws import WHY_ALONE_DIFFERS, DrawsResult, PassDraws
from pyengine.capture.model import WorkKind
from webapp.host.output.tables import (
    MISSING,
    NAME_LIMIT,
    milliseconds,
    new_table,
    print_line,
    print_table,
)
from webapp.host.output.terminal import out, plain
from webapp.host.tasks.replay import (
    conditions_json,
    estimate_cells,
    estimate_json,
    named_json,
    print_conditions,
)


def draws_json(recorder: Recorder, result: DrawsResult) -> dict[str, Any]:
    """The costliest pass is also at the top level."""
    live_ms = _live_ms(recorder)
    passes = [
        {
            "pass": item.name,
            **named_json(**{"pass": item.alone}, fixed=item.fixed, sum=item.total),
            "live_ms": live_ms.get(item.name),
            "draws": [
                {"name": d.name, "first": d.first, "count": d.count, **estimate_json(d.time)}
                for d in item.draws
            ],
        }
        for item in result.passes
    ]
    costliest = max(passes, key=lambda item: item["pass_ms"] or 0)
    conditions = conditions_json(recorder, result.frame, result.quality)
    return {**conditions, **costliest, "passes": passes}


def print_draws(recorder: Recorder, result: DrawsResult) -> None:
    print_conditions(recorder, result.frame, result.quality)
    live_ms = _live_ms(recorder)
    for item in result.passes:
        out.print()
        _print_pass(item, live_ms)
    out.print()
    print_line(WHY_ALONE_DIFFERS)


def _print_pass(item: PassDraws, live_ms: Mapping[str, float]) -> None:
    table = new_table((plain(item.name, NAME_LIMIT),), ("mean ms", "95% interval", "share"))
    for draw in item.draws:
        share = item.share(draw)
        hidden = "in noise" if draw.time else MISSING
        shown = hidden if share is None else f"{share:.1%}"
        table.add_row(plain(draw.name, NAME_LIMIT), *estimate_cells(draw.time), shown)
    if item.kind is not WorkKind.COPY:
        what = "load, clear, store" if item.kind is WorkKind.GRAPHICS else "an empty pass"
        fixed = f"fixed cost ({what})" if item.fixed else "fixed cost (inside the first row)"
        table.add_row(fixed, *estimate_cells(item.fixed))
        table.add_section()
        table.add_row("sum", *estimate_cells(item.total), style="bold")
    table.add_row("replayed alone", *estimate_cells(item.alone), style="bold")
    table.add_row("in live frames", milliseconds(live_ms.get(item.name)))
    print_table(table)


def _live_ms(recorder: Recorder) -> dict[str, float]:
    history = recorder.streams[-1]
    level = summarize(history.frames, history.clock_step_ns).headline
    return {item.name: item.stats.mean_ms for item in level.passes if item.stats}
