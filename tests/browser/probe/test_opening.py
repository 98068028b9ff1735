"""Local targets, the user's steps and waits, and the ways in which a page fails."""

import socket
import time

import pytest
from playwright.sync_api import Error as PlaywrightError

from gpulens._browser.tab import new_tab
from gpulens._cli.app import run
from gpulens._errors import Error, InputError, QuietError
from pyengine.capture.file import read_capture
from tests.browser.probe.driver import PAGES, names


def wait_for_failure(page, kind=Error):
    with pytest.raises(kind) as failure:
        page.until(lambda: False)
    assert not isinstance(failure.value, InputError)
    return str(failure.value)


@pytest.fixture
def hurry(monkeypatch):
    """Gives the function that starts a timeout of 2 s, once a page has loaded at its own pace."""

    def start_timeout(page):
        page.page.wait_for_load_state()
        monkeypatch.setattr(page.source, "_timeout_s", 2)
        monkeypatch.setattr(page.source, "_waiting_since_s", time.monotonic())
        return page

    return start_timeout


def test_steps_and_waits_come_before_the_first_frame(watch, tmp_path):
    steps = tmp_path / "steps.py"
    steps.write_text("def steps(page):\n    page.get_by_text('Start').click()\n")
    page = watch(
        PAGES / "index.html?loops.onClick",
        steps=steps,
        viewport=(400, 300),
        wait_for_selector="#playing",
        wait_for_expression="game.ready",
    )
    assert {name for frame in page.frames(3) for name in names(frame)} == {"game 400x300 visit 1"}


def test_a_profile_keeps_a_local_pages_storage_from_one_recording_to_the_next(
    tmp_path, monkeypatch
):
    # A test in the other process may be using the usual port.
    monkeypatch.setattr("gpulens._sources.page.location._PROFILE_PORT", 27_615)
    steps = tmp_path / "steps.py"
    steps.write_text("def steps(page):\n    page.click('button')\n")
    for visit in (1, 2):
        output = tmp_path / f"{visit}.gpulens"
        options = ["--steps", steps, "--profile", tmp_path / "profile", "--viewport", "500x400"]
        options += ["--wait-for-expression", "game.ready", "--frames", 2, "-o", output]
        assert run(["record", f"{PAGES}?loops.onClick", *map(str, options)]) == 0
        streams = read_capture(output).streams
        recorded = {info.name for s in streams for frame in s.frames for info in frame.passes}
        assert recorded == {f"game 500x400 visit {visit}"}


@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [
        ("def steps(:", InputError, "SyntaxError"),
        ("x = 1", InputError, "should define"),
        ("def steps(page):\n    1 / 0", InputError, "line 2: ZeroDivisionError"),
        ("def steps(page):\n    page.click('#none', timeout=50)", Error, "line 2: Timeout"),
    ],
)
def test_a_fault_in_the_steps_names_its_place(watch, tmp_path, code, kind, words):
    (tmp_path / "steps.py").write_text(code)
    with pytest.raises(Error, match=words) as failure:
        watch(steps=tmp_path / "steps.py")
    assert type(failure.value) is kind


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"wait_for_selector": "#none"}, Error, "Waited 2 s for the selector '#none'"),
        ({"wait_for_expression": "none.ready"}, Error, "Waited 2 s for the expression"),
        ({"wait_for_expression": "1 +"}, InputError, "SyntaxError"),
        ({"root": PAGES / "nested"}, InputError, "is outside"),
    ],
)
def test_a_wait_or_a_root_that_cannot_work_says_so(watch, options, kind, words):
    with pytest.raises(Error, match=words) as failure:
        watch(PAGES, timeout_s=2, **options)
    assert type(failure.value) is kind


def test_a_server_that_refuses_is_silent_or_has_no_such_page_is_named(watch):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{own.getsockname()[1]}/"
        with pytest.raises(Error, match=r"Cannot reach .*ERR_CONNECTION_REFUSED"):
            watch(url)
        own.listen()
        with pytest.raises(Error, match="no answer in 1 s"):
            watch(url, timeout_s=1)
    with pytest.raises(Error, match="HTTP 404"):
        watch("missing.html")


def test_a_tab_closes_even_as_its_error_page_arrives(browser):
    tabs = len(browser.context.pages)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        for delay_ms in range(0, 40, 4):
            with new_tab(browser.context) as page:
                with pytest.raises(PlaywrightError):
                    page.goto(f"http://127.0.0.1:{own.getsockname()[1]}/")
                time.sleep(delay_ms / 1000)
    assert len(browser.context.pages) == tabs


def test_a_page_that_reaches_out_of_its_folder_is_told_about_root(watch, hurry, apps):
    message = wait_for_failure(hurry(watch(apps / "three")))
    assert "did not use WebGPU" in message
    assert "HTTP 404" in message and "`root`" in message


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("delete Navigator.prototype.gpu", "navigator.gpu is missing"),
        ("GPU.prototype.requestAdapter = async () => null", "no WebGPU adapter"),
        ("", "made a WebGPU device, but submitted nothing in 2 s"),
    ],
)
def test_a_page_that_never_submits_ends_with_the_cause(watch, hurry, script, words):
    page = watch()
    page.page.add_init_script(script)
    page.page.goto(f"{page.page.url}?loops.idle")
    if not script:
        page.page.wait_for_function("window.kit")
    assert words in wait_for_failure(hurry(page))


def test_a_page_that_hangs_ends_and_its_frames_are_kept(watch, hurry):
    page = watch("?loops.animated")
    page.frames(3)
    page.page.evaluate("setTimeout(() => { for (;;); }, 50)")
    assert "stopped submitting" in wait_for_failure(hurry(page), QuietError)


def test_a_crash_ends_record_with_status_3_and_the_frames_so_far(tmp_path, capsys):
    output = tmp_path / "crash.gpulens"
    steps = PAGES.parent / "crash_steps.py"
    options = ["--steps", str(steps), "--seconds", "60", "-o", str(output)]
    assert run(["record", f"{PAGES}?loops.timed", *options]) == 3
    assert "The page crashed" in capsys.readouterr().err
    assert read_capture(output).streams[0].frames
