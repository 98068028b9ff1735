"""The end of a scene's recording, on a scripted engine."""

import pytest
from playwright.sync_api import Error as PlaywrightError

from gpulens._errors import Error
from gpulens._sources.scene import source as scene_source
from pyengine.capture.model import AdapterInfo, LostReason, RawFrame, StreamInfo
from pyengine.protocol import (
    CpuFrames,
    Flush,
    Frames,
    SetPaused,
    SetTiming,
    SourceStatus,
    StreamOpened,
    TimingState,
    decode_command,
    encode_message,
)

ABANDONED = RawFrame(7, (), [], 100, lost=LostReason.ABANDONED)


class StuckEngine:
    """Its last frame never comes back."""

    def __init__(self):
        self.waiting = [SourceStatus(TimingState.ON), CpuFrames("s", [100], [1])]

    def evaluate(self, script, argument):
        if "drain" in script:
            texts, self.waiting = list(map(encode_message, self.waiting)), []
            return texts
        self.waiting += {
            SetPaused(True): [SourceStatus(TimingState.ON, paused=True)],
            SetTiming(False): [SourceStatus(TimingState.OFF), Frames("s", [ABANDONED])],
        }[decode_command(argument)]
        return None


def test_frame_that_does_not_finish_in_time_is_counted_as_lost(monkeypatch):
    monkeypatch.setattr(scene_source, "_FLUSH_S", 0.05)
    source = scene_source.SceneSource(StuckEngine())
    source.poll(0)
    source.send(Flush())
    (frame,) = source.poll(0)[-1].frames
    assert (frame.number, frame.lost) == (7, LostReason.ABANDONED)


class KilledBrowser:
    def __init__(self, *reports):
        self.reports = reports

    def evaluate(self, script, argument):
        reports, self.reports = self.reports, ()
        if not reports:
            raise PlaywrightError("Target closed")
        return list(map(encode_message, reports))


def test_frames_in_flight_when_the_browser_is_killed_are_counted_as_lost():
    browser = KilledBrowser(
        StreamOpened(StreamInfo("s", AdapterInfo())),
        CpuFrames("s", [50], [1]),
        SourceStatus(TimingState.ON),
        CpuFrames("s", [100, 116, 133], [1, 1, 1]),
        Frames("s", [RawFrame(7, (), [], 100)]),
    )
    source = scene_source.SceneSource(browser)
    source.poll(0)
    (lost,) = source.poll(0)
    assert [(frame.number, frame.cpu_start_ms, frame.lost) for frame in lost.frames] == [
        (8, 116, LostReason.ABANDONED),
        (9, 133, LostReason.ABANDONED),
    ]
    with pytest.raises(Error, match="crashed or was closed"):
        source.poll(0)
