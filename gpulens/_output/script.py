"""The probe as one file, which a page loads by itself."""

import json
import os
from pathlib import Path

import pyengine
from gpulens._listener import note
from gpulens._output.checksums import is_unedited_output
from gpulens._output.destination import Destination
from gpulens._output.formats import Format
from gpulens._site import STATIC

#: Where TypeScript looks for the declarations of each kind of script.
_DECLARATIONS = {".js": ".d.ts", ".mjs": ".d.mts", ".cjs": ".d.cts"}


def script_text() -> str:
    """Returns the JavaScript that `gpulens script` writes."""
    version = pyengine.__version__
    bundle = (STATIC / "bundles" / "script.js").read_text(encoding="utf-8")
    heading = f"// GPU Lens {version}, from `gpulens script`."
    return f"{heading}\n(gpulensVersion=>{{{bundle}}})({json.dumps(version)});\n"


def write_script(script: Destination) -> list[Path]:
    """Returns the script's path, and that of its type declarations if they are new there.

    Nobody named the declarations, so they are never forced.
    """
    script.write(script_text().encode())
    path = script.path.with_suffix(_DECLARATIONS[script.path.suffix.lower()])
    is_new = not os.path.lexists(path)
    if is_new or (path.is_file() and is_unedited_output(path, Format.DECLARATIONS)):
        types = (STATIC / "probe/script/gpulens.d.ts").read_bytes()
        Destination(path, Format.DECLARATIONS).write(types)
    else:
        note(f"Kept {path}, which is not this script's types. To get those, move it away.")
    return [script.path, path] if is_new else [script.path]
