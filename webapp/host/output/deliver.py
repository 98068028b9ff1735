"""How a replay or a comparison ends: it is saved, and printed."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import Replayed
from pyengine.compare.verdicts import Outcome
from webapp.host.output.files import is_page, save_page
from webapp.host.output.markdown import comparison_markdown
from webapp.host.output.report_json import comparison_json
from webapp.host.output.terminal import show, show_json
from webapp.host.tasks import captures
from webapp.present import comparison
from webapp.present.model import Section

Result = TypeVar("Result", bound=Replayed)


def deliver(
    replayed: tuple[Recorder, Result],
    output: Path | None,
    to_json: Callable[[Recorder, Result], Any] | None,
    sections: Callable[[Recorder, Result], Iterable[Section]],
    savers: Mapping[str, Callable[[Result, Path], object]] | None = None,
) -> None:
    """`savers` go by suffix. Any other file is a page or a capture. `to_json` prints JSON."""
    recorder, result = replayed

    def save(path: Path) -> None:
        if saver := (savers or {}).get(path.suffix.lower()):
            saver(result, path)
        elif is_page(path):
            from webapp.host.output.page.results import replay_page

            save_page(replay_page(recorder, result, sections(recorder, result)), path)
        else:
            captures.save(recorder, path)

    def print_result() -> None:
        if to_json:
            show_json(to_json(recorder, result))
        else:
            show(sections(recorder, result))

    _save_then_print(output, save, print_result)


def deliver_comparison(
    outcome: Outcome, output: Path | None, *, gating: bool, as_json: bool, markdown: bool
) -> None:
    def save(path: Path) -> None:
        from webapp.host.output.page.results import comparison_page

        save_page(comparison_page(outcome, gating=gating), path)

    def print_result() -> None:
        if as_json:
            show_json(comparison_json(outcome, gating=gating))
        elif markdown:
            print(comparison_markdown(outcome, gating=gating))
        else:
            show(comparison.sections(outcome, gating=gating))

    _save_then_print(output, save, print_result)


def _save_then_print(
    output: Path | None, save: Callable[[Path], None], print_result: Callable[[], None]
) -> None:
    """Saved first, so that a closed pipe does not lose it; printed even if the saving fails."""
    try:
        if output:
            save(output)
    finally:
        print_result()
