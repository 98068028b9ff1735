"""Downloads Pyodide and the wheels. A file enters the cache only with its pinned hash.

The one exception is the stand-in for a pinned pre-release that has been withdrawn.
"""

import http.client
import os
import re
import shutil
import ssl
import sys
import tarfile
import urllib.request
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import truststore

from gpulens._errors import Error
from gpulens._listener import note
from gpulens._site.cache import Cache, Files, has_hash, sha256, write_files
from gpulens._site.pins import Pins, name_and_version
from gpulens._site.tools import run_tool

RELEASE_VARIABLE = "GPULENS_PYODIDE_URL"
_RELEASE = "https://github.com/pyodide/pyodide/releases/download/{0}/pyodide-core-{0}.tar.bz2"
_PRE_RELEASE = re.compile(r"[^-]+-[\d.]+(a|b|rc|dev)\d")
_NOT_FOUND = "No matching distribution"


def fetch_pyodide(cache: Cache, pins: Pins) -> Path:
    """Returns the folder that holds Pyodide's runtime, downloading it if need be."""
    folder = cache.folder(f"downloads/pyodide-{pins.pyodide_version}")
    if not _missing(folder, pins.pyodide_files):
        return folder
    note(f"Downloading Pyodide {pins.pyodide_version}")
    ways = [_pack_with_npm] if shutil.which("npm") else []
    failures = []
    for way in (*ways, _download_release):
        try:
            files = _read_pinned(way(cache.scratch, pins.pyodide_version), pins.pyodide_files)
        except Error as error:
            failures.append(str(error))
        else:
            write_files(folder, files)
            return folder
    raise Error(
        f"Could not get Pyodide {pins.pyodide_version}: {'; '.join(failures)}. Check the network "
        f"and run again, or set {RELEASE_VARIABLE} to a copy of its pyodide-core archive."
    )


def fetch_wheels(cache: Cache, pins: Pins) -> list[Path]:
    """Returns the paths of the pinned wheels, downloading those that the cache lacks."""
    folder = cache.folder("downloads/wheels")
    paths = {name: folder / name for name in pins.wheels}
    missing = _missing(folder, pins.wheels)
    for name in missing[:]:
        if stand_in := _cached_stand_in(cache, name):
            paths[name] = stand_in
            missing.remove(name)
    if missing:
        note(f"Downloading the browser's Python packages ({len(missing)} to get)")
        try:
            if released := [name for name in missing if not _PRE_RELEASE.match(name)]:
                _download_with_pip(folder, released, pins, cache.scratch)
            for name in filter(_PRE_RELEASE.match, missing):
                paths[name] = _download_pre_release(folder, name, pins, cache)
        except Error as error:
            raise Error(
                f"Could not get the browser's Python packages: {error}. "
                "Check the network and pip's settings, then run again."
            ) from error
    return list(paths.values())


def _download_pre_release(folder: Path, wheel: str, pins: Pins, cache: Cache) -> Path:
    """Downloads a pinned pre-release. If it is gone, takes the newest final release, or any."""
    try:
        _download_with_pip(folder, [wheel], pins, cache.scratch)
        return folder / wheel
    except Error as error:
        if _NOT_FOUND not in str(error):
            raise
    project, version = name_and_version(wheel)
    into = cache.scratch / f"instead-of-{project}"
    # Not the other platforms, whose native code Pyodide cannot load.
    command = [*_pip_download(pins, pins.platforms[:1]), "--dest", into, f"{project}!={version}"]
    try:
        run_tool("pip", command, cache.scratch)
    except Error:
        run_tool("pip", [*command, "--pre"], cache.scratch)
    (found,) = into.glob("*.whl")
    note(f"{project} {version} is gone. Using {found.name}, whose hash is not pinned")
    cache.store(f"stand-ins/{wheel}", {found.name: found.read_bytes()})
    return cache.root / "stand-ins" / wheel / found.name


def _cached_stand_in(cache: Cache, wheel: str) -> Path | None:
    files = cache.load(f"stand-ins/{wheel}")
    return cache.root / "stand-ins" / wheel / next(iter(files)) if files else None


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
        # The system's certificates: python.org's Python for macOS comes with none.
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        with (
            urllib.request.urlopen(url, timeout=60, context=context) as response,
            archive.open("wb") as file,
        ):
            shutil.copyfileobj(response, file)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Error(f"the download of {url} failed ({error})") from error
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
        raise Error(f"{archive.name} is damaged or incomplete") from error
    for name, expected in hashes.items():
        if name not in files:
            raise Error(f"{archive.name} has no {name}")
        if sha256(files[name]) != expected:
            raise Error(f"{name} in {archive.name} does not have its pinned hash")
    return files


def _pip_download(pins: Pins, platforms: Sequence[str]) -> list[str | Path]:
    command: list[str | Path] = [sys.executable, "-m", "pip", "download", "--quiet"]
    command += ["--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    # A damaged file in pip's own cache would fail the hash check every time.
    command += ["--no-cache-dir", "--python-version", pins.python_version]
    return [*command, *(f"--platform={platform}" for platform in platforms)]


def _download_with_pip(folder: Path, wheels: list[str], pins: Pins, scratch: Path) -> None:
    lines = ["==".join(name_and_version(w)) + f" --hash=sha256:{pins.wheels[w]}" for w in wheels]
    requirements = scratch / "requirements.txt"
    requirements.write_text("\n".join(lines), encoding="utf-8")
    command = [*_pip_download(pins, pins.platforms), "--require-hashes"]
    run_tool("pip", [*command, "--requirement", requirements, "--dest", scratch], scratch)
    for wheel in wheels:
        if not has_hash(scratch / wheel, pins.wheels[wheel]):
            raise Error(f"pip did not deliver {wheel} with its pinned hash")
        (scratch / wheel).replace(folder / wheel)
