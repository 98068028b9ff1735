"""The static checks. All of them run, and any failure fails the whole."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from webapp.host.output.terminal import note
from webapp.host.site.cache import open_cache, sha256
from webapp.host.site.fetch import fetch_wheels
from webapp.host.site.pins import load_pins, name_and_version

ROOT = Path(__file__).resolve().parent.parent
#: The dashboard's libraries, which are installed only in the browser.
TYPED_WHEELS = ("bokeh", "jinja2", "panel", "param")


def main() -> int:
    python = [sys.executable, "-m"]
    failed = [
        name
        for name, passed in {
            "ruff check": run([*python, "ruff", "check"]),
            "ruff format": run([*python, "ruff", "format", "--check"]),
            # As a search path, not MYPYPATH, so that mypy reads them but does not judge them.
            "mypy": run([*python, "mypy"], PYTHONPATH=str(unpack_typed_wheels())),
            "import-linter": run(
                [str(Path(sys.executable).with_name("lint-imports")), "--no-logo"]
            ),
            "tsc": check_javascript(),
        }.items()
        if not passed
    ]
    note(f"Failed: {', '.join(failed)}." if failed else "Every static check passed.")
    return 1 if failed else 0


def run(command: list[str], **environment: str) -> bool:
    note(f"$ {' '.join([Path(command[0]).name, *command[1:]])}")
    return subprocess.call(command, cwd=ROOT, env=os.environ | environment) == 0


def unpack_typed_wheels() -> Path:
    with open_cache(note) as cache:
        wheels = fetch_wheels(cache, load_pins(), note)
        wheels = [wheel for wheel in wheels if name_and_version(wheel.name)[0] in TYPED_WHEELS]
        folder = cache.root / f"types-{sha256(' '.join(w.name for w in wheels).encode())[:16]}"
        if not folder.is_dir():
            for wheel in wheels:
                with zipfile.ZipFile(wheel) as archive:
                    typed = [n for n in archive.namelist() if n.endswith((".py", ".pyi", ".typed"))]
                    archive.extractall(cache.scratch / "types", typed)
            (cache.scratch / "types").rename(folder)
    return folder


def check_javascript() -> bool:
    npm = shutil.which("npm")
    if npm is None:
        note("The JavaScript type check needs npm. Install Node.js.")
        return False
    install = [npm, "install", "--no-package-lock", "--no-audit", "--no-fund", "--prefer-offline"]
    return run(install) and run([npm, "run", "--silent", "check"])


if __name__ == "__main__":
    sys.exit(main())
