"""Installs the wheels that came with a scene. They are already resolved, so nothing is fetched."""

import base64
import importlib
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from pyengine.usercode.blame import UserCodeError


class Packages:
    """The wheels that are installed in this Pyodide, by project."""

    def __init__(self) -> None:
        self._installed: dict[str, tuple[str, str]] = {}

    async def install(self, wheels: Mapping[str, str]) -> None:
        """Installs the new or changed wheels, which are given in base64 by file name."""
        new = {n: d for n, d in wheels.items() if self._installed.get(_project(n)) != (n, d)}
        if not new:
            return
        for name in new:
            before = self._installed.get(_project(name))
            if before and not before[0].endswith("-none-any.whl"):
                raise UserCodeError(
                    f"The package {_project(name)} has changed, and Python cannot unload its "
                    "compiled code. Reload the page to run the new version."
                )
        folder = Path(tempfile.mkdtemp())
        urls = []
        for name, data in new.items():
            path = folder / Path(name).name
            path.write_bytes(base64.b64decode(data))
            if _project(name) == "micropip":
                sys.path.append(str(path))
                continue
            urls.append(f"emfs:{path}")
            if _project(name) in self._installed:
                _forget_modules(path)
        import micropip

        await micropip.install(urls, deps=False, reinstall=True)
        importlib.invalidate_caches()
        self._installed.update({_project(name): (name, data) for name, data in new.items()})


def _project(wheel: str) -> str:
    return wheel.partition("-")[0].lower()


def _forget_modules(wheel: Path) -> None:
    """Removes a wheel's modules from `sys.modules`.

    Otherwise the scene would go on getting the version that it imported first.
    """
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0].removesuffix(".py") for name in archive.namelist()}
    for module in [name for name in sys.modules if name.partition(".")[0] in tops]:
        del sys.modules[module]
