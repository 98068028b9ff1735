"""Reads a user's source file on the host, where a file that is not text is bad input."""

import re
from pathlib import Path

from gpulens._errors import InputError
from pyengine.usercode.blame import UserCodeError
from pyengine.usercode.text import decode_source

# Python's encoding declaration, on the first or the second line (PEP 263).
_DECLARATION = re.compile(r"\A((?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*)[-\w.]+")


def source_text(path: Path, data: bytes) -> str:
    """Returns text that the browser can save as UTF-8, whatever encoding the file declared."""
    try:
        text = decode_source(path, data)
    except UserCodeError as error:
        raise InputError(str(error)) from None
    return _DECLARATION.sub(r"\1utf-8", text) if path.suffix.lower() == ".py" else text
