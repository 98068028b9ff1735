"""The look that result tables share."""

import math

from rich import box
from rich.table import Table

from webapp.host.output.terminal import out, plain

NAME_LIMIT = 60
MISSING = "-"


def new_table(words: tuple[str, ...], figures: tuple[str, ...]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for heading in words:
        table.add_column(heading, overflow="fold", min_width=len(heading))
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_table(table: Table) -> None:
    """Names wrap to fit a terminal, but no figure is ever cut, and a pipe gets whole lines."""
    needed = out.measure(table, options=out.options.update_width(10_000))
    room = out.width if out.is_terminal else needed.maximum
    if room < needed.minimum or not out.is_terminal:
        table.width = needed.maximum
    out.print(table, crop=False)


def print_line(text: str, style: str | None = None) -> None:
    out.print(plain(text), style=style, soft_wrap=True)


def milliseconds(value: float | None) -> str:
    """Three significant digits or more, down to the nanosecond."""
    if value is None:
        return MISSING
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:.{min(max(decimals, 0 if not value else 1), 6)}f}"


def interval_ms(bounds: tuple[float, float] | None) -> str:
    return f"{milliseconds(bounds[0])} to {milliseconds(bounds[1])}" if bounds else MISSING


def adapter_line(name: str, software: bool) -> str:
    caveat = " (software: these times say little about a real GPU)" if software else ""
    return f"{name[:200]}{caveat}"
