"""Comparisons and lists of problems as Markdown, for a pull request or an agent."""

import re
from collections.abc import Iterable, Iterator

from pyengine.compare.verdicts import Outcome
from pyengine.present import comparison
from pyengine.present.model import Block, Item, Line, Name, Numbered, Row, Section, Table, Tone
from pyengine.present.units import cell_text, plain


def comparison_markdown(outcome: Outcome, *, gating: bool) -> str:
    """Returns a comparison as Markdown, with the gate's verdict if `gating`."""
    a, b = (_code(plain(side, 200)) for side in (outcome.a, outcome.b))
    gate = [f"**{_escaped(comparison.gate(outcome.comparison).text)}**"] if gating else []
    result = f"**{_escaped(comparison.headline(outcome.comparison).text)}**"
    notes = (comparison.conditions(outcome), *comparison.notes(outcome.comparison))
    listed = "\n".join(f"- {_escaped(note)}" for note in notes)
    tables = comparison.table(outcome.comparison), *comparison.more_tables(outcome.comparison)
    # A job's log shows its last line, and a summary its first ones.
    ending = gate if comparison.ungated_words(outcome.comparison) else []
    title = f"### GPU time: {a} (A) against {b} (B)"
    return "\n\n".join([title, result, *gate, *map(_table, tables), listed, *ending])


def sections_markdown(sections: Iterable[Section]) -> str:
    """Returns sections of sentences and numbered lists. Sentences in a row become bullets."""
    parts: list[str] = []
    for title, blocks in sections:
        parts += [f"### {_escaped(title)}"] if title else []
        lines = list(_lines(blocks))
        parts += lines if title else ["\n".join(f"- {line}" for line in lines)]
    return "\n\n".join(filter(None, parts))


def _lines(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case str(text) | Line(text):
                yield _escaped(text)
            case Numbered(items):
                yield "\n".join(_item(f"{at}. ", item) for at, item in enumerate(items, 1))


def _item(number: str, item: Item) -> str:
    place, command = (text and _code(plain(text)) for text in (item.place, item.command))
    lines = f"**{_escaped(item.text.strip())}** {place}".strip(), _escaped(item.advice), command
    # Two spaces at a line's end break it.
    return number + f"  \n{' ' * len(number)}".join(filter(None, lines))


def _table(table: Table) -> str:
    def cells(row: Row) -> list[str]:
        shown = [
            _code(cell_text(cell)).replace("|", "\\|")
            if isinstance(cell, Name)
            else _escaped(cell_text(cell))
            for _, cell in table.cells(row)
        ]
        for index, strong in enumerate((row in table.totals, row.tone is Tone.BAD)):
            if strong:
                shown[index] = f"**{shown[index]}**"
        return shown

    rule = [":--"] * len(table.words) + ["--:"] * len(table.figures)
    lines = [[*table.words, *table.figures], rule, *map(cells, (*table.rows, *table.totals))]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _code(text: str) -> str:
    """Returns text as a code span, in which it can be neither markup, a link nor a mention."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text else f"`{text}`"


def _escaped(text: str) -> str:
    # No backslash stops a mention or an issue link, but a word joiner after the sign does.
    escaped = re.sub(r"[\\`*_\[\]<>&|~$]", r"\\\g<0>", plain(text))
    return re.sub(r"[@#]|:(?=//)|\bwww(?=\.)", r"\g<0>&#8288;", escaped)
