"""A measurement with no tab of its own runs in the engine's worker, and shows in the More tab."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard.driver import dashboard

TOY = Path(__file__).parents[3] / "unit" / "measurements" / "toy"
# The folder goes beside the built-in ones, and the one line into the registry.
_ADD_TOY = """files => {
  const folder = pyodide.runPython("import pyengine.measurements as m; m.__path__[0]") + "/toy";
  pyodide.FS.mkdirTree(folder);
  for (const [name, text] of Object.entries(files)) pyodide.FS.writeFile(`${folder}/${name}`, text);
  pyodide.runPython(`
import importlib
from pyengine.measurements.registry import MEASUREMENTS, Entry
importlib.invalidate_caches()
MEASUREMENTS.append(Entry("toy", "pyengine.measurements.toy", "Time each pass as a whole."))`);
}"""


@pytest.mark.quick("More")
def test_toy_measurement_is_offered_run_on_a_scene_and_shown(browser, site_url):
    files = {path.name: path.read_text(encoding="utf-8") for path in TOY.glob("*.py")}
    with dashboard(browser) as lens:
        lens.open(f"{site_url}?scene=calibration")
        expect(lens.page.locator(".bk-tab", has_text="Why")).to_be_visible()
        expect(lens.page.locator(".bk-tab", has_text="More")).to_be_hidden()
        for worker in ("engine", "dashboard"):
            lens.worker(worker).evaluate(_ADD_TOY, files)
        lens.set_timing(True)
        lens.tab("More")
        expect(lens.page.get_by_text("Time each pass as a whole.")).to_be_visible()
        lens.press("Measure")
        expect(lens.page.get_by_text("The toy timed work-1 and work-2")).to_be_visible()
        for module in ("numpy", "pyengine.present"):
            assert not lens.ask("engine", "is_imported", module)
        assert lens.complaints == []
