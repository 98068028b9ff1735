"""A source says what it can do, and its watchers go by that."""

from types import SimpleNamespace

import pytest

from gpulens._tasks.relay import Relay
from pyengine.capture.codec import DecodeError
from pyengine.capture.model import AdapterInfo, StreamInfo
from pyengine.engine import service
from pyengine.probe import inbox
from pyengine.protocol import (
    Capability,
    Hello,
    SourceStatus,
    StreamOpened,
    TimingState,
    decode_report,
    encode_message,
)
from webapp.dashboard.state.dashboard import DashboardState

RUNNING = SourceStatus(TimingState.ON)


def told(*reports):
    posted = []
    state = DashboardState(lambda _kind, text: posted.append(text), browser="test")
    for report in reports:
        state.receive(decode_report(encode_message(report)))
    return state, posted


def test_page_says_hello_first_and_its_probes_cannot_say_it_again():
    page = inbox.Inbox()
    page.take("probe", encode_message(service.HELLO))
    hello, problem, _status = page.drain()
    assert hello == inbox.HELLO
    assert "sends no such Hello" in problem.message


def test_hello_of_another_protocol_version_is_refused():
    with pytest.raises(DecodeError, match="speaks protocol 99"):
        decode_report('{"kind": "Hello", "capabilities": [], "version": 99}')


def test_replay_is_offered_to_any_source_that_declares_it():
    assert "does not offer replay" in told(Hello(()), RUNNING)[0].replay_refusal
    assert told(Hello((Capability.REPLAY,)), RUNNING)[0].replay_refusal is None


@pytest.mark.parametrize(("hello", "pauses"), [(service.HELLO, True), (inbox.HELLO, False)])
def test_opening_a_frame_pauses_only_a_source_that_steps(hello, pauses):
    state, posted = told(hello, RUNNING)
    state.shown.inspect(3)
    assert any("SetPaused" in text for text in posted) is pauses


def test_reloaded_dashboard_hears_the_hello_again_before_anything_else():
    first = [inbox.HELLO, StreamOpened(StreamInfo("a", AdapterInfo())), RUNNING]
    polls, heard, handlers = [first, []], [], {}
    window = SimpleNamespace(
        on=handlers.__setitem__,
        wait_for_function=lambda *_, **__: None,
        evaluate=lambda _script, texts: heard.append(list(map(decode_report, texts))) or [],
    )
    page = SimpleNamespace(poll=lambda _: polls.pop(0), collectors=SimpleNamespace(idle=False))
    relay = Relay(page, window)
    relay.step()
    handlers["domcontentloaded"](window)
    relay.step()
    assert heard == [first, first]
