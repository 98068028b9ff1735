"""Lays the Tiles tab out, and keeps the timeline's and the browser's selection the same."""

from typing import Any

import panel as pn

from pyengine.measurements.tiles.facts import facts, layers, sum_of_tiles
from pyengine.measurements.tiles.layout import PlacedSurface, lay_out
from pyengine.measurements.tiles.options import TilesOptions
from pyengine.measurements.tiles.saved import TILES, TilesResult
from pyengine.present import units
from pyengine.present.conditions import replay_notes
from pyengine.present.html import markup, remarks
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import Bound, button, update
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.destination import OVERDRAW, Destination
from webapp.dashboard.state.results import Decoded
from webapp.dashboard.tabs.tiles.browser import TileBrowser
from webapp.dashboard.tabs.tiles.selection import Selection
from webapp.dashboard.tabs.tiles.timeline import TileTimeline, key_markup

_GRIDS = {f"{side}{units.TIMES}{side}": side for side in (2, 4, 8, 16, 32)}
_DEFAULT_SIDE = 8
_TIME, _OVERDRAW = "Time", "Overdraw"
_OPACITY = 0.7
_NO_TRACE = "No trace yet. Trace freezes the frame, and replays each render pass tile by tile."


class TilesTab:
    """Starts a trace, and shows it as a timeline, a heatmap and the selection's details."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._found = Decoded(TILES, TilesResult, "trace")
        self._layout: list[PlacedSurface] = []
        self._selection: Selection | None = None
        #: The place in the trace of the surface in the browser.
        self._browsed: int | None = None
        self._side = _DEFAULT_SIDE
        #: The pass to select as soon as a trace has it.
        self._wanted_pass: str | None = None
        self._timeline = TileTimeline(self._select)
        self._browser = TileBrowser(self._select_bin, _OPACITY)
        self._trace = button("Trace", self._start, color="primary")
        inline: dict[str, Any] = {"css_classes": ["inline"]}
        self._grid = Bound(
            pn.widgets.Select(label="Grid", options=_GRIDS, value=self._side, width=120, **inline),
            self._set_side,
        )
        self._pass = Bound(pn.widgets.Select(label="Pass", width=170, **inline), self._choose_pass)
        self._heat = pn.widgets.Select(
            label="Heatmap", options=[_TIME, _OVERDRAW], width=155, **inline
        )
        self._heat.param.watch(lambda _: self._show_selection(again=True), "value")
        opacity = pn.widgets.FloatSlider(
            label="Opacity", start=0, end=1, step=0.05, value=_OPACITY, width=95
        )
        opacity.param.watch(lambda event: self._browser.set_opacity(event.new), "value")
        self._caption = theme.html_pane("caption", margin=(4, 0, 0, 0))
        self._sum = theme.html_pane("caption")
        self._note = theme.html_pane("caption", margin=(4, 0, 0, 0))
        self._details = theme.html_pane("about passes", sizing_mode="stretch_height", width=320)
        fill: dict[str, Any] = {"sizing_mode": "stretch_both", "css_classes": ["chart"]}
        browser = pn.Column(
            pn.pane.Bokeh(self._browser.plot, **fill),
            self._browser.legend,
            sizing_mode="stretch_both",
            css_classes=["chart", "pictured"],
        )
        self._views = pn.Column(
            pn.pane.Bokeh(self._timeline.plot, margin=0),
            theme.html_pane("caption", key_markup()),
            self._sum,
            theme.split(browser, self._details),
            **fill,
            visible=False,
        )
        self._fits = button("Fit pass", self._fit_pass), button("Fit frame", self._fit_frame)
        self.panel = theme.tab(
            theme.bar(
                self._trace,
                self._grid.widget,
                self._pass.widget,
                self._heat,
                opacity,
                pn.layout.HSpacer(),
                *self._fits,
            ),
            self._caption,
            self._views,
            self._note,
        )

    def refresh(self) -> None:
        """Shows the latest trace, or what a running one has found so far."""
        before = self._found.result
        if self._follow():
            self._load(before)
        refusal = self._state.replay_refusal
        update(self._trace, disabled=bool(refusal))
        update(self._pass.widget, disabled=not self._pass.widget.options)
        for widget in self._fits:
            update(widget, disabled=not self._layout)
        update(self._caption, object=self._caption_markup(refusal))

    def open_at(self, destination: Destination) -> None:
        """Selects a pass, and traces the frame first if no trace of the present work has it."""
        self._heat.value = _OVERDRAW if destination.aspect == OVERDRAW else _TIME
        self._wanted_pass = destination.pass_name
        traced = any(each.surface.name == self._wanted_pass for each in self._layout)
        if traced and (self._state.replay_refusal or not age.of_results(self._state, [TILES])):
            self._draw()
        else:
            self._start(self._wanted_pass)

    def _follow(self) -> bool:
        job = self._state.source.jobs.running
        if job and job.name == TILES and job.partial and not self._state.shown.opened:
            return self._found.take(job.partial)
        return self._found.follow(self._state.shown.recorder.measurements)

    def _load(self, before: TilesResult | None) -> None:
        result = self._found.result
        if not (before and result and before.frame == result.frame):
            self._selection = None
        if result and not self._state.source.jobs.running:
            sides = (max(g.columns, g.rows) for surface in result.surfaces for g in surface.grids)
            finest = max(sides, default=self._side)
            self._side = next((side for side in _GRIDS.values() if side >= finest), finest)
            self._grid.show(self._side)
        update(self._note, object=remarks(replay_notes(result.quality)) if result else "")
        self._draw()

    def _draw(self) -> None:
        result = self._found.result
        surfaces = result.surfaces if result else ()
        before, self._layout = self._layout, lay_out(surfaces, self._side)
        update(self._views, visible=bool(surfaces))
        self._timeline.show(self._layout, self._state.shown.colors)
        self._fit_frame()
        selection = self._selection
        if selection and selection.surface >= min(len(before), len(surfaces)):
            selection = None
        elif selection and before[selection.surface].grid != self._layout[selection.surface].grid:
            # The same number is another bin in another grid.
            selection = Selection(selection.surface)
        for index, surface in enumerate(surfaces):
            if surface.name == self._wanted_pass:
                selection, self._wanted_pass = Selection(index), None
        self._selection, self._browsed = selection, None
        self._show_selection()

    def _show_selection(self, *, again: bool = False) -> None:
        layout, result = self._layout, self._found.result
        costliest = result.costliest if result else None
        passes = {placed.surface.name: i for i, placed in enumerate(layout) if placed.grid}
        usual = passes.get(costliest.name) if costliest else None
        selection = self._selection or (None if usual is None else Selection(usual))
        # Compute and copy work has no picture, so the browser keeps the one that it has.
        browsed = usual if self._browsed is None else self._browsed
        if selection and layout[selection.surface].grid:
            browsed = selection.surface
        overdraw = self._heat.value == _OVERDRAW
        if again or browsed is None or browsed != self._browsed:
            self._browsed = browsed
            self._browser.show(None if browsed is None else layout[browsed], overdraw=overdraw)
        # The picker shows such work too while it is selected, so that any pass can be chosen next.
        picked = selection.surface if selection else None
        listed = (i for i, placed in enumerate(layout) if placed.grid or i == picked)
        options = {units.shortened(layout[i].surface.name, 200): i for i in listed}
        self._pass.show(picked, force=True, options=options)
        self._timeline.select(selection)
        self._browser.select(selection.bin if selection else None)
        details = []
        if selection:
            placed = layout[selection.surface]
            details = [facts(placed, selection.part_of(placed), as_stage=bool(selection.stage))]
        update(self._details, object=markup(details))
        caption = "<b>Tile Browser.</b>"
        if browsed is not None:
            surface, grid = layout[browsed].surface, layout[browsed].grid
            total = units.escaped(layers(surface)) if overdraw else sum_of_tiles(grid)
            caption = f"<b>Tile Browser</b> of {units.escaped(surface.name, 40)}. {total}"
        update(self._sum, object=caption)

    def _caption_markup(self, refusal: str | None) -> str:
        parts = [units.escaped(self._found.complaint) or _NO_TRACE]
        if result := self._found.result:
            origin, stream = f"frame {result.frame:,}", result.stream
            if stream and not self._state.shown.shows(stream):
                origin += f" of stream {units.escaped(stream, 40)}"
            parts = [
                f"<b>Tile Timeline</b> of {origin}. "
                "Positions are laid out from replays, and are not timestamps."
            ]
            shown = [max(p.grid.columns, p.grid.rows) for p in self._layout if p.grid]
            if not refusal and max(shown, default=0) * 2 <= self._side:
                parts.append("<em>Trace again for this grid.</em>")
        job = self._state.source.jobs.running
        if job and job.name == TILES:
            parts.append("<em>Tracing, coarse to fine.</em>")
        elif refusal:
            parts.append(f"<em>{units.escaped(refusal)}</em>")
        return " ".join(parts)

    def _start(self, pass_name: str | None = None) -> None:
        self._state.replay(TILES, TilesOptions(pass_name, (self._side, self._side), overdraw=True))

    def _set_side(self, side: int) -> None:
        self._side = side
        self._grid.show(side)
        self._draw()
        self._state.changed()

    def _select(self, selection: Selection) -> None:
        self._selection = selection
        self._show_selection()

    def _select_bin(self, index: int) -> None:
        if self._browsed is not None:
            self._select(Selection(self._browsed, index))

    def _choose_pass(self, index: int | None) -> None:
        if index is not None and index < len(self._layout):
            self._select(Selection(index))

    def _fit_pass(self) -> None:
        if self._browsed is not None:
            placed = self._layout[self._browsed]
            self._timeline.fit(placed.start_ms, placed.end_ms)

    def _fit_frame(self) -> None:
        self._timeline.fit(0, self._layout[-1].end_ms if self._layout else 1)
