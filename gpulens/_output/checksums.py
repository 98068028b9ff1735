"""Tells an earlier, unedited output from a user's work, by a checksum of what was written.

The checksum goes at the file's end, so it travels with the file and moves no line. CSV has no
place for one, so the user's cache remembers it. A capture is known by how it was compressed.
"""

import contextlib
import hashlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from gpulens._output.formats import Format
from pyengine.capture.file import is_as_saved

_DIGITS = 16
_LABEL = b"GPU Lens checksum"
_CHUNK_BYTES = 2**20
#: What must stay last in a format. The checksum goes before it.
_ENDINGS = {Format.TRACE: b"}}\n", Format.PNG: b"\0\0\0\0IEND\xaeB`\x82"}


def with_checksum(chunks: Iterable[bytes], format: Format) -> Iterator[bytes]:
    """The bytes to write for a file that `is_unedited_output` will know again."""
    if format is Format.CAPTURE:
        yield from chunks
        return
    content = _Content(format, len(_ENDINGS.get(format, b"")))
    yield from map(content.add, chunks)
    yield _trailer(format, content.checksum)
    if format is Format.CSV:
        # If the cache cannot take it, replacing this table will need --force.
        with contextlib.suppress(OSError):
            remembered = _place_in_cache(content.checksum)
            remembered.parent.mkdir(parents=True, exist_ok=True)
            remembered.touch()


def is_unedited_output(path: Path, format: Format) -> bool:
    """Returns whether a file is as GPU Lens wrote it.

    Other line ends, as Git may leave, are no edit. A file that cannot be read is not ours.
    """
    content = _Content(format, len(_trailer(format, "0" * _DIGITS)))
    try:
        with path.open("rb") as file:
            if format is Format.CAPTURE:
                return is_as_saved(file)
            while chunk := file.read(_CHUNK_BYTES):
                content.add(chunk if format is Format.PNG else chunk.replace(b"\r", b""))
        if format is not Format.PNG and content.tail[-1:] not in (b"", b"\n"):
            content.add(b"\n")
        if format is Format.CSV:
            return _place_in_cache(content.checksum).exists()
    except OSError:
        return False
    return content.tail == _trailer(format, content.checksum)


class _Content:
    """Hashes a file as it streams by, all but its last `tail_bytes`."""

    def __init__(self, format: Format, tail_bytes: int) -> None:
        self.tail = b""
        self._tail_bytes = tail_bytes
        self._hash = hashlib.sha256(format.name.encode())

    def add(self, chunk: bytes) -> bytes:
        """Returns the bytes that are now known to come before the tail."""
        data = self.tail + chunk
        cut = max(0, len(data) - self._tail_bytes)
        body, self.tail = data[:cut], data[cut:]
        self._hash.update(body.replace(b"\r", b""))
        return body

    @property
    def checksum(self) -> str:
        return self._hash.hexdigest()[:_DIGITS]


def _trailer(format: Format, checksum: str) -> bytes:
    """The checksum in the format's own syntax, and then the format's ending."""
    digits = checksum.encode()
    match format:
        case Format.REPORT:
            return b"<!-- %s: %s -->\n" % (_LABEL, digits)
        case Format.WGSL | Format.SCRIPT | Format.DECLARATIONS:
            return b"\n// %s: %s\n" % (_LABEL, digits)
        case Format.TRACE:
            return b', "checksum": "%s"' % digits + _ENDINGS[format]
        case Format.PNG:
            text = b"%s\0%s" % (_LABEL, digits)
            crc = zlib.crc32(b"tEXt" + text)
            return len(text).to_bytes(4) + b"tEXt" + text + crc.to_bytes(4) + _ENDINGS[format]
    return b""


def _place_in_cache(checksum: str) -> Path:
    # Importing the site loads Playwright, which reading a capture does not need.
    from gpulens._site.cache import cache_folder

    return cache_folder() / "written-tables" / checksum
