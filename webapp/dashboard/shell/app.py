"""Puts the views together, and paces their redraws."""

import asyncio
import importlib
import time
import traceback
from collections.abc import Callable

import panel as pn
from panel.viewable import Viewable

from pyengine.capture.kernels import KERNELS
from pyengine.protocol import Capability, Problem, ProblemCause, decode_report
from webapp.dashboard.bars.capture_bar import CaptureBar
from webapp.dashboard.bars.hitch_list import HitchList
from webapp.dashboard.bars.notice import Notice
from webapp.dashboard.bars.scene_controls import SceneControls
from webapp.dashboard.bars.status_bar import StatusBar
from webapp.dashboard.bars.toolbar import Toolbar
from webapp.dashboard.shell.view import View, update
from webapp.dashboard.state.dashboard import DashboardState

# A tab is imported and built when it is first opened, to keep the first chart early.
_TABS = {
    "Live": ("live.tab", "LiveTab"),
    "Frame": ("frame.tab", "FrameTab"),
    "Tiles": ("tiles.tab", "TilesTab"),
    "Kernels": ("kernels.tab", "KernelsTab"),
    "Why": ("why.tab", "WhyTab"),
    "Shader": ("shader.tab", "ShaderTab"),
    "Memory": ("memory.tab", "MemoryTab"),
    "Compare": ("compare.tab", "CompareTab"),
    "Benchmark": ("bench.tab", "BenchTab"),
}
_TICK_S = 0.04
_REDRAW_S = 0.25
# Redraws may take this share of the time, here and in the page. Beyond it they come less often.
_REDRAW_SHARE = 0.25
_PAINT_POLL_S = 0.01
# A hidden page never paints.
_LONGEST_PAINT_S = 0.5


class Dashboard:
    def __init__(self, state: DashboardState, page_is_ready: Callable[[], bool]) -> None:
        self.state = state
        self._page_is_ready = page_is_ready
        self._views: dict[str, View] = {
            "toolbar": Toolbar(state),
            "captures": CaptureBar(state),
            "notice": Notice(state.source),
            "controls": SceneControls(state),
            "hitches": HitchList(state.shown),
            "status": StatusBar(state),
        }
        self.tabs: dict[str, View] = {}
        self._pages = {title: pn.Column(sizing_mode="stretch_both", margin=0) for title in _TABS}
        self._tab_bar = pn.Tabs(*self._pages.items(), sizing_mode="stretch_both", margin=0)
        self._tab_bar.param.watch(lambda event: self._open_tab(event.new), "active")
        #: By the id of the element that holds each in the page.
        self.slots: dict[str, Viewable] = {slot: view.panel for slot, view in self._views.items()}
        self.slots["tabs"] = self._tab_bar
        self._refresh()
        self._pacer = asyncio.ensure_future(self._pace())

    def receive(self, text: str) -> None:
        """Every report is taken in at once, however far behind the drawing is."""
        self.guarded(lambda: self.state.receive(decode_report(text)))

    def guarded(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Exception as error:
            message = (
                f"The dashboard raised {type(error).__name__}: {error}\n"
                "Measuring goes on. Save the capture and reload the page if a view stays wrong."
            )
            self.state.source.problem = Problem(
                ProblemCause.INTERNAL, message, traceback.format_exc()
            )
            self._views["notice"].refresh()

    def _open_tab(self, index: int) -> None:
        self.state.shown.tab = list(_TABS)[index]
        self.state.changed()

    async def _pace(self) -> None:
        state = self.state
        drawn_version, due, last_s = -1, 0.0, 0.0
        while True:
            await asyncio.sleep(_TICK_S)
            state.source.tick()
            now = time.monotonic()
            wanted = state.version != drawn_version and (state.urgent or now >= due)
            if wanted and self._page_is_ready():
                drawn_version, state.urgent = state.version, False
                self.guarded(self._refresh)
                await asyncio.sleep(0)  # The patch is sent now.
                while not self._page_is_ready() and time.monotonic() < now + _LONGEST_PAINT_S:
                    await asyncio.sleep(_PAINT_POLL_S)
                took_s = time.monotonic() - now
                # One slow redraw, such as a scene's first, says nothing about the next.
                due = now + max(_REDRAW_S, min(took_s, last_s) / _REDRAW_SHARE)
                last_s = took_s

    def _offer_kernels(self) -> None:
        """Its heading is only hidden, since a change of the tabs would lay them all out again."""
        shown = self.state.shown
        held = any(each.kind == KERNELS for each in shown.recorder.measurements)
        offered = held or self.state.source.can(Capability.REPLAY)
        update(self._tab_bar, css_classes=[] if offered else ["without-kernels"])
        if shown.tab == "Kernels" and not offered:
            shown.tab = "Live"

    def _refresh(self) -> None:
        for view in self._views.values():
            view.refresh()
        self._offer_kernels()
        title = self.state.shown.tab
        if title not in self.tabs:
            module, name = _TABS[title]
            build = getattr(importlib.import_module(f"webapp.dashboard.tabs.{module}"), name)
            self.tabs[title] = build(self.state)
        self.tabs[title].refresh()
        if not self._pages[title].objects:
            self._pages[title].append(self.tabs[title].panel)
        self._tab_bar.active = list(_TABS).index(title)
