"""Output for a terminal. Results go to `out`; progress and errors go to `err`."""

import unicodedata

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

# Markup and emoji codes are off because pass names and paths are the user's own text.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def plain(text: str, limit: int | None = None) -> str:
    """One line that cannot steer a terminal: control codes are spelled out, as in Python."""
    shown = "".join(
        ascii(character)[1:-1] if _steers(character) else character
        for character in (text if limit is None else text[: limit + 1])
    )
    return shown if limit is None or len(shown) <= limit else shown[: limit - 1] + "…"


def note(text: str) -> None:
    """One line on stderr, left unwrapped so that paths and commands in it can be copied."""
    err.print(plain(text), soft_wrap=True)


def progress_bar() -> Progress:
    """A bar on stderr that leaves nothing behind, and shows only on a terminal."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=err,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not err.is_terminal,
    )


def _steers(character: str) -> bool:
    return (
        unicodedata.category(character) in _UNPRINTABLE
        or unicodedata.bidirectional(character) in _REORDERING
    )
