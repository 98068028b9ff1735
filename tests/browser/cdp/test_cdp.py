"""`--cdp`, against a browser that the test has started as a user would."""

import gzip
import json
import signal

import pytest

import gpulens
from gpulens._browser.running import RunningBrowser, connect_browser
from gpulens._cli.app import run
from gpulens._site.server import serve_folder
from gpulens._sources.page import PageOptions, open_page
from pyengine import load_capture
from pyengine.protocol import SetPaused
from tests.browser.cdp.users_browser import HOOKS, PATIENCE_S, start_users_browser, until
from tests.browser.probe.driver import PAGES, Watched, names
from tests.secret_addresses import SECRET, SECRET_PAGES

SIZE = "[innerWidth, innerHeight]"
RELOAD = PageOptions(reload=True)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with start_users_browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def users(started):
    before = started.targets()
    yield started
    for tab in started.targets().keys() - before.keys():
        started.ask("Target.closeTarget", targetId=tab)
    until(lambda: started.targets().keys() == before.keys())


@pytest.fixture
def record(users, tmp_path):
    def run_record(target, *more, cdp=None):
        output = tmp_path / "tab.gpulens"
        given = [target, "--frames", "5", "-o", output, "--timeout", PATIENCE_S, *more]
        status = run(["record", *map(str, given), "--cdp", cdp or str(users.port)])
        return status or load_capture(output)

    return run_record


def test_cpu_samples_a_page_in_the_users_browser(users):
    result = gpulens.cpu(PAGES.parents[1] / "lanes" / "shares", 20, cdp=str(users.port))
    assert ("large", 3) in [(each.name, each.line) for each in result.functions]
    assert result.browser_ms > 0 and result.untold == []


def test_a_tab_behind_another_is_recorded_as_it_is_and_the_other_is_left_alone(
    users, url, record, capsys
):
    tab = users.open(f"{url}?loops.animated")
    other = users.open(f"{url}?loops.timed")
    until(lambda: users.evaluate(tab, "document.hidden"))
    users.evaluate(other, "window.untouched = true")

    capture = record(f"{url}?loops.animated", "--reload")

    assert capture.main.names == ["animated"] and len(capture.main.total_ms) == 5
    assert capture.conditions.browser.endswith(
        users.ask("Browser.getVersion")["product"].partition("/")[2]
    )
    size = [capture.conditions.width, capture.conditions.height]
    assert size == users.evaluate(tab, SIZE) and size[0] == 900
    assert f"Reloading the tab {url}?loops.animated" in capsys.readouterr().err
    assert users.goes_on_unhooked(tab)
    assert users.evaluate(other, "window.untouched") and users.evaluate(other, HOOKS) == []
    users.evaluate(tab, "window.old = true; location.reload()")
    until(lambda: users.evaluate(tab, "!window.old && window.drawn > 0"))
    assert users.evaluate(tab, "Symbol.for('gpulens.probe') in window") is False


def test_a_tab_with_unsaved_work_is_left_alone_and_a_new_tab_is_measured_and_closed(
    users, url, record, capsys, tmp_path
):
    tab = users.open(f"{url}?loops.animated")
    users.evaluate(tab, "window.draft = 'unsaved'")
    before = users.targets().keys()
    # The new tab warns of unsaved changes too, which must not keep it open.
    steps = tmp_path / "steps.py"
    steps.write_text("def steps(page):\n    page.evaluate('void (onbeforeunload = () => true)')\n")

    capture = record(url, "--steps", steps)

    assert capture.main.names == ["animated"] and len(capture.main.total_ms) == 5
    assert f"Opening {url} in a new tab" in capsys.readouterr().err
    assert users.targets().keys() == before
    assert users.evaluate(tab, "window.draft") == "unsaved" and users.evaluate(tab, HOOKS) == []


def test_the_new_tab_for_a_private_window_has_that_windows_cookies(users, url):
    context = users.ask("Target.createBrowserContext")
    tab = users.ask("Target.createTarget", url=f"{url}?loops.animated", **context)["targetId"]
    until(lambda: users.evaluate(tab, "window.drawn > 0 && (document.cookie = 'user=private')"))
    with (
        connect_browser(f"http://127.0.0.1:{users.port}", PATIENCE_S) as browser,
        open_page(browser, url) as source,
    ):
        assert source.page.evaluate("document.cookie") == "user=private"


def test_a_browser_that_opens_no_tabs_is_not_reloaded_unasked(
    users, url, record, capsys, monkeypatch
):
    # As in Electron, where the call fails.
    monkeypatch.setattr(RunningBrowser, "_create_tab", lambda *_self, **_where: None)
    tab = users.open(f"{url}?loops.animated")
    users.evaluate(tab, "window.draft = 'unsaved'")
    assert record(url) == 2
    assert "give --reload" in capsys.readouterr().err
    assert users.evaluate(tab, "window.draft") == "unsaved"


