"""The built site: what it holds, that it mends itself, and that it runs from anywhere."""

import functools
import gzip
import http.server
import json
import shutil
import threading
import zipfile
from pathlib import Path

import pytest

from gpulens._listener import Listener, listening
from gpulens._site import build_site
from gpulens._site.bytecode import compile_changed
from gpulens._site.cache import cache_folder, open_cache
from gpulens._site.pins import load_pins, name_and_version

ASK_WORKER = """source => new Promise(resolve => {
    window.worker ??= new Worker("python_worker.js", {type: "module"});
    worker.onmessage = event => resolve(event.data);
    worker.postMessage(source);
})"""


def files_of(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


class PlainHost:
    """Python's own file server, with the site under a sub-path and no isolation headers."""

    def __init__(self, root):
        self.requested = []
        self.broken = set()
        host = self

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_GET(self):
                host.requested.append(self.path)
                if any(word in self.path for word in host.broken):
                    self.send_error(503)
                else:
                    super().do_GET()

            def log_message(self, *arguments):
                pass

        handler = functools.partial(Handler, directory=root)
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/some/sub%20path/"


@pytest.fixture
def host(site, tmp_path):
    folder = tmp_path / "some/sub path"
    shutil.copytree(site, folder)
    shutil.copy(Path(__file__).with_name("python_worker.js"), folder)
    (folder / "blank.html").write_text('<link rel="icon" href="data:,">')
    plain = PlainHost(tmp_path)
    with plain.server:
        threading.Thread(target=plain.server.serve_forever, args=(0.05,), daemon=True).start()
        yield plain
        plain.server.shutdown()


def test_engine_python_fetches_timing_only_when_asked_and_again_after_a_failure(host, page):
    page.goto(f"{host.url}blank.html")
    assert page.evaluate("crossOriginIsolated") is False
    page.evaluate(ASK_WORKER, "async (m, s) => { s.py = await m.startEnginePython(); }")
    importable = """(m, s) => s.py.runPython(`
        from importlib.util import find_spec
        " ".join(n for n in ("pyengine.engine", "pyengine.timing", "numpy") if find_spec(n))`)"""
    assert page.evaluate(ASK_WORKER, importable) == {"value": "pyengine.engine"}
    assert not [p for p in host.requested if any(w in p for w in ("timing", "numpy", "dashboard"))]

    load_twice = "(m, s) => Promise.all([1, 2].map(() => m.loadArchive(s.py, 'timing')))"
    host.broken = {"timing"}
    assert "503" in page.evaluate(ASK_WORKER, load_twice)["error"]
    host.broken = set()
    page.evaluate(ASK_WORKER, load_twice)
    page.evaluate(ASK_WORKER, load_twice)
    assert page.evaluate(ASK_WORKER, importable) == {"value": "pyengine.engine pyengine.timing"}
    assert sum("timing" in path for path in host.requested) == 2

    # With the source emptied, the import can only have come from the shipped bytecode.
    from_bytecode = """(m, s) => s.py.runPython(`
        open(find_spec("pyengine.protocol").origin, "w").close()
        __import__("pyengine.protocol").protocol.SetTiming.__name__`)"""
    assert page.evaluate(ASK_WORKER, from_bytecode) == {"value": "SetTiming"}


def test_dashboard_python_has_its_libraries_and_styles_from_the_site(host, page):
    page.goto(f"{host.url}blank.html")
    answer = page.evaluate(
        ASK_WORKER,
        """async m => {
          const pyodide = await m.startDashboardPython();
          await m.loadArchive(pyodide, "dashboard");
          return pyodide.runPython(`
            import json, numpy, panel, panel.io.pyodide
            root = panel.Column(panel.widgets.Button(), panel.pane.Markdown("a")).get_root()
            json.dumps({
                "median": float(numpy.median([1, 2, 9])),
                "styles": [m.url for m in root.references() if hasattr(m, "url")],
            })`);
        }""",
    )
    assert "error" not in answer
    found = json.loads(answer["value"])
    assert found["median"] == 2
    scripts = page.request.get(f"{host.url}manifest.json").json()["scripts"]
    assert len(found["styles"]) > 3
    assert len(scripts) == 4
    for url in {*found["styles"], *(host.url + script for script in scripts)}:
        assert url.startswith(host.url)
        assert page.request.get(url).ok, url


def test_the_snapshot_holds_no_path_of_the_build_and_no_fixed_seed(site, host, page):
    memory = gzip.decompress((site / "vendor/python.snapshot").read_bytes())
    for folder in (cache_folder(), Path(__file__).parents[3]):
        assert not [code for code in ("utf-8", "utf-32-le") if str(folder).encode(code) in memory]
    draw = "async m => (await m.startEnginePython()).runPython('import random; random.random()')"
    drawn = set()
    for _ in range(2):
        page.goto(f"{host.url}blank.html")
        drawn.add(page.evaluate(ASK_WORKER, draw)["value"])
    assert len(drawn) == 2


def test_the_site_carries_every_licence_and_no_host_code(site):
    for wheel in load_pins().wheels:
        assert any((site / "vendor/licenses" / "-".join(name_and_version(wheel))).iterdir())
    for part, title in (
        ("pyodide", "Mozilla Public License Version 2.0"),
        ("python", "Python Software Foundation License"),
    ):
        assert title.lower() in (site / f"vendor/licenses/{part}/LICENSE").read_text().lower()
    packs = (gzip.decompress(path.read_bytes()) for path in site.glob("python/*.pack"))
    names = [name for pack in packs for name, _ in json.loads(pack.partition(b"\n")[0])]
    assert any(name.endswith(".wgsl") for name in names)
    assert not [name for name in names if name.startswith(("gpulens/", "pyengine/timing/"))]


def test_a_damaged_cache_mends_itself_and_gives_the_same_site(site, tmp_path, monkeypatch):
    cache = tmp_path / "cache"
    with open_cache():
        shutil.copytree(
            cache_folder(), cache, ignore=shutil.ignore_patterns("types-*", "test-apps-*")
        )
    monkeypatch.setenv("GPULENS_CACHE_DIR", str(cache))
    activities = []
    with listening(Listener(activities.append)):
        build_site(tmp_path / "site")
    assert activities == []
    sound = files_of(tmp_path / "site")

    for path in [*cache.glob("vendor-*/numpy.pack"), *cache.glob("bytecode-*/*")]:
        path.write_bytes(path.read_bytes()[:-1])
    with listening(Listener(activities.append)):
        build_site(tmp_path / "site")
    assert [activity.split()[0] for activity in activities] == ["Compiling", "Compiling"]
    mended = files_of(tmp_path / "site")
    assert mended.keys() == sound.keys()
    for archive in [name for name in mended if name.suffix == ".zip"]:
        with (
            zipfile.ZipFile(tmp_path / "site" / archive) as new,
            zipfile.ZipFile(site / archive) as old,
        ):
            assert new.namelist() == old.namelist()


def test_an_edit_is_compiled_again_and_a_syntax_error_does_not_stop_the_build(
    site, tmp_path, monkeypatch
):
    monkeypatch.setenv("GPULENS_CACHE_DIR", str(tmp_path))
    with open_cache() as cache:
        compile_now = functools.partial(
            compile_changed,
            pyodide=site / "vendor/pyodide",
            version="1",
            cache=cache,
        )
        first = compile_now({"/a.py": b"x = 'before'", "/broken.py": b"def"})
        second = compile_now({"/a.py": b"x = 'after'"})
    assert list(first) == ["/a.py"]
    assert b"before" in first["/a.py"]
    assert b"after" in second["/a.py"]
