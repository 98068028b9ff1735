"""Lays results out as HTML, for the dashboard's styles."""

import re
from collections.abc import Callable, Iterable

from pyengine.present.model import (
    Block,
    Cell,
    Hinted,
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
from pyengine.present.units import MISSING, duration, elided, escaped, interval, prose

#: The colour of a pass, or of anything else that has a `Name`.
ColorOf = Callable[[str], str]

_LONG = 1000
_CELL_CLASSES = {"verdict": "verdict", "95% interval": "interval"}
_MARKED = {Tone.DOUBT: "<em>{}</em>", Tone.STRONG: "<b>{}</b>"}


def markup(sections: Iterable[Section], color_of: ColorOf | None = None) -> str:
    """Returns the sections as HTML. `color_of` gives each pass's name its colour."""
    return "".join(
        (f"<h2>{escaped(_bare(title).removesuffix(', in ms'))}</h2>" if title else "")
        + "".join(_block(block, color_of) for block in blocks)
        for title, blocks in sections
    )


def remarks(lines: Iterable[Line]) -> str:
    """Returns the lines as one paragraph of HTML, with those in doubt marked."""
    return " ".join(
        _MARKED.get(tone, "{}").format(prose(_bare(text), _LONG)) for text, tone in lines if text
    )


def cards(figures: Iterable[tuple[str, str, str]]) -> str:
    """Returns the HTML of a row of cards. Each figure is a name, a value and a note."""
    card = "<div><span>{}</span><b>{}</b><small>{}</small></div>"
    each = (card.format(*map(escaped, figure)) for figure in figures)
    return f'<div class="cards">{"".join(each)}</div>'


def _bare(text: str) -> str:
    return text.bare if isinstance(text, Hinted) else text


def _block(block: Block, color_of: ColorOf | None) -> str:
    match block:
        case str(text) | Line(text):
            return f"<p>{prose(_bare(text), _LONG)}</p>"
        case Terms(pairs):
            terms = (f"<dt>{escaped(k)}</dt><dd>{_cell(v)}</dd>" for k, v in pairs)
            return f"<dl>{''.join(terms)}</dl>"
        case Table():
            return _table(block, color_of)
        case Numbered(items):
            return f"<ol>{''.join(map(_item, items))}</ol>"


def _item(item: Item) -> str:
    place = f" <code>{escaped(item.place)}</code>" if item.place else ""
    # A narrow page would otherwise break a flag after its hyphens.
    words = re.sub(r"(?<= )-\S+", r"<span>\g<0></span>", escaped(item.command, 10 * _LONG))
    command = f"<br><code>{words}</code>" if words else ""
    text, advice = escaped(item.text, _LONG), escaped(item.advice, _LONG)
    color = f' class="marked" style="--mark:{item.color}"' if item.color else ""
    return f"<li{color}><p><b>{text}</b>{place}<br>{advice}{command}</p></li>"


def _table(table: Table, color_of: ColorOf | None) -> str:
    """Returns a table's markup. The totals come first, where scrolling does not hide them."""
    headings = (*table.words, *filter(None, [table.picture]), *table.figures)
    # The cells have their own units.
    titles = (_title(h if h == table.picture else h.removesuffix(" ms")) for h in headings)
    kinds = ("figure" if heading in table.figures else "words" for heading in headings)
    each = zip(kinds, map(escaped, titles), strict=True)
    head = "".join(f'<th scope="col" class="{kind}">{title}</th>' for kind, title in each)
    body = "".join(_row(table, row, color_of) for row in (*table.totals, *table.rows))
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _title(words: str) -> str:
    """Returns a heading with a capital. A symbol, such as p50, keeps its case."""
    if words == "ms":
        return "Time"
    return words if words[-1:].isdigit() else words[:1].upper() + words[1:]


def _row(table: Table, row: Row, color_of: ColorOf | None) -> str:
    (_, name), *others = table.cells(row)
    color = color_of(name.text) if color_of and isinstance(name, Name) else "transparent"
    swatch = f'<i style="background:{color}"></i>' if color_of else ""
    hint = f' title="{escaped(name.text)}"' if isinstance(name, Name) else ""
    cells = [f'<th scope="row"{hint}>{swatch}{_cell(name)}</th>']
    for heading, cell in others:
        if not (row.cover and heading in row.cover.headings):
            leads = heading and heading == table.lead
            kind = "mean" if leads else _CELL_CLASSES.get(heading, "")
            cells.append(
                f'<td class="{kind}">{_cell(cell)}</td>' if kind else f"<td>{_cell(cell)}</td>"
            )
        elif heading == row.cover.headings[0]:
            span, (_, text, hint) = len(row.cover.headings), row.cover
            cells.append(
                f'<td colspan="{span}" class="below" title="{escaped(hint)}">{escaped(text)}</td>'
            )
    if table.picture:
        marks = "".join(
            f'<u class="{kind}" style="left:{low:.1%};width:{high - low:.1%}"></u>'
            for kind, low, high in row.marks
        )
        picture = f'<td><div class="marks" style="--pass:{color}">{marks}</div></td>'
        cells.insert(len(table.words), picture)
    return f'<tr class="{row.tone}">{"".join(cells)}</tr>'


def _cell(cell: Cell) -> str:
    if isinstance(cell, Name):
        return escaped(elided(cell.text, 80))
    if isinstance(cell, str):
        return escaped(cell, _LONG)
    if not cell.ms:
        return MISSING
    each = (duration(ms, cell.margin_ms) for ms in cell.ms)
    times = interval(cell.ms, cell.margin_ms) if cell.is_interval else ", ".join(each)
    return times + escaped(cell.after) if cell.after else times
