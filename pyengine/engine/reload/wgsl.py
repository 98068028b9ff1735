"""Traces a line of a shader module back to the file that it came from."""

from collections.abc import Mapping


def find_line(code: str, line: int, texts: Mapping[str, str], label: str) -> tuple[str, int] | None:
    """The file and the line there, for a line of `code`. Both count from 1.

    It goes by the text, so it works however the scene read and joined its files, and for a string
    in a Python file. Of two files with the same text, the one that the `label` names is taken.
    """
    lines = code.split("\n")
    if not 1 <= line <= len(lines):
        return None
    offset = sum(len(before) + 1 for before in lines[: line - 1])
    for name in sorted(texts, key=lambda name: (-len(texts[name]), not name.endswith(label))):
        text = texts[name]
        start = code.rfind(text, 0, offset + len(text)) if text.strip() else -1
        if start >= 0 and offset <= start + len(text):
            return name, code.count("\n", start, offset) + 1
    for name, text in texts.items():
        if (start := text.find(code)) >= 0:
            return name, text.count("\n", 0, start) + line
    # The scene has filled something in, so only a line that occurs once can be told.
    wanted = lines[line - 1].strip()
    same = [
        (name, number)
        for name, text in texts.items()
        for number, candidate in enumerate(text.split("\n"), 1)
        if wanted and candidate.strip() == wanted
    ]
    return same[0] if len(same) == 1 else None
