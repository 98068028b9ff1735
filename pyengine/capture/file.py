"""The `.gpulens` file: gzipped JSON. docs/captures.md describes the format."""

import contextlib
import dataclasses
import gc
import gzip
import json
import os
import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from pyengine.capture import codec
from pyengine.capture.block import decode_block, encode_block
from pyengine.capture.codec import DecodeError, decode, encode, mismatch
from pyengine.capture.contents import Capture, Hitch, Measurement, RecordedStream
from pyengine.capture.model import Conditions, LostReason, Mark, StreamInfo
from pyengine.capture.tracks import Track
from pyengine.capture.unpack import CUT_SHORT, MAX_BYTES, OVER_LIMIT, read_to_limit, unpack
from pyengine.capture.unpack import CaptureError as CaptureError
from pyengine.capture.usage import Fault

SUFFIX = ".gpulens"
FORMAT = "gpulens-capture"
VERSION = 1
#: What a page saves of itself: the probe's messages, which are yet to be made into a capture.
MESSAGES_FORMAT = f"{FORMAT}-messages"

# A lost frame names its passes with one index, so a small file can describe a great many.
_MAX_PASSES = 16_000_000
_MAX_MEASUREMENT_DEPTH = 32
#: No name, no time, and the fastest level.
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\x04"
_JSON_START = f'{{"format":"{FORMAT}",'.encode()
_CHUNK_BYTES = 2**16
_FOREIGN = "it is not a GPU Lens capture. Make one with `gpulens record`."
_REPORT = "it is a report, for a browser. For a capture, end the name after -o with .gpulens."

StrPath = str | os.PathLike[str]
MessagesReader = Callable[[dict[str, Any]], Capture]


@contextlib.contextmanager
def bulk_allocation() -> Iterator[None]:
    """Hold the cycle collector, which would scan millions of fresh objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def to_bytes(capture: Capture) -> bytes:
    """Returns the contents of a capture's file. Raises `CaptureError` if it cannot be saved."""
    with bulk_allocation():
        document = {
            "format": FORMAT,
            "version": VERSION,
            "conditions": encode(capture.conditions),
            "streams": [_encode_stream(stream) for stream in capture.streams],
            "measurements": encode(capture.measurements),
        }
        if capture.faults is not None:
            document["faults"] = encode(capture.faults)
        if capture.tracks:
            document["tracks"] = encode(capture.tracks)
        try:
            data = codec.dump_json(document).encode()
        except ValueError:
            raise CaptureError("Cannot save the capture: it holds a NaN or an infinity.") from None
    if len(data) > MAX_BYTES:
        raise CaptureError(f"Cannot save the capture: {OVER_LIMIT}")
    # Timestamps are mostly noise: higher levels take several times as long and gain little.
    return gzip.compress(data, compresslevel=1, mtime=0)


def is_as_saved(file: BinaryIO) -> bool:
    """Whether the file is just as `to_bytes` made it, in any release.

    To edit a capture is to unpack it. A tool that packs it again leaves a name, a time or another
    level in the gzip header, or other spacing in the JSON. What a page saves of itself never
    counts, since a browser packs it just as `gzip` does in a pipe.
    """
    unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS + 16)
    start = file.read(_CHUNK_BYTES)
    try:
        text = unpacker.decompress(start)
        if not (start.startswith(_GZIP_HEADER) and text.startswith(_JSON_START)):
            return False
        while not unpacker.unused_data and (chunk := file.read(_CHUNK_BYTES)):
            unpacker.decompress(chunk)
    except zlib.error:
        return False
    return unpacker.eof and not unpacker.unused_data


def from_bytes(
    data: bytes, name: str = "the file", read_messages: MessagesReader | None = None
) -> Capture:
    """Returns the capture in `data`. Raises `CaptureError`, and nothing else, if it cannot."""
    try:
        with bulk_allocation():
            return _decode_capture(_parse(unpack(data)), read_messages)
    except DecodeError as error:
        raise CaptureError(f"Cannot open {name}: it is damaged: {error}.") from None
    except CaptureError as error:
        raise CaptureError(f"Cannot open {name}: {error}") from None
    except MemoryError:
        raise CaptureError(f"Cannot open {name}: there is not enough memory.") from None


def read_capture(path: StrPath, read_messages: MessagesReader | None = None) -> Capture:
    """Returns a file's capture. `read_messages` makes one of a file that the script saved."""
    try:
        with Path(path).open("rb") as file:
            data = read_to_limit(file)
    except OSError as error:
        raise CaptureError(f"Cannot open {path}: {error.strerror}.") from None
    return from_bytes(data, str(path), read_messages)


def save_capture(capture: Capture, path: StrPath) -> None:
    """Writes a capture's file, whole or not at all. Raises `CaptureError`."""
    write_atomically(path, to_bytes(capture))


def check_writable(path: StrPath) -> None:
    """Fail now if saving would fail later. Leaves a file that is already there as it is."""
    with _temporary_beside(path) as (temporary, _):
        temporary.touch(exist_ok=False)


def write_atomically(path: StrPath, data: bytes | Iterable[bytes]) -> None:
    """Writes a file so that afterwards it holds either all of `data` or what it held before."""
    with _temporary_beside(path) as (temporary, target):
        with temporary.open("xb") as file:
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)


