"""The probe is in each kind of context before its first line, and changes nothing on the way."""

import contextlib
import threading

import pytest

from gpulens._browser.launch import BrowserOptions, open_browser
from gpulens._site.server import serve_folder
from gpulens._sources.page import PageOptions, injector, open_page
from pyengine.protocol import CpuFrames, SetPaused
from tests.browser.probe.driver import PAGES, PATIENCE_S, Watched, names


@pytest.fixture
def slow_host(browser, monkeypatch):
    """Playwright is ready for each new target long before the probe is, so luck cannot help."""

    def late(function):
        def locked(*arguments):
            with browser.router.lock:
                function(*arguments)

        return lambda *arguments: threading.Timer(0.15, locked, arguments).start()

    monkeypatch.setattr(injector.Injector, "_on_attached", late(injector.Injector._on_attached))
    monkeypatch.setattr(injector, "stop_at_first_line", late(injector.stop_at_first_line))


def timed(page, count):
    """Each stream's pass, once `count` have a frame. None may have missed its first."""

    def streams():
        return [s for s in page.recorder.streams if any(frame.complete for frame in s.frames)]

    page.until(lambda: len(streams()) >= count)
    assert {stream.frames[0].raw.number for stream in streams()} == {0}
    return sorted(names(stream.frames[0])[0] for stream in streams())


def submitted(page):
    """Frames so far, for each stream that has any."""
    counts = {}
    for report in page.all_of(CpuFrames):
        counts[report.stream] = counts.get(report.stream, 0) + len(report.start_ms)
    return counts


def hold(page):
    page.source.send(SetPaused(True))
    page.until(lambda: page.status.paused)

    # A context that submits on a slow timer is stopped only once it has submitted again.
    def is_still():
        before = submitted(page)
        page.page.wait_for_timeout(400)
        page.pump(0)
        return submitted(page) == before

    page.until(is_still)
    return submitted(page)


def release(page, before):
    page.source.send(SetPaused(False))
    page.until(lambda: all(submitted(page)[name] > count for name, count in before.items()))


@contextlib.contextmanager
def watching(browser, url):
    with open_page(browser, url, PageOptions(timeout_s=PATIENCE_S), timing=True) as source:
        yield Watched(source)


@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        ("dedicated", ["classic", "module", "blob", "blob module", "data", "in worker"]),
        ("shared", ["shared", "shared module", "shared blob"]),
        ("frames", ["same site", "other site", "srcdoc", "blob", "sandboxed", "sandboxed srcdoc"]),
        ("popups", ["opener", "noopener", "other site", "link", "written", "of a pop-up"]),
    ],
)
def test_a_context_has_the_probe_before_its_first_line(slow_host, watch, scenario, expected):
    page = watch(f"?reach.{scenario}")
    assert timed(page, len(expected)) == sorted(expected)
    assert page.errors == []
    assert page.problems == []


def test_each_of_several_popups_has_the_probe_when_open_returns(slow_host, watch):
    assert watch().run("reach.popupsInARow") == [True] * 4


def test_a_popup_without_an_opener_has_the_probe_before_an_inline_script(slow_host, watch):
    assert watch().run("reach.popupsWithoutOpener") == [True] * 2


def test_a_service_worker_is_timed_again_after_it_was_stopped(slow_host, watch):
    page = watch("reach/installs.html", wait_for_expression="window.installed")
    page.until(lambda: page.recorder.frame_count)
    devtools = page.page.context.new_cdp_session(page.page)
    devtools.send("ServiceWorker.enable")
    for starts in (2, 3):
        devtools.send("ServiceWorker.stopAllWorkers")
        page.page.reload()
        page.until(
            lambda starts=starts: sum(bool(s.frames) for s in page.recorder.streams) == starts
        )
    assert [names(stream.frames[0]) for stream in page.recorder.streams] == [["service"]] * 3


@pytest.mark.parametrize("_repeat", range(3))
def test_a_worker_is_timed_after_a_service_worker_has_isolated_its_page(watch, _repeat):
    assert timed(watch("reach/isolated.html"), 1) == ["isolated"]


def test_a_thread_started_from_its_blob_workers_own_url_runs(watch):
    assert timed(watch("?reach.threadFromItsOwnUrl"), 1) == ["thread"]


def test_a_default_trusted_types_policy_sees_only_the_pages_own_url(watch):
    assert timed(watch("reach/trusted-types.html"), 1) == ["trusted"]


def test_a_worker_keeps_its_url_and_its_constructor(watch):
    assert watch().run("reach.whatAWorkerSees") == [True, "function Worker() { [native code] }"]


def test_a_worker_fetches_from_another_port_of_this_machine(watch):
    with serve_folder(PAGES, isolated=False) as other:
        assert watch().run("reach.fetchInWorker", f"{other}nested/label.txt") == "fetched"


def test_a_popup_that_stops_with_its_openers_thread_counts_as_held(watch):
    page = watch("?reach.withPopup")
    assert timed(page, 2) == ["opener", "pop-up"]
    release(page, hold(page))
    release(page, hold(page))


def check_that_each_has_its_own_family(a, b):
    a.run("reach.family", "a")
    assert timed(a, 3) == ["a pop-up", "a service", "a shared"]
    before = hold(a)
    b.run("reach.family", "b")
    assert timed(b, 3) == ["b pop-up", "b service", "b shared"]
    a.pump(0.3)
    assert submitted(a) == before
    release(a, before)
    assert len(a.recorder.streams) == len(b.recorder.streams) == 3


def test_two_pages_of_one_origin_each_get_and_hold_their_own_popups_and_workers(watch):
    check_that_each_has_its_own_family(watch(), watch())


def test_a_kept_profile_has_its_service_worker_timed_and_its_pages_told_apart(tmp_path, pages_url):
    options = BrowserOptions(software=True, profile=tmp_path)
    installs = f"{pages_url}reach/installs.html"
    with open_browser(options) as browser, watching(browser, installs) as page:
        page.page.wait_for_function("window.installed")
        assert page.page.evaluate("[innerWidth, innerHeight]") == [1280, 720]
    with open_browser(options) as browser:
        with watching(browser, installs) as page:
            assert timed(page, 1) == ["service"]
            assert page.page.evaluate("navigator.serviceWorker.controller !== null")
        with (
            serve_folder(PAGES, isolated=False) as first,
            serve_folder(PAGES, isolated=False) as second,
            watching(browser, first) as a,
            watching(browser, second) as b,
        ):
            check_that_each_has_its_own_family(a, b)
