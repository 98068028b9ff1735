"""Keeps `--profile` away from folders that are not GPU Lens's own.

GPU Lens's browser does not use the system's keyring, so it cannot decrypt an ordinary Chrome's
cookies, and Chrome deletes the cookies that it cannot decrypt.
"""

import contextlib
import sqlite3
from pathlib import Path

from gpulens._errors import InputError
from gpulens._listener import option

#: A file of this name says that GPU Lens made the profile.
MARKER = "gpulens-profile"
#: The first page that GPU Lens opens. WebGPU needs a secure origin, and no server is involved.
ADAPTER_PAGE = "http://localhost/gpulens-adapter"
_IN_EVERY_PROFILE = "Local State"
_COOKIE_FILES = ("Default/Cookies", "Default/Network/Cookies")
# Without a keyring, an encrypted value starts with "v10".
_KEYRING_COOKIE = "SELECT 1 FROM cookies WHERE hex(substr(encrypted_value, 1, 3)) > hex('v10')"
_BEGAN_AT_ADAPTER_PAGE = f"SELECT 1 FROM urls WHERE id = 1 AND url = '{ADAPTER_PAGE}'"


def claim_profile(folder: Path) -> None:
    """Marks a new or empty folder as GPU Lens's. Refuses, and leaves untouched, anyone else's."""
    try:
        if reason := _why_not_ours(folder.resolve()):
            raise InputError(
                f"{folder} {reason}, so it was left untouched: GPU Lens's browser would delete "
                "another browser's cookies. To measure with that browser's logins, "
                f"use {option('cdp')}. Otherwise give {option('profile')} a new folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MARKER).touch()
    except OSError as error:
        raise InputError(
            f"Cannot keep a profile in {folder}: {error.strerror}. Choose another folder."
        ) from error


def _why_not_ours(folder: Path) -> str:
    if _is_ours(folder):
        if any(_has_row(folder / name, _KEYRING_COOKIE) for name in _COOKIE_FILES):
            return "has been used by an ordinary browser since GPU Lens made it"
        return ""
    for parent in folder.parents:
        if (parent / _IN_EVERY_PROFILE).is_file() and not _is_ours(parent):
            return f"is inside the browser profile {parent}"
    if folder.is_dir() and any(folder.iterdir()):
        return "is neither empty nor a profile that GPU Lens made"
    return ""


def _is_ours(folder: Path) -> bool:
    """Returns whether GPU Lens made the profile, by its marker or its history's first page."""
    history = folder / "Default" / "History"
    return (folder / MARKER).is_file() or _has_row(history, _BEGAN_AT_ADAPTER_PAGE)


def _has_row(database: Path, query: str) -> bool:
    # With `immutable`, SQLite takes no lock and writes no journal beside the file.
    address = f"{database.as_uri()}?mode=ro&immutable=1"
    try:
        with contextlib.closing(sqlite3.connect(address, uri=True)) as connection:
            return connection.execute(query).fetchone() is not None
    except sqlite3.Error:
        return False
