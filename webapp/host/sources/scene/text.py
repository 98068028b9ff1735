"""From the bytes of a source file, however an editor saved it, to text."""

import codecs
import re
from pathlib import Path

from webapp.host.errors import InputError

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# Python's encoding declaration, on the first or the second line (PEP 263).
_DECLARATION = re.compile(r"\A((?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*)([-\w.]+)")


def decode_source(path: Path, data: bytes) -> str:
    """With no byte order mark and only line feeds. It is right when saved again as UTF-8."""
    python = path.suffix.lower() == ".py"
    encoding = _encoding(data, python)
    try:
        # The WGSL compiler will point at any replaced byte that is not in a comment.
        text = data.decode(encoding, "strict" if python else "replace")
    except LookupError:
        raise InputError(f"{path} declares the unknown encoding '{encoding}'. Use UTF-8.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not {encoding} text. Save it as UTF-8.") from None
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff")).removesuffix("\x1a")
    return _DECLARATION.sub(r"\1utf-8", text) if python else text


def _encoding(data: bytes, python: bool) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Source starts with an ASCII character, which has a zero byte in UTF-16.
    if 0 in data[:2]:
        return "utf-16-le" if data[0] else "utf-16-be"
    declared = python and _DECLARATION.match(data[:1000].decode("latin-1"))
    return declared[2] if declared else "utf-8"
