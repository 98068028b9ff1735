"""Finds the lines in which an edited shader differs from the original."""

import difflib

from pyengine.measurements.edit.saved import ChangedLines
from pyengine.shader.tokens import LINE_BREAK

_MOST_PLACES, _LONGEST_TEXT = 20, 200


def changed_lines(original: str, edited: str) -> tuple[ChangedLines, ...]:
    """Returns the first places that differ in more than their spacing."""
    old, new = (
        [" ".join(line.split()) for line in LINE_BREAK.split(code)] for code in (original, edited)
    )
    # The matcher is slow on long, repetitive code, most of which an edit leaves alone.
    start = _same_at_first(old, new)
    end = _same_at_first(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    found = (
        ChangedLines(start + at + 1, _joined(old[at:stop]), _joined(new[new_at:new_stop]))
        for tag, at, stop, new_at, new_stop in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal" and any([*old[at:stop], *new[new_at:new_stop]])
    )
    return tuple(found)[:_MOST_PLACES]


def _same_at_first(one: list[str], other: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _joined(lines: list[str]) -> str:
    return " ".join(filter(None, lines))[:_LONGEST_TEXT]