@contextlib.contextmanager
def _temporary_beside(path: StrPath) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".gpulens-{secrets.token_hex(6)}.tmp"
    try:
        # Renaming would replace a device or a read-only file without complaint.
        # The path itself is asked, since /dev/stdout resolves to no name if it is a pipe.
        if Path(path).exists() and not Path(path).is_file():
            raise OSError(0, "It is a folder" if target.is_dir() else "It is not a regular file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(0, "It is read-only")
        if not target.parent.is_dir():
            raise OSError(0, "Its folder does not exist")
        yield temporary, target
    except OSError as error:
        raise CaptureError(f"Cannot write {path}. {error.strerror}: choose another path.") from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def _encode_stream(stream: RecordedStream) -> dict[str, Any]:
    return {
        "info": encode(stream.info),
        "clock_step_ns": stream.clock_step_ns,
        "lost": encode(stream.lost),
        "frames": encode_block(stream.frames),
        "hitches": [
            encode(dataclasses.replace(hitch, frames=[])) | {"frames": encode_block(hitch.frames)}
            for hitch in stream.hitches
        ],
        "marks": encode(stream.marks),
    }


def _parse(data: bytes) -> Any:
    try:
        return codec.parse_json(data.decode("utf-8-sig"))
    except (DecodeError, UnicodeDecodeError) as error:
        if b'<meta name="generator" content="GPU Lens' in data[:1000]:
            raise CaptureError(_REPORT) from None
        # Without its zeros, ASCII is the same in every form of Unicode.
        if FORMAT.encode() not in data.replace(b"\0", b""):
            raise CaptureError(_FOREIGN) from None
        if FORMAT.encode() in data and _ends_too_soon(error.__cause__ or error):
            raise CaptureError(CUT_SHORT) from None
        if FORMAT.encode() not in data or isinstance(error, UnicodeDecodeError):
            raise CaptureError("its text is not UTF-8. Save it as UTF-8.") from None
        raise


def _ends_too_soon(error: BaseException) -> bool:
    if isinstance(error, UnicodeDecodeError):
        return error.end == len(error.object)
    if not isinstance(error, json.JSONDecodeError) or error.msg == "Extra data":
        return False
    return error.msg.startswith("Unterminated string") or "}" not in error.doc[error.pos :]


def _decode_capture(document: Any, read_messages: MessagesReader | None) -> Capture:
    if isinstance(document, dict) and "traceEvents" in document:
        raise CaptureError("it is a Chrome trace, not a capture. Open it in Perfetto or DevTools.")
    formats = (FORMAT, MESSAGES_FORMAT) if read_messages else (FORMAT,)
    if not isinstance(document, dict) or document.get("format") not in formats:
        raise CaptureError(_FOREIGN)
    version = decode(int, document.get("version"), "version")
    if version > VERSION:
        raise CaptureError(
            f"it has format version {version}, and this GPU Lens reads up to version {VERSION}. "
            "Upgrade GPU Lens."
        )
    if version < 1:
        raise mismatch("version", "1 or more", version)
    if read_messages and document["format"] == MESSAGES_FORMAT:
        return read_messages(document)
    rows = _objects(document.get("streams"), "streams")
    streams = [_decode_stream(row, f"streams[{index}]") for index, row in enumerate(rows)]
    blocks = [part.frames for stream in streams for part in stream.hitches]
    blocks += [stream.frames for stream in streams]
    if sum(len(frame.passes) for block in blocks for frame in block) > _MAX_PASSES:
        raise CaptureError(f"it has over {_MAX_PASSES:,} passes in all. Record fewer frames.")
    measurements = decode(list[Measurement], document.get("measurements", []), "measurements")
    for index, measurement in enumerate(measurements):
        _check_savable(measurement.data, f"measurements[{index}].data")
    tracks = decode(list[Track], document.get("tracks", []), "tracks")
    for index, track in enumerate(tracks):
        _check_savable(track.data, f"tracks[{index}].data")
    conditions = decode(Conditions, document.get("conditions", {}), "conditions")
    faults = document.get("faults")
    if faults is not None:
        faults = decode(list[Fault], faults, "faults")
    return Capture(conditions, streams, measurements, faults, tracks)


def _objects(data: Any, where: str) -> list[dict[str, Any]]:
    """Checks a list of objects without reading into them, since they hold every frame."""
    if not isinstance(data, list) or not all(isinstance(item, dict) for item in data):
        raise mismatch(where, "a list of objects", data)
    return data


def _decode_stream(row: dict[str, Any], where: str) -> RecordedStream:
    step = row.get("clock_step_ns")
    if step is not None and decode(int, step, f"{where}.clock_step_ns") < 1:
        raise mismatch(f"{where}.clock_step_ns", "1 or more", step)
    lost = decode(dict[LostReason, int], row.get("lost", {}), f"{where}.lost")
    if any(count < 0 for count in lost.values()):
        raise DecodeError(f"{where}.lost has a negative count")
    hitches = _objects(row.get("hitches", []), f"{where}.hitches")
    return RecordedStream(
        decode(StreamInfo, row.get("info"), f"{where}.info"),
        decode_block(row.get("frames"), f"{where}.frames"),
        step,
        lost,
        [_decode_hitch(item, f"{where}.hitches[{index}]") for index, item in enumerate(hitches)],
        decode(list[Mark], row.get("marks", []), f"{where}.marks"),
    )


def _decode_hitch(row: dict[str, Any], where: str) -> Hitch:
    hitch = decode(Hitch, row | {"frames": []}, where)
    hitch.frames.extend(decode_block(row.get("frames"), f"{where}.frames"))
    return hitch


def _check_savable(value: Any, where: str, depth: int = 0) -> None:
    """Raises `DecodeError` if a value could not be saved.

    Data of an unknown kind has no shape to check, but must be fit to write out again.
    """
    if depth > _MAX_MEASUREMENT_DEPTH:
        raise DecodeError(f"{where} is nested too deeply")
    if isinstance(value, float):
        decode(float, value, f"a value in {where}")
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_savable(item, where, depth + 1)
