"""What a result is made of when it is shown. All text is raw: each renderer makes it safe."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple, Self

from pyengine.capture.estimate import Estimate
from pyengine.compare.gate import Gate

if TYPE_CHECKING:
    # The command line prints before it has loaded NumPy.
    from pyengine.analysis.stats import Stats

#: A page may have thousands of passes, and a screen or a pull request takes only so much.
MAX_ROWS = 200
NAME_LIMIT = 60


class Tone(StrEnum):
    """How text should stand out. Each renderer chooses the colour."""

    PLAIN = ""
    STRONG = "strong"
    GOOD = "good"
    DOUBT = "doubt"
    BAD = "bad"


GATE_TONES = {Gate.PASS: Tone.GOOD, Gate.FAIL: Tone.BAD, Gate.UNDECIDED: Tone.DOUBT}


class Hinted(str):
    """Text that ends in a hint about the command's options, which HTML leaves out."""

    #: What HTML shows.
    bare: str

    def __new__(cls, text: str, hint: str = "") -> Self:
        """Returns the text with the hint after it."""
        hinted = super().__new__(cls, text + hint)
        hinted.bare = text
        return hinted


class Name(NamedTuple):
    """A cell with the name of a pass or a draw: the user's own text, of any length."""

    text: str


class Times(NamedTuple):
    """A cell of times. Text shows bare milliseconds under a heading, and HTML adds units."""

    #: Empty or None if it was not measured.
    ms: Sequence[float] | None
    after: str = ""
    is_interval: bool = False
    #: Half the width of their interval, if they have one: no digit finer than that is shown.
    margin_ms: float | None = None


Cell = str | Name | Times


def time(ms: float | None, after: str = "") -> Times:
    """Returns the cell for one time, with a mark to put after it."""
    return Times(None if ms is None else [ms], after)


def estimate(value: Estimate | None) -> tuple[Times, Times]:
    """Returns the two cells that go under the `ESTIMATE` headings."""
    if value is None:
        return time(None), time(None)
    return time(value.mean_ms), Times(value.ci95_ms, is_interval=True)


def estimate_of(stats: "Stats") -> tuple[Times, Times]:
    """Returns the same two cells for statistics, with the digits that the interval supports."""
    margin = stats.margin_ms
    return Times([stats.mean_ms], margin_ms=margin), Times(stats.ci95_ms, "", True, margin)


ESTIMATE = ("mean ms", "95% interval")


class Cover(NamedTuple):
    """Words that stand in for figures which say little, where a cell can span columns."""

    headings: Sequence[str]
    text: str
    hint: str = ""


class Row(NamedTuple):
    """One row of a table."""

    #: It may end early.
    cells: Sequence[Cell]
    tone: Tone = Tone.PLAIN
    #: For the table's picture: each mark's kind, and where it begins and ends, from 0 to 1.
    marks: Sequence[tuple[str, float, float]] = ()
    cover: Cover | None = None


class Table(NamedTuple):
    """Rows under headings: columns of words first, and then columns of figures."""

    #: The headings of the columns of words, and of the columns of figures that follow them.
    words: Sequence[str]
    figures: Sequence[str]
    rows: Sequence[Row]
    totals: Sequence[Row] = ()
    #: The figure to look at first.
    lead: str = ""
    #: The column that a narrow terminal can do without.
    minor: str = ""
    #: The heading over the rows' marks, which HTML draws.
    picture: str = ""
    #: Whether the marks say when things happened, which no figure does. A terminal draws those too.
    is_waterfall: bool = False
    #: A terminal that lacks room shortens each `Name` down to this length, and then wraps it.
    shortest_name: int = NAME_LIMIT

    def without(self, heading: str) -> "Table":
        """Returns the table without the column of that heading."""
        at = (*self.words, *self.figures).index(heading)
        rows, totals = (
            [row._replace(cells=[*row.cells[:at], *row.cells[at + 1 :]]) for row in part]
            for part in (self.rows, self.totals)
        )
        words, figures = ([h for h in part if h != heading] for part in (self.words, self.figures))
        return self._replace(words=words, figures=figures, rows=rows, totals=totals)

    def cells(self, row: Row) -> Iterator[tuple[str, Cell]]:
        """Returns each cell of a row with its heading."""
        return itertools.zip_longest((*self.words, *self.figures), row.cells, fillvalue="")


class Line(NamedTuple):
    """A sentence or a few, in one tone."""

    text: str
    tone: Tone = Tone.PLAIN


class Terms(NamedTuple):
    """A list of names, each with its value."""

    pairs: Collection[tuple[str, Cell]]
    #: The values are series of figures, which text starts in one column.
    aligned: bool = False


class Item(NamedTuple):
    """One entry of a numbered list. All but its text may be empty."""

    text: str
    #: A file and a line.
    place: str = ""
    advice: str = ""
    command: str = ""
    #: Of its number, if a picture has that number too.
    color: str = ""


class Numbered(NamedTuple):
    """A numbered list."""

    items: Sequence[Item]


Block = str | Line | Table | Terms | Numbered


class Section(NamedTuple):
    """Blocks of text and tables, under a title that may be empty."""

    title: str
    blocks: Sequence[Block]
