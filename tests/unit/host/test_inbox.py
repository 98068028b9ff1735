"""What a page sends is checked and bounded, and a bad message is never fatal."""

import pytest

from pyengine.capture.model import AdapterInfo, PassInfo, RawFrame, StreamInfo
from pyengine.protocol import (
    CpuFrames,
    Frames,
    JobDone,
    Problem,
    ProblemCause,
    SourceStatus,
    StreamOpened,
    TimingState,
    encode_message,
)
from webapp.host.sources.page import inbox as inbox_module
from webapp.host.sources.page.inbox import Inbox

OPENED = encode_message(StreamOpened(StreamInfo("1", AdapterInfo(), context="page")))


def frames(name="main", stream="1"):
    return encode_message(
        Frames(stream, [RawFrame(0, (PassInfo(name, regions=(name,) * 99),), [1, 2])])
    )


def drained(inbox, kind):
    return [report for report in inbox.drain() if isinstance(report, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[" * 100_000,
        '{"kind": "Frames", "stream": "1", "frames": 7}',
        frames(stream="never opened"),
        encode_message(CpuFrames("1", [1.0], [])),
        encode_message(JobDone(1, None)),
        encode_message(Problem(ProblemCause.BAD_INPUT, "would end a recording")),
        OPENED.replace('"page"', '"engine"'),
    ],
    ids=range(8),
)
def test_a_bad_message_is_reported_and_the_next_one_is_taken(text):
    inbox = Inbox()
    for each in (OPENED, text, frames()):
        inbox.take("page", each)
    _hello, _opened, problem, taken, _status = inbox.drain()
    assert problem.cause is ProblemCause.INTERNAL and "left out" in problem.message
    assert taken.frames[0].passes[0].name == "main"


def test_a_flood_of_messages_is_bounded(monkeypatch):
    monkeypatch.setattr(inbox_module, "MAX_WAITING_CHARACTERS", 50_000)
    inbox = Inbox()
    for text in [OPENED, *[frames()] * 1000]:
        inbox.take("page", text)
    assert 20 < len(inbox.drain()) < 100
    inbox.take("page", frames())
    assert drained(inbox, Frames)


def test_long_texts_are_cut_even_if_the_probe_did_not_cut_them():
    inbox = Inbox()
    inbox.take("page", OPENED)
    inbox.take("page", frames("x" * 10_000))
    (info,) = drained(inbox, Frames)[0].frames[0].passes
    assert (len(info.name), len(info.regions), len(info.regions[0])) == (256, 16, 256)


def test_one_probe_cannot_write_into_the_stream_of_another():
    inbox = Inbox()
    for realm in ("page", "iframe"):
        inbox.take(realm, OPENED)
        inbox.take(realm, frames())
    assert [report.stream for report in drained(inbox, Frames)] == ["page-1", "page-2"]


def test_the_tab_is_timed_if_any_probe_is_and_paused_only_if_all_are():
    inbox = Inbox()
    inbox.held = True
    inbox.take("page", encode_message(SourceStatus(TimingState.UNSUPPORTED, paused=True)))
    inbox.take("worker", encode_message(SourceStatus(TimingState.ON)))
    assert inbox.status == SourceStatus(TimingState.ON)
    inbox.forget("worker")
    assert inbox.status == SourceStatus(TimingState.UNSUPPORTED, paused=True)
