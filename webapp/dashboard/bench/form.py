"""The settings of a run, and the user's own files."""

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
)
from webapp.dashboard.view import button, update

_DEFINES_CASE = re.compile(rb"^(def case\b|case\s*[=:])", re.MULTILINE)


class Form:
    def __init__(self, run: Callable[[], None], changed: Callable[[str | None], None]) -> None:
        """`changed` is called when the case changes, or with why it could not."""
        self.main = ""
        self._files: dict[str, str] = {}
        self._changed = changed
        self._length = _field("Length", 84, placeholder="default")
        self._warmups = _field("Warm-ups", 44, value=str(DEFAULT_WARMUPS))
        self._samples = _field("Samples", 44, value=str(DEFAULT_SAMPLES))
        self._sweep = _field("Sweep", 104, placeholder="default")
        self._open = pn.widgets.FileInput(
            label="Your files", multiple=True, width=80, css_classes=["open", "bench-files"]
        )
        self._open.param.watch(self._take_files, "value")
        self._built_in = button("Built-in", lambda: self._choose("", {}))
        self._run = button("Run", run, color="primary", min_width=56)
        self.panel = pn.Row(
            self._run,
            self._length,
            self._warmups,
            self._samples,
            self._sweep,
            pn.layout.HSpacer(),
            self._built_in,
            self._open,
            sizing_mode="stretch_width",
            css_classes=["bar"],
        )

    def options(self) -> BenchOptions:
        """Raises `ValueError`, with what to type instead."""
        sweep = self._sweep.value.strip()
        warmups, samples = _whole_number(self._warmups), _whole_number(self._samples)
        return BenchOptions(
            _whole_number(self._length),
            DEFAULT_WARMUPS if warmups is None else warmups,
            DEFAULT_SAMPLES if samples is None else samples,
            parse_sweep(sweep) if sweep else None,
            self.main,
            self._files,
        )

    def refresh(self, *, can_run: bool) -> None:
        if self._open.value:
            # Otherwise choosing the same files again would not count as a change.
            self._open.clear()
            self._open.value = None
        update(self._run, disabled=not can_run)
        update(self._built_in, visible=bool(self.main))

    def _take_files(self, event: Any) -> None:
        if not event.new:
            return
        names: Any = self._open.filename
        files: dict[str, bytes] = dict(zip(names, event.new, strict=True))
        python = [name for name in files if name.endswith(".py")]
        mains = [name for name in python if _DEFINES_CASE.search(files[name])] or python
        if sum(map(len, files.values())) > MAX_FILE_BYTES:
            limit = MAX_FILE_BYTES // 2**20
            self._changed(f"The files are over {limit} MiB. Make large inputs in case() instead.")
        elif len(mains) != 1:
            self._changed("Choose one .py file that defines case(), together with its .wgsl files.")
        else:
            self._choose(mains[0], {k: base64.b64encode(v).decode() for k, v in files.items()})

    def _choose(self, main: str, files: dict[str, str]) -> None:
        if main != self.main:
            # A length means something else to each case: 4,096 floats, or a matrix's side.
            self._length.value = self._sweep.value = ""
        self.main, self._files = main, files
        self._changed(None)


def _field(label: str, box_width: int, **options: Any) -> Any:
    width = box_width + 7 * len(label)
    return pn.widgets.TextInput(label=label, width=width, css_classes=["inline"], **options)


def _whole_number(field: Any) -> int | None:
    typed = field.value.strip().replace(",", "")
    try:
        return int(typed) if typed else None
    except ValueError:
        raise ValueError(f"{field.label} is '{typed[:40]}'. Type a whole number.") from None
