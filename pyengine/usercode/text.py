"""Turns the bytes of a user's Python or WGSL file into text."""

import io
import tokenize
from pathlib import Path

from pyengine.usercode.blame import UserCodeError


def decode_source(path: Path, data: bytes) -> str:
    """Returns the text, with line feeds and no byte order mark. Raises `UserCodeError`.

    A `.py` file is decoded by Python's own rule. Any other file is UTF-8.
    """
    # UTF-16 has a zero byte beside each ASCII character, and zeros are valid UTF-8.
    if b"\0" in data:
        raise UserCodeError(f"{path} is UTF-16, or is not text. Save it as UTF-8.")
    try:
        encoding = "utf-8-sig"
        if path.suffix.lower() == ".py":
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        return io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"{path}, line {line}: not {error.encoding} text"
    except (SyntaxError, LookupError, UnicodeError) as error:
        cause = f"{path} cannot be read as Python source: {error}"
    raise UserCodeError(f"{cause}. Save it as UTF-8.")
