"""Collects a scene's file and those that it uses, for the browser."""

import ast
import functools
import os
import re
import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import Path

from gpulens._errors import InputError
from gpulens._sources.scene.collect import collect
from gpulens._sources.scene.packages import fetch_packages, read_requirements
from gpulens._sources.scene.text import source_text
from pyengine.protocol import SceneFiles

MAX_SOURCE_BYTES = 8 * 2**20

# The site's separate downloads, and the words in a scene that call for each.
_ARCHIVES = {
    "numpy": re.compile(
        r"\b(numpy|load_capture|pyengine\.(analysis|bench|compare))\b|pyengine import \*"
    ),
    "timing": re.compile(r"\b(Timing[A-Z]\w+|pyengine\.(timing|bench))\b|pyengine import \*"),
}


class SceneReader:
    """Takes the scene, the `.wgsl` files beside it or named in it, and the modules it imports."""

    def __init__(self, main: Path) -> None:
        # Not resolved: the files beside a link are the ones that the user sees.
        self.main = Path(os.path.abspath(main))  # noqa: PTH100
        self._shown = main
        self._fetch_packages = functools.lru_cache(1)(fetch_packages)
        #: The files that the last `read` looked for, found or not, and the scene's folder.
        self.paths: set[Path] = set()

    def read(self) -> SceneFiles:
        """Reads the scene's files as they are now, and fetches the packages that it names."""
        texts = self._read_texts()
        requirements = read_requirements(self._shown, texts[self.main])
        wheels, wheels_need_numpy = self._fetch_packages(requirements)
        python = "\n".join(text for path, text in texts.items() if path.suffix.lower() == ".py")
        archives = {name for name, words in _ARCHIVES.items() if words.search(python)}
        if wheels_need_numpy:
            archives.add("numpy")
        root = Path(os.path.commonpath([path.parent for path in texts]))
        return SceneFiles(
            self.main.relative_to(root).as_posix(),
            {path.relative_to(root).as_posix(): texts[path] for path in sorted(texts)},
            tuple(sorted(archives)),
            wheels,
        )

    def _read_texts(self) -> dict[Path, str]:
        folder = self.main.parent
        self.paths = {folder, self.main}
        if not os.path.isfile(self.main):  # noqa: PTH113
            raise InputError(f"There is no file {self._shown}.")

        def used_by(path: Path, data: bytes) -> set[Path]:
            used = set(_used_by(path, source_text(path, data), folder))
            self.paths |= used
            return used

        first = [*folder.glob("*.wgsl"), self.main]
        self.paths.update(first)
        found = collect(first, used_by, MAX_SOURCE_BYTES, "Give the scene a folder of its own.")
        texts = {path: source_text(path, data) for path, data in found.items()}
        # macOS may list an accent as two characters, where the scene's text has one.
        for path in [path for path in texts if path.suffix == ".wgsl"]:
            texts.setdefault(path.with_name(unicodedata.normalize("NFC", path.name)), texts[path])
        return texts


def _used_by(path: Path, source: str, folder: Path) -> Iterator[Path]:
    """Yields every file that the source may mean. Most will not exist."""
    for node in _nodes(source):
        match node:
            case ast.Constant(str(name)) if name[-5:].lower() == ".wgsl" and not Path(name).anchor:
                yield from (Path(os.path.normpath(base / name)) for base in {folder, path.parent})
            case ast.Import(names):
                for alias in names:
                    yield from _module_files(folder, alias.name)
            case ast.ImportFrom(module, names, level) if level <= len(path.parents):
                base = path.parents[level - 1] if level else folder
                for alias in names:
                    yield from _module_files(base, f"{module or ''}.{alias.name}")


def _nodes(source: str) -> Iterator[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield from ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        # The browser's Python is newer, and has the last word. Meanwhile go line by line.
        for line in source.split("\n") if "\n" in source else ():
            yield from _nodes(line.strip())
        yield from map(ast.Constant, re.findall(r"""[^"'\n]+\.wgsl(?=["'])""", source))


def _module_files(base: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        # A checkout of GPU Lens beside the scene is not part of it.
        if part in ("pyengine", "*"):
            return
        yield base / f"{part}.py"
        base /= part
        yield base / "__init__.py"
