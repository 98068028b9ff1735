"""Downloads, against a stand-in release on loopback, a stand-in npm and a folder of wheels."""

import io
import os
import tarfile

import pytest

from webapp.host.errors import HostError
from webapp.host.listener import Listener, listening
from webapp.host.site.archives import make_zip
from webapp.host.site.cache import open_cache, sha256
from webapp.host.site.fetch import fetch_pyodide, fetch_wheels
from webapp.host.site.pins import Pins
from webapp.host.site.server import serve_folder

RUNTIME = {"pyodide.mjs": b"loader", "pyodide.asm.wasm": bytes(range(256)) * 40}
WHEEL = "tiny-1.0-py3-none-any.whl"


def wheel_holding(source):
    return make_zip(
        {
            "tiny.py": source,
            "tiny-1.0.dist-info/METADATA": b"Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
            "tiny-1.0.dist-info/WHEEL": b"Wheel-Version: 1.0\nTag: py3-none-any\n",
        }
    )


PINS = Pins(
    "1.0",
    "3.14",
    ("pyemscripten_2026_0_wasm32",),
    {name: sha256(data) for name, data in RUNTIME.items()},
    {WHEEL: sha256(wheel_holding(b"pinned"))},
)


def archive_of(files, folder="pyodide", compression="bz2"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


@pytest.fixture(autouse=True)
def remote(tmp_path, monkeypatch):
    """Everything that can be downloaded is in this folder, which is also all of PATH."""
    folder = tmp_path / "remote"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    with serve_folder(folder) as url:
        for name, value in {
            "PATH": folder,
            "no_proxy": "*",
            "GPULENS_CACHE_DIR": tmp_path / "cache",
            "GPULENS_PYODIDE_URL": f"{url}core.tar.bz2",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": folder,
        }.items():
            monkeypatch.setenv(name, str(value))
        yield folder


def fetch(what):
    activities = []
    with listening(Listener(activities.append)), open_cache() as cache:
        return what(cache, PINS), activities


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def install_npm(remote, script):
    (remote / "npm").write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
    (remote / "npm").chmod(0o755)


def test_without_npm_the_release_is_downloaded_once(remote):
    (remote / "core.tar.bz2").write_bytes(archive_of({**RUNTIME, "console.html": b"unused"}))
    folder, activities = fetch(fetch_pyodide)
    assert (contents(folder), activities) == (RUNTIME, ["Downloading Pyodide 1.0"])
    (remote / "core.tar.bz2").unlink()
    assert fetch(fetch_pyodide) == (folder, [])


def test_npm_is_used_where_it_exists(remote):
    (remote / "packed").write_bytes(archive_of(RUNTIME, "package", "gz"))
    install_npm(remote, f'[ "$1 $2" = "pack pyodide@1.0" ] && cp "{remote}/packed" pyodide-1.0.tgz')
    assert contents(fetch(fetch_pyodide)[0]) == RUNTIME


def test_a_failing_npm_gives_way_to_the_release_and_both_failures_are_told(remote):
    install_npm(remote, "echo no network; exit 1")
    with pytest.raises(HostError, match=r"no network.*404.*GPULENS_PYODIDE_URL"):
        fetch(fetch_pyodide)
    (remote / "core.tar.bz2").write_bytes(archive_of(RUNTIME))
    assert contents(fetch(fetch_pyodide)[0]) == RUNTIME


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        (archive_of(RUNTIME)[:200], "damaged or incomplete"),
        (archive_of(RUNTIME, compression="gz")[:300], "damaged or incomplete"),
        (b"<html>Sign in to this network</html>", "damaged or incomplete"),
        (archive_of({**RUNTIME, "pyodide.mjs": b"other"}), "pyodide.mjs .* pinned hash"),
        (archive_of({"pyodide.mjs": b"loader"}), "has no pyodide.asm.wasm"),
    ],
    ids=["cut short", "gzip cut short", "not an archive", "changed", "incomplete"],
)
def test_a_bad_download_is_refused_and_the_next_run_mends_it(remote, served, cause):
    (remote / "core.tar.bz2").write_bytes(served)
    with pytest.raises(HostError, match=cause):
        fetch(fetch_pyodide)
    (remote / "core.tar.bz2").write_bytes(archive_of(RUNTIME))
    assert contents(fetch(fetch_pyodide)[0]) == RUNTIME


def test_a_cached_file_that_was_cut_short_is_downloaded_again(remote):
    (remote / "core.tar.bz2").write_bytes(archive_of(RUNTIME))
    folder, _ = fetch(fetch_pyodide)
    (folder / "pyodide.asm.wasm").write_bytes(b"\0")
    assert contents(fetch(fetch_pyodide)[0]) == RUNTIME


def test_a_wheel_needs_its_pinned_hash_from_pip_and_in_the_cache(remote):
    (remote / WHEEL).write_bytes(wheel_holding(b"changed"))
    with pytest.raises(HostError, match="Could not get the browser's Python packages"):
        fetch(fetch_wheels)
    (remote / WHEEL).write_bytes(wheel_holding(b"pinned"))
    (cached,), _ = fetch(fetch_wheels)
    cached.write_bytes(b"PK")
    fetch(fetch_wheels)
    assert cached.read_bytes() == wheel_holding(b"pinned")
