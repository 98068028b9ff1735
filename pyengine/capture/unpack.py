"""Gets a capture's JSON out of whatever it was wrapped in, judging by content and not by name."""

import gzip
import io
import re
import zipfile
import zlib
from typing import IO

#: The most that a capture may take, both as a file and after decompression.
MAX_BYTES = 256 * 2**20
OVER_LIMIT = f"it is over the limit of {MAX_BYTES // 2**20} MiB, uncompressed. Record fewer frames."
CUT_SHORT = "it is cut short. Copy or record it again."

# A capture in a .zip has two; a web server that compresses it again adds one.
_MAX_WRAPPINGS = 3
_CLUTTER = re.compile(r"^__MACOSX/|(/|\.DS_Store)\Z")


class CaptureError(Exception):
    """A capture cannot be read or written. The message is one line, and names the cause."""


def unpack(data: bytes) -> bytes:
    for _ in range(_MAX_WRAPPINGS):
        if len(data) > MAX_BYTES:
            break
        data = _unwrap(data)
    if len(data) > MAX_BYTES:
        raise CaptureError(OVER_LIMIT)
    if not data:
        raise CaptureError("it is empty. Copy or record it again.")
    if data.startswith(b"version https://git-lfs"):
        raise CaptureError("it is a Git LFS pointer. Run `git lfs pull` to get the capture.")
    return data


def _unwrap(data: bytes) -> bytes:
    try:
        if data.startswith(b"PK"):
            return read_to_limit(_only_file(zipfile.ZipFile(io.BytesIO(data))))
        return read_to_limit(gzip.open(io.BytesIO(data))) if data.startswith(b"\x1f\x8b") else data
    except EOFError:
        raise CaptureError(CUT_SHORT) from None
    except (OSError, zlib.error, zipfile.BadZipFile, OverflowError, RuntimeError, ValueError):
        raise CaptureError("it is a damaged or encrypted archive. Copy it again.") from None


def _only_file(archive: zipfile.ZipFile) -> IO[bytes]:
    names = [name for name in archive.namelist() if not _CLUTTER.search(name)]
    names = [name for name in names if name.endswith(".gpulens")] or names
    if len(names) != 1:
        raise CaptureError(f"it is a .zip of {len(names)} files. Extract the one you want.")
    # Only for these does zipfile bound what one read inflates.
    if archive.getinfo(names[0]).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CaptureError("it is a .zip with an unusual compression. Extract it first.")
    return archive.open(names[0])


def read_to_limit(file: io.BufferedIOBase | IO[bytes]) -> bytes:
    """Stops soon after `MAX_BYTES`: no pipe or archive can be trusted to state its size."""
    data = io.BytesIO()
    while data.tell() <= MAX_BYTES and (chunk := file.read(2**20)):
        data.write(chunk)
    return data.getvalue()
