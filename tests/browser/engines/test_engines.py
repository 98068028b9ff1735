"""Draws on four unmodified engines, and on a plain page, are named in the user's own words."""

import io
from pathlib import Path

import pytest
from PIL import Image

from gpulens._site.server import serve_folder
from gpulens._sources.page import PageOptions, open_page
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES, LinesResult
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.naming.groups import identity_of
from tests.browser.probe.driver import PATIENCE_S
from tests.browser.probe.installed_apps import install_apps
from tests.browser.replay.conftest import QUICK
from tests.browser.replay.conftest import arm as arm
from tests.browser.vite import vite_build, vite_dev_server

PAGES, VILLAGE = (Path(__file__).with_name(name) for name in ("pages", "village"))
DRAWN = "window.drawn > 2"
HOOKS = """[
  '__THREE_DEVTOOLS__', '__PIXI_APP_INIT__', Symbol.for('playcanvas.inspector'),
].filter((key) => key in window).length"""


@pytest.fixture(scope="module")
def pages():
    return install_apps(PAGES)


@pytest.fixture(scope="module")
def built():
    return vite_build(VILLAGE)


def line_of(file, text):
    (number,) = (n for n, line in enumerate(file.read_text().splitlines(), 1) if text in line)
    return number


def frozen(page):
    """Returns each pass's draws, by the pass's name."""

    async def look(executor):
        frame = FrozenFrame(executor, await executor.freeze())
        await executor.thaw()
        return {info.name: frame.facts(index) for index, info in enumerate(frame.passes)}

    page.page.wait_for_function(DRAWN)
    return page.with_executor(look)


def identities(passes):
    found = (identity_of(facts, [at]) for facts in passes.values() for at in range(len(facts)))
    return {each.object: each for each in found}


def pixels(tab):
    tab.wait_for_function(DRAWN)
    return tab.screenshot(clip={"x": 0, "y": 0, "width": 96, "height": 64})


def assert_same_pixels(page, plain_tab, folder, path=""):
    armed = pixels(page.page)
    page.page.goto("about:blank")
    with serve_folder(folder) as url:
        plain_tab.goto(url + path)
        assert pixels(plain_tab) == armed
    assert len(Image.open(io.BytesIO(armed)).getcolors(96 * 64)) > 4, "Nothing was drawn."


@pytest.mark.parametrize(
    ("engine", "adds_statue", "adds_river"),
    [
        ("babylon", "CreateSphere", "CreatePlane"),
        ("playcanvas", 'entity("Statue"', 'entity("River"'),
        ("pixi", "addChild(statue)", "addChild(river)"),
    ],
)
def test_planted_objects_are_named_and_the_pixels_stay(
    arm, page, pages, engine, adds_statue, adds_river
):
    armed = arm(pages / engine, root=pages)
    passes, file = frozen(armed), PAGES / engine / "main.js"
    found = identities(passes)
    densest = max(passes["scene"], key=lambda each: each.triangles)
    assert (densest.object, found["River"].material) == ("Statue", "water")
    assert [str(found[name].source) for name in ("Statue", "River")] == [
        f"{engine}/main.js:{line_of(file, text)}" for text in (adds_statue, adds_river)
    ]
    assert armed.page.evaluate("'_deviceEnabledExtensions' in {}") is False
    assert (armed.errors, armed.source.replays.notes) == ([], [])
    assert_same_pixels(armed, page, pages, f"{engine}/")


def test_three_js_gives_lines_and_the_same_ids_from_a_dev_server_and_a_minified_build(
    arm, page, built
):
    with vite_dev_server(VILLAGE) as url:
        served = arm(url)
        in_development = frozen(served)
        served.page.goto("about:blank")
    armed = arm(built)
    in_production = frozen(armed)
    labels = [
        {each.pipeline for each in passes["scene"]} for passes in (in_development, in_production)
    ]
    assert not labels[0] & labels[1], "The build should have renumbered three.js's labels."
    buildings, river = VILLAGE / "src/buildings.js", VILLAGE / "src/river.js"
    nameless = f"Cone Mesh in Village at buildings.js:{line_of(buildings, 'add(nameless)')}"
    expected = {
        "Statue": ("marble", f"src/buildings.js:{line_of(buildings, 'add(statue)')}"),
        "River": ("water", f"src/river.js:{line_of(river, 'add(river)')}"),
        "House_2": ("brick", f"src/buildings.js:{line_of(buildings, 'add(house)')}"),
        nameless: ("brick", f"src/{nameless.split()[-1]}"),
    }
    before, after = identities(in_development), identities(in_production)
    for found in (before, after):
        assert {
            name: (found[name].material, str(found[name].source)) for name in expected
        } == expected
    assert [before[name].id for name in expected] == [after[name].id for name in expected]
    scene = {each.object: each for each in in_production["scene"]}
    assert scene["Statue"].pipeline_key == scene["House_2"].pipeline_key

    result = armed.result(LinesResult, LINES, LinesOptions(draw="riv", seconds=QUICK))
    (loop,) = (line for line in result.lines if line.depth == 0 and line.text.startswith("for"))
    assert (result.identity.id, result.pass_name) == (before["River"].id, "scene")
    assert (loop.source.function, loop.source.line) == ("ripples", line_of(river, "Loop(60"))
    assert {line.source.function for line in result.lines if line.source} == {"ripples"}
    assert not any(line.source for line in result.lines if line.depth)
    assert_same_pixels(armed, page, built)


def test_plain_page_with_no_labels_gets_the_line_of_each_draw(arm, pages):
    (facts,) = frozen(arm(pages / "plain")).values()
    lines = [line_of(PAGES / "plain/main.js", f"draw({count})") for count in (3, 6, 9)]
    assert [each.owner.source.line for each in facts] == lines
    assert [each.name for each in facts] == ["draw 0", "Sky", "draw 2"]
    assert facts[0].owner.source.function == "drawGround"


def test_adapters_live_beside_devtools_and_step_aside_from_an_unknown_version(arm, pages):
    armed = arm(pages / "plain")
    heard = armed.page.evaluate((PAGES / "devtools.js").read_text())
    assert heard == ["extension: register", "extension: observe", "page: pixi", "page: playcanvas"]
    frozen(armed)
    notes = armed.source.replays.notes
    assert [note.split("'s objects are not named, since ") for note in notes] == [
        [engine, f"it is version {version}, and GPU Lens knows {known}. Draws have their labels."]
        for engine, version, known in (
            ("three.js", "999", "170 to 199"),
            ("PlayCanvas", "3.0.0", "2"),
            ("PixiJS", "9.0.0", "8"),
        )
    ]


def test_unarmed_recording_has_no_adapter(arm, browser, pages):
    options = PageOptions(timeout_s=PATIENCE_S)
    with open_page(browser, str(pages / "plain"), options, timing=True) as unarmed:
        assert unarmed.page.evaluate(HOOKS) == 0
    assert arm(pages / "plain").page.evaluate(HOOKS) == 3
