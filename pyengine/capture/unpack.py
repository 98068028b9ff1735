"""Gets the JSON out of a capture's bytes, which are gzip or plain JSON in UTF-8."""

import gzip
import io
import zlib
from typing import IO

#: The most that a capture may take, both as a file and after decompression.
MAX_BYTES = 256 * 2**20
OVER_LIMIT = f"it is over the limit of {MAX_BYTES // 2**20} MiB, uncompressed. Record fewer frames."
CUT_SHORT = "it is cut short. Copy or record it again."

_GZIP = b"\x1f\x8b"
#: How the files start that are often given for a capture, and what to tell the user of each.
_OTHER_FILES = {
    b"PK": "it is a .zip archive. Extract the capture from it.",
    _GZIP: "it was compressed twice. Run `gunzip` on it once.",
    b"version https://git-lfs": "it is a Git LFS pointer. Run `git lfs pull` to get the capture.",
}


class CaptureError(Exception):
    """A capture cannot be read or written. The message is one line, and names the cause."""


def unpack(data: bytes) -> bytes:
    """Returns the JSON's bytes. Raises `CaptureError` for a file that is plainly something else."""
    if data.startswith(_GZIP) and len(data) <= MAX_BYTES:
        data = _decompress(data)
    if len(data) > MAX_BYTES:
        raise CaptureError(OVER_LIMIT)
    if not data:
        raise CaptureError("it is empty. Copy or record it again.")
    for start, cause in _OTHER_FILES.items():
        if data.startswith(start):
            raise CaptureError(cause)
    return data


def _decompress(data: bytes) -> bytes:
    try:
        return read_to_limit(gzip.open(io.BytesIO(data)))
    except EOFError:
        raise CaptureError(CUT_SHORT) from None
    except (OSError, zlib.error):
        raise CaptureError("it is a damaged gzip file. Copy it again.") from None


def read_to_limit(file: io.BufferedIOBase | IO[bytes]) -> bytes:
    """Reads a file, but little past `MAX_BYTES`: a pipe or an archive may be of any size."""
    data = io.BytesIO()
    while data.tell() <= MAX_BYTES and (chunk := file.read(2**20)):
        data.write(chunk)
    return data.getvalue()
