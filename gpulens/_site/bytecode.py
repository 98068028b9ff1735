"""Bytecode for the browser. Only Pyodide's own Python can write it, so Pyodide runs under Node."""

import os
import time
from pathlib import Path

import playwright

from gpulens import _systems as systems
from gpulens._errors import Error
from gpulens._listener import note
from gpulens._site.archives import make_zip, read_zip
from gpulens._site.cache import Cache, Files, sha256
from gpulens._site.tools import run_tool

_HERE = Path(__file__).parent
_UNUSED_FOR_S = 14 * 24 * 3600
_DIGEST_LENGTH = 64


def compile_sources(sources: Files, pyodide: Path, scratch: Path) -> Files:
    """Returns each source's bytecode by its path, which is the path that tracebacks show.

    A source with a syntax error gets none, and raises that error when it is imported.
    """
    given, made = scratch / "sources.zip", scratch / "bytecode.zip"
    given.write_bytes(make_zip({p.lstrip("/"): s for p, s in sources.items()}, compress=False))
    run_node(
        [_HERE / "compile.mjs", pyodide, _HERE / "compile_in_pyodide.py", given, made], scratch
    )
    return {f"/{path}": code for path, code in read_zip(made).items()}


def run_node(arguments: list[str | Path], folder: Path) -> None:
    """Runs a program that prepares Python for the browser, in Playwright's Node."""
    try:
        run_tool("Node", [_node(), *arguments], folder)
    except Error as error:
        raise Error(
            f"Could not compile Python for the browser: {error}. Reinstall the playwright package, "
            "or set PLAYWRIGHT_NODEJS_PATH to a current Node."
        ) from error


def compile_changed(sources: Files, pyodide: Path, version: str, cache: Cache) -> Files:
    """Returns what `compile_sources` does, compiling only the files that the cache lacks."""
    folder = cache.folder(f"bytecode-{version}")
    entries = {p: folder / sha256(p.encode() + b"\0" + source) for p, source in sources.items()}
    found = {path: code for path, entry in entries.items() if (code := _read_entry(entry))}
    if changed := {path: source for path, source in sources.items() if path not in found}:
        note("Compiling GPU Lens for the browser")
        for path, code in compile_sources(changed, pyodide, cache.scratch).items():
            entries[path].write_bytes(sha256(code).encode() + code)
            found[path] = code
        for entry in set(folder.iterdir()) - set(entries.values()):
            if time.time() - entry.stat().st_mtime > _UNUSED_FOR_S:
                entry.unlink()
    return found


def _read_entry(entry: Path) -> bytes | None:
    if not entry.is_file():
        return None
    data = entry.read_bytes()
    digest, code = data[:_DIGEST_LENGTH], data[_DIGEST_LENGTH:]
    return code if sha256(code).encode() == digest else None


def _node() -> Path:
    bundled = Path(playwright.__file__).with_name("driver") / f"node{systems.THIS.program_suffix}"
    return Path(os.environ.get("PLAYWRIGHT_NODEJS_PATH") or bundled)
