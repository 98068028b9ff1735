"""Runs in the dashboard's worker: what the tests ask of Bokeh and Panel there."""

import asyncio
import gc

import js
import panel as pn
from bokeh.model import Model
from bokeh.models import Line, Span
from bokeh.plotting import figure


def live_chart():
    (pane,) = js.link.dashboard.tabs["Live"].panel.select(pn.pane.Bokeh)
    return pane.object


async def add_spans(count, location):
    """Gives how often Bokeh walked the document for them. They move once they are in the page."""
    plot, references, walked = live_chart(), Model.references, []
    spans = [Span(name=f"added {n}") for n in range(count)]
    Model.references = lambda model: walked.append(model) or references(model)
    try:
        for span in spans:
            plot.add_layout(span)
        await asyncio.sleep(0)  # The patch is sent now.
    finally:
        Model.references = references
    for span in spans:
        span.location = location
    return walked.count(plot.document.roots[0])


def remove_spans():
    plot = live_chart()
    plot.center = [model for model in plot.center if not (model.name or "").startswith("added")]


def use_what_the_lean_import_left_out():
    from panel.io.resources import ERROR_TEMPLATE

    glyph = figure().line("a", "b").glyph
    described = {parameter.name for parameter, *_ in Line.parameters()}
    rendered = ERROR_TEMPLATE.render(error="oops")
    return f"{glyph.x} {glyph.y} {'line_width' in described} {'oops' in rendered}"


def open_tab(title):
    js.link.dashboard.state.shown.tab = title
    js.link.dashboard._refresh()


def tab_on_show():
    return js.link.dashboard.state.shown.tab


def timeline_width():
    """By which the names of its bars are fitted."""
    return js.link.dashboard.tabs["Frame"]._timeline._width_px


def count_results():
    return len(js.link.dashboard.state.shown.live.measurements)


def count_frames():
    return js.link.dashboard.state.shown.live.frame_count


def count_models():
    return len(live_chart().document.models)


def count_objects():
    gc.collect()
    return len(gc.get_objects())
