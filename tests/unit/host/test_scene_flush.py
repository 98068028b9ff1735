"""The end of a scene's recording, on a scripted engine."""

from pyengine.capture.model import LostReason, RawFrame
from pyengine.protocol import (
    CpuFrames,
    Flush,
    Frames,
    SetPaused,
    SetTiming,
    SourceStatus,
    TimingState,
    decode_command,
    encode_message,
)
from webapp.host.sources.scene import source as scene_source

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
