"""Collects a user's benchmark and the files that it needs, for the browser."""

import base64
import re
from pathlib import Path

from pyengine.capture.bench import MAX_FILE_BYTES
from webapp.host.errors import InputError


def gather_files(main: Path) -> dict[str, str]:
    """In base64 by name: `main`, the `.wgsl` files beside it, and what its Python names there."""
    if main.suffix != ".py":
        raise InputError(f"{main} is not a .py file. Give a file that defines `case(length)`.")
    found: dict[str, bytes] = {}
    try:
        waiting = [main]
        while waiting:
            path = waiting.pop()
            if path.name in found:
                continue
            if sum(map(len, found.values())) + path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(
                    f"With {path.name}, the benchmark's files are over {MAX_FILE_BYTES // 2**20} "
                    "MiB. Make large inputs in case() instead."
                )
            found[path.name] = path.read_bytes()
            if path.suffix == ".py":
                source = found[path.name].decode(errors="replace")
                waiting += [p for p in main.parent.iterdir() if _wanted(p, source) and p.is_file()]
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename or main}: {error.strerror}. Check the path."
        ) from None
    return {name: base64.b64encode(data).decode() for name, data in found.items()}


def _wanted(path: Path, source: str) -> bool:
    if path.suffix == ".py":
        return bool(re.search(rf"\b(import|from)\b.*\b{re.escape(path.stem)}\b", source))
    return path.suffix == ".wgsl" or any(f"{path.name}{quote}" in source for quote in "'\"")
