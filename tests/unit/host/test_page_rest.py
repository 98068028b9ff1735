"""When a page counts as finished, on a clock and a browser of the test's own."""

from types import SimpleNamespace

import pytest

from gpulens._sources.page import idle


class Tab:
    def __init__(self, monkeypatch):
        self.now_s, self.cpu_s, self.handlers = 100.0, 0.0, {}
        monkeypatch.setattr(idle, "time", SimpleNamespace(monotonic=lambda: self.now_s))
        session = SimpleNamespace(
            send=lambda _: {"processInfo": [{"cpuTime": self.cpu_s}]}, detach=lambda: None
        )
        browser = SimpleNamespace(new_browser_cdp_session=lambda: session)
        page = SimpleNamespace(
            on=self.handlers.setdefault, context=SimpleNamespace(browser=browser)
        )
        self.detector = idle.IdleDetector(page)

    def rests_within(self, seconds, load=0.02, last_submit_s=100):
        for _ in range(10 * seconds):
            self.now_s += 0.1
            self.cpu_s += 0.1 * load
            if self.detector.is_idle(last_submit_s):
                return True
        return False


class Request:
    def __init__(self, resource_type):
        self.resource_type = resource_type


@pytest.fixture
def tab(monkeypatch):
    return Tab(monkeypatch)


def test_page_that_has_not_begun_has_not_finished(tab):
    assert not tab.rests_within(60, last_submit_s=None)


def test_page_that_compiles_has_finished_only_some_seconds_after_that(tab):
    assert not tab.rests_within(60, load=0.9)
    assert not tab.rests_within(2)
    assert tab.rests_within(3)


def test_download_is_waited_for_and_a_development_servers_stream_is_not(tab):
    weights = Request("fetch")
    tab.handlers["request"](Request("eventsource"))
    tab.handlers["request"](weights)
    assert not tab.rests_within(60)
    tab.handlers["requestfinished"](weights)
    assert not tab.rests_within(2)
    assert tab.rests_within(3)
