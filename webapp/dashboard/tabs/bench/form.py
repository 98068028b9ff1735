"""The form with a benchmark's settings, and the user's own files."""

import base64
import re
from collections.abc import Callable
from typing import Any

import panel as pn

from pyengine.capture.bench import (
    DEFAULT_SAMPLES,
    DEFAULT_WARMUPS,
    MAX_FILE_BYTES,
    BenchOptions,
    parse_sweep,
    parse_whole,
)
from pyengine.present.units import escaped, prose
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, on_enter, update
from webapp.dashboard.state.actions import chooser
from webapp.dashboard.state.captures import Files
from webapp.dashboard.state.dashboard import DashboardState

_DEFINES_CASE = re.compile(rb"^(def case\b|case\s*[=:])", re.MULTILINE)


class Form:
    """The Run button, the fields for lengths and samples, and the file chooser."""

    def __init__(self, state: DashboardState, run: Callable[[], None]) -> None:
        self._complain = state.source.complain
        self._say = state.page.say
        self._main = ""
        self._files: dict[str, str] = {}
        self._length = _field("Length", 104, placeholder="default")
        self._warmups = _field("Warm-ups", 66, value=str(DEFAULT_WARMUPS))
        self._samples = _field("Samples", 66, value=str(DEFAULT_SAMPLES))
        self._sweep = _field("Sweep", 140, placeholder="default")
        on_enter(run, self._length, self._warmups, self._samples, self._sweep)
        field = chooser("Your files", "bench", "multiple")
        self._open = theme.html_pane("chooser bench-files", field, sizing_mode=None)
        state.actions["bench"] = self._take_files
        self._built_in = button("Built-in", lambda: self._choose("", {}))
        self._run = button("Run", run, color="primary", min_width=56)
        self._next = theme.html_pane("caption")
        self.panel = pn.Column(
            theme.bar(self._run, self._length, self._warmups, self._samples, self._sweep),
            theme.bar(self._open, self._built_in, self._next, margin=(6, 0, 2, 0)),
            sizing_mode="stretch_width",
        )

    def options(self) -> BenchOptions:
        """Returns the options as typed, or raises `ValueError` with what to type instead."""
        sweep = self._sweep.value.strip()
        warmups, samples = _whole_number(self._warmups), _whole_number(self._samples)
        return BenchOptions(
            _whole_number(self._length),
            DEFAULT_WARMUPS if warmups is None else warmups,
            DEFAULT_SAMPLES if samples is None else samples,
            parse_sweep(sweep) if sweep else None,
            self._main,
            self._files,
        )

    def refresh(self, refusal: str | None) -> None:
        """Says what Run will measure, or disables it and shows the `refusal`."""
        case = escaped(self._main or "the built-in case, x*x + 3")
        update(self._next, object=prose(refusal or "") or f"Run measures <b>{case}</b>.")
        update(self._run, disabled=refusal is not None)
        update(self._built_in, visible=bool(self._main))

    def _take_files(self, files: Files) -> None:
        python = [name for name in files if name.endswith(".py")]
        mains = [name for name in python if _DEFINES_CASE.search(files[name])] or python
        if sum(map(len, files.values())) > MAX_FILE_BYTES:
            limit = MAX_FILE_BYTES // 2**20
            self._complain(f"The files are over {limit} MiB. Make large inputs in case() instead.")
        elif len(mains) != 1:
            self._complain(
                "Choose one .py file that defines case(), together with its .wgsl files."
            )
        else:
            self._choose(mains[0], {k: base64.b64encode(v).decode() for k, v in files.items()})

    def _choose(self, main: str, files: dict[str, str]) -> None:
        if main != self._main:
            # A length means something else to each case: 4,096 floats, or a matrix's side.
            self._length.value = self._sweep.value = ""
        self._main, self._files = main, files
        self._complain(None)
        if main:
            self._say(f"Read {', '.join(files)[:200]}.")


def _field(label: str, box_width: int, **options: Any) -> Any:
    width = box_width + 7 * len(label)
    return pn.widgets.TextInput(label=label, width=width, css_classes=["inline"], **options)


def _whole_number(field: Any) -> int | None:
    typed = field.value.strip()
    if (number := parse_whole(typed)) is None and typed:
        raise ValueError(f"{field.label} is '{typed[:40]}'. Type a whole number.")
    return number
