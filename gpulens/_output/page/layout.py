"""Puts sections and figures in panels: as a file, or as a fragment for a notebook."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from string import Template
from typing import NamedTuple

import pyengine
from pyengine.present import html
from pyengine.present.html import ColorOf
from pyengine.present.model import Block, Line, Name, Section, Table
from pyengine.present.units import escaped
from webapp import STATIC

# Jupyter would typeset whatever a label has between two dollar signs. One name for each MathJax.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


class Figure(NamedTuple):
    """A titled part of a page, as ready markup."""

    title: str
    #: In which users' text has been made safe.
    markup: str


#: One with a title begins a panel, and one without goes on in the panel before it.
Part = Section | Figure


class Page(NamedTuple):
    """What an HTML report shows: its subject, the answer, and the evidence."""

    #: What ran, and on what. Its title is the page's.
    about: Section
    answer: Sequence[Block]
    parts: Sequence[Part]
    #: Each is a name, a value and a note.
    cards: Sequence[tuple[str, str, str]] = ()
    #: The date and the commit.
    when: str = ""
    #: The markup of the pictures that stand beside the answer.
    beside: str = ""


def document(page: Page) -> str:
    """Returns a page as a whole HTML document."""
    return Template(_read("page.html")).substitute(
        title=escaped(page.about.title), version=pyengine.__version__, content=fragment(page)
    )


def fragment(page: Page) -> str:
    """Returns a page as markup that can stand in another document, such as a notebook.

    Its styles reach nothing outside it, and it takes its colours from the text around it.
    """
    views = (STATIC / "css/views.css").read_text(encoding="utf-8")
    styles = f"{_read('page.css')}.gpulens{{{views}}}"
    headline, rest = page.answer[:1], page.answer[1:]
    beside = f'<div class="beside">{page.beside}</div>' if page.beside else ""
    return (
        f'<div class="gpulens {_NO_MATHS}"><style>{styles}</style>'
        f"<header><h1>{escaped(page.about.title)}</h1><span>{escaped(page.when)}</span></header>"
        f'<div class="answer"><div class="headline">{blocks(headline)}</div>'
        f"{beside}<div>{blocks(rest)}</div></div>"
        f'<div class="facts">{html.cards(page.cards) if page.cards else ""}'
        f'<div class="about">{blocks(page.about.blocks)}</div></div>'
        f"{''.join(f'<section>{panel}</section>' for panel in _panels(page))}</div>"
    )


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _panels(page: Page) -> Iterator[str]:
    panel = ""
    for part in page.parts:
        if part.title and panel:
            yield panel
            panel = ""
        panel += html.markup([Section(part.title, [])])
        panel += part.markup if isinstance(part, Figure) else blocks(part.blocks)
    if panel:
        yield panel


def blocks(content: Iterable[Block], color_of: ColorOf | None = None) -> str:
    """Returns the blocks' markup. `color_of` colours the rows of tables that have a picture."""
    return "".join(_block(block, color_of) for block in content)


def _block(block: Block, color_of: ColorOf | None) -> str:
    if isinstance(block, Table):
        return _table(block, color_of if block.picture else None)
    markup = html.markup([Section("", [block])])
    return f'<div class="{block.tone}">{markup}</div>' if isinstance(block, Line) else markup


def _table(table: Table, color_of: ColorOf | None) -> str:
    """Returns a table's markup, with what the styles need to know of it."""
    named = any(isinstance(row.cells[0], Name) for row in table.rows)
    placed = (
        len(table.words) > 1
        and not table.picture
        and any(isinstance(cell, Name) for row in table.rows for cell in row.cells[1:2])
    )
    kinds = {
        f"table words-{len(table.words)}": True,
        "pictured": table.picture,
        "coloured": color_of,
        "waterfall": table.is_waterfall,
        # On a phone, each row's name then has a line to itself.
        "stacked": table.picture or named or placed or len(table.words) > 2,
        # And so has its second name, such as a file.
        "placed": placed,
    }
    classes = " ".join(kind for kind, holds in kinds.items() if holds)
    columns = len(table.words) + len(table.figures) - 1 - placed
    return (
        f'<div class="{classes}" style="--columns:{columns}" tabindex="0">'
        f"{html.markup([Section('', [table])], color_of)}</div>"
    )


def swatches(named_colours: Iterable[tuple[str, str]]) -> str:
    """Returns the markup of a legend of names and their colours."""
    items = (
        f'<span><i style="background:{colour}"></i>{escaped(name, 80)}</span>'
        for name, colour in named_colours
    )
    return f'<div class="legend">{"".join(items)}</div>'
