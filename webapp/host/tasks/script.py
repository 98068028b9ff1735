"""The probe as one file, which a page loads by itself."""

import json
import os
from pathlib import Path

import pyengine
from pyengine.capture.file import write_atomically
from webapp.host.errors import InputError
from webapp.host.listener import note
from webapp.host.site import STATIC
from webapp.host.tasks.captures import failing_as

#: Where TypeScript looks for the declarations of each kind of script.
_DECLARATIONS = {".js": ".d.ts", ".mjs": ".d.mts", ".cjs": ".d.cts"}


def script_text() -> str:
    version = pyengine.__version__
    bundle = (STATIC / "bundles" / "script.js").read_text(encoding="utf-8")
    heading = f"// GPU Lens {version}, from `gpulens script`."
    return f"{heading}\n((gpulensVersion) => {{\n{bundle}\n}})({json.dumps(version)});\n"


def write_script(output: Path) -> list[Path]:
    """Returns what it wrote. The type declarations, which nobody named, replace no file."""
    suffix = _DECLARATIONS.get(output.suffix.lower())
    if suffix is None:
        raise InputError(f"{output} is no name for a script. End it with .js, as in gpulens.js.")
    declarations = output.with_suffix(suffix)
    types = (STATIC / "probe/script/gpulens.d.ts").read_bytes()
    with failing_as(InputError):
        write_atomically(output, script_text().encode())
        if not os.path.lexists(declarations):
            write_atomically(declarations, types)
            return [output, declarations]
    if not _holds(declarations, types):
        note(f"Kept {declarations}, which is not this script's types. To get those, move it away.")
    return [output]


def _holds(path: Path, text: bytes) -> bool:
    """Git may have changed its line ends."""
    try:
        return path.is_file() and path.read_bytes().splitlines() == text.splitlines()
    except OSError:
        return False
