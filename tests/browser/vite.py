"""A folder as a Vite project: on a dev server, or as a minified build.

The folder has an index.html, and may import the packages of probe/apps/package.json.
"""

import atexit
import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from tests.browser.probe.installed_apps import install_apps

_TOOLS = Path(__file__).parent / "code" / "tools"


def tool_packages() -> Path:
    """Returns the node_modules that has Vite and the reference reader of source maps."""
    return install_apps(_TOOLS) / "node_modules"


def vite_build(folder: Path, *, sourcemap: bool | str = True) -> Path:
    """Returns the folder of a minified build. `sourcemap` may also be "inline" or "hidden"."""
    project = _project(folder)
    command = _vite("build", "--sourcemap", str(sourcemap).lower(), "--logLevel", "error")
    subprocess.run(command, cwd=project, check=True)
    return project / "dist"


@contextlib.contextmanager
def vite_dev_server(folder: Path) -> Iterator[str]:
    """Serves the folder with Vite's dev server, and yields its URL, which ends in a slash."""
    with subprocess.Popen(
        _vite("--host", "127.0.0.1", "--port", "0"),
        cwd=_project(folder),
        env=os.environ | {"NO_COLOR": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in server.stdout)
            url = next(filter(None, found), None)
            assert url, "Vite ended before it served anything."
            threading.Thread(target=server.stdout.read, daemon=True).start()
            yield url[0]
        finally:
            server.terminate()


def _vite(*arguments: str) -> list[str]:
    return ["node", str(tool_packages() / "vite" / "bin" / "vite.js"), *arguments]


def _project(folder: Path) -> Path:
    """Copies the folder to where its imports find the engines, until the tests end."""
    project = Path(tempfile.mkdtemp(prefix="vite-", dir=install_apps()))
    atexit.register(shutil.rmtree, project, ignore_errors=True)
    (project / "package.json").write_text('{"type": "module"}')
    return shutil.copytree(folder, project, dirs_exist_ok=True)
