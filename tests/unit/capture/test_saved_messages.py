"""The file that a page saves of itself opens as a capture, or is refused with the cause."""

import json

import pytest
from hypothesis import given

from pyengine import CaptureError, LostReason
from pyengine.analysis.opening import open_bytes
from pyengine.capture.file import MESSAGES_FORMAT, to_bytes
from pyengine.capture.model import AdapterInfo, PassInfo, RawFrame, StreamInfo
from pyengine.probe.saved import browser_name
from pyengine.protocol import Frames, StreamOpened, Submitted, encode_message
from tests.unit.capture.test_capture_file import damaged, use_fully

REPORTS = [
    StreamOpened(StreamInfo("1", AdapterInfo(), context="page")),
    Submitted("1", [(0, 1.0), (1, 17.0)]),
    Frames("1", [RawFrame(0, (PassInfo("main"),), [1000, 3000])]),
]
SAVED = {
    "format": MESSAGES_FORMAT,
    "version": 1,
    "conditions": {"target": "https://game.test/", "notes": ["It is full."]},
    "dropped_frames": 7,
    "messages": list(map(encode_message, REPORTS)),
}


def opened(**changes):
    return open_bytes(json.dumps(SAVED | changes).encode())


def test_frames_that_are_missing_are_counted_and_stay_so_when_it_is_saved_again():
    for recorder in (opened(), open_bytes(to_bytes(opened().capture()))):
        assert recorder.main.lost == {LostReason.DROPPED: 7, LostReason.ABANDONED: 1}
        assert [len(frame.raw.passes) for frame in recorder.main.frames] == [1, 0]
        assert recorder.conditions.notes == ("It is full.",)


def test_a_message_that_cannot_be_read_is_a_note_and_costs_no_other():
    recorder = opened(messages=["{", *SAVED["messages"]])
    assert recorder.frame_count == 2 and "left out" in recorder.conditions.notes[1]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"version": 2}, "version 2"),
        ({"dropped_frames": -1}, "damaged"),
        ({"messages": []}, "nothing was recorded. It is full"),
        ({"messages": SAVED["messages"][:1], "conditions": {}}, "submitted nothing between"),
    ],
)
def test_a_file_that_holds_no_recording_says_why(changes, said):
    with pytest.raises(CaptureError, match=said):
        opened(**changes)


@given(damaged(json.dumps(SAVED)))
def test_with_any_value_replaced_it_is_refused_or_usable(text):
    try:
        recorder = open_bytes(text.encode())
    except CaptureError as error:
        assert str(error).isprintable()
    else:
        use_fully(recorder)


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("Mozilla/5.0 (X11; Linux x86_64; rv:153.0) Gecko/20100101 Firefox/153.0", "Firefox 153"),
        ("(Linux; Android 10; K) Chrome/156.0.0.0 Mobile Safari/537.36", "Chrome 156 on Android"),
        ("(iPhone) Version/26.0 Mobile/15E148 Safari/604", "Safari 26.0 on iPhone"),
        ("(Windows NT 10.0) Chrome/156.0.0.0 Safari/537.36 Edg/156.0.0.0", "Edge 156"),
        ("Deno/2.5", "Deno/2.5"),
    ],
)
def test_a_user_agent_is_shortened_to_its_browser(agent, name):
    assert browser_name(agent) == name
