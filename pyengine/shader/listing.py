"""Where statements stand, as an editor shows them."""

import bisect
from collections import Counter
from typing import NamedTuple

from pyengine.shader.tokens import LINE_BREAK
from pyengine.shader.tree import Statement

_LONGEST_TEXT = 400


class Place(NamedTuple):
    """A statement's line and column, both from 1, and the text to show for it."""

    line: int
    column: int
    #: Its line, or its own part of a line that it shares. Without the indentation.
    text: str


def places(code: str, statements: list[Statement]) -> dict[Statement, Place]:
    """Returns where each of the statements stands in the code."""
    starts = [0, *(found.end() for found in LINE_BREAK.finditer(code)), len(code)]
    lines = {each: bisect.bisect(starts, each.start) for each in statements}
    sharing = Counter(lines.values())
    found = {}
    for statement, line in lines.items():
        start, end = starts[line - 1 : line + 1]
        column = statement.start - start + 1
        if sharing[line] > 1:
            start, end = statement.start, min(end, statement.end)
        found[statement] = Place(line, column, code[start:end].strip()[:_LONGEST_TEXT])
    return found
