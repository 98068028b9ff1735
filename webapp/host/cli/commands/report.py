"""`gpulens report`."""

import difflib
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webapp.host.cli.options import JsonOption
from webapp.host.errors import InputError

if TYPE_CHECKING:
    from pyengine.analysis.recorder import Recorder, StreamHistory


def report(
    file: Annotated[Path, typer.Argument(help="A .gpulens capture.", show_default=False)],
    budget: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=MS",
            help="Exit with 1 if this pass, or 'total', costs more on average. May be repeated.",
        ),
    ] = None,
    stream: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Report on this stream, not the one with most frames."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show a capture's statistics for each pass."""
    from pyengine.analysis.summary import summarize
    from pyengine.compare.gate import TOTAL, check_budget, strictest
    from webapp.host.output.report_json import report_json
    from webapp.host.output.report_table import print_budgets, print_stream
    from webapp.host.tasks.captures import exit_unless_passed, open_capture

    budgets = [_parse_budget(text) for text in budget or ()]
    recorder = open_capture(file)
    history = _choose_stream(recorder, stream, file)
    summary = summarize(history.frames, history.clock_step_ns, longest=True)
    names = [TOTAL, *summary.table.names]
    for name, _ in budgets:
        if name not in names:
            nearest = ", ".join(difflib.get_close_matches(name, names, n=5, cutoff=0))
            raise InputError(f"{file} has no pass '{name}'. The nearest names: {nearest[:300]}.")
    results = [check_budget(summary, name, limit) for name, limit in budgets]
    if as_json:
        print(json.dumps(report_json(recorder, history, summary, results), indent=2))
    else:
        print_stream(recorder, history, summary)
        print_budgets(results)
    exit_unless_passed(strictest(result.gate for result in results))


def _parse_budget(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        limit = float(number.strip().removesuffix("ms"))
    except ValueError:
        limit = math.nan
    if not (name and 0 < limit < math.inf):
        raise InputError(f"--budget '{text}' should be a pass and milliseconds, as in shadow=1.5.")
    return name, limit


def _choose_stream(recorder: "Recorder", wanted: str | None, file: Path) -> "StreamHistory":
    main = recorder.main
    if main is None:
        raise InputError(f"{file} is empty: no GPU device was opened while it was recorded.")
    if wanted is None:
        return main
    by_id = {history.info.id: history for history in recorder.streams}
    if wanted not in by_id:
        raise InputError(f"{file} has no stream '{wanted}'. It has: {', '.join(by_id)[:500]}.")
    return by_id[wanted]
