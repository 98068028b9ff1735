"""The Shader tab's part for `tune`: its controls, and its result while that is the latest."""

import re
from dataclasses import replace
from typing import Any

import panel as pn

from pyengine.capture.contents import Measurement
from pyengine.capture.model import WorkKind
from pyengine.measurements.kernels.usual_run import find_usual
from pyengine.measurements.lines.saved import LINES
from pyengine.measurements.sections import sections
from pyengine.measurements.tune.options import TuneOptions
from pyengine.measurements.tune.saved import TUNE
from pyengine.present.html import markup
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, on_enter, update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.results import latest


class Tuning:
    """Starts `tune`. Its result takes the listing's place until lines are timed again."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._on_show: Measurement | None = None
        inline: dict[str, Any] = {"css_classes": ["inline"], "width": 190}
        self._kernel = pn.widgets.TextInput(label="Kernel", placeholder="costliest", **inline)
        self._constants = pn.widgets.TextInput(label="Constants", placeholder="A=1,2,4", **inline)
        self._tolerance = pn.widgets.FloatInput(label="Tolerance", value=0, start=0, **inline)
        self._start = button("Tune kernel", self._tune)
        on_enter(self._tune, self._kernel, self._constants)
        self.controls = theme.bar(self._start, self._kernel, self._constants, self._tolerance)
        self.result = theme.html_pane("passes findings", sizing_mode="stretch_both", visible=False)

    def refresh(self) -> bool:
        """Shows the latest result unless a listing is newer, and returns whether it shows one."""
        shown = self._state.shown
        found = latest(shown.recorder.measurements, (LINES, TUNE))
        tuned = next((each for each in found if each.kind == TUNE), None)
        if tuned is not self._on_show:
            self._on_show = tuned
            text = markup(sections(tuned, shown.recorder, shown.history)) if tuned else ""
            update(self.result, object=text, visible=bool(tuned))
        update(self.controls, visible=not shown.kinds or WorkKind.COMPUTE in shown.kinds)
        update(self._start, disabled=bool(self._state.replay_refusal))
        return bool(tuned)

    def tune(self, kernel: str | None) -> None:
        """Names a kernel in its field, and tunes it."""
        self._kernel.value = kernel or ""
        self._tune()

    def _tune(self) -> None:
        constants = re.split(r"[\s,;]+(?=\w+\s*=)", (self._constants.value or "").strip())
        kernel, shown = (self._kernel.value or "").strip() or None, self._state.shown
        options = TuneOptions(kernel, list(filter(None, constants)), self._tolerance.value)
        usual = find_usual(shown.recorder, None, shown.history)
        self._state.replay(TUNE, replace(options, dispatches=usual.dispatches if usual else None))
