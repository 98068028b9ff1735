"""Lays the Kernels tab out: every kernel above, and the shapes of the chosen one below."""

from typing import Any

import panel as pn

from pyengine.analysis.runs import measure_names
from pyengine.measurements.kernels import wording as kernels
from pyengine.measurements.kernels.options import KernelsOptions
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult
from pyengine.measurements.kernels.usual_run import find_usual
from pyengine.measurements.origin import origin_of
from pyengine.present import units
from pyengine.present.conditions import replay_notes
from pyengine.present.html import markup, remarks
from pyengine.present.model import MAX_ROWS, Section
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.advice import with_controls
from webapp.dashboard.shell.view import Bound, button, update
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.destination import Destination
from webapp.dashboard.state.results import Decoded, latest

_NOTHING_YET = "Time kernels freezes one run or frame, and replays its compute passes in pieces."
_BY_WAITS = "up to a wait"


class KernelsTab:
    """Starts a `kernels` measurement, and shows its tables."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._found = Decoded(KERNELS, KernelsResult, "kernels")
        self._about = _NOTHING_YET
        self._run: str | None = None
        self._start = button("Time kernels", self._measure, color="primary")
        inline: dict[str, Any] = {"css_classes": ["inline"], "width": 240}
        self._runs = Bound(pn.widgets.Select(label="Run", **inline), self._choose_run)
        self._kernel = Bound(pn.widgets.Select(label="Kernel", **inline), self._open)
        self._caption = theme.html_pane("caption", margin=(4, 0))
        self._table = theme.html_pane("passes kernels", sizing_mode="stretch_both")
        self._shapes = theme.html_pane("passes kernels", height=180)
        self.panel = theme.tab(
            theme.bar(self._start, self._runs.widget, self._kernel.widget),
            self._caption,
            self._table,
            self._shapes,
        )

    def refresh(self) -> None:
        """Shows the latest result, and offers the page's named runs."""
        recorder, refusal = self._state.shown.recorder, self._state.replay_refusal
        if self._found.follow(recorder.measurements):
            self._show(self._found.result)
        names = [] if self._state.shown.opened else measure_names(recorder.streams)[:MAX_ROWS]
        self._run = self._run if self._run in names else None
        options = {_BY_WAITS: None, **{f"'{units.shortened(name)}'": name for name in names}}
        self._runs.show(self._run, options=options, visible=bool(names))
        update(self._kernel.widget, visible=self._found.result is not None)
        update(self._start, disabled=bool(refusal))
        why_not = f" <em>{units.escaped(refusal)}</em>" if refusal else ""
        update(self._caption, object=self._about + why_not)

    def open_at(self, destination: Destination) -> None:
        """Times the kernels, unless those of the present work are on show."""
        if self._found.result is None or age.of_results(self._state, [KERNELS]):
            self._measure()

    def _show(self, result: KernelsResult | None) -> None:
        self._about = units.escaped(self._found.complaint) or _NOTHING_YET
        recorder, sections = self._state.shown.recorder, []
        if result:
            live = origin_of(latest(recorder.measurements, [KERNELS])[0], recorder).times
            blocks = [kernels.table(result, live), *kernels.remarks(result, live)]
            sections = [Section(kernels.headline(result), [kernels.extent(result, live), *blocks])]
            self._about = remarks(replay_notes(result.quality))
        update(self._table, object=with_controls(markup(sections)))
        listed = enumerate(result.kernels[:MAX_ROWS] if result else ())
        options = {f"{at + 1}. {units.shortened(kernel.name)}": at for at, kernel in listed}
        self._kernel.show(0 if options else None, force=True, options=options)
        self._open(0 if options else None)

    def _open(self, index: int | None) -> None:
        result, sections = self._found.result, []
        if result and index is not None and index < len(result.kernels):
            kernel = result.kernels[index]
            sections = [Section(kernels.kernel_title(kernel), [kernels.shapes(result, kernel)])]
        update(self._shapes, object=markup(sections))

    def _choose_run(self, name: str | None) -> None:
        self._run = name

    def _measure(self) -> None:
        shown = self._state.shown
        usual = find_usual(shown.recorder, self._run, shown.history)
        options = KernelsOptions(self._run, None, usual.dispatches if usual else None)
        self._state.replay(KERNELS, options)
