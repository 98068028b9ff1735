"""The table of passes, with a bar for each, and the chart's legend."""

from pyengine.analysis.summary import Level
from pyengine.capture.model import PassType
from pyengine.present import passes
from pyengine.present.html import ColorOf, markup
from pyengine.present.model import Section
from pyengine.present.units import duration, percent

_NARROWEST_NAME_CH, _WIDEST_NAME_CH = 16, 40
# Greys and outlines apart from the pass palette, so that a type is never taken for a pass.
_TYPE_SHADES = {
    PassType.RENDER: "#c3cbd9",
    PassType.COMPUTE: "#7d8aa3",
    PassType.SHADOW: "#4a5469",
    PassType.POST_PROCESS: "#9a8f86",
    PassType.COPY: "#efe6d8",
    PassType.UNKNOWN: "#363d4b",
}


def table_markup(level: Level, colors: ColorOf, *, unfold: bool = False) -> str:
    """Returns the HTML of the level's table of passes, or "" if it has none."""
    if not level.passes:
        return ""
    # The cards above have the totals.
    table = passes.table(level, unfold=unfold)._replace(totals=()).without("n")
    shown = markup([Section("", [table, *passes.left_out(level, unfold=unfold)])], colors)
    # The bars give up room to long names, which often differ only at their ends.
    name_ch = min(_WIDEST_NAME_CH, max(len(item.name) for item in level.passes) + 2)
    name_ch = max(name_ch, _NARROWEST_NAME_CH)
    return f'<div class="costs" style="--name-width:{name_ch}ch">{shown}</div>'


def legend_markup(level: Level, budget_ms: float, *, in_scale: bool) -> str:
    """Returns the HTML of the cost by type of pass, and of the budget line's label."""
    budget = f"budget {duration(budget_ms)}" + ("" if in_scale else ", above this scale")
    budget = f'<span class="{"budget" * in_scale}">{budget}</span>'
    if not level.by_type:
        return f'<div class="legend">{budget}</div>'
    strip = "".join(
        f'<i style="flex:{part.share or 0:.4f};background:{_TYPE_SHADES[pass_type]}"></i>'
        for pass_type, part in level.by_type.items()
    )
    legend = "".join(
        f'<span><i style="background:{_TYPE_SHADES[pass_type]}"></i>{pass_type} '
        f"<b>{duration(part.per_frame_ms)}</b> {percent(part.share)}</span> "
        for pass_type, part in level.by_type.items()
    )
    return f'<div class="legend">By type <div class="strip">{strip}</div>{legend}{budget}</div>'
