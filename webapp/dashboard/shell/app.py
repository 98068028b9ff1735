"""Puts the views together, and paces their redraws."""

import asyncio
import importlib
import time
from collections.abc import Callable

import panel as pn
from panel.viewable import Viewable

from pyengine.present.units import escaped
from pyengine.protocol import decode_report
from webapp.dashboard.bars import words
from webapp.dashboard.bars.capture_bar import CaptureBar
from webapp.dashboard.bars.notice import Notice
from webapp.dashboard.bars.scene_controls import SceneControls
from webapp.dashboard.bars.text import TextBar
from webapp.dashboard.bars.toolbar import Toolbar
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import View, update
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.destination import HasSubjects
from webapp.dashboard.state.tabs import TABS, address, offered

_TICK_S = 0.04
_REDRAW_S = 0.25
# Redraws may take this share of the time, here and in the page. Beyond it they come less often.
_REDRAW_SHARE = 0.25
_PAINT_POLL_S = 0.01
# A hidden page never paints.
_LONGEST_PAINT_S = 0.5


class Dashboard:
    """Holds the bars and the tabs, and redraws them when the state changes."""

    def __init__(self, state: DashboardState, page_is_ready: Callable[[], bool]) -> None:
        self.state = state
        self._page_is_ready = page_is_ready
        self._views: dict[str, View] = {
            "toolbar": Toolbar(state),
            "captures": CaptureBar(state),
            "notice": Notice(state),
            "controls": SceneControls(state),
            "hitches": TextBar("hitches", lambda: words.hitches(state.shown)),
            "status": TextBar("status", lambda: words.status(state)),
        }
        self.tabs: dict[str, View] = {}
        #: Above a tab of results, for when those are not of the present work.
        self._marks: dict[str, pn.pane.HTML] = {}
        self._pages = {
            title: pn.Column(sizing_mode="stretch_both", margin=0, css_classes=["page"])
            for title in TABS
        }
        self._tab_bar = pn.Tabs(*self._pages.items(), sizing_mode="stretch_both", margin=0)
        self._tab_bar.param.watch(lambda event: self._open_tab(event.new), "active")
        #: By the id of the element that holds each in the page.
        self.slots: dict[str, Viewable] = {slot: view.panel for slot, view in self._views.items()}
        self.slots["tabs"] = self._tab_bar
        self._refresh()
        self._pacer = asyncio.ensure_future(self._pace())

    def receive(self, text: str) -> None:
        """Takes in one of the source's reports at once, however far behind the drawing is."""
        self.guarded(lambda: self.state.receive(decode_report(text)))

    def guarded(self, action: Callable[[], object]) -> None:
        """Runs the action, and shows any exception in the banner so that the dashboard goes on."""
        if not self.state.guarded(action):
            self._views["notice"].refresh()

    def _open_tab(self, index: int) -> None:
        self.state.shown.tab = list(TABS)[index]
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
                if not state.past_first_chart and (state.shown.kinds or not state.source.timing_on):
                    state.past_first_chart = True
                    state.changed(urgent=False)

    def _refresh(self) -> None:
        state = self.state
        for view in self._views.values():
            view.refresh()
        titles = offered(state)
        if state.shown.tab not in titles:
            state.shown.tab = "Live"
        state.page.follow(
            # The page only hides the others' headings: a change of tabs would lay all out again.
            tabs={title: TABS[title].question for title in titles},
            address=address(state),
            picture=not (state.shown.opened or state.source.ended),
            unsaved=bool(state.unsaved or state.recording.recorder),
        )
        self._refresh_tab(state.shown.tab)
        destination, state.shown.destination = state.shown.destination, None
        tab = self.tabs[state.shown.tab]
        if destination and destination.tab == state.shown.tab and isinstance(tab, HasSubjects):
            tab.open_at(destination)
            state.changed()

    def _refresh_tab(self, title: str) -> None:
        """Redraws a tab.

        It is imported and built when first opened, to keep the first chart early.
        """
        tab, page = TABS[title], self._pages[title]
        if title not in self.tabs:
            module = importlib.import_module(f"webapp.dashboard.tabs.{tab.folder}.tab")
            self.tabs[title] = getattr(module, tab.view)(self.state)
            if tab.results:
                self._marks[title] = theme.html_pane("mark")
        self.tabs[title].refresh()
        if mark := self._marks.get(title):
            older = escaped(age.of_results(self.state, tab.results))
            update(mark, object=older and f'<div class="problem">{older}</div>')
            theme.mark_older(self.tabs[title].panel, bool(older))
        if not page.objects:
            page[:] = [*([mark] if mark else []), self.tabs[title].panel]
        self._tab_bar.active = list(TABS).index(title)
