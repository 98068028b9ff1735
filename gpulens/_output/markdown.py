"""A comparison as Markdown, for a pull request."""

import re

from pyengine.compare.verdicts import Outcome
from pyengine.present import comparison
from pyengine.present.model import Name, Row, Table, Tone
from pyengine.present.units import cell_text, plain


def comparison_markdown(outcome: Outcome, *, gating: bool) -> str:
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
    """In a code span, a name can be neither markup, nor a link, nor a mention."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text else f"`{text}`"


def _escaped(text: str) -> str:
    # No backslash stops a mention or an issue link, but a word joiner after the sign does.
    escaped = re.sub(r"[\\`*_\[\]<>&|~$]", r"\\\g<0>", plain(text))
    return re.sub(r"[@#]|:(?=//)", r"\g<0>&#8288;", escaped)
