"""Bundles each of the probe's entries into one file. They are committed, so users need no npm."""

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
    "pyengine/protocol/*.py",
    "pyengine/capture/block.py",
    "pyengine/capture/model.py",
    "pyengine/capture/usage.py",
    "pyengine/probe/*.py",
    "static/probe/script/gpulens.d.ts",
    "node_modules/@webgpu/types/dist/index.d.ts",
)
#: Terser's list of the names that the language and browsers use.
_BUILT_IN = ROOT / "node_modules/terser/tools/domprops.js"
#: Names on that list that the script uses only on its own objects.
_OWN = frozenset(
    """added animation check collect family finished framesSeen install listeners note opened probe
    resume sample save send take told underWay wake watch wrap""".split()  # noqa: SIM905
)
_STRING = re.compile(r'"(\w+)"')
_DECLARED = re.compile(r"^ +(?:readonly |var )?(\w+)\??[:(]", re.MULTILINE)
#: As in `a.name`, unless it is assigned to.
_READ = re.compile(r"\.([a-z][a-zA-Z]+)\b(?!=[^=])")
#: The inside of `{name:a}=`, `({name:a})=>` or `f({name:a}){`, which read their keys.
_TAKEN_APART = re.compile(r"\{([\w$:,]+)\}(?:=|\)=>|\)\{|\]?of )")
#: A key, a class's field or method.
_SET = re.compile(r"(?:[{},;]|\bget |\basync )([a-z][a-zA-Z]+)(?=[:(;]|=[^=])")
_STYLESHEET = re.compile(r"`button \{[^`]*`")
_CSS_SPACING = re.compile(r";?\n *(?=\})|\n *|(?<=:) | (?=\{)")
_ASSIGNED = re.compile(r"\.([a-z][a-zA-Z]+)=[^=]")


def npm(*arguments: str) -> bool:
    """Runs npm in the checkout, and returns whether it succeeded."""
    return subprocess.call([shutil.which("npm") or "npm", *arguments], cwd=ROOT) == 0


def build(folder: Path) -> bool:
    """Replaces `folder` with a bundle of each entry, and returns whether that succeeded."""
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
    """Minifies the script further with terser, since users' pages download it."""
    # esbuild takes the button's stylesheet as text, so it keeps the line breaks and indents.
    code = _STYLESHEET.sub(lambda css: _CSS_SPACING.sub("", css[0]), script.read_text("utf-8"))
    script.write_text(code, "utf-8", newline="\n")
    names = private_names(code, script.with_name("injected.js").read_text("utf-8"))
    names -= set(_STRING.findall(_BUILT_IN.read_text(encoding="utf-8"))) - _OWN
    with tempfile.TemporaryDirectory() as scratch:
        options = Path(scratch) / "terser.json"
        regex = f"^({'|'.join(sorted(names))})$"
        properties = {"regex": regex, "builtins": True}
        options.write_text(json.dumps({"mangle": {"properties": properties}}))
        files = ("--config-file", str(options), "--output", str(script), "--", str(script))
        return npm("run", "--silent", "shrink", "--", *files)


def private_names(code: str, hosted_code: str = "") -> set[str]:
    """Returns the property names in minified code that nothing outside it reads.

    Python reads a message's keys as fields or by strings, and the browser and the page read what
    their declarations name. A name that the code also has as a string may be looked up by it.
    Whatever those lists miss, a name that the code only reads, or only sets, is shared too.
    `hosted_code` reads the names whose readers the script leaves out.
    """
    public = set(_STRING.findall(code))
    for pattern in _READERS:
        if not (paths := list(ROOT.glob(pattern))):
            raise FileNotFoundError(f"No file matches {pattern}. Update _READERS in {__file__}.")
        for path in paths:
            text = path.read_text(encoding="utf-8")
            public.update(_STRING.findall(text), _DECLARED.findall(text))
    read = _READ.findall(code + hosted_code) + re.findall(
        r"([a-z][a-zA-Z]+):", ",".join(_TAKEN_APART.findall(code))
    )
    return (
        set(read) & set(_SET.findall(_TAKEN_APART.sub("", code)) + _ASSIGNED.findall(code))
    ) - public


def install() -> bool:
    """Installs the packages of `package.json`, and returns whether that succeeded."""
    quietly = ["--no-audit", "--no-fund", "--prefer-offline"]
    return npm("install", "--no-package-lock", "--ignore-scripts", *quietly)


if __name__ == "__main__":
    sys.exit(0 if install() and build(BUNDLES) else 1)
