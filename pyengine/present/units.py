"""Numbers and users' text, as words."""

import html
import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyengine.capture.labels import spelled_out
from pyengine.present.model import NAME_LIMIT, Cell, Hinted, Name

if TYPE_CHECKING:
    from pyengine.analysis.stats import Stats

MISSING = "\N{EN DASH}"
MICROSECONDS = "\N{MICRO SIGN}s"
TIMES = "\N{MULTIPLICATION SIGN}"
#: Between backticks, or after a colon at the end of the text.
_COMMAND = re.compile(r"`(gpulens [^`\n]+)`|(?<=: )(gpulens [a-z]+ .*)$")


def shortened(text: str, limit: int = 80) -> str:
    """Returns the text with its end cut off, if it is over the limit."""
    return text if len(text) <= limit else text[: limit - 1] + "\N{HORIZONTAL ELLIPSIS}"


def elided(text: str, limit: int) -> str:
    """Returns long text without its middle, since engines' labels often differ at the end."""
    head = (limit - 1) // 3
    tail = len(text) - (limit - 1 - head)
    return text if len(text) <= limit else f"{text[:head]}\N{HORIZONTAL ELLIPSIS}{text[tail:]}"


def escaped(text: str, limit: int = 300) -> str:
    """Returns text for HTML. Control codes are spelled out: one can reverse what follows."""
    return html.escape(shortened(spelled_out(text[: limit + 1], keep="\t\n\r"), limit))


def prose(text: str, limit: int = 300) -> str:
    """Returns text for HTML, with our own commands as code. A label's backticks stay."""
    return _COMMAND.sub(lambda found: f"<code>{found[1] or found[2]}</code>", escaped(text, limit))


def plain(text: str, limit: int | None = None) -> str:
    """Returns one line that cannot steer a terminal: control codes are spelled out."""
    return spelled_out(text) if limit is None else shortened(spelled_out(text[: limit + 1]), limit)


def cell_text(cell: Cell) -> str:
    """Returns a cell for a terminal or Markdown, where a missing value is an ASCII dash."""
    if isinstance(cell, Name):
        return plain(cell.text, NAME_LIMIT)
    if isinstance(cell, str):
        return "-" if cell == MISSING else plain(cell)
    between = " to " if cell.is_interval else " "
    shown = [milliseconds(ms, cell.margin_ms) for ms in cell.ms or ()]
    return between.join(shown) + cell.after if shown else "-"


def _supported(value: float, decimals: int, margin: float | None, commas: str = "") -> str:
    """Writes a value with only the digits that its margin supports.

    They go down to the margin's first digit, or its second after a 1. The value keeps one at least.
    """
    if margin and value:
        decimals = min(decimals, -math.floor(math.log10(min(margin / 2, abs(value)))))
    return f"{round(value, decimals):{commas}.{max(0, decimals)}f}"


def milliseconds(value: float | None, margin: float | None = None) -> str:
    """Returns a time with no unit, to three significant digits or more, down to 1 ns."""
    if value is None:
        return "-"
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    decimals = min(max(decimals, 0 if not value else 1), 6)
    return _supported(value, decimals, margin)


def duration(ms: float | None, margin_ms: float | None = None) -> str:
    """Returns a time to three significant figures, in the unit that suits it."""
    if ms is None:
        return MISSING
    value, unit = (ms, "ms") if abs(ms) >= 0.9995 else (ms * 1000, MICROSECONDS)
    decimals = 0 if abs(value) >= 99.95 or value == 0 else 1 if abs(value) >= 9.995 else 2
    margin = margin_ms and margin_ms * (1 if unit == "ms" else 1000)
    shown = _supported(value, decimals, margin, ",")
    if unit == MICROSECONDS and "," in shown:
        return duration(math.copysign(1, ms), margin_ms)  # It rounds to a whole millisecond.
    return f"{shown} {unit}"


def mean(stats: "Stats | None") -> str:
    """Returns a mean time, with the digits that its interval supports."""
    return duration(stats.mean_ms, stats.margin_ms) if stats else MISSING


def duration_ns(ns: int | None) -> str:
    """Returns a time in nanoseconds as `duration` words it."""
    return duration(None if ns is None else ns / 1e6)


def interval(ci95_ms: Sequence[float] | None, margin_ms: float | None = None) -> str:
    """Returns an interval, as in "1.90 to 2.10 ms"."""
    if ci95_ms is None:
        return MISSING
    low, high = (duration(bound, margin_ms) for bound in ci95_ms)
    number, unit = low.split()
    return f"{number if high.endswith(unit) else low} to {high}"


def clock_step(step_ns: int | None) -> str:
    """Returns a clock's step, in the unit that suits it."""
    if step_ns is None:
        return "not seen yet"
    return f"{step_ns} ns" if step_ns < 1000 else duration_ns(step_ns)


def percent(share: float | None) -> str:
    """Returns a share from 0 to 1 as a percentage."""
    return MISSING if share is None else f"{share:.1%}"


def whole(count: int | None) -> str:
    """Returns a count with commas between its thousands."""
    return MISSING if count is None else f"{count:,}"


def size(size_bytes: float) -> str:
    """Returns a number of bytes to three significant figures, in powers of 1,000."""
    value, unit = float(f"{size_bytes:.3g}"), "B"
    for larger in ("kB", "MB", "GB", "TB"):
        if value >= 1000:
            value, unit = value / 1000, larger
    return f"{value:,g} {unit}"


def left_to_json(count: int, noun: str) -> Hinted:
    """Returns the sentence on the rest of a list that is cut short."""
    return Hinted(f"Not shown: {counted(count, noun)}.", " --json has all.")


def counted(count: int, noun: str, ending: str = "s") -> str:
    """Returns a count with its noun, as in "1 pass" or "2 passes"."""
    return f"{count:,} {noun}{'' if count == 1 else ending}"
