"""Keeps the Live tab on the page, as plain markup, while Panel and Bokeh are being imported."""

import asyncio
import json
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyengine.protocol import Capability, TimingState, decode_report
from webapp.dashboard.state import actions
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.live.markup import panes

if TYPE_CHECKING:
    from webapp.dashboard.shell.link import Link

_LONGEST_WAIT_S = 1.0
_POLL_S = 0.01
_PAUSE_EVERY_S = 0.05
# Long enough for the worker to take in the messages that are waiting.
_PAUSE_S = 0.001
_REDRAW_S = 0.25
# Whatever the redraws take, the full dashboard comes that much later.
_REDRAW_SHARE = 0.1


class Preview:
    """Holds the dashboard's state from the start, and hands it to `Link` with all its frames."""

    def __init__(self, post: Callable[[str, str], object], **options: Any) -> None:
        """`options` are those of `DashboardState`."""
        self._post = post
        self.state = DashboardState(post, **options)
        actions.install(self.state)
        self._drawn_version, self._due = -1, 0.0
        self._has_chart = False
        self._pause_due = 0.0

    def receive(self, kind: str, text: str, files: None = None) -> None:
        """Handles a report or a button's action, as `Link.receive` does."""
        state = self.state
        if kind == "report":
            state.guarded(lambda: state.receive(decode_report(text)))
        else:
            state.guarded(lambda: state.act(*text.split(" ", 1)))

    def redraw(self) -> None:
        """Posts the tab's markup if it has changed and is due. The first frames never wait."""
        state, now = self.state, time.monotonic()
        first = bool(state.shown.kinds) and not self._has_chart
        if state.version == self._drawn_version or not (first or now >= self._due):
            return
        self._drawn_version, self._has_chart = state.version, bool(state.shown.kinds)
        state.guarded(lambda: self._post("preview", json.dumps(panes(state))))
        # The first chart also imports parts of NumPy, which says nothing about the next.
        took_s = 0 if first else time.monotonic() - now
        self._due = now + max(_REDRAW_S, took_s / _REDRAW_SHARE)

    async def first_chart(self) -> None:
        """Leaves the processor to a scene's first timed frame, for a moment, if one is coming."""
        source, deadline = self.state.source, time.monotonic() + _LONGEST_WAIT_S
        self.redraw()
        while (
            source.can(Capability.SCENES)
            and (source.status and source.status.timing in (TimingState.LOADING, TimingState.ON))
            and not self._has_chart
            and time.monotonic() < deadline
        ):
            await asyncio.sleep(_POLL_S)

    async def hand_over(self) -> "Link":
        """Imports the libraries, with pauses for redraws, and returns the full dashboard.

        In a browser that cannot suspend WebAssembly, the preview stands still meanwhile.
        """
        from pyodide.ffi import can_run_sync

        others = sys.meta_path
        sys.meta_path = [self, *others] if can_run_sync() else others
        try:
            from webapp.dashboard.shell import libraries

            libraries.load()
            from webapp.dashboard.shell.link import Link
        finally:
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        return Link(self._post, self.state)

    def find_spec(self, name: str, *_: object) -> None:
        """Finds nothing, but pauses the import of a library, so that reports can arrive."""
        from pyodide.ffi import run_sync

        # Any other module may be one that a redraw needs, and must not be left half imported.
        if name.startswith(("bokeh.", "panel.")) and time.monotonic() >= self._pause_due:
            run_sync(asyncio.sleep(_PAUSE_S))
            self.redraw()
            self._pause_due = time.monotonic() + _PAUSE_EVERY_S
