"""Builds the static site in a folder."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyengine
from gpulens._errors import InputError, WouldReplaceError
from gpulens._site.cache import Files, open_cache, sha256, write_files
from gpulens._site.own_code import ENGINE_ARCHIVE, TIMING_ARCHIVE, VIEWS_ARCHIVE, own_archives
from gpulens._site.pins import load_pins
from gpulens._site.snapshot import SNAPSHOT, python_snapshot
from gpulens._site.vendor import SCRIPTS, vendor_files
from webapp import STATIC

_MANIFEST = "manifest.json"
#: Of each file of a build, by which the next build knows what the user has edited since.
_CHECKSUMS = "checksums.json"
_UNFINISHED = b'{"unfinished": true}'


def build_site(folder: Path, *, force: bool = False) -> None:
    """Writes the site into a new folder, an empty one, or one that holds an earlier build.

    Nothing is ever deleted there, and a file that is not as an earlier build left it is replaced
    only by force. The listener hears of the slow steps, which most builds skip.
    """
    with _blaming(folder):
        _claim(folder, force)
    pins = load_pins()
    with open_cache() as cache:
        cached, vendor = vendor_files(cache, pins)
        vendor |= {SNAPSHOT: python_snapshot(cache, cached)}
        own = own_archives(cache, pins, cached / "pyodide")
    files = _static_files()
    files |= {f"vendor/{name}": data for name, data in vendor.items()}
    files |= {f"python/{name}": data for name, data in own.items()}
    files = {_MANIFEST: _manifest(files), **files}
    with _blaming(folder):
        if not force:
            _check_replaceable(folder, files)
        # This mark and the manifest go first, so that an interrupted build can be redone.
        write_files(folder, {_CHECKSUMS: _UNFINISHED, **files})
        checksums = {name: sha256(data) for name, data in sorted(files.items())}
        write_files(folder, {_CHECKSUMS: json.dumps(checksums, indent=2).encode()})


@contextlib.contextmanager
def temporary_site() -> Iterator[Path]:
    """Yields a temporary folder with the site, which no other build can change meanwhile."""
    with tempfile.TemporaryDirectory(prefix="gpulens-site-", ignore_cleanup_errors=True) as name:
        build_site(Path(name))
        yield Path(name)


def add_to_manifest(folder: Path, key: str, value: str) -> None:
    """Sets one key in the manifest of a site that has been built."""
    manifest = json.loads((folder / _MANIFEST).read_bytes())
    (folder / _MANIFEST).write_text(json.dumps({**manifest, key: value}, indent=2), "utf-8")


@contextlib.contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write the site to {folder}: {error.strerror or error}. Choose another folder."
        ) from error


def _claim(folder: Path, force: bool) -> None:
    if folder.resolve().is_relative_to(STATIC):
        raise InputError(f"{folder} is part of GPU Lens itself. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    # Hidden entries, such as the .git of a deployment branch, are never overwritten.
    has_files = any(not path.name.startswith(".") for path in folder.iterdir())
    if has_files and not (force or "gpulens" in _read_object(folder / _MANIFEST)):
        raise InputError(
            f"{folder} holds other files, which a build could overwrite. "
            "Choose a new or empty folder, or give --force."
        )


def _check_replaceable(folder: Path, files: Files) -> None:
    """Raises if a build would replace an edited file. Line ends that Git converted are no edit."""
    earlier = _read_object(folder / _CHECKSUMS)
    if earlier == json.loads(_UNFINISHED):
        return
    if _MANIFEST not in earlier and (folder / _CHECKSUMS).exists():
        raise WouldReplaceError(folder / _CHECKSUMS, "part of a site")
    for name, new in files.items():
        with contextlib.suppress(FileNotFoundError):
            old = (folder / name).read_bytes()
            forms = (old, old.replace(b"\r\n", b"\n"))
            if new not in forms and earlier.get(name) not in [sha256(form) for form in forms]:
                raise WouldReplaceError(folder / name, "part of a site")


def _read_object(path: Path) -> dict[str, object]:
    """Returns the file's JSON object, or an empty one if it is missing or holds none."""
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _static_files() -> Files:
    return {
        path.relative_to(STATIC).as_posix(): path.read_bytes()
        for path in STATIC.rglob("*")
        if path.is_file() and not path.name.endswith(".d.ts")
    }


def _manifest(files: Files) -> bytes:
    def url(path: str) -> str:
        # The query keeps a browser from reusing an older build's file, whatever the server says.
        return f"{path}?v={sha256(files[path])[:12]}"

    manifest = {
        "gpulens": pyengine.__version__,
        "scripts": [url(f"vendor/{script}") for script in SCRIPTS],
        "archives": {
            "engine": url(f"python/{ENGINE_ARCHIVE}"),
            "views": url(f"python/{VIEWS_ARCHIVE}"),
            "timing": url(f"python/{TIMING_ARCHIVE}"),
            "snapshot": url(f"vendor/{SNAPSHOT}"),
            "msgspec": url("vendor/msgspec.pack"),
            "numpy": url("vendor/numpy.pack"),
            "dashboard": url("vendor/dashboard.pack"),
        },
    }
    return json.dumps(manifest, indent=2).encode()