def test_a_tabs_access_token_is_in_no_file_and_no_message(users, record, capsys, tmp_path):
    steps = tmp_path / "steps.py"
    steps.write_text("def steps(page):\n    page.wait_for_function('window.all', timeout=60000)\n")
    with serve_folder(SECRET_PAGES, isolated=False) as url:
        users.open(f"{url}?level=2&access_token={SECRET}#{SECRET}")
        assert record(f"{url}mistyped") == 2
        waits = ["--steps", steps, "--wait-for-selector", "#never", "--timeout", 5]
        assert record(f"{url}?level=2", *waits) == 3
        assert record(f"{url}?level=2", "--steps", steps, "--frames", 60).main
        assert run(["draws", url, "--cdp", str(users.port), "--seconds", "0.2", "--json"]) == 0
    capture = tmp_path / "tab.gpulens"
    for name in ("report.html", "trace.json"):
        assert run(["export", str(capture), "-o", str(tmp_path / name)]) == 0
        assert SECRET not in (tmp_path / name).read_text(encoding="utf-8")
    saved, said = gzip.decompress(capture.read_bytes()).decode(), "".join(capsys.readouterr())
    assert SECRET not in saved and SECRET not in said
    assert (
        f'"{url}?level=2"' in saved and f'"{url}draw.js?level=2"' in saved and "draw.js:" in saved
    )
    assert f"first error: Cannot parse {url}?level=2." in said


def test_no_other_tab_is_attached_while_workers_are_timed(users, url):
    ready = "document.readyState === 'complete' && location.search !== ''"
    tab = users.open(f"{url}?loops.animated")
    # Its workers start at the reload. One that was starting before it would be one more stream.
    users.evaluate(tab, "history.replaceState(null, '', '?reach.dedicated')")
    until(lambda: users.targets()[tab]["url"].endswith("?reach.dedicated"))
    users.open(f"{url}?loops.idle", ready)
    with (
        connect_browser(f"http://127.0.0.1:{users.port}", PATIENCE_S) as browser,
        open_page(browser, f"{url}?reach.dedicated", RELOAD, timing=True) as source,
    ):
        page = Watched(source)
        page.until(lambda: sum(bool(each.frames) for each in page.recorder.streams) == 6)
        assert [name for name, each in users.targets().items() if each["attached"]] == [tab]
    assert not any("late" in names(each.frames[0])[0] for each in page.recorder.streams)
    assert users.targets("worker")
    until(lambda: all(users.evaluate(worker, HOOKS) == [] for worker in users.targets("worker")))


def test_a_replay_leaves_the_page_running_and_at_its_own_size(users, url, capsys):
    tab = users.open(f"{url}?loops.animated")
    size = users.evaluate(tab, SIZE)
    socket = f"ws://localhost:{users.port}/devtools/page/{tab}"
    given = ["--cdp", socket, "--reload", "--viewport", "500x400", "--seconds", "0.2", "--json"]
    assert run(["draws", url, *given]) == 0
    assert json.loads(capsys.readouterr().out)["verified"] is True
    assert users.goes_on_unhooked(tab)
    until(lambda: users.evaluate(tab, SIZE) == size)


def test_a_local_page_gets_a_tab_that_is_closed_again(users, record):
    before = users.targets().keys()
    capture = record(f"{PAGES}?loops.animated", "--viewport", "500x400")
    assert (capture.conditions.width, capture.conditions.height) == (500, 400)
    until(lambda: users.targets().keys() == before)


def test_nothing_is_reloaded_if_no_tab_or_several_match_or_the_page_has_unsaved_work(
    users, url, record, capsys
):
    tabs = [users.open(f"{url}?loops.{name}") for name in ("timed", "animated")]
    for tab in tabs:
        users.evaluate(tab, "window.kept = onbeforeunload = () => true", userGesture=True)
    for target, complaint in ((url, "2 tabs match"), (f"{url}elsewhere", "No tab shows")):
        assert record(target, "--reload") == 2
        said = capsys.readouterr().err
        assert complaint in said and f"{url} (2 tabs)" in said and "loops" not in said
    assert record(f"{url}?loops.animated", "--reload") == 3
    assert "unsaved changes" in capsys.readouterr().err
    assert all(users.evaluate(tab, "'kept' in window") for tab in tabs)
    assert users.goes_on_unhooked(tabs[1])


def test_a_pages_server_given_for_the_browser_is_named_as_the_mistake(url, record, capsys):
    assert record(url, cdp=url) == 2
    assert "is not a browser's debugging port" in capsys.readouterr().err


def test_a_page_that_is_stopped_in_the_debugger_goes_on_after_an_error(users, url):
    tab = users.open(f"{url}?loops.timed")
    with (
        pytest.raises(ZeroDivisionError),
        connect_browser(f"http://127.0.0.1:{users.port}", PATIENCE_S) as browser,
        open_page(browser, url, RELOAD, timing=True) as source,
    ):
        page = Watched(source)
        page.frames(1)
        source.send(SetPaused(True))
        page.until(lambda: page.status.paused)
        raise ZeroDivisionError
    until(lambda: users.evaluate(tab, HOOKS) == [])
    assert users.goes_on_unhooked(tab)


def test_a_frozen_page_goes_on_by_itself_when_gpu_lens_is_killed(users, url, start_gpulens):
    tab = users.open(f"{url}?loops.animated")
    process = start_gpulens("draws", url, "--cdp", users.port, "--reload", "--seconds", 600)
    until(lambda: users.evaluate(tab, HOOKS) and users.evaluate(tab, "window.drawn"))
    process.send_signal(signal.SIGSTOP)
    hold = json.dumps(json.dumps({"kind": "Replay", "action": "hold"}))
    users.evaluate(tab, f"window[Symbol.for('gpulens.probe')]({hold})")
    process.kill()
    until(lambda: users.evaluate(tab, HOOKS) == [])
    assert users.goes_on_unhooked(tab)
