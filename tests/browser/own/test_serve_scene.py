"""One sitting with `gpulens my_scene.py`, as the guide describes it. The tests run in order."""

import io
import re
import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect

from pyengine.protocol import SetControl
from tests.browser.dashboard.driver import dashboard
from tests.conftest import ROOT

EXAMPLES = ROOT / "examples/scenes"
PYTHON = (EXAMPLES / "rings.py").read_text(encoding="utf-8")
WGSL = (EXAMPLES / "rings.wgsl").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("own") / "mes scènes")


@pytest.fixture(scope="module")
def lens(browser, folder):
    scene = f"{folder / 'rings.py'}?waves=2"
    command = [sys.executable, "-m", "gpulens", scene, "--no-open", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with dashboard(browser) as driver:
                driver.open(url)
                driver.set_timing(True)
                driver.server = server
                yield driver
                origins = {urlsplit(u).netloc for u in driver.requests if u.startswith("http")}
                assert origins == {urlsplit(url).netloc}
        finally:
            server.send_signal(signal.SIGTERM)


def save(folder, name, text):
    """As Notepad does."""
    (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")


def runs_on(lens):
    return lens.charted_from_now(3)


def pause_with_history(lens):
    """So that the history cannot roll off, however long the next step takes."""
    runs_on(lens)
    lens.press("Pause")
    expect(lens.page.get_by_role("button", name="Resume")).to_be_visible()
    return lens.charted(3)[-1]


def test_the_guides_shader_is_drawn_and_timed(lens):
    lens.charted(5)
    expect(lens.pass_names).to_have_text(["rings"])
    expect(lens.page.locator(".scene select")).to_have_value("rings.py")
    picture = Image.open(io.BytesIO(lens.page.locator("#picture canvas").screenshot()))
    assert min(ImageStat.Stat(picture.convert("RGB")).stddev) > 10
    assert lens.ask("engine", "is_imported", "numpy") is False
    assert lens.complaints == []


def test_a_save_keeps_history_values_and_timing_and_is_marked(lens, folder):
    lens.send(SetControl("waves", 3))
    before = pause_with_history(lens)
    save(folder, "rings.py", PYTHON.replace('RenderPass("rings"', 'RenderPass("anneaux é"'))
    expect(lens.pass_names).to_have_text(["anneaux é"])
    frames = lens.charted(3)
    assert before in frames
    assert lens.columns("work-changes")["x"][-1] == frames[-1] - 0.5
    assert lens.ask("engine", "control_value", "waves") == 3
    lens.press("Resume")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("rings.wgsl", "height = 0.0", "height = nought", r"rings\.wgsl, line 11: .*nought"),
        ("rings.py", '"binding": 0', '"binding": 5', r"rings\.py, line 16: WebGPU rejected"),
        ("rings.py", "bind_groups=[group]", "", r"rings\.py, line 10: WebGPU rejected the frame"),
        ("rings.py", "struct.pack", "struct.peck", r"rings\.py, line 23: .*peck"),
    ],
)
def test_a_mistake_names_its_line_and_the_last_good_scene_runs_on(
    lens, folder, name, old, new, message
):
    good = {"rings.py": PYTHON, "rings.wgsl": WGSL}[name]
    save(folder, name, good.replace(old, new))
    expect(lens.problem).to_contain_text(re.compile(message))
    runs_on(lens)
    assert lens.in_engine("tamper.errors") == []
    save(folder, name, good)
    expect(lens.problem).to_be_hidden()


def test_an_endless_loop_is_stopped_and_the_history_goes_on(lens, folder):
    before = pause_with_history(lens)
    save(folder, "rings.py", f"{PYTHON}        while True: pass\n")
    expect(lens.problem).to_contain_text("endless loop")
    lens.press("Stop scene")
    expect(lens.problem).to_contain_text("the last good one is back")
    lens.until(lambda: len(lens.page.workers) == 2)
    assert lens.ask("engine", "control_value", "waves") == 3
    expect(lens.status).to_contain_text("Timing on")
    lens.press("Step")
    lens.charted(1, after=before)
    assert before in lens.charted(3)
    lens.press("Resume")


def test_the_file_stays_in_the_picker_while_a_demo_runs(lens, folder):
    save(folder, "rings.py", PYTHON)
    expect(lens.problem).to_be_hidden()
    lens.choose_scene("calibration")
    expect(lens.pass_names.first).to_have_text("work-1")
    lens.choose_scene("rings.py")
    expect(lens.pass_names).to_have_text(["rings"])


def test_scene_runs_though_the_address_names_a_control_that_was_renamed(lens):
    lens.open(f"{lens.page.url.partition('?')[0]}?scene=rings.py&ripples=3&timing=on")
    expect(lens.pass_names).to_have_text(["rings"])
    expect(lens.problem).to_contain_text("no parameter 'ripples'")


def test_the_file_is_on_offer_when_the_page_opens_on_a_demo(lens):
    lens.open(f"{lens.page.url.partition('?')[0]}?scene=calibration&timing=on")
    expect(lens.pass_names.first).to_have_text("work-1")
    lens.choose_scene("rings.py")
    expect(lens.pass_names).to_have_text(["rings"])


def test_once_serve_has_ended_the_page_says_that_saves_no_longer_arrive(lens):
    lens.server.send_signal(signal.SIGTERM)
    expect(lens.problem).to_contain_text("saves of the scene's files no longer arrive")
    runs_on(lens)
