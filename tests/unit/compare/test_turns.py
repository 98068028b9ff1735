import pytest

from gpulens._errors import Error
from gpulens._tasks.comparing import turns
from gpulens._tasks.comparing.turns import Side
from pyengine.engine.service import HELLO
from pyengine.probe import inbox
from pyengine.protocol import (
    CpuFrames,
    Frames,
    Problem,
    ProblemCause,
    SetPaused,
    SourceStatus,
    StreamOpened,
    TimingState,
)
from tests.unit.analysis.synthetic import STREAM, frame

FRAMES = [frame([(0, 1)], number) for number in range(4)]
RUNNING = [HELLO, StreamOpened(STREAM), Frames("s", FRAMES[:1])]


class ScriptedSource:
    """Gives one report a poll: `running` once it may run, and `pausing` once it is told to stop."""

    def __init__(self, running, pausing=()):
        self._scripts = {SetPaused(False): running, SetPaused(True): pausing}
        self._waiting = []

    def send(self, command):
        self._waiting += self._scripts.get(command, ())

    def poll(self, wait_s):
        return [self._waiting.pop(0)] if self._waiting else []


def test_turn_of_a_scene_ends_only_when_its_frames_in_flight_are_back():
    pausing = [SourceStatus(TimingState.ON, paused=True), CpuFrames("s", [100, 200], [1, 1])]
    pausing += [Frames("s", FRAMES[1:2]), Frames("s", FRAMES[2:3])]
    (frames,) = Side("a", ScriptedSource(RUNNING, pausing)).take_turn(0)
    assert [checked.raw.number for checked in frames] == [0, 1, 2]


class Page(ScriptedSource):
    """Sends its times only when it pauses, or once it has been let run `slow` times."""

    def __init__(self, slow=None):
        self.slow, self.resumed = slow, 0
        self._waiting = [inbox.HELLO, StreamOpened(STREAM)]

    def send(self, command):
        if isinstance(command, SetPaused):
            self.resumed += not command.paused
            if command.paused if self.slow is None else self.resumed == self.slow:
                self._waiting.append(Frames("s", [FRAMES[command.paused]]))
            self._waiting.append(SourceStatus(TimingState.ON, paused=command.paused))


@pytest.mark.parametrize(("slow", "resumed"), [(None, 1), (2, 2)])
def test_freed_page_is_paused_on_time_and_runs_on_only_if_that_brought_nothing(slow, resumed):
    page = Page(slow)
    side = Side("a", page)
    side.unpace()
    (frames,) = side.take_turn(0.05)
    assert frames[0].has_time
    assert page.resumed == resumed


@pytest.mark.parametrize(
    ("running", "cause"),
    [
        ([], "gave no GPU times"),
        (RUNNING, "did not pause"),
        ([SourceStatus(TimingState.UNSUPPORTED, "No timestamp-query.")], "No timestamp-query"),
        ([Problem(ProblemCause.DEVICE_LOST, "The device was lost.")], "device was lost"),
    ],
)
def test_side_that_cannot_take_its_turn_says_why(monkeypatch, running, cause):
    monkeypatch.setattr(turns, "_TIMEOUT_S", 0.3)
    with pytest.raises(Error, match=cause):
        Side("a", ScriptedSource(running)).start()


def test_side_that_hangs_is_named():
    class Hung(ScriptedSource):
        def poll(self, wait_s):
            raise Error("The page stopped submitting GPU work.")

    with pytest.raises(Error, match=r"^B \(new.html\): The page stopped"):
        Side("B (new.html)", Hung([])).start()
