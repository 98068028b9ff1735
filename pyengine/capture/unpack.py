"""Gets a capture's text out of whatever it was wrapped in, judging by content and not by name."""

import gzip
import io
import json
import zipfile
import zlib
from typing import IO

#: The most that a capture may take, both as a file and after decompression.
MAX_BYTES = 256 * 2**20
OVER_LIMIT = f"it is over the limit of {MAX_BYTES // 2**20} MiB, uncompressed. Record fewer frames."

# A capture in a .zip has two; a web server that compresses it again adds one.
_MAX_WRAPPINGS = 3


class CaptureError(Exception):
    """A capture cannot be read or written. The message is one line, and names the cause."""


def unpack(data: bytes) -> str:
    for _ in range(_MAX_WRAPPINGS):
        if len(data) > MAX_BYTES:
            break
        if data.startswith(b"\x1f\x8b"):
            data = _gunzip(data)
        elif data.startswith(b"PK"):
            data = _unzip(data)
    if len(data) > MAX_BYTES:
        raise CaptureError(OVER_LIMIT)
    if not data:
        raise CaptureError("it is empty. Copy or record it again.")
    if data.startswith(b"version https://git-lfs"):
        raise CaptureError("it is a Git LFS pointer. Run `git lfs pull` to get the capture.")
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        # Text that stops in mid-character, and foreign data, get better messages from the parser.
        if error.end < len(data) and b"gpulens-capture" in data:
            raise CaptureError("its text is not UTF-8 or UTF-16. Save it as UTF-8.") from None
        return data[: error.start].decode(encoding)


def _gunzip(data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            return read_to_limit(file)
    except EOFError:
        raise CaptureError("it is cut short. Copy or record it again.") from None
    except (OSError, zlib.error):
        raise CaptureError("its compressed data is damaged. Copy it again, as binary.") from None


def _unzip(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [
                name
                for name in archive.namelist()
                if not name.endswith(("/", ".DS_Store")) and not name.startswith("__MACOSX/")
            ]
            names = [name for name in names if name.endswith(".gpulens")] or names
            if len(names) != 1:
                raise CaptureError(f"it is a .zip of {len(names)} files. Extract the one you want.")
            # Only for these does zipfile bound what one read inflates.
            method = archive.getinfo(names[0]).compress_type
            if method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise CaptureError("it is a .zip with an unusual compression. Extract it first.")
            with archive.open(names[0]) as file:
                return read_to_limit(file)
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError):
        raise CaptureError("it is a damaged or encrypted .zip. Extract it first.") from None


def read_to_limit(file: io.BufferedIOBase | IO[bytes]) -> bytes:
    """Stops soon after `MAX_BYTES`: no pipe or archive can be trusted to state its size."""
    data = io.BytesIO()
    while data.tell() <= MAX_BYTES and (chunk := file.read(2**20)):
        data.write(chunk)
    return data.getvalue()
