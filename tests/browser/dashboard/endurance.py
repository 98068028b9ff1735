"""Rough use of the dashboard, and a count of everything that could pile up under it."""

from playwright.sync_api import expect

from pyengine.protocol import SetTiming
from pyengine.scenes import SCENE_NAMES

# Pyodide has no public count of either.
_HEAPS = """({
  "WASM heap": pyodide._module.HEAP8.length,
  proxies: pyodide._module._hiwire_num_refs(),
})"""


def cycle(lens, number, *, lose_device):
    """Ten toggles, a scene change, a resize, and a spell in which the page does not run."""
    page = lens.page
    lens.send(*[SetTiming(False), SetTiming(True)] * 4)
    # Until the page has shown those, a click could land on a switch that has just moved.
    lens.charted_from_now(1)
    lens.set_timing(False)
    lens.set_timing(True)
    scene = SCENE_NAMES[number % len(SCENE_NAMES)]
    lens.choose_scene(scene)
    lens.until(lambda: lens.ask("engine", "scene_name") == scene)
    page.set_viewport_size({"width": 1280 + 20 * (number % 5), "height": 720})
    if lose_device:
        lens.in_engine("tamper.devices.at(-1).destroy()")
        expect(lens.problem).to_contain_text("history is kept")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Page.setWebLifecycleState", {"state": "frozen"})
    page.wait_for_timeout(200)
    devtools.send("Page.setWebLifecycleState", {"state": "active"})
    devtools.detach()
    lens.charted_from_now(2)


def census(lens):
    counts = {
        "GPU objects": lens.in_engine("tamper.alive.get(tamper.devices.at(-1)).size"),
        "Bokeh models": lens.ask("dashboard", "count_models"),
        "BokehJS models": lens.page.evaluate("Bokeh.documents[0].all_models.size"),
    }
    for name in ("engine", "dashboard"):
        counts[f"{name} Python objects"] = lens.ask(name, "count_objects")
        counts |= {f"{name} {key}": n for key, n in lens.worker(name).evaluate(_HEAPS).items()}
    return counts
