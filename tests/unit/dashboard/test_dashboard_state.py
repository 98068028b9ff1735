"""The dashboard's state, which needs neither Panel nor a browser."""

import pytest

from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.model import AdapterInfo, PassInfo, RawFrame, StreamCause, StreamInfo
from pyengine.measurements.draws.saved import DrawsResult, PassDraws
from pyengine.probe.inbox import HELLO as PAGE_HELLO
from pyengine.protocol import (
    CpuFrames,
    Frames,
    SceneLoaded,
    SourceStatus,
    StreamOpened,
    TimingState,
)
from tests.unit.analysis.synthetic_runs import model
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.compare.baseline import current_side
from webapp.dashboard.tabs.frame.replays import replays_for
from webapp.dashboard.tabs.live.figures import figures_markup

PASSES = (PassInfo("main"),)


class Source:
    def __init__(self):
        self.state = DashboardState(lambda kind, text: None, browser="test")
        self.state.receive(PAGE_HELLO)
        self.state.receive(SourceStatus(TimingState.ON, width=64, height=32))
        self.number = self.revision = 0
        self.open("a")

    def open(self, stream, cause=StreamCause.START):
        self.state.receive(StreamOpened(StreamInfo(stream, AdapterInfo(), cause=cause)))

    def set(self, **values):
        self.revision += 1
        self.state.receive(SceneLoaded("scene", "", (), values, self.revision))

    def draw(self, count, stream="a", encode_ms=1.0, timed=True):
        numbers = range(self.number, self.number + count)
        self.number += count
        frames = [
            RawFrame(n, PASSES, [n * 50_000_001 + 1, n * 50_000_001 + 1001], n * 50, encode_ms)
            for n in numbers
        ]
        for frame in frames:
            frame.work_revision = self.revision
        self.state.receive(CpuFrames(stream, [n * 50 for n in numbers], [encode_ms] * count))
        if timed:
            self.state.receive(Frames(stream, frames))


@pytest.fixture
def source():
    return Source()


def test_saved_and_pinned_frames_carry_the_parameters_that_they_ran_with(source):
    state = source.state
    source.set(n=2)
    source.draw(100)
    source.set(n=20)
    assert current_side(state).conditions.parameters == {"n": 2}
    source.draw(10)
    assert current_side(state).conditions.parameters == {"n": 20}
    assert state.recording.capture().conditions.parameters == {"n": 2}


def test_recording_shows_the_parameters_and_cpu_time_of_its_longest_run(source):
    source.set(n=2)
    source.state.recording.start()
    source.draw(10, encode_ms=30)
    source.set(n=20)
    source.draw(50, encode_ms=2)
    source.state.recording.stop()
    assert source.state.shown.opened.conditions.parameters == {"n": 20}
    assert "CPU encode</span><b>2.00 ms" in figures_markup(source.state)


def test_recording_across_a_device_loss_is_shown_whole(source):
    source.state.recording.start()
    source.draw(100)
    source.open("b", StreamCause.DEVICE_LOSS)
    source.draw(40, "b")
    source.state.recording.stop()
    assert len(source.state.shown.frames) == 140


def test_replay_never_shows_beside_other_work_even_after_its_frame_rolled_off(source):
    state = source.state
    source.set(n=2)
    source.draw(5)
    result = DrawsResult(
        4, (PassDraws(0, "main", "graphics", None, None, (), None),), ReplayQuality()
    )
    state.add_measurement(Measurement("draws", 4, {**codec.encode(result), "work_revision": 1}))
    source.draw(300)
    assert list(replays_for(state.shown, state.shown.frame(None))[0]) == ["main"]
    source.set(n=20)
    source.draw(1)
    assert replays_for(state.shown, state.shown.frame(None)) == ({}, "")


def test_stream_that_stopped_gives_way_and_never_borrows_another_streams_cpu_time(source):
    state = source.state
    source.open("b")
    source.draw(1, "b", encode_ms=0.5)
    source.draw(100, encode_ms=15)
    assert (state.shown.history.info.id, state.shown.meter.encode_ms) == ("a", 15)
    state.shown.chosen_stream = "b"
    assert state.shown.meter.encode_ms == 0.5
    source.open("c", StreamCause.RELOAD)
    source.draw(1, "c")
    assert state.shown.history.info.id == "c"


def test_cpu_figures_follow_a_new_device_while_timing_is_off(source):
    source.draw(5)
    source.state.receive(SourceStatus(TimingState.OFF))
    source.open("b", StreamCause.DEVICE_LOSS)
    source.draw(5, "b", encode_ms=3, timed=False)
    assert source.state.shown.meter.encode_ms == 3


def test_a_models_cards_are_for_a_run_and_give_no_frame_rate(source):
    for report in model().reports:
        source.state.receive(report)
    cards = figures_markup(source.state)
    assert "Run</span><b>10.0 ms" in cards and "Wait-bound" in cards and "fps" not in cards
