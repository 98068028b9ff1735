"""Reads and makes archives in memory. The same files always give the same bytes."""

import gzip
import io
import json
import zipfile
from collections.abc import Callable
from pathlib import Path

from gpulens._site.cache import Files


def read_zip(path: Path, wanted: Callable[[str], bool] = lambda _: True) -> Files:
    """Returns the contents of a zip's files by name, for the names that `wanted` accepts."""
    with zipfile.ZipFile(path) as archive:
        names = (name for name in archive.namelist() if not name.endswith("/") and wanted(name))
        return {name: archive.read(name) for name in names}


def make_zip(files: Files, *, compress: bool = True) -> bytes:
    """Returns a zip of the files, with a fixed order, date and mode."""
    buffer = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, files[name], method)
    return buffer.getvalue()


def make_pack(files: Files) -> bytes:
    """Returns what `static/js/pack.js` reads: gzip of a JSON line of paths and sizes, then data."""
    names = sorted(files)
    index = json.dumps([(name, len(files[name])) for name in names]).encode()
    return gzip.compress(b"".join([index, b"\n", *(files[name] for name in names)]), 6, mtime=0)
