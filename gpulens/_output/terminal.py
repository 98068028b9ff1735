"""Lays results out for a terminal. They go to stdout; progress and errors go to stderr."""

import contextlib
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

import rich.table
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from gpulens._listener import Listener, OnProgress
from pyengine.present.model import (
    Cell,
    Item,
    Line,
    Name,
    Numbered,
    Row,
    Section,
    Table,
    Terms,
    Tone,
)
from pyengine.present.units import cell_text, elided, plain

# Markup and emoji codes are off because pass names and paths are the user's own text.
_out = Console(markup=False, emoji=False, highlight=False)
_err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_STYLES = {Tone.STRONG: "bold", Tone.GOOD: "green", Tone.DOUBT: "yellow", Tone.BAD: "red"}
_WIDTH_FOR_MINOR_COLUMNS = 100
_WATERFALL_WIDTH = 24
_GAP = 2


def note(text: str) -> None:
    """One line on stderr, left unwrapped so that paths and commands in it can be copied."""
    _err.print(plain(text), soft_wrap=True)


@contextlib.contextmanager
def _progress_bar(activity: str) -> Iterator[OnProgress]:
    """A bar that leaves nothing behind, and shows only on a terminal."""
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=_err,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not _err.is_terminal,
    ) as bar:
        task = bar.add_task(plain(activity), total=1)
        yield lambda now, done: bar.update(task, description=plain(now, 70), completed=done)


TERMINAL = Listener(note, _progress_bar)


def show_json(value: Any) -> None:
    """Prints a value as indented JSON."""
    print(json.dumps(value, indent=2))


def show(sections: Iterable[Section]) -> None:
    """Prints sections on stdout, with an empty line between them."""
    for index, (title, blocks) in enumerate(sections):
        if index:
            _out.print()
        if title:
            show_line(title, Tone.STRONG)
        for block in blocks:
            match block:
                case str():
                    show_line(block)
                case Line():
                    show_line(*block)
                case Terms(pairs, aligned):
                    width = max((len(name) for name, _ in pairs), default=0)
                    for name, value in pairs:
                        label = name.ljust(width) if aligned else f"{name}:"
                        show_line(f"{label} {cell_text(value)}")
                case Table():
                    _show_table(block)
                case Numbered(items):
                    _out.print()
                    for number, item in enumerate(items, 1):
                        _show_item(f"{number}. ", item)


def _show_item(number: str, item: Item) -> None:
    """Prints one item of a numbered list.

    The place and the command get whole lines, which a terminal can link and a user copy.
    """
    show_line(number + item.text, Tone.STRONG)
    for line in filter(None, (item.place, item.advice, item.command)):
        show_line(" " * len(number) + line)


def show_line(text: str, tone: Tone = Tone.PLAIN) -> None:
    """Prints one unwrapped line on stdout, with its text made safe for a terminal."""
    _out.print(plain(text), style=_STYLES.get(tone), soft_wrap=True)


def _drawn(row: Row) -> str:
    """Returns a row's marks as a bar of characters.

    A column is "#" if the marks fill half of it, and "." if they fill a little.
    """
    filled = [0.0] * _WATERFALL_WIDTH
    for (_, low, high), at in itertools.product(row.marks, range(_WATERFALL_WIDTH)):
        filled[at] += max(0, min(high * _WATERFALL_WIDTH, at + 1) - max(low * _WATERFALL_WIDTH, at))
    return "".join("#" if share >= 0.5 else "." if share >= 0.05 else " " for share in filled)


def _with_fitted_names(table: Table, room: int) -> Table:
    """Returns the table with the middles of its names left out, as far as its lines need that."""
    least = [len(heading) for heading in (*table.words, *table.figures)]
    widths = least[:]
    for row in (*table.rows, *table.totals):
        for at, cell in enumerate(row.cells):
            is_name = isinstance(cell, Name)
            whole = len(plain(cell.text) if isinstance(cell, Name) else cell_text(cell))
            widths[at] = max(widths[at], min(whole, room))
            least[at] = max(least[at], min(whole, table.shortest_name) if is_name else whole)
    for _ in range(sum(widths) + _GAP * (len(widths) - 1) - room):
        if roomy := [at for at, width in enumerate(widths) if width > least[at]]:
            # A row's own name gets twice the room of any other.
            widths[max(roomy, key=lambda at: widths[at] * (2 if at else 1))] -= 1

    def fit(cell: Cell, width: int) -> Cell:
        return elided(plain(cell.text), width) if isinstance(cell, Name) else cell

    rows = [row._replace(cells=list(map(fit, row.cells, widths))) for row in table.rows]
    return table._replace(rows=rows)


def _show_table(table: Table) -> None:
    """Names wrap to fit a terminal, but no figure is ever cut, and a pipe gets whole lines."""
    if table.minor and _out.is_terminal and _out.width < _WIDTH_FOR_MINOR_COLUMNS:
        table = table.without(table.minor)
    room = max(_out.width, _WIDTH_FOR_MINOR_COLUMNS)
    table = _with_fitted_names(table, room - (_WATERFALL_WIDTH + _GAP) * table.is_waterfall)
    laid = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    for heading in table.words:
        laid.add_column(plain(heading), overflow="fold", min_width=len(heading))
    if table.is_waterfall:
        laid.add_column(table.picture, no_wrap=True, min_width=_WATERFALL_WIDTH)
    for heading in table.figures:
        laid.add_column(heading, justify="right", no_wrap=True)
    for rows in (table.rows, table.totals):
        laid.add_section()
        for row in rows:
            cells = list(map(cell_text, row.cells))
            if table.is_waterfall:
                cells.insert(len(table.words), _drawn(row))
            laid.add_row(*cells, style=_STYLES.get(row.tone))
    needed = _out.measure(laid, options=_out.options.update_width(10_000))
    if not _out.is_terminal or _out.width < needed.minimum:
        laid.width = needed.maximum
    _out.print(laid, crop=False)
