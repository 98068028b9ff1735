"""The plain-page example, set up as its guide says: stock Pyodide, and the ordinary wheel."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page

from gpulens._site.cache import open_cache
from gpulens._site.fetch import fetch_pyodide, fetch_wheels
from gpulens._site.pins import load_pins
from gpulens._site.server import serve_folder

HERE = Path(__file__).parent
ROOT = HERE.parents[2]


class PlainPage:
    def __init__(self, page: Page, numpy_url: str) -> None:
        self.page = page
        self.numpy_url = numpy_url
        #: Uncaught exceptions and rejections, and what the browser and Python warned of.
        self.complaints: list[str] = []
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._heard)

    def _heard(self, message) -> None:
        if message.type in ("warning", "error"):
            self.complaints.append(message.text)

    def python(self, code: str):
        return self.page.evaluate("code => pyodide.runPythonAsync(code)", code)

    def call(self, module: str, function: str, *arguments):
        """Await a function of `in_page/`, and return its result by way of JSON."""
        call = f"await {module}.{function}(*{arguments!r})"
        return json.loads(self.python(f"import json, {module}\njson.dumps({call})"))


@pytest.fixture(scope="package")
def plain_page(browser, tmp_path_factory) -> Iterator[PlainPage]:
    folder = tmp_path_factory.mktemp("plain") / "page"
    leftovers = shutil.ignore_patterns("dist", "node_modules")
    shutil.copytree(ROOT / "examples/plain_page", folder, ignore=leftovers)
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder / "dist"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with open_cache() as cache:
        shutil.copytree(fetch_pyodide(cache, load_pins()), folder / "node_modules/pyodide")
        for wheel in fetch_wheels(cache, load_pins()):
            if wheel.name.startswith(("micropip-", "numpy-")):
                shutil.copy(wheel, folder / "dist")
    (numpy,) = folder.glob("dist/numpy-*")
    with serve_folder(folder, isolated=False) as url, browser.new_page() as page:
        page.add_init_script(path=HERE / "in_page/conditions.js")
        plain = PlainPage(page, f"{url}dist/{numpy.name}")
        page.goto(url)
        page.wait_for_function("output.textContent !== 'Starting Python'", timeout=120_000)
        for path in HERE.glob("in_page/*.py"):
            page.evaluate(
                "([name, text]) => pyodide.FS.writeFile(name, text)",
                [path.name, path.read_text(encoding="utf-8")],
            )
        plain.python("import importlib; importlib.invalidate_caches()")
        yield plain
