"""`try` tells how much an edit changes the time, and calls no noise a change."""

import pytest
from pytest import approx

from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY
from tests.unit.replay.simulated.costs import DRAW_NS, OPERATION_NS, PASS_NS
from tests.unit.replay.simulated.frames import PIXELS, Draw, Frame, module_code

PIXEL_NS = 1 + 20 + OPERATION_NS["clear"] + OPERATION_NS["store"]
BEFORE_NS = PASS_NS + DRAW_NS + PIXELS * PIXEL_NS


def tried(replay, edited_ns, **noise):
    frame = Frame()
    frame.render("one", [Draw(frame.painter("paint", 20))])
    code = module_code(vertex=0, fragment=edited_ns)
    return replay(TRY, frame, TryOptions("paint", code, picture_side=None), **noise)


@pytest.mark.parametrize(
    ("edited_ns", "verdict"), [(0, "faster"), (19, "faster"), (21, "slower"), (40, "slower")]
)
def test_edit_gets_its_verdict_and_its_true_change(replay, edited_ns, verdict):
    result = tried(replay, edited_ns)
    assert result.verdict == verdict
    assert result.original.mean_ms == approx(BEFORE_NS / 1e6, rel=0.015)
    true_pct = 100 * (edited_ns - 20) * PIXELS / BEFORE_NS
    assert result.change_pct == approx(true_pct, rel=0.01, abs=0.5)


def test_edit_that_changes_no_work_is_the_same_whatever_the_noise(replay):
    assert [tried(replay, 20, seed=seed).verdict for seed in range(5)] == ["same"] * 5
