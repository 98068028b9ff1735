"""From the bytes of a source file, however an editor saved it, to text."""

import json
import re
from pathlib import Path

from webapp.host.errors import InputError

# Python's encoding declaration, on the first or the second line (PEP 263).
_DECLARATION = re.compile(r"\A((?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*)([-\w.]+)")


def decode_source(path: Path, data: bytes) -> str:
    """With no byte order mark and only line feeds. It is right when saved again as UTF-8."""
    python = path.suffix.lower() == ".py"
    # Like JSON, source starts with an ASCII character, so the same rule finds its Unicode form.
    encoding: str = json.detect_encoding(data)
    declared = _DECLARATION.match(data[:1000].decode("latin-1"))
    if python and declared and encoding == "utf-8":
        encoding = declared[2]
    try:
        # The WGSL compiler will point at any replaced byte that is not in a comment.
        text = data.decode(encoding, "strict" if python else "replace")
    except LookupError:
        raise InputError(f"{path} declares the unknown encoding '{encoding}'. Use UTF-8.") from None
    except UnicodeDecodeError as error:
        name = encoding.removesuffix("-sig")
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not {name} text. Save it as UTF-8.") from None
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff")).removesuffix("\x1a")
    return _DECLARATION.sub(r"\1utf-8", text) if python else text
