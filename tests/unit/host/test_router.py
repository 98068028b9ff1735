"""The router between a scripted browser and a client that stands in for Playwright."""

import json
import queue

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from gpulens._browser.devtools import ENDED
from gpulens._browser.router import Router
from gpulens._browser.starts import START, StartGate

WAIT_S = 10


def attached(session, *, parent=None, waiting=True):
    params = {
        "sessionId": session,
        "targetInfo": {"targetId": "T", "type": "worker"},
        "waitingForDebugger": waiting,
    }
    return {"method": "Target.attachedToTarget", "sessionId": parent, "params": params}


class Gate:
    def __init__(self):
        self.started = []
        self._behind = []
        self._gate = StartGate(
            lambda call: self.started.append(call["sessionId"]), self._behind.append
        )
        self.observe = self._gate.observe

    def start(self, session, *, caught_up=True):
        self._gate.start({"sessionId": session, "method": START})
        while caught_up and self._behind:
            self._behind.pop(0)()


def test_a_target_waits_for_a_session_whose_news_was_still_on_its_way():
    gate = Gate()
    gate.observe(attached("playwright"), own=False)
    gate.start("playwright", caught_up=False)
    gate.observe(attached("probe"), own=True)
    gate.start("playwright")
    assert gate.started == []
    gate.start("probe")
    assert set(gate.started) == {"playwright", "probe"}


def test_a_session_that_the_browser_does_not_wait_for_holds_each_start_and_sends_nothing():
    gate = Gate()
    gate.observe(attached("playwright"), own=False)
    gate.observe(attached("probe", waiting=False), own=True)
    for starts in (1, 2):
        gate.start("playwright")
        assert len(gate.started) == starts - 1
        gate.start("probe")
        assert gate.started == ["playwright"] * starts
        for session in ("playwright", "probe"):
            restarted = {"method": "Inspector.targetReloadedAfterCrash", "sessionId": session}
            gate.observe(restarted, own=session == "probe")


def test_a_target_starts_when_the_session_above_the_one_that_holds_it_leaves():
    gate = Gate()
    gate.observe(attached("playwright"), own=False)
    gate.observe(attached("probe", parent="tab"), own=True)
    gate.start("playwright")
    gate.observe({"method": "Target.detachedFromTarget", "params": {"sessionId": "tab"}}, own=True)
    assert gate.started == ["playwright"]


class ScriptedBrowser:
    def __init__(self):
        self._says, self._hears = queue.SimpleQueue(), queue.SimpleQueue()
        self.router = Router(iter(self._says.get, None), self._hears.put)
        self.answer()

    def hear(self):
        return json.loads(self._hears.get(timeout=WAIT_S))

    def say(self, **message):
        self._says.put(json.dumps(message))

    def answer(self, **result):
        self.say(id=self.hear()["id"], result=result)

    def end(self):
        self._says.put(None)


def test_each_side_hears_only_its_own_messages_and_both_hear_of_the_browsers_end():
    browser, events = ScriptedBrowser(), queue.SimpleQueue()
    browser.router.open_channel(
        lambda _channel, method, _params: events.put(method),
        lambda channel: channel.send("Never.answered", events.put),
    )
    browser.answer(sessionId="own")
    assert browser.hear()["sessionId"] == "own"
    with browser.router.endpoint() as url, connect(url, proxy=None) as playwright:
        playwright.send('{"id": 1, "method": "Browser.getVersion"}')
        call = browser.hear()
        browser.say(method="For.probe", sessionId="own")
        browser.say(id=call["id"], result={})
        assert json.loads(playwright.recv(WAIT_S)) == {"id": 1, "result": {}}
        browser.end()
        with pytest.raises(ConnectionClosed):
            playwright.recv(WAIT_S)
    assert [events.get(timeout=WAIT_S) for _ in range(3)] == ["For.probe", {}, ENDED]


def test_the_endpoint_takes_one_client_and_only_by_its_secret_path():
    browser = ScriptedBrowser()
    with browser.router.endpoint() as url:
        assert url.startswith("ws://127.0.0.1:")
        with pytest.raises(InvalidStatus):
            connect(url[:-1], proxy=None)
        with connect(url, proxy=None) as playwright:
            playwright.send('{"id": 1, "method": "Browser.getVersion"}')
            browser.hear()
            with pytest.raises(InvalidStatus):
                connect(url, proxy=None)
    browser.end()
