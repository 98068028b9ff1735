"""The Live tab as plain HTML and SVG, which the page shows until Panel has loaded."""

import math

import numpy as np

from pyengine.present.passes import row_names
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.live import captions
from webapp.dashboard.tabs.live.columns import COST_AXIS, DEFAULT_FPS, Columns, columns_of
from webapp.dashboard.tabs.live.figures import figures_markup
from webapp.dashboard.tabs.live.table import legend_markup, table_markup

_BUDGET_MS = 1000 / DEFAULT_FPS
#: What Bokeh aims for, so that no tick moves when its chart takes over.
_TICKS = 6


def panes(state: DashboardState) -> dict[str, str]:
    """Returns the HTML of each of the tab's panes, by its CSS class, from the top down."""
    shown, cards = state.shown, {"figures": figures_markup(state)}
    if welcome := captions.welcome(state):
        return cards | {"welcome": welcome}
    summary = shown.runs.main.summary if shown.runs else shown.summary
    level, table = summary.headline, (summary if shown.runs else shown.whole_summary).table
    columns = columns_of(table, row_names(level), shown.colors, _BUDGET_MS, live=True)
    return cards | {
        "caption": captions.caption(state, summary, clickable=False),
        "sketch": _chart(columns, columns.numbers[~table.complete[columns.rows]].tolist()),
        "types": legend_markup(level, _BUDGET_MS, in_scale=columns.top_ms >= _BUDGET_MS),
        "passes": table_markup(level, shown.colors),
    }


def _chart(columns: Columns, incomplete: list[float]) -> str:
    """Returns the live chart as plain markup.

    The inner picture is in frames and milliseconds. Its y points down, so costs are negated.
    """
    start, span, top_ms = columns.start, columns.end - columns.start, columns.top_ms

    def across(frame: float) -> str:
        return f"{(frame - start) / span:.3%}"

    def down(ms: float) -> str:
        return f"{1 - ms / top_ms:.3%}"

    def rule(ms: float, css_class: str) -> str:
        return f'<line class="{css_class}" x2="100%" y1="{down(ms)}" y2="{down(ms)}"/>'

    cost_axis = "".join(
        f'{rule(ms, "rule")}<text class="cost" x="-10" y="{down(ms)}">{ms:g}</text>'
        for ms in _ticks(0, top_ms)
    )
    frame_axis = "".join(
        f'<text x="{across(frame)}" y="100%" dy="16">{frame:,.0f}</text>'
        for frame in _ticks(start, columns.end)
    )
    crosses = "".join(
        f'<text class="lost" x="{across(frame)}" y="100%">&times;</text>' for frame in incomplete
    )
    bands = "".join(_band(columns, at) for at in range(len(columns.names)))
    return (
        f'<span>{COST_AXIS}</span><svg role="img" aria-label="{COST_AXIS} of each frame">'
        f'{cost_axis}{frame_axis}<svg viewBox="0 {-top_ms} {span} {top_ms}" '
        f'preserveAspectRatio="none">{bands}</svg>'
        f"{rule(_BUDGET_MS, 'limit') * (top_ms >= _BUDGET_MS)}{crosses}</svg>"
    )


def _band(columns: Columns, at: int) -> str:
    width = columns.width
    bars = np.column_stack(
        (columns.numbers - columns.start - width / 2, columns.tops[:, at], columns.costs[:, at])
    )
    outline = "".join(
        f"M{left:g} {-top:.5g}h{width}v{cost:.5g}h-{width}z"
        for left, top, cost in bars[~np.isnan(bars[:, 2])].tolist()
    )
    return outline and f'<path fill="{columns.colors[at]}" d="{outline}"/>'


def _ticks(start: float, end: float) -> list[float]:
    decade = 10.0 ** math.floor(math.log10((end - start) / _TICKS))
    step = min((n * decade for n in (1, 2, 5, 10)), key=lambda s: abs(_TICKS - (end - start) / s))
    return [at * step for at in range(math.ceil(start / step), math.floor(end / step + 1e-9) + 1)]
