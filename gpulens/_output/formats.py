"""The kinds of file that GPU Lens writes, and which of them a name asks for."""

import functools
import mimetypes
from collections.abc import Sequence
from enum import Enum
from pathlib import Path

from gpulens._errors import InputError
from pyengine.capture.file import SUFFIX

# Besides those that Python has a media type for.
_OTHER_SUFFIXES = (
    ".xhtml .md .markdown .rst .log .yaml .yml .toml .ini .jsonl .ndjson .ipynb "
    ".xlsx .ods .docx .parquet .db .sqlite .npy .npz .pkl .pb .pftrace .perfetto-trace .cpuprofile "
    ".ts .mts .cts .tsx .jsx .vue .svelte .glsl .hlsl .slang .metal .spv .rs .cpp "
    ".webp .exr .ktx2 .gltf .glb .tgz .bz2 .xz .zst .7z"
)


class Format(Enum):
    """A kind of file that GPU Lens writes, with its name in messages and its suffixes."""

    CAPTURE = "a capture", SUFFIX
    REPORT = "a report", ".html", ".htm"
    TRACE = "a Chrome trace", ".json"
    CSV = "a table of frames", ".csv"
    PNG = "a picture", ".png"
    WGSL = "a shader", ".wgsl"
    SCRIPT = "a script", ".js", ".mjs", ".cjs"
    DECLARATIONS = "a script's types", ".ts", ".mts", ".cts"

    def __init__(self, noun: str, *suffixes: str) -> None:
        self.noun, self.suffixes = noun, suffixes


EXPORT_FORMATS = (Format.REPORT, Format.TRACE, Format.CSV)
#: For a result that is recorded frames.
RECORDING_FORMATS = (Format.CAPTURE, *EXPORT_FORMATS)
#: A trace or a table has the live frames alone, so a command's measurement would be lost in one.
REPLAY_FORMATS = (Format.CAPTURE, Format.REPORT)


def format_named_by(path: Path, offered: Sequence[Format]) -> Format:
    """Returns the offered format that a file's name asks for.

    A name that says no format, such as `baseline` or `run.v2`, asks for a capture.
    """
    suffix = path.suffix.lower()
    for each in offered:
        if suffix in each.suffixes:
            return each
    if suffix == ".gz":
        # A capture is gzipped JSON, but it is no gzipped table or archive.
        suffix = Path(path.stem).suffix.lower().removesuffix(".json").removesuffix(SUFFIX)
    if Format.CAPTURE in offered and suffix not in _suffixes_of_formats():
        return Format.CAPTURE
    *others, last = (f"{each.suffixes[0]} for {each.noun}" for each in offered)
    choices = f"{', '.join(others)} or {last}" if others else last
    raise InputError(f"This result cannot be saved as {path}. End the name with {choices}.")


@functools.cache
def _suffixes_of_formats() -> frozenset[str]:
    # A new table has Python's own types, and not those that happen to be installed.
    media_types = mimetypes.MimeTypes().types_map[True]
    return frozenset(
        [suffix for suffix, kind in media_types.items() if kind != "application/octet-stream"]
        + [suffix for each in Format for suffix in each.suffixes]
        + _OTHER_SUFFIXES.split()
    )
