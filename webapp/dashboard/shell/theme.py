"""The look that all views share. The colours here match those in `static/css/page.css`."""

from collections.abc import Callable, Sequence
from typing import Any

import panel as pn
from bokeh.events import DoubleTap, Tap
from bokeh.models import ColumnDataSource, Range1d
from bokeh.models.annotations import Label
from bokeh.plotting import figure

from webapp.dashboard.shell.view import update

PANEL = "#171b22"
LINE = "#2b323e"
TEXT = "#e4e8ef"
MUTED = "#98a2b3"
WARNING = "#ffc857"
FONT = "system-ui, sans-serif"
#: Options for a quad glyph with a column for each edge, and for one that marks a selection.
EDGES = {side: side for side in ("left", "right", "top", "bottom")}
OUTLINE = {**EDGES, "fill_color": None, "line_color": "white", "line_width": 2}


def html_pane(css_classes: str, markup: str = "", **options: Any) -> pn.pane.HTML:
    """Returns a pane for our own HTML. Users' text goes in through `units.escaped`."""
    options = {"sizing_mode": "stretch_width", "margin": 0, **options}
    return pn.pane.HTML(markup, css_classes=css_classes.split(), disable_math=True, **options)


def tab(*parts: Any) -> pn.Column:
    """Returns a column of the parts that fills a tab."""
    return pn.Column(*parts, sizing_mode="stretch_both", css_classes=["tab"])


def mark_older(tab: Any, older: bool) -> None:
    """Takes the colour out of a tab whose figures are not of the present work."""
    update(tab, css_classes=["tab", "older"] if older else ["tab"])


def bar(*parts: Any, **options: Any) -> pn.Row:
    """Returns a row of widgets across a tab."""
    return pn.Row(*parts, sizing_mode="stretch_width", css_classes=["bar"], **options)


def split(*parts: Any) -> pn.Row:
    """Returns a row that fills the rest of a tab, and stacks its parts in a narrow window."""
    return pn.Row(*parts, sizing_mode="stretch_both", css_classes=["chart", "split"])


def chart_pane(plot: Any) -> pn.pane.Bokeh:
    """Returns a pane in which the plot takes a share of the tab's height."""
    # A pane's own classes never reach the plot's element.
    plot.css_classes = ["plot"]
    return pn.pane.Bokeh(plot, sizing_mode="stretch_both")


def chart(name: str, **options: Any) -> Any:
    """Returns a dark figure with no toolbar, whose ranges the view sets.

    `name` finds it in BokehJS.
    """
    defaults = {
        "x_range": Range1d(start=0, end=1),
        "y_range": Range1d(start=0, end=1),
        "tools": "",
        "toolbar_location": None,
        "sizing_mode": "stretch_both",
        "background_fill_color": PANEL,
        "border_fill_color": PANEL,
        "outline_line_color": None,
    }
    plot: Any = figure(name=name, **{**defaults, **options})
    plot.grid.grid_line_color = LINE
    for axis in plot.axis:
        axis.update(
            axis_line_color=LINE,
            major_tick_line_color=LINE,
            minor_tick_line_color=None,
            major_label_text_color=MUTED,
            major_label_text_font=FONT,
            axis_label_text_color=MUTED,
            axis_label_text_font=FONT,
            axis_label_text_font_size="11px",
            axis_label_text_font_style="normal",
            axis_label_standoff=2,
        )
    return plot


def fill(source: ColumnDataSource, rows: Sequence[Sequence[Any]]) -> None:
    """Sets the source's data from rows, each of which has a value for every column in order."""
    data = {name: [row[index] for row in rows] for index, name in enumerate(source.data)}
    if source.data != data:
        source.data = dict(data)


def on_click(plot: Any, callback: Callable[[Any], None]) -> None:
    """Calls back for single and double clicks: Bokeh takes any two quick clicks for a double."""
    for click in (Tap, DoubleTap):
        plot.on_event(click, callback)


def label(text: str, color: str, **options: Any) -> Any:
    """Returns a note at a chart's left edge. The view sets its `y`."""
    style = {"text_font": FONT, "text_font_size": "11px", "text_baseline": "middle", **options}
    return Label(x=6, x_units="screen", y=0, text=text, text_color=color, **style)


def small_text(color: str) -> dict[str, Any]:
    """Returns the options for small text in a Bokeh glyph or title."""
    return {"text_color": color, "text_font_size": "11px"}
