"""The server's folder: which paths a caller may name, and where results are written.

A caller never names an output. Each gets an unused name in one subfolder.
"""

import contextlib
import itertools
import os
from pathlib import Path

from gpulens._arguments import required, target_text
from gpulens._errors import InputError
from gpulens._sources.page.location import is_remote, local_page, split_local
from gpulens._sources.target import split_scene_file
from pyengine.scenes import SCENE_NAMES

RESULTS = "gpulens-results"


class Workspace:
    """The server's folder, which is also the process's working folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.results = self.folder / RESULTS

    def path(self, name: str, given: object) -> Path:
        """Returns a path that a caller gave as the argument `name`, if it is in the folder."""
        path = required(name, given, Path)
        # Merely asking Windows about another machine's share would send it the user's credentials.
        is_here = not path.drive.startswith("\\\\") or path.drive == self.folder.drive
        if not (is_here and Path(os.path.realpath(self.folder / path)).is_relative_to(self.folder)):
            raise InputError.about(
                name,
                f"is {path}, which is outside the server's folder, {self.folder}. "
                "Give a path inside it, or a page's URL.",
            )
        return path

    def target(self, name: str, given: object) -> str:
        """Returns a URL, a demo scene, or a page or a capture that is in the folder."""
        text = target_text(given, name)
        if is_remote(text) or is_demo(text):
            return text
        self.path(name, text.partition("?")[0])
        if split_scene_file(text):
            # Its packages would be fetched by pip, outside the browser.
            remedy = "Measure it with the `gpulens` command."
            raise InputError.about(name, f"is a Python program, which no tool runs. {remedy}")
        self.path(name, split_local(text)[0])
        self.path(name, local_page(text)[0])
        return text

    def new_stem(self, tool: str) -> Path:
        """Returns a path such as `gpulens-results/why-3`, which no file has with any ending."""
        if self.results.is_symlink() or self.results.resolve() != self.results:
            raise InputError(f"{self.results} is a link, so nothing is written there. Remove it.")
        try:
            with contextlib.suppress(FileExistsError):
                self.results.mkdir()
                (self.results / ".gitignore").write_text("*\n", encoding="utf-8")
            taken = {path.stem.lower() for path in self.results.iterdir()}
        except OSError as error:
            raise InputError(f"Cannot write in {self.results}: {error.strerror}.") from None
        names = (f"{tool}-{number}" for number in itertools.count(1))
        return Path(RESULTS, next(name for name in names if name not in taken))

    def saved(self) -> dict[str, Path]:
        """Returns the files of results, by URI."""
        if self.results.is_symlink() or not self.results.is_dir():
            return {}
        files = (path for path in sorted(self.results.glob("*-*.*")) if path.is_file())
        return {path.as_uri(): path for path in files if not path.is_symlink()}


def is_demo(target: str) -> bool:
    """Returns whether the target is one of GPU Lens's own scenes."""
    return target.partition("?")[0] in SCENE_NAMES
