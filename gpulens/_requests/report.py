"""Checks the budgets of `report`, and reads the capture."""

from collections.abc import Sequence
from pathlib import Path

from gpulens._errors import InputError
from gpulens._tasks.report import StreamReport, report_on


def read_report(
    file: Path, stream: str | None, budgets: Sequence[str], run: str | None
) -> StreamReport:
    """Returns the report on one of a capture's streams. A budget is written `NAME=AMOUNT`."""
    return report_on(file, stream, list(map(_parse_budget, budgets)), run)


def _parse_budget(text: str) -> tuple[str, str]:
    """What the amount is in depends on the capture, where a pass may be called "memory"."""
    name, _, amount = text.rpartition("=")
    if not name:
        raise InputError(f"--budget '{text}' should be a pass and milliseconds, as in shadow=1.5.")
    return name, amount
