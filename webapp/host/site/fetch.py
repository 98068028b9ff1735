"""Downloads of Pyodide and the wheels. A file enters the cache only with its pinned hash."""

import http.client
import os
import shutil
import sys
import tarfile
import urllib.request
from pathlib import Path, PurePosixPath

from webapp.host.errors import HostError
from webapp.host.listener import note
from webapp.host.site.cache import Cache, Files, has_hash, sha256, write_files
from webapp.host.site.pins import Pins, name_and_version
from webapp.host.site.tools import run_tool

RELEASE_VARIABLE = "GPULENS_PYODIDE_URL"
_RELEASE = "https://github.com/pyodide/pyodide/releases/download/{0}/pyodide-core-{0}.tar.bz2"


def fetch_pyodide(cache: Cache, pins: Pins) -> Path:
    """The folder that holds Pyodide's runtime."""
    folder = cache.folder(f"downloads/pyodide-{pins.pyodide_version}")
    if not _missing(folder, pins.pyodide_files):
        return folder
    note(f"Downloading Pyodide {pins.pyodide_version}")
    ways = [_pack_with_npm] if shutil.which("npm") else []
    failures = []
    for way in (*ways, _download_release):
        try:
            files = _read_pinned(way(cache.scratch, pins.pyodide_version), pins.pyodide_files)
        except HostError as error:
            failures.append(str(error))
        else:
            write_files(folder, files)
            return folder
    raise HostError(
        f"Could not get Pyodide {pins.pyodide_version}: {'; '.join(failures)}. Check the network "
        f"and run again, or set {RELEASE_VARIABLE} to a copy of its pyodide-core archive."
    )


def fetch_wheels(cache: Cache, pins: Pins) -> list[Path]:
    folder = cache.folder("downloads/wheels")
    if missing := _missing(folder, pins.wheels):
        note(f"Downloading the browser's Python packages ({len(missing)} to get)")
        try:
            _download_with_pip(folder, missing, pins, cache.scratch)
        except HostError as error:
            raise HostError(
                f"Could not get the browser's Python packages: {error}. "
                "Check the network and pip's settings, then run again."
            ) from error
    return [folder / name for name in pins.wheels]


def _missing(folder: Path, hashes: dict[str, str]) -> list[str]:
    return [name for name, expected in hashes.items() if not has_hash(folder / name, expected)]


def _pack_with_npm(scratch: Path, version: str) -> Path:
    npm = shutil.which("npm") or "npm"
    run_tool("npm", [npm, "pack", f"pyodide@{version}", "--loglevel=error"], scratch)
    return scratch / f"pyodide-{version}.tgz"


def _download_release(scratch: Path, version: str) -> Path:
    url = os.environ.get(RELEASE_VARIABLE) or _RELEASE.format(version)
    archive = scratch / "pyodide-core.tar.bz2"
    try:
        with urllib.request.urlopen(url, timeout=60) as response, archive.open("wb") as file:
            shutil.copyfileobj(response, file)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise HostError(f"the download of {url} failed ({error})") from error
    return archive


def _read_pinned(archive: Path, hashes: dict[str, str]) -> Files:
    files = {}
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                name = PurePosixPath(member.name).name
                if name in hashes and member.isfile() and (file := tar.extractfile(member)):
                    files[name] = file.read()
    except (OSError, EOFError, tarfile.TarError) as error:
        raise HostError(f"{archive.name} is damaged or incomplete") from error
    for name, expected in hashes.items():
        if name not in files:
            raise HostError(f"{archive.name} has no {name}")
        if sha256(files[name]) != expected:
            raise HostError(f"{name} in {archive.name} does not have its pinned hash")
    return files


def _download_with_pip(folder: Path, wheels: list[str], pins: Pins, scratch: Path) -> None:
    lines = ["==".join(name_and_version(w)) + f" --hash=sha256:{pins.wheels[w]}" for w in wheels]
    requirements = scratch / "requirements.txt"
    requirements.write_text("\n".join(lines), encoding="utf-8")
    command: list[str | Path] = [sys.executable, "-m", "pip", "download", "--quiet"]
    command += ["--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    # A damaged file in pip's own cache would fail the hash check on every run.
    command += ["--no-cache-dir", "--require-hashes", "--python-version", pins.python_version]
    command += [f"--platform={platform}" for platform in pins.platforms]
    run_tool("pip", [*command, "--requirement", requirements, "--dest", scratch], scratch)
    for wheel in wheels:
        if not has_hash(scratch / wheel, pins.wheels[wheel]):
            raise HostError(f"pip did not deliver {wheel} with its pinned hash")
        (scratch / wheel).replace(folder / wheel)
