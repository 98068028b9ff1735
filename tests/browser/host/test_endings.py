"""GPU Lens, or its browser, is ended from outside."""

import os
import signal
import subprocess
import sys

import pytest

from gpulens._sources.scene.source import open_scene
from gpulens._sources.target import SceneTarget
from pyengine.capture.file import read_capture
from pyengine.protocol import CpuFrames, Flush, Frames, SetTiming
from tests.browser.host.test_commands import AS_TERMINAL, PAGE, finish, script, wait_for_frames
from tests.conftest import ROOT

pytestmark = pytest.mark.usefixtures("site")

RECORD = ("record", PAGE, "--seconds", 200, "-o", "out.gpulens")


@pytest.fixture
def temporary(tmp_path_factory):
    """With a short name, because the browser keeps a socket in it."""
    return tmp_path_factory.mktemp("t")


def wait_for_text(process, text):
    seen = ""
    while text not in seen:
        character = process.stderr.read(1)
        assert character, f"It ended first: {seen}"
        seen += character


def end_as_timeout_does(process):
    process.terminate()
    os.killpg(process.pid, signal.SIGTERM)


def saved_frames(folder):
    return read_capture(folder / "out.gpulens").streams[0].frames


def test_timeout_during_record_saves_the_frames_and_leaves_nothing(
    start_gpulens, tmp_path, temporary
):
    process = start_gpulens(*RECORD, TMPDIR=str(temporary), **AS_TERMINAL)
    shown = wait_for_frames(process)
    end_as_timeout_does(process)
    status, out, err = finish(process)
    assert status == 130, err
    assert "menu" in out and "unexpected" not in err
    assert len(saved_frames(tmp_path)) >= shown
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "under_way"),
    [
        (("compare", PAGE, PAGE, "--fail-above", "0%"), "Round"),
        (("draws", "calibration", "--size", "64x64"), "Replaying"),
    ],
    ids=["compare", "draws"],
)
def test_timeout_during_another_command_leaves_nothing(
    start_gpulens, temporary, arguments, under_way
):
    process = start_gpulens(*arguments, TMPDIR=str(temporary), **AS_TERMINAL)
    wait_for_text(process, under_way)
    end_as_timeout_does(process)
    status, _, err = finish(process)
    assert status == 130, err
    assert "gpulens:" not in err and "Traceback" not in err
    assert list(temporary.iterdir()) == []


def test_closing_the_terminal_saves_the_frames_and_leaves_nothing(tmp_path, temporary):
    window, terminal = os.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "gpulens", *map(str, RECORD)],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT), "TMPDIR": str(temporary), **AS_TERMINAL},
        preexec_fn=lambda: (os.login_tty(terminal), signal.signal(signal.SIGHUP, signal.SIG_DFL)),
    )
    os.close(terminal)
    try:
        seen = b""
        while b" frames" not in seen:
            seen += os.read(window, 4096)
        os.close(window)
        # As the shell does for its jobs.
        os.killpg(process.pid, signal.SIGHUP)
        assert process.wait(60) == 130
    finally:
        process.kill()
    assert saved_frames(tmp_path)
    assert list(temporary.iterdir()) == []


def test_stopped_browser_is_ended_soon_after_the_timeout_and_the_frames_are_saved(
    start_gpulens, browser, tmp_path, temporary
):
    own = script(tmp_path / "b", f'echo $$ > "{tmp_path}/pid"; exec "{browser.executable}" "$@"')
    options = ("--browser", own, "--timeout", 6)
    process = start_gpulens(*RECORD, *options, TMPDIR=str(temporary), **AS_TERMINAL)
    shown = wait_for_frames(process)
    pid = int((tmp_path / "pid").read_text())
    os.kill(pid, signal.SIGSTOP)
    try:
        _, err = process.communicate(timeout=30)
    except subprocess.TimeoutExpired:
        os.killpg(pid, signal.SIGKILL)
        raise
    assert process.returncode == 3 and "did not answer for 6 s" in err
    assert len(saved_frames(tmp_path)) >= shown
    assert list(temporary.iterdir()) == []
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_interrupted_attach_saves_the_size_of_the_canvas(start_gpulens, tmp_path):
    process = start_gpulens("attach", f"{PAGE}?canvas", "--headless", "-o", "out.gpulens")
    wait_for_text(process, "Attached")
    end_as_timeout_does(process)
    status, _, err = finish(process)
    assert status == 130, err
    conditions = read_capture(tmp_path / "out.gpulens").conditions
    assert (conditions.width, conditions.height) == (300, 150)


def test_flushed_scene_has_reported_every_frame_that_it_submitted(browser, site_url):
    with open_scene(browser, site_url, SceneTarget("calibration")) as source:
        source.send(SetTiming(True))
        reports = []
        while not any(isinstance(report, Frames) for report in reports):
            reports += source.poll(0.5)
        source.send(Flush())
        reports += source.poll(0)
        later = source.poll(0.5)
    frames = [f for r in reports if isinstance(r, Frames) for f in r.frames]
    starts = [start for r in reports + later if isinstance(r, CpuFrames) for start in r.start_ms]
    assert [f.cpu_start_ms for f in frames] == starts[starts.index(frames[0].cpu_start_ms) :]
