"""Collects a user's benchmark and the files that it needs, for the browser."""

import base64
import os
import re
from pathlib import Path

from gpulens._errors import InputError
from gpulens._sources.scene.collect import collect
from gpulens._sources.scene.text import source_text
from pyengine.capture.bench import MAX_FILE_BYTES


def gather_files(main: Path) -> dict[str, str]:
    """Returns `main`, the `.wgsl` files beside it and those that it names, in base64 by name."""
    if main.suffix != ".py":
        raise InputError(f"{main} is not a .py file. Give a file that defines `case(length)`.")
    if not os.path.isfile(main):  # noqa: PTH113
        raise InputError(f"Cannot read {main}: there is no such file. Check the path.")

    def used_by(file: Path, data: bytes) -> list[Path]:
        source = source_text(file, data)
        return [path for path in main.parent.iterdir() if _wanted(path, source)]

    found = collect([main], used_by, MAX_FILE_BYTES, "Make large inputs in case() instead.")
    return {path.name: base64.b64encode(data).decode() for path, data in found.items()}


def _wanted(path: Path, source: str) -> bool:
    if path.suffix == ".py":
        return bool(re.search(rf"\b(import|from)\b.*\b{re.escape(path.stem)}\b", source))
    return path.suffix == ".wgsl" or any(f"{path.name}{quote}" in source for quote in "'\"")
