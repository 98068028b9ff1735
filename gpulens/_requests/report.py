"""Checks the arguments of `report`, and reads the capture."""

from collections.abc import Sequence
from pathlib import Path

from gpulens._arguments import optional
from gpulens._errors import InputError
from gpulens._tasks.report import StreamReport, report_on


def read_report(
    file: Path, stream: object, budgets: Sequence[tuple[str, str]], run: object
) -> StreamReport:
    """Returns the report on one of a capture's streams. A budget is a name and an amount."""
    return report_on(file, optional("stream", stream, str), budgets, optional("run", run, str))


def parse_budget(text: str) -> tuple[str, str]:
    """Splits `NAME=AMOUNT`. Its unit is left open, since a pass may be called "memory"."""
    name, _, amount = text.rpartition("=")
    if not name:
        raise InputError(f"--budget '{text}' should be a pass and milliseconds, as in shadow=1.5.")
    return name, amount
