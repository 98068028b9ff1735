"""The memory of a Python that has just started. A worker loads it instead of starting one."""

from pathlib import Path

from gpulens._site.bytecode import run_node
from gpulens._site.cache import Cache, sha256

#: Gzip. `static/js/python.js` loads it.
SNAPSHOT = "python.snapshot"

_MAKER = Path(__file__).with_suffix(".mjs")
#: What the engine and the dashboard both import. A snapshot can hold no native extension.
_MODULES = "asyncio dataclasses datetime decimal json pathlib statistics typing uuid zipfile"


def python_snapshot(cache: Cache, vendor: Path) -> bytes:
    """Returns the snapshot of the Pyodide in a cached `vendor` folder, made when first needed."""
    name = f"snapshot-{sha256(f'{vendor.name} {_MODULES}'.encode() + _MAKER.read_bytes())[:16]}"
    files = cache.load(name)
    if files is None:
        made = cache.scratch / SNAPSHOT
        run_node([_MAKER, vendor / "pyodide", _MODULES, made], cache.scratch)
        cache.store(name, files := {SNAPSHOT: made.read_bytes()})
    return files[SNAPSHOT]
