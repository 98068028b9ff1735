"""GPU Lens's own code for the browser, taken from wherever it is installed."""

from pathlib import Path, PurePosixPath

import pyengine
import webapp
from gpulens._site.archives import make_pack, make_zip
from gpulens._site.bytecode import compile_changed
from gpulens._site.cache import Cache, Files
from gpulens._site.pins import Pins

#: Apart, so that nothing of it is downloaded until timing is first switched on.
TIMING_ARCHIVE = "timing.zip"
#: What the engine needs of `pyengine`.
ENGINE_ARCHIVE = "engine.pack"
#: The rest of it, and the dashboard, which loads both.
VIEWS_ARCHIVE = "views.pack"

#: The modules in `pyengine/measurements` that only show results.
_SHOWING_RESULTS = {
    "wording",
    "public",
    "sections",
    "origin",
    "listing",
    "facts",
    "layout",
    "usual_run",
}
_SUFFIXES = {".py", ".wgsl", ".css", ".html", ".js", ".svg", ".json"}


def own_archives(cache: Cache, pins: Pins, pyodide: Path) -> Files:
    """Returns the archives of GPU Lens's code by name. All keep the source, for tracebacks."""
    files = _read_package("pyengine", Path(pyengine.__file__).parent)
    files["webapp/__init__.py"] = Path(webapp.__file__).read_bytes()
    files |= _read_package("webapp/dashboard", Path(webapp.__file__).with_name("dashboard"))

    root = f"{pins.site_packages}/"
    sources = {root + path: data for path, data in files.items() if path.endswith(".py")}
    compiled = compile_changed(sources, pyodide, pins.pyodide_version, cache)
    for full_path, code in compiled.items():
        path = PurePosixPath(full_path.removeprefix(root))
        files[f"{path.parent}/__pycache__/{path.stem}.{pins.bytecode_tag}.pyc"] = code

    timing = {path: files.pop(path) for path in list(files) if path.startswith("pyengine/timing/")}
    engine = {path: data for path, data in files.items() if engine_needs(path)}
    return {
        ENGINE_ARCHIVE: make_pack(engine),
        VIEWS_ARCHIVE: make_pack({path: files[path] for path in files.keys() - engine.keys()}),
        TIMING_ARCHIVE: make_zip(timing),
    }


def engine_needs(path: str) -> bool:
    """Returns whether a source or bytecode file goes to the engine, which shows no results."""
    if path.startswith("pyengine/measurements/"):
        return PurePosixPath(path).name.partition(".")[0] not in _SHOWING_RESULTS
    return path.startswith("pyengine/") and not path.startswith("pyengine/present/")


def _read_package(name: str, folder: Path) -> Files:
    return {
        f"{name}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for path in folder.rglob("*")
        if path.suffix in _SUFFIXES and path.is_file()
    }
