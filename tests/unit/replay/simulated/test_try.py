"""`try` tells how much an edit changes the time, and calls no noise a change."""

import random

import pytest
from pytest import approx

from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY
from tests.unit.replay.simulated import costs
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


@pytest.fixture
def unlike_copies(monkeypatch):
    """Gives each compiled module a speed of its own, as SwiftShader sometimes does."""
    stage_ns, draws, speeds = costs._stage_ns, random.Random(0), {}

    def own_ns(stage, objects):
        module = objects[stage["module"].handle]
        _, speed = speeds.setdefault(id(module), (module, draws.gauss(1, 0.04)))
        return speed * stage_ns(stage, objects)

    monkeypatch.setattr(costs, "_stage_ns", own_ns)


def test_copies_that_differ_by_themselves_are_no_change(replay, unlike_copies):
    results = [tried(replay, 20, seed=seed) for seed in range(10)]
    assert not {result.verdict for result in results} & {"faster", "slower"}
    assert sum(result.ci95_pct[0] < 0 < result.ci95_pct[1] for result in results) >= 8


def test_large_saving_is_found_among_copies_that_differ(replay, unlike_copies):
    assert tried(replay, 8).verdict == "faster"
