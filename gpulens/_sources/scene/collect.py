"""Finds and reads all the files that a user's main file uses."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from gpulens._errors import InputError


def collect(
    first: Iterable[Path],
    used_by: Callable[[Path, bytes], Iterable[Path]],
    limit_bytes: int,
    remedy: str,
) -> dict[Path, bytes]:
    """Returns the contents of the `first` files and of all that they use, up to a limit.

    `used_by` gives the files that a Python file may mean. Those not there are skipped.
    """
    found: dict[Path, bytes] = {}
    waiting, room = list(first), limit_bytes
    while waiting:
        path = waiting.pop()
        if path in found or not os.path.isfile(path):  # noqa: PTH113
            continue
        try:
            room -= path.stat().st_size
            if room < 0:
                over = f"the files are over {limit_bytes // 2**20} MiB"
                raise InputError(f"With {path.name}, {over}. {remedy}")
            found[path] = path.read_bytes()
            if path.suffix.lower() == ".py":
                waiting += used_by(path, found[path])
        except OSError as error:
            raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    return found
