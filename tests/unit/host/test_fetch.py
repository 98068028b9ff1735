"""Downloads, against a stand-in release on loopback, a stand-in npm and a folder of wheels."""

import dataclasses
import io
import os
import tarfile
import urllib.request

import pytest
import truststore

from gpulens._errors import Error
from gpulens._listener import Listener, listening
from gpulens._site.archives import make_zip
from gpulens._site.cache import open_cache, sha256
from gpulens._site.fetch import fetch_pyodide, fetch_wheels
from gpulens._site.pins import Pins
from gpulens._site.server import serve_folder

RUNTIME = {"pyodide.mjs": b"loader", "pyodide.asm.wasm": bytes(range(256)) * 40}
WHEEL = "tiny-1.0-py3-none-any.whl"
ANY, NATIVE = "py3-none-any", "cp314-cp314-manylinux2014_x86_64"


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
    with pytest.raises(Error, match=r"no network.*404.*GPULENS_PYODIDE_URL"):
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
    with pytest.raises(Error, match=cause):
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
    with pytest.raises(Error, match="Could not get the browser's Python packages"):
        fetch(fetch_wheels)
    (remote / WHEEL).write_bytes(wheel_holding(b"pinned"))
    (cached,), _ = fetch(fetch_wheels)
    cached.write_bytes(b"PK")
    fetch(fetch_wheels)
    assert cached.read_bytes() == wheel_holding(b"pinned")


def test_the_release_is_downloaded_with_the_systems_certificates(remote, monkeypatch):
    (remote / "core.tar.bz2").write_bytes(archive_of(RUNTIME))
    contexts, urlopen = [], urllib.request.urlopen

    def spy(url, **options):
        contexts.append(options["context"])
        return urlopen(url, **options)

    monkeypatch.setattr(urllib.request, "urlopen", spy)
    fetch(fetch_pyodide)
    assert [type(context) for context in contexts] == [truststore.SSLContext]


def fetch_candidate(remote, offered, pinned_data=None):
    """The wheel that a build uses when 2.0rc1 is pinned, and what the build says."""
    for version, tag in offered.items():
        metadata = f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n"
        files = {
            f"tiny-{version}.dist-info/METADATA": metadata.encode(),
            f"tiny-{version}.dist-info/WHEEL": b"Wheel-Version: 1.0\n",
        }
        (remote / f"tiny-{version}-{tag}.whl").write_bytes(make_zip(files))
    pinned = remote / f"tiny-2.0rc1-{ANY}.whl"
    data = pinned_data or (pinned.read_bytes() if pinned.exists() else b"gone")
    platforms = (*PINS.platforms, "manylinux2014_x86_64")
    pins = dataclasses.replace(PINS, platforms=platforms, wheels={pinned.name: sha256(data)})
    said = []
    with listening(Listener(said.append)), open_cache() as cache:
        (path,) = fetch_wheels(cache, pins)
    assert path.is_file()
    return path.name.split("-")[1], " ".join(said)


@pytest.mark.parametrize(
    ("offered", "taken"),
    [
        ({"2.0rc1": ANY, "2.0": ANY}, "2.0rc1"),
        ({"2.0": ANY, "2.1rc1": ANY}, "2.0"),
        ({"2.0rc2": ANY, "2.0": NATIVE}, "2.0rc2"),
    ],
    ids=["still there", "a final release", "only another candidate fits"],
)
def test_a_withdrawn_release_candidate_gives_way_to_a_version_that_fits(remote, offered, taken):
    version, said = fetch_candidate(remote, offered)
    assert (version, "hash is not pinned" in said) == (taken, taken != "2.0rc1")
    assert fetch_candidate(remote, {}) == (taken, "")


def test_a_release_candidate_with_the_wrong_hash_is_refused_and_not_replaced(remote):
    with pytest.raises(Error, match="Could not get"):
        fetch_candidate(remote, {"2.0rc1": ANY, "2.0": ANY}, b"another")
