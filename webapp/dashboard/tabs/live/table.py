"""The table of passes, with a bar for each, and the breakdown by type."""

from pyengine.analysis.summary import Level, PassSummary
from pyengine.capture.model import PassType
from webapp.dashboard.state.colors import PassColors
from webapp.dashboard.text import MISSING, duration, escaped, interval, percent

_MAX_ROWS = 250
_NARROWEST_NAME_CH, _WIDEST_NAME_CH = 18, 28
_HEADINGS = ("Pass", "Type", "Cost", "Mean", "95% interval", "p50", "p95", "p99", "Max", "Share")
_BELOW_STEP = (
    '<td colspan="4" class="below" title="Single readings of this pass are 0 or one clock step, '
    'so only their mean tells its time.">below the clock step</td>'
)
# Greys and outlines apart from the pass palette, so that a type is never taken for a pass.
_TYPE_SHADES = {
    PassType.RENDER: "#c3cbd9",
    PassType.COMPUTE: "#7d8aa3",
    PassType.SHADOW: "#4a5469",
    PassType.POST_PROCESS: "#9a8f86",
    PassType.COPY: "#efe6d8",
    PassType.UNKNOWN: "#363d4b",
}


def table_markup(level: Level, colors: PassColors) -> str:
    passes = level.passes
    if not passes:
        return ""
    longest_ms = max((row.stats.mean_ms for row in passes if row.stats), default=0) or 1
    note = ""
    if len(passes) > _MAX_ROWS:
        costly = sorted(passes, key=lambda row: -(row.per_frame_ms or 0))[:_MAX_ROWS]
        names = {row.name for row in costly}
        note = f"<p>The {_MAX_ROWS} costliest of {len(passes):,} passes.</p>"
        passes = [row for row in passes if row.name in names]
    head = "".join(f'<th scope="col">{heading}</th>' for heading in _HEADINGS)
    # The bars give up room to long names, which often differ only at their ends.
    name_ch = min(_WIDEST_NAME_CH, max(len(row.name) for row in passes) + 2)
    rows = "".join(_row(row, colors[row.name], longest_ms) for row in passes)
    return (
        f'<table style="--name-width:{max(name_ch, _NARROWEST_NAME_CH)}ch">'
        f"<thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>{note}"
    )


def _row(row: PassSummary, color: str, longest_ms: float) -> str:
    name = (
        f'<th scope="row" title="{escaped(row.name)}"><i style="background:{color}"></i>'
        f"{escaped(row.name, 80)}</th><td>{row.type}</td>"
    )
    stats = row.stats
    if stats is None:
        return f'<tr>{name}<td></td><td>{MISSING}</td><td colspan="6">no time measured</td></tr>'
    bar = (
        f'<div class="bar" style="width:{stats.mean_ms / longest_ms:.1%};background:{color}"></div>'
    )
    spread = _BELOW_STEP
    if not stats.below_step:
        values = (stats.p50_ms, stats.p95_ms, stats.p99_ms, stats.max_ms)
        spread = "".join(f"<td>{duration(value)}</td>" for value in values)
    return (
        f'<tr>{name}<td>{bar}</td><td class="mean">{duration(stats.mean_ms)}</td>'
        f"<td>{interval(stats.ci95_ms)}</td>{spread}<td>{percent(row.share)}</td></tr>"
    )


def types_markup(level: Level) -> str:
    if not level.by_type:
        return ""
    strip = "".join(
        f'<i style="flex:{part.share or 0:.4f};background:{_TYPE_SHADES[pass_type]}"></i>'
        for pass_type, part in level.by_type.items()
    )
    legend = "".join(
        f'<span><i style="background:{_TYPE_SHADES[pass_type]}"></i>{pass_type} '
        f"<b>{duration(part.per_frame_ms)}</b> {percent(part.share)}</span> "
        for pass_type, part in level.by_type.items()
    )
    return f'<div class="legend">By type <div class="strip">{strip}</div>{legend}</div>'
