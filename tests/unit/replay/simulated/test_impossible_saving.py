"""`why` ranks no saving that is larger than the frame."""

from pyengine.measurements.why import shading
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY
from tests.unit.replay.simulated.frames import Draw, Frame


def test_saving_of_twice_the_frame_is_no_finding(replay, monkeypatch):
    honest = shading.fragment

    async def counted_twice(*arguments):
        return [each._replace(also=each.saving) for each in await honest(*arguments)]

    monkeypatch.setattr(shading, "fragment", counted_twice)
    frame = Frame()
    frame.render("one", [Draw(frame.painter("paint", 100))])
    result = replay(WHY, frame, WhyOptions())
    assert all(each.saving_ms < result.gpu_ms for each in (*result.findings, *result.trade_offs))
    assert any("saved more than the frame takes" in reason for reason in result.untold)
