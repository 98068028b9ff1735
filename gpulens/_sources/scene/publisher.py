"""Keeps a snapshot of the user's scene in the site, where the page looks for it."""

import contextlib
from pathlib import Path

from gpulens._errors import Error
from gpulens._listener import note
from gpulens._site.build import add_to_manifest
from gpulens._sources.scene.files import SceneReader
from pyengine.protocol import LoadScene, Problem, ProblemCause, encode_message

_SNAPSHOT = "scene.json"

_Stamps = dict[Path, tuple[int, int]]


class Publisher:
    """Copies a scene's files into the site whenever they change. Its own folder is never served."""

    def __init__(self, main: Path, parameters: dict[str, str]) -> None:
        """Raises `InputError` if the scene cannot be read now. Later failures go to the page."""
        self._main = main
        self._parameters = parameters
        self._reader = SceneReader(main)
        self._message: LoadScene | Problem = self._read()
        # Unknown, so that a save during the first read is not missed.
        self._read_at: _Stamps = {}
        self._seen: _Stamps = {}
        self._unwritten = False

    def start(self, site: Path) -> None:
        """Writes the first snapshot into the site, and names it in the manifest."""
        self._snapshot = site / _SNAPSHOT
        self._write()
        add_to_manifest(site, "scene", _SNAPSHOT)
        self._seen = self._stamps()

    def poll(self) -> None:
        """Writes a new snapshot if the scene's files have been saved since the last."""
        if self._unwritten:
            self._write()
        before, self._seen = self._seen, self._stamps()
        # An editor saves in several steps, so wait until nothing has moved since the last poll.
        if self._seen != before or self._seen == self._read_at:
            return
        main = self._reader.main
        saved = self._read_at.get(main) not in (None, self._seen.get(main))
        self._read_at = self._seen
        message: LoadScene | Problem
        try:
            message = self._read()
        except Error as error:
            message = Problem(ProblemCause.BAD_INPUT, str(error))
        # Saving the scene unchanged runs it again, which is the way on after a stop.
        if message != self._message or saved:
            self._message = message
            self._write()
            if isinstance(message, Problem):
                note(message.message)

    def _read(self) -> LoadScene:
        return LoadScene(self._main.name, self._parameters, self._reader.read())

    def _stamps(self) -> _Stamps:
        stamps = {}
        for path in self._reader.paths:
            with contextlib.suppress(OSError, ValueError):
                status = path.stat()
                stamps[path] = (status.st_mtime_ns, status.st_size)
        return stamps

    def _write(self) -> None:
        draft = self._snapshot.with_suffix(".draft")
        draft.write_text(encode_message(self._message), encoding="utf-8")
        self._unwritten = True
        # Windows replaces no file that is open, as this is while the server sends it.
        with contextlib.suppress(PermissionError):
            draft.replace(self._snapshot)
            self._unwritten = False
