"""Finds the pipelines that are the same as an earlier one, or nearly, and says what differs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

#: Twins share at least this much of their lines, and differ in at most so many settings.
_LEAST_LIKENESS, _MOST_SETTINGS = 0.7, 3
#: Each pipeline is held against so many of the latest kinds before it.
_MOST_RIVALS = 64
_LONGEST_LINE = 70
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
#: Engines count their variables, so one more light renames all that follow it.
_COUNTER = re.compile(r"(?<=[A-Za-z_]{4})\d+|(?<=@binding\()\s*\d+")


class Recipe(NamedTuple):
    """What a pipeline is made from."""

    #: The WGSL of its modules. Empty text stands for code that is not known.
    codes: tuple[str, ...]
    #: The rest of its descriptor by path, such as `primitive.cullMode`.
    settings: Mapping[str, str]


class _Read(NamedTuple):
    turn: int
    settings: Mapping[str, str]
    #: Each line without its counters, and one of the lines that read so.
    lines: dict[str, str]


def twins(recipes: Sequence[Recipe]) -> Iterator[tuple[int | None, str]]:
    """Yields each recipe's nearest earlier one, if any is near, and what differs from it."""
    first: dict[object, int] = {}
    earlier: list[_Read] = []
    lines_of: dict[tuple[str, ...], dict[str, str]] = {}
    for index, (codes, settings) in enumerate(recipes):
        if not (codes and all(codes)):
            yield None, ""
        elif (same := first.setdefault((codes, frozenset(settings.items())), index)) != index:
            yield same, ""
        else:
            if codes not in lines_of:
                lines_of[codes] = _lines(codes)
            read = _Read(index, settings, lines_of[codes])
            twin = _nearest(read, earlier[-_MOST_RIVALS:])
            yield (twin.turn, _difference(twin, read)) if twin else (None, "")
            earlier.append(read)


def _lines(codes: Sequence[str]) -> dict[str, str]:
    text = _COMMENT.sub("", "\n".join(dict.fromkeys(codes)))
    parts = (" ".join(part.split()) for part in re.split(r"[;\n]", text))
    return {_COUNTER.sub("", part): part for part in parts if part.strip("{}")}


def _nearest(read: _Read, rivals: Sequence[_Read]) -> _Read | None:
    def nearness(rival: _Read) -> tuple[float, int]:
        shared = len(read.lines.keys() & rival.lines.keys())
        likeness = shared / max(1, len(read.lines), len(rival.lines))
        if likeness < _LEAST_LIKENESS:
            return 0, 0
        settings = len(_changed_settings(rival, read))
        return (likeness if likeness == 1 or settings <= _MOST_SETTINGS else 0), -settings

    nearest = max(((nearness(each), -each.turn, each) for each in rivals), default=None)
    return nearest[2] if nearest and nearest[0][0] else None


def _changed_settings(a: _Read, b: _Read) -> list[str]:
    """Returns the settings in which two pipelines differ.

    The layout follows from the code, so it is named only if the code is the same.
    """
    paths = sorted({path for path, _ in a.settings.items() ^ b.settings.items()})
    own = [path for path in paths if not path.startswith("layout")]
    return own or (paths if a.lines.keys() == b.lines.keys() else [])


def _difference(a: _Read, b: _Read) -> str:
    paths = _changed_settings(a, b)
    parts = [
        f"{path} is {b.settings.get(path, 'not set')}, not {a.settings.get(path, 'the default')}"
        for path in paths[:_MOST_SETTINGS]
    ]
    if paths[_MOST_SETTINGS:]:
        parts.append(f"{len(paths) - _MOST_SETTINGS} more settings")
    added = [line for key, line in b.lines.items() if key not in a.lines]
    gone = [line for key, line in a.lines.items() if key not in b.lines]
    if len(added) == len(gone) == 1:
        parts.append(f"`{_cut(added[0], gone[0])}` in place of `{_cut(gone[0], added[0])}`")
    elif added or gone:
        counts = Counter({"added": len(added), "removed": len(gone)})
        changes = " and ".join(f"{count} {how}" for how, count in (+counts).items())
        parts.append(f"lines of WGSL, {changes}, such as `{_cut((added or gone)[0])}`")
    return "; ".join(parts) or "only names, comments or the order of lines"


def _cut(line: str, other: str = "") -> str:
    """Keeps the part of a long line in which it first differs from the other."""
    if len(line) <= _LONGEST_LINE:
        return line
    same = next((at for at, (x, y) in enumerate(zip(line, other, strict=False)) if x != y), 0)
    start = max(0, min(same - _LONGEST_LINE // 2, len(line) - _LONGEST_LINE))
    end = start + _LONGEST_LINE
    return "..." * (start > 0) + line[start:end] + "..." * (end < len(line))
