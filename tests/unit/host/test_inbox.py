"""What a page sends is checked and bounded, and a bad message is never fatal."""

import pytest

from pyengine.analysis.recorder import CUT_SHORT, Recorder
from pyengine.capture.model import AdapterInfo, LostReason, PassInfo, RawFrame, StreamInfo
from pyengine.probe import inbox as inbox_module
from pyengine.probe import owed
from pyengine.probe.inbox import Inbox
from pyengine.protocol import (
    CpuFrames,
    DraftFrames,
    Ending,
    Flushed,
    Frames,
    JobDone,
    Problem,
    ProblemCause,
    SourceStatus,
    StreamOpened,
    Submitted,
    TimingState,
    encode_message,
)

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


def announced(*numbers):
    return encode_message(Submitted("1", [(number, 10.0 * number) for number in numbers]))


def timed(kind, number, name):
    frame = RawFrame(number, (PassInfo(name),), [1, 2], cpu_encode_ms=1)
    return encode_message(kind("1", [frame]))


def outcomes(inbox):
    return [
        (frame.number, frame.lost or frame.passes[0].name)
        for report in drained(inbox, Frames)
        for frame in report.frames
    ]


def test_a_probe_that_vanishes_leaves_its_drafts_and_a_lost_frame_for_each_other():
    inbox = Inbox()
    drafts = [timed(DraftFrames, number, "draft") for number in (0, 1)]
    for text in (OPENED, announced(0, 1, 2), *drafts, timed(Frames, 0, "final")):
        inbox.take("worker", text)
    assert outcomes(inbox) == [(0, "final")]
    inbox.forget("worker")
    assert outcomes(inbox) == [(1, "draft"), (2, LostReason.ABANDONED)]
    inbox.take("worker", timed(Frames, 2, "too late"))
    assert drained(inbox, Frames | Problem) == []


@pytest.mark.parametrize(
    ("last_words", "cut"),
    [
        (announced(1), True),
        (encode_message(Ending()), False),
        (encode_message(Submitted("1", [], [["closed"]])), False),
    ],
)
def test_a_probe_that_vanishes_with_no_warning_cuts_its_stream(last_words, cut):
    inbox, recorder = Inbox(), Recorder()
    for text in (OPENED, announced(0), last_words):
        inbox.take("worker", text)
    inbox.forget("worker")
    for report in inbox.drain():
        recorder.feed(report)
    assert recorder.capture().conditions.notes == ((CUT_SHORT,) if cut else ())


def test_a_flush_waits_for_the_frames_before_its_answer_and_for_no_later_one():
    inbox = Inbox()
    inbox.take("page", OPENED)
    inbox.note_flush()
    inbox.take("page", announced(0, 1))
    assert inbox.unflushed == {"page"}
    for text in (encode_message(Flushed()), announced(2)):
        inbox.take("page", text)
    assert not inbox.unflushed
    assert sorted(number for _, number in inbox.flushed_frames) == [0, 1]


def test_a_frame_that_was_written_off_is_not_counted_again_when_it_comes():
    inbox = Inbox()
    for text in (OPENED, announced(0)):
        inbox.take("page", text)
    inbox.write_off(inbox.owed.keys())
    for text in (announced(1), timed(Frames, 0, "late"), timed(Frames, 1, "next")):
        inbox.take("page", text)
    assert outcomes(inbox) == [(0, LostReason.ABANDONED), (1, "next")]


def test_announcements_that_are_never_kept_are_bounded(monkeypatch):
    monkeypatch.setattr(owed, "MAX_OWED", 100)
    inbox = Inbox()
    for text in (OPENED, announced(*range(1000))):
        inbox.take("page", text)
    assert "far more frames" in drained(inbox, Problem)[0].message
    assert len(inbox.owed.keys()) == 100
