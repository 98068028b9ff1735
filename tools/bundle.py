"""Builds each of the probe's entries into one script. They are committed, so users need no npm."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.bootstrap import ROOT

BUNDLES = ROOT / "static" / "bundles"
ENTRIES = ROOT / "static" / "probe" / "entries"
SCRIPT = "script.js"

#: What reads the script's objects from outside it.
_READERS = (
    "pyengine/protocol.py",
    "pyengine/capture/block.py",
    "pyengine/capture/model.py",
    "pyengine/capture/usage.py",
    "pyengine/probe/*.py",
    "static/probe/script/gpulens.d.ts",
    "node_modules/@webgpu/types/dist/index.d.ts",
)
_STRING = re.compile(r'"(\w+)"')
_DECLARED = re.compile(r"^ +(?:readonly |var )?(\w+)\??[:(]", re.MULTILINE)


def npm(*arguments: str) -> bool:
    return subprocess.call([shutil.which("npm") or "npm", *arguments], cwd=ROOT) == 0


def build(folder: Path) -> bool:
    shutil.rmtree(folder, ignore_errors=True)
    bundle = ("run", "--silent", "bundle", "--", f"--outdir={folder}")
    hosted = [str(entry) for entry in sorted(ENTRIES.glob("*.js")) if entry.name != SCRIPT]
    # The script has no host, so it leaves out the statements that have the label HOSTED.
    return (
        npm(*bundle, *hosted)
        and npm(*bundle, str(ENTRIES / SCRIPT), "--drop-labels=HOSTED")
        and shrink(folder / SCRIPT)
    )


def shrink(script: Path) -> bool:
    """Users' pages download the script, so terser takes more off what esbuild leaves."""
    names = private_names(script.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        # Terser also keeps every name that a browser's own interfaces have.
        options = Path(scratch) / "terser.json"
        regex = f"^({'|'.join(sorted(names))})$"
        options.write_text(json.dumps({"mangle": {"properties": {"regex": regex}}}))
        files = ("--config-file", str(options), "--output", str(script), "--", str(script))
        return npm("run", "--silent", "shrink", "--", *files)


def private_names(code: str) -> set[str]:
    """Returns the property names in minified code that nothing outside it reads.

    Python reads a message's keys as fields or by strings, and the browser and the page read what
    their declarations name. A name that the code also has as a string may be looked up by it.
    """
    public = set(_STRING.findall(code))
    for pattern in _READERS:
        for path in ROOT.glob(pattern):
            text = path.read_text(encoding="utf-8")
            public.update(_STRING.findall(text), _DECLARED.findall(text))
    return set(re.findall(r"[.{,]([a-z][a-zA-Z]+)\b", code)) - public


def install() -> bool:
    quietly = ["--no-audit", "--no-fund", "--prefer-offline"]
    return npm("install", "--no-package-lock", "--ignore-scripts", *quietly)


if __name__ == "__main__":
    sys.exit(0 if install() and build(BUNDLES) else 1)
