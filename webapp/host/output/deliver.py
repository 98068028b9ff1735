"""How every replay command ends."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pyengine.analysis.recorder import Recorder
from webapp.host.output.terminal import show, show_json
from webapp.host.tasks.captures import save
from webapp.present.model import Section

Result = TypeVar("Result")


def deliver(
    replayed: tuple[Recorder, Result],
    output: Path | None,
    to_json: Callable[[Recorder, Result], Any] | None,
    sections: Callable[[Recorder, Result], Iterable[Section]],
    savers: Mapping[str, Callable[[Result, Path], object]] | None = None,
) -> None:
    """`savers` go by suffix, and any other file is a capture. With `to_json`, JSON is printed."""
    recorder, result = replayed
    # Saved first, so that a closed pipe does not lose it; printed even if the saving fails.
    try:
        if output and (saver := (savers or {}).get(output.suffix.lower())):
            saver(result, output)
        elif output:
            save(recorder, output)
    finally:
        if to_json:
            show_json(to_json(recorder, result))
        else:
            show(sections(recorder, result))
