"""What `why` promises, and when it counts an output as unread."""

import numpy as np
import pytest

from gpulens._output.terminal import show
from pyengine.capture.estimate import ReplayQuality
from pyengine.measurements.why import wording as why
from pyengine.measurements.why.saved import Evidence, Finding, Kind, WhyResult
from pyengine.measurements.why.unused import is_unread
from pyengine.protocol import Uses
from tests.unit.analysis.synthetic import frames_costing, record
from tests.unit.replay.results import json_of, ms


@pytest.mark.parametrize(("live_ms", "doubted"), [(10.5, False), (20, True)])
def test_live_frames_at_another_speed_are_told_of_and_the_share_stays(live_ms, doubted, capsys):
    recorder = record(frames_costing(np.full((12, 1), live_ms)))
    finding = Finding("main", None, Kind.RESOLUTION, ms(3), Evidence(size=(4, 2)))
    result = WhyResult(4, 10, 0, (finding,), (), (), ReplayQuality(verified=True))
    show(why.sections(recorder, result))
    shown, data = " ".join(capsys.readouterr().out.split()), json_of("why", recorder, result)
    assert "it saves 3.00 ms (30% of the GPU's time)" in shown
    assert ("go by the share" in shown) == doubted
    assert data["live_gpu_ms"] == pytest.approx(live_ms)
    assert data["findings"][0]["share_pct"] == 30


def test_outputs_are_unread_if_they_feed_only_each_other():
    uses = {1: Uses(False, 9, [1, 2]), 2: Uses(False, 9, [1]), 3: Uses(True, 9)}
    assert is_unread((1, 2), uses)
    for fed_elsewhere_read_unknown_or_none in [(1,), (1, 2, 3), (1, 2, 4), ()]:
        assert not is_unread(fed_elsewhere_read_unknown_or_none, uses)
