"""Users' labels, wherever a control code would be obeyed instead of shown."""

import re
from collections.abc import Sequence

# Control codes, line separators, the codes that reorder text, and halves of surrogate pairs.
_STEERING = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def spelled_out(text: str, keep: str = "") -> str:
    """Returns the text with each control code that is not in `keep` as a Python escape."""
    return _STEERING.sub(lambda code: code[0] if code[0] in keep else ascii(code[0])[1:-1], text)


def first_of(items: Sequence[str], most: int) -> str:
    """Returns a list for a sentence, as in "a, b and 3 more"."""
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if items[most:] else "")
