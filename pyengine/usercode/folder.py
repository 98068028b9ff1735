"""One version of a user's files on disk, and the modules imported from them."""

import importlib.machinery
import importlib.util
import linecache
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from pyengine.usercode.blame import FOLDER_PREFIX, UserCodeError


class UserFolder:
    """A temporary folder of a user's files. Leave one version before entering the next."""

    def __init__(self, main: str, files: Mapping[str, bytes]) -> None:
        self._root = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX)).resolve()
        self._main = self._root / main
        self._modules: dict[str, ModuleType] = {}
        self._outer_directory: Path | None = None
        for name, data in files.items():
            path = (self._root / name).resolve()
            if not path.is_relative_to(self._root):
                raise UserCodeError(f"The file {name} is outside its folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def enter(self) -> None:
        """Make its modules importable, and its files the working directory's."""
        self._outer_directory = Path.cwd()
        os.chdir(self._main.parent)
        sys.path.insert(0, str(self._main.parent))
        sys.modules.update(self._modules)

    def leave(self) -> None:
        """Undoes `enter`, and takes the folder's modules out of `sys.modules`."""
        if self._outer_directory is None:
            return
        os.chdir(self._outer_directory)
        self._outer_directory = None
        self._modules = {n: m for n, m in list(sys.modules.items()) if self._is_home_of(m)}
        for name in self._modules:
            del sys.modules[name]
        # The code may have added folders of its own.
        sys.path[:] = [entry for entry in sys.path if str(self._root) not in str(entry)]
        sys.path_importer_cache.pop(str(self._main.parent), None)

    def remove(self) -> None:
        """Leaves the folder and deletes it."""
        self.leave()
        shutil.rmtree(self._root, ignore_errors=True)
        linecache.clearcache()

    def import_main(self, name: str) -> ModuleType:
        """Imports the main file as `name`. Its own name may be invalid, or already taken."""
        loader = importlib.machinery.SourceFileLoader(name, str(self._main))
        spec = importlib.util.spec_from_file_location(name, self._main, loader=loader)
        assert spec
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        return module

    def _is_home_of(self, module: object) -> bool:
        # Through `vars`, since some modules answer `getattr` by importing.
        members = vars(module) if isinstance(module, ModuleType) else {}
        return str(self._root) in str(members.get("__file__") or members.get("__path__"))
