"""The static checks. All of them run, and any failure fails the whole."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from gpulens._listener import listening
from gpulens._output.terminal import TERMINAL, note
from gpulens._site.archives import read_zip
from gpulens._site.cache import open_cache, sha256, write_files
from gpulens._site.fetch import fetch_wheels
from gpulens._site.pins import load_pins, name_and_version
from tools import bundle
from tools.bootstrap import ROOT

#: The dashboard's libraries, which are installed only in the browser.
TYPED_WHEELS = ("bokeh", "jinja2", "panel", "param")


def main() -> int:
    """Runs every check, lists those that failed, and returns the exit status."""
    python = [sys.executable, "-m"]
    checks = {
        "ruff check": run([*python, "ruff", "check"]),
        "ruff format": run([*python, "ruff", "format", "--check"]),
        # As a search path, not MYPYPATH, so that mypy reads them but does not judge them.
        "mypy": run([*python, "mypy"], PYTHONPATH=str(unpack_typed_wheels())),
        "import-linter": run([str(Path(sys.executable).with_name("lint-imports")), "--no-logo"]),
        "tsc": bundle.install() and bundle.npm("run", "--silent", "check"),
        "stale bundles (`./run bundle` builds them)": bundles_are_fresh(),
    }
    failed = [name for name, passed in checks.items() if not passed]
    note(f"Failed: {', '.join(failed)}." if failed else "Every static check passed.")
    return 1 if failed else 0


def run(command: list[str], **environment: str) -> bool:
    """Prints and runs a command, and returns whether it succeeded."""
    note(f"$ {' '.join([Path(command[0]).name, *command[1:]])}")
    return subprocess.call(command, cwd=ROOT, env=os.environ | environment) == 0


def unpack_typed_wheels() -> Path:
    """Returns a cached folder with the sources of the dashboard's libraries, for mypy."""
    with listening(TERMINAL), open_cache() as cache:
        wheels = fetch_wheels(cache, load_pins())
        wheels = [wheel for wheel in wheels if name_and_version(wheel.name)[0] in TYPED_WHEELS]
        folder = cache.root / f"types-{sha256(' '.join(w.name for w in wheels).encode())[:16]}"
        if not folder.is_dir():
            for wheel in wheels:
                typed = read_zip(wheel, lambda name: name.endswith((".py", ".pyi", ".typed")))
                write_files(cache.scratch / "types", typed)
            (cache.scratch / "types").rename(folder)
    return folder


def bundles_are_fresh() -> bool:
    """Returns whether the committed bundles are what the probe's source builds to."""

    def read(folder: Path) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in folder.glob("*.js")}

    with tempfile.TemporaryDirectory() as fresh:
        return bundle.build(Path(fresh)) and read(Path(fresh)) == read(bundle.BUNDLES)


if __name__ == "__main__":
    sys.exit(main())
