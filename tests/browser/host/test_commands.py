"""`serve`, `build`, `doctor` and `record`, run as a user runs them."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import pyengine
from gpulens._errors import InputError
from gpulens._site.server import serve_folder
from gpulens._sources.scene.source import open_scene
from gpulens._sources.target import SceneTarget
from pyengine.capture.file import read_capture
from tests.browser.dashboard.driver import dashboard

pytestmark = pytest.mark.usefixtures("site")  # A full cache, so that no command waits for a build.

PAGE = Path(__file__).with_name("clear.html")
ENDLESS = ("record", "calibration", "--size", "64x64", "--frames", 10**6, "-o", "out.gpulens")
#: Makes the progress bar show, which is how a test knows that frames have arrived.
AS_TERMINAL = {"FORCE_COLOR": "1", "TERM": "xterm"}


def finish(process):
    out, err = process.communicate(timeout=240)
    return process.returncode, out, err


def wait_for_frames(process):
    seen = ""
    while not (match := re.search(r"(\d+) frames", seen)):
        character = process.stderr.read(1)
        assert character, f"It ended first: {seen}"
        seen += character
    return int(match[1])


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.mark.quick("record")
def test_record_writes_the_frames_and_their_conditions_and_prints_the_passes(
    start_gpulens, tmp_path
):
    options = ["--frames", 12, "--warmup", 2, "--size", "96x64", "-o", "out.gpulens"]
    status, out, err = finish(start_gpulens("record", "calibration?extra=20", *options))
    assert (status, err) == (0, "Saved 12 frames to out.gpulens\n")
    assert all(name in out for name in ("work-1", "work-4", "hot-corner", "draws"))
    capture = read_capture(tmp_path / "out.gpulens")
    conditions = capture.conditions
    assert [len(stream.frames) for stream in capture.streams] == [12]
    assert (conditions.target, conditions.parameters["extra"]) == ("calibration", 20)
    assert (conditions.width, conditions.height, conditions.warmup_frames) == (96, 64, 2)
    assert re.search(r"\d+\.\d+", conditions.browser)


def test_record_of_a_page_starts_after_its_steps_and_keeps_its_profile(start_gpulens, tmp_path):
    (tmp_path / "steps.py").write_text("def steps(page):\n    page.click('#ready button')\n")
    options = ["--steps", "steps.py", "--viewport", "400x300", "--profile", "kept", "--frames", 5]
    status, _, err = finish(start_gpulens("record", PAGE, *options, "-o", "out.gpulens"))
    assert (status, err) == (0, "Saved 5 frames to out.gpulens\n")
    capture = read_capture(tmp_path / "out.gpulens")
    assert {p.name for frame in capture.streams[0].frames for p in frame.passes} == {"game 400"}
    assert (capture.conditions.width, capture.conditions.height) == (400, 300)
    assert any((tmp_path / "kept").iterdir())


def test_record_of_a_page_that_submits_once_keeps_that_frame(start_gpulens):
    status, out, err = finish(start_gpulens("record", f"{PAGE}?once", "--timeout", 6, "-o", "a"))
    assert status == 0, err
    assert "Saved 1 frame to a" in err
    assert "menu" in out


def test_ctrl_c_during_record_keeps_the_frames_so_far(start_gpulens, tmp_path):
    process = start_gpulens(*ENDLESS, **AS_TERMINAL)
    shown = wait_for_frames(process)
    os.killpg(process.pid, signal.SIGINT)
    status, out, err = finish(process)
    assert status == 130
    assert "work-1" in out and "ended with no warning" not in out
    assert "Traceback" not in err
    assert len(read_capture(tmp_path / "out.gpulens").streams[0].frames) >= shown


def test_a_browser_crash_during_record_keeps_the_frames_so_far(start_gpulens, browser, tmp_path):
    body = f'echo $$ > "{tmp_path}/pid"; exec "{browser.executable}" "$@"'
    process = start_gpulens(*ENDLESS, "--browser", script(tmp_path / "b", body), **AS_TERMINAL)
    shown = wait_for_frames(process)
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    status, _, err = finish(process)
    assert status == 3
    assert "The browser crashed" in err
    assert len(read_capture(tmp_path / "out.gpulens").streams[0].frames) >= shown
    assert "ended with no warning" in finish(start_gpulens("report", "out.gpulens"))[1]


def test_ctrl_c_inside_a_playwright_call_leaves_the_browser_usable(page):
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        page.evaluate("new Promise(() => {})")
    assert page.evaluate("1 + 1") == 2


def test_an_unknown_parameter_is_bad_input_and_names_the_real_ones(browser, site_url):
    with (
        pytest.raises(InputError, match=r"nope.*extra"),
        open_scene(browser, site_url, SceneTarget("calibration", {"nope": "1"})),
    ):
        pass


def test_doctor_fails_on_a_browser_that_does_not_start(start_gpulens, tmp_path):
    broken = script(tmp_path / "broken", "exit 1")
    status, out, _ = finish(start_gpulens("doctor", "--browser", broken))
    assert status == 3
    assert re.search(r"Browser\s+failed", out)
    assert "--browser" in out


@pytest.mark.quick("serve")
def test_serve_prints_its_address_refuses_a_used_port_and_cleans_up(start_gpulens, tmp_path):
    (tmp_path / "tmp").mkdir()
    server = start_gpulens("--port", 0, "--no-open", TMPDIR=str(tmp_path / "tmp"))
    url = server.stdout.readline().split()[-1]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        f"{url}manifest.json"
    ) as response:
        assert json.load(response)["gpulens"] == pyengine.__version__
    status, _, err = finish(start_gpulens("serve", "--port", urlsplit(url).port, "--no-open"))
    assert status == 2
    assert "already in use" in err
    server.terminate()
    assert finish(server)[0] == 130
    assert list((tmp_path / "tmp").iterdir()) == []


@pytest.mark.quick("build")
def test_built_site_draws_and_charts_from_a_plain_file_server(start_gpulens, browser, tmp_path):
    status, out, err = finish(start_gpulens("build", "built"))
    assert (status, out.split(".")[0]) == (0, "Built built"), err
    with serve_folder(tmp_path, isolated=False) as url, dashboard(browser) as lens:
        lens.open(f"{url}built/?scene=calibration&timing=on")
        lens.until(lambda: "work-1" in lens.pass_names.all_inner_texts())
        assert lens.complaints == []


@pytest.mark.quick("doctor")
def test_installed_from_a_wheel_it_works_outside_the_checkout(installed, tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(installed)}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    static = run(sys.executable, "-c", "from gpulens._site import STATIC; print(STATIC)")
    assert Path(static.strip()).is_relative_to(installed.resolve())
    checks = json.loads(run(installed / "bin/gpulens", "doctor", "--json"))["checks"]
    assert [check["subject"] for check in checks] == [
        "Browser",
        "Adapter",
        "Timestamps",
        "Site",
        "Clock step",
    ]
    assert re.fullmatch(r"[\d,]+ ns", checks[-1]["found"])
    capture = Path(__file__).parents[2] / "data/version-1.gpulens"
    run(installed / "bin/gpulens", "export", capture, "-o", "report.html")
    answer = run(installed / "bin/gpulens", "report", capture).splitlines()[0]
    assert answer.startswith("GPU-bound") and answer in (tmp_path / "report.html").read_text(
        "utf-8"
    )
