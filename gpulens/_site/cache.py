"""The per-user cache. Nothing in it is trusted: whatever is read is checked, or made again."""

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import filelock
import platformdirs

from gpulens._errors import Error
from gpulens._listener import note

#: The contents of an archive or a folder, by path with forward slashes.
Files = dict[str, bytes]

CACHE_VARIABLE = "GPULENS_CACHE_DIR"
_QUIET_WAIT_S = 3
_CHECKSUMS = "checksums.json"


def cache_folder() -> Path:
    """Returns `GPULENS_CACHE_DIR`, or else the system's cache folder for this user."""
    chosen = os.environ.get(CACHE_VARIABLE)
    if chosen:
        return Path(chosen).expanduser().resolve()
    return platformdirs.user_cache_path("gpulens", appauthor=False)


def sha256(data: bytes) -> str:
    """Returns the SHA-256 of the data, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


def has_hash(path: Path, expected: str) -> bool:
    """Returns whether the file can be read and has the expected SHA-256."""
    try:
        return sha256(path.read_bytes()) == expected
    except OSError:
        return False


def write_files(folder: Path, files: Files) -> None:
    """Writes the files below `folder`, making any folders that they need."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@dataclass(frozen=True, slots=True)
class Cache:
    """The cache, while this process alone holds it."""

    root: Path

    @property
    def scratch(self) -> Path:
        """A folder for temporary files, which is emptied before and after each use of the cache."""
        return self.root / "gpulens-scratch"

    def folder(self, name: str) -> Path:
        """Returns a folder inside the cache, making it if need be."""
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name

    def load(self, name: str) -> Files | None:
        """Returns what `store` wrote under this name, or None if any is missing or has changed."""
        folder = self.root / name
        try:
            checksums = json.loads((folder / _CHECKSUMS).read_bytes())
            files = {path: (folder / path).read_bytes() for path in checksums}
        except (OSError, ValueError, TypeError):
            return None
        return files if files and _checksums(files) == checksums else None

    def store(self, name: str, files: Files) -> None:
        """Replaces what is kept under this name with the files and their checksums."""
        shutil.rmtree(self.root / name, ignore_errors=True)
        # The checksums go last, so an interrupted write never looks complete.
        write_files(self.root / name, {**files, _CHECKSUMS: json.dumps(_checksums(files)).encode()})


@contextlib.contextmanager
def open_cache() -> Iterator[Cache]:
    """Locks and yields the cache, once no other build is using it. A lock dies with its process."""
    cache = Cache(cache_folder())
    lock = filelock.FileLock(cache.root / "build.lock")
    try:
        cache.root.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=_QUIET_WAIT_S)
        except filelock.Timeout:
            note("Waiting for another GPU Lens to finish building")
            lock.acquire()
        shutil.rmtree(cache.scratch, ignore_errors=True)
        cache.scratch.mkdir(exist_ok=True)
        yield cache
    except OSError as error:
        raise Error(
            f"Cannot use the cache in {cache.root}: {error.strerror or error}. "
            f"Set {CACHE_VARIABLE} to a writable folder with 200 MB free."
        ) from error
    finally:
        if lock.is_locked:
            shutil.rmtree(cache.scratch, ignore_errors=True)
            lock.release()


def _checksums(files: Files) -> dict[str, str]:
    return {path: sha256(data) for path, data in files.items()}
