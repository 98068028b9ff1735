"""Rough use of the dashboard, and a count of everything that could pile up under it."""

from playwright.sync_api import expect

from pyengine.protocol import SetTiming
from pyengine.scenes import SCENE_NAMES

# Pyodide has no public count of either.
_HEAPS = """({
  "WASM heap": pyodide._module.HEAP8.length,
  proxies: pyodide._module._hiwire_num_refs(),
})"""
_REPLAYS = {
    "Why": "Find out why",
    "CPU": "Profile",
    "Frame": "Collect timing data",
    "Tiles": "Trace",
    "Kernels": "Time kernels",
    "Shader": "Time lines",
}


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


def page_cycle(lens, page, number, *, reload=False):
    """On an attached page: timing off and on, a pause and a resize."""
    for words in ("Timing off", "Timing on"):
        lens.page.locator(".timing .bk-body").click()
        lens.until(lambda words=words: words in lens.status.inner_text())
    for press, then in (("Pause", "Resume"), ("Resume", "Pause")):
        lens.press(press)
        lens.until(lens.page.get_by_role("button", name=then).count)
    lens.page.set_viewport_size({"width": 1280 + 20 * (number % 5), "height": 720})
    if reload:
        page.reload()
    _more_frames(lens)


def visit_tabs(lens, *, replay):
    """Each tab on offer, over frames that go on arriving. With `replay`, each measures too."""
    for title in [*lens.page.get_by_role("tab").all_inner_texts()[1:], "Live"]:
        lens.tab(title)
        lens.until(lens.page.get_by_role("tabpanel", name=title).locator(".tab").count)
        # A scene has no JavaScript to profile.
        if replay and title in _REPLAYS and (lens.relay or title != "CPU"):
            _replay(lens, title)
        _more_frames(lens)


def record_and_discard(lens):
    """It also discards the results that a change of scene has set aside."""
    lens.press("Record")
    lens.until(lens.page.get_by_role("button", name="Stop").count)
    _more_frames(lens)
    lens.press("Stop")
    lens.press("Back to live")
    banner = lens.page.locator(".unsaved")
    lens.until(banner.count)
    discard = lens.page.get_by_role("button", name="Discard", exact=True)
    # The banner may go, for an earlier click, just as the next one is due.
    lens.until(lambda: not discard.evaluate_all("all => all.map((one) => one.click()).length"))


def _replay(lens, title):
    before = lens.ask("dashboard", "count_results")
    if title == "Tiles":
        lens.page.get_by_label("Grid").select_option(index=0)
    lens.until(lens.page.get_by_role("button", name=_REPLAYS[title]).is_enabled)
    lens.press(_REPLAYS[title])
    lens.until(lambda: lens.ask("dashboard", "count_results") > before)
    if lens.page.get_by_role("button", name="Resume").count():
        lens.press("Resume")


def _more_frames(lens):
    before = lens.ask("dashboard", "count_frames")
    lens.until(lambda: lens.ask("dashboard", "count_frames") > before + 2)


def census(lens):
    counts = {
        "Bokeh models": lens.ask("dashboard", "count_models"),
        "BokehJS models": lens.page.evaluate("Bokeh.documents[0].all_models.size"),
    }
    if not lens.relay:
        counts["GPU objects"] = lens.in_engine("tamper.alive.get(tamper.devices.at(-1)).size")
    for name in ("dashboard",) if lens.relay else ("engine", "dashboard"):
        counts[f"{name} Python objects"] = lens.ask(name, "count_objects")
        counts |= {f"{name} {key}": n for key, n in lens.worker(name).evaluate(_HEAPS).items()}
    return counts
