"""The site's `vendor` folder: Pyodide, Python packages as bytecode, BokehJS and their licences."""

import json
import re
from pathlib import Path

from gpulens._listener import note
from gpulens._site.archives import make_pack, make_zip, read_zip
from gpulens._site.bytecode import compile_sources
from gpulens._site.cache import Cache, Files, sha256
from gpulens._site.fetch import fetch_pyodide, fetch_wheels
from gpulens._site.pins import Pins, name_and_version

#: Where each script is in the site, in the order of loading, and where it is in its wheel.
SCRIPTS = {
    "bokeh/bokeh.min.js": "bokeh/server/static/js/bokeh.min.js",
    "bokeh/bokeh-widgets.min.js": "bokeh/server/static/js/bokeh-widgets.min.js",
    "bokeh/bokeh-tables.min.js": "bokeh/server/static/js/bokeh-tables.min.js",
    "panel/panel.min.js": "panel/dist/panel.min.js",
}

_HERE = Path(__file__).parent
#: A change to any of these makes a different folder.
_RECIPE = ("pins.toml", "vendor.py", "archives.py", "compile_in_pyodide.py", "notice.txt")
_STYLES = re.compile(r"panel/dist/(css/|bundled/theme/|assets/[^/]+\.svg$)")
_LICENCE = re.compile(r"[^/]+\.dist-info/(licenses/|LICEN[CS]E|COPYING|NOTICE)")
#: Pyodide is published with no licence files. These packages have the very same licences.
_SAME_LICENCE = {"pyodide": "micropip", "python": "typing_extensions"}
_UNUSED = re.compile(
    r"""(.*/)?tests/ | [^/]+\.data/ | typings/ | panel/dist/ | panel/package-lock
      | bokeh/(server/static|sphinxext)/ | numpy/(f2py|_pyinstaller|_core/include)/
      | .*\.(pyi|pxd|pyx|ts|map|a|c|h)$ | .*-linux-gnu\.so$ | [^/]+\.dist-info/RECORD$""",
    re.VERBOSE,
)


def vendor_files(cache: Cache, pins: Pins) -> tuple[Path, Files]:
    """Returns the cached `vendor` folder and its files, remade if any is missing or damaged."""
    name = "vendor-" + sha256(b"".join((_HERE / part).read_bytes() for part in _RECIPE))[:16]
    files = cache.load(name)
    if files is None:
        files = _assemble(cache, pins)
        cache.store(name, files)
    return cache.root / name, files


def _assemble(cache: Cache, pins: Pins) -> Files:
    pyodide = fetch_pyodide(cache, pins)
    wheels = fetch_wheels(cache, pins)
    note("Compiling Python packages for the browser (only this once)")
    files = {f"pyodide/{name}": (pyodide / name).read_bytes() for name in pins.pyodide_files}
    # None of the packages that Pyodide lists is here, so nothing should try to load one.
    lock = json.loads(files["pyodide/pyodide-lock.json"])
    files["pyodide/pyodide-lock.json"] = json.dumps({**lock, "packages": {}}).encode()
    notice = (_HERE / "notice.txt").read_text(encoding="utf-8")
    files["licenses/README.txt"] = notice.format(pins=pins).encode()

    # The engine loads these two as well, so each has a pack of its own.
    apart: dict[str, Files] = {"msgspec": {}, "numpy": {}}
    dashboard: Files = {}
    for wheel in wheels:
        name, version = name_and_version(wheel.name)
        for path, data in read_zip(wheel, _is_needed).items():
            if _LICENCE.match(path):
                inside = path.split("/", 1)[1].removeprefix("licenses/")
                files[f"licenses/{name}-{version}/{inside}"] = data
                continue
            if _STYLES.match(path):
                files[f"panel/{version}/{path.removeprefix('panel/')}"] = data
            apart.get(name, dashboard)[path] = data
    for part, package in _SAME_LICENCE.items():
        (text,) = (v for k, v in files.items() if re.fullmatch(f"licenses/{package}-.*/LICENSE", k))
        files[f"licenses/{part}/LICENSE"] = text
    files |= {served: dashboard.pop(packed) for served, packed in SCRIPTS.items()}

    stdlib = read_zip(pyodide / "python_stdlib.zip")
    stdlib_path = f"/lib/python{pins.python_version.replace('.', '')}.zip"
    for archive, make, contents, root in (
        ("pyodide/python_stdlib.zip", make_zip, stdlib, stdlib_path),
        *((f"{name}.pack", make_pack, own, pins.site_packages) for name, own in apart.items()),
        ("dashboard.pack", make_pack, dashboard, pins.site_packages),
    ):
        files[archive] = make(_as_bytecode(contents, root, pyodide, cache.scratch))
    return files


def _is_needed(path: str) -> bool:
    return path in SCRIPTS.values() or bool(_STYLES.match(path)) or not _UNUSED.match(path)


def _as_bytecode(contents: Files, root: str, pyodide: Path, scratch: Path) -> Files:
    sources = {f"{root}/{path}": data for path, data in contents.items() if path.endswith(".py")}
    result = dict(contents)
    for full_path, code in compile_sources(sources, pyodide, scratch).items():
        path = full_path.removeprefix(f"{root}/")
        del result[path]
        result[f"{path}c"] = code
    return result
