"""When a frame's readbacks are a problem, and what the frozen frame adds to that."""

from pytest import approx

from pyengine.analysis.bottleneck import Bound
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import CpuEvent, CpuEventKind
from pyengine.measurements.why.calls.saved import CallPrices, Subject
from pyengine.measurements.why.problems import problems
from pyengine.measurements.why.saved import WhyResult
from pyengine.present.problems import readback
from tests.unit.commands.test_waits_and_freezes import awaiting, changed


def reading_back(wait_ms):
    def change(raw):
        raw.cpu_events = (CpuEvent(CpuEventKind.READBACK, "mapAsync", 0, 9, count=4),)

    return changed(awaiting(wait_ms), change)


def test_live_frames_show_an_awaited_readback_without_the_time_in_which_the_gpu_works():
    (found,) = readback.problems(reading_back(45))
    assert "4 mapAsync calls" in found.text
    assert (found.cost_ms, found.saving_ms) == (approx(40, abs=3), None)


def test_a_readback_that_is_not_awaited_and_a_wait_for_something_else_are_no_problem():
    assert [*readback.problems(reading_back(0)), *readback.problems(awaiting(45))] == []


def test_why_lists_the_readback_once_with_its_buffer_and_line():
    waits = Subject({"mapAsync": 4}, name="picked", source=CodeLocation("src/pick.ts", 7))
    result = WhyResult(59, 5.0, 0, (), (), (), ReplayQuality(), calls=CallPrices(waits=waits))
    (found,) = problems(result, Bound.WAIT, reading_back(45))
    assert (found.kind, found.object, str(found.source)) == ("readback", "picked", "src/pick.ts:7")
