"""One version of a user's files on disk, and the modules imported from them."""

import importlib.machinery
import importlib.util
import linecache
import os
import shutil
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from pyengine.engine.blame import FOLDER_PREFIX, SceneError
from pyengine.engine.scene import Scene
from pyengine.protocol import SceneFiles

# Not the file's own name, which may be no identifier, or be that of a standard module.
_MAIN_MODULE = "gpulens_scene"


class SceneFolder:
    """Only one may be entered at a time, since two versions have modules of the same names."""

    def __init__(self, files: SceneFiles) -> None:
        self._root = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX)).resolve()
        self._main = self._root / files.main
        self._modules: dict[str, ModuleType] = {}
        self._outer_directory: Path | None = None
        for name, text in files.texts.items():
            path = (self._root / name).resolve()
            if not path.is_relative_to(self._root):
                raise SceneError(f"The file {name} is outside the scene's folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

    def enter(self) -> None:
        """Make its modules importable, and its files the working directory's."""
        self._outer_directory = Path.cwd()
        os.chdir(self._main.parent)
        sys.path.insert(0, str(self._main.parent))
        sys.modules.update(self._modules)

    def leave(self) -> None:
        if self._outer_directory is None:
            return
        os.chdir(self._outer_directory)
        self._outer_directory = None
        self._modules = {n: m for n, m in list(sys.modules.items()) if self._is_home_of(m)}
        for name in self._modules:
            del sys.modules[name]
        # The scene may have added folders of its own.
        sys.path[:] = [entry for entry in sys.path if str(self._root) not in str(entry)]
        sys.path_importer_cache.pop(str(self._main.parent), None)

    def remove(self) -> None:
        self.leave()
        shutil.rmtree(self._root, ignore_errors=True)
        linecache.clearcache()

    def import_scene(self) -> type[Scene]:
        loader = importlib.machinery.SourceFileLoader(_MAIN_MODULE, str(self._main))
        spec = importlib.util.spec_from_file_location(_MAIN_MODULE, self._main, loader=loader)
        assert spec
        module = sys.modules[_MAIN_MODULE] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        defined = {
            value
            for value in vars(module).values()
            if isinstance(value, type)
            and issubclass(value, Scene)
            and value.__module__ == _MAIN_MODULE
        }
        scenes = [scene for scene in defined if not defined.intersection(scene.__subclasses__())]
        if len(scenes) != 1:
            found = " and ".join(sorted(scene.__name__ for scene in scenes)) or "none"
            raise SceneError(
                f"{self._main.name} must define one subclass of pyengine.Scene, but has {found}."
            )
        return scenes[0]

    def _is_home_of(self, module: object) -> bool:
        # Through `vars`, since some modules answer `getattr` by importing.
        members = vars(module) if isinstance(module, ModuleType) else {}
        return str(self._root) in str(members.get("__file__") or members.get("__path__"))
