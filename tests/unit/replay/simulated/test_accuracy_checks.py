"""`doctor --accuracy` passes a right measurement on either kind of GPU, and no wrong one."""

import pytest

from gpulens._tasks.accuracy import figures
from gpulens._tasks.accuracy.checks import judged, judged_limits
from gpulens._tasks.accuracy.figures import Figure
from pyengine.capture.estimate import ReplayQuality
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS
from pyengine.replay.rewrites.limits import Limit
from tests.unit.replay.simulated import executor
from tests.unit.replay.simulated.costs import work_of
from tests.unit.replay.simulated.frames import Draw, Frame


def covered_and_bare(tile_based):
    frame = Frame(tile_based=tile_based)
    hidden = Draw(frame.painter("heavy", 400, depth_tested=True), depth=0.8)
    wall = Draw(frame.painter("light", 100, depth_tested=True), depth=0.4)
    frame.render("covered", [hidden, wall], depth="discard")
    frame.render("bare", [wall], depth="discard")
    return frame


@pytest.mark.parametrize(("tile_based", "hidden_pct"), [(False, 80), (True, 0)])
def test_hidden_draw_holds_on_either_kind_of_gpu(replay, tile_based, hidden_pct):
    result = replay(DRAWS, covered_and_bare(tile_based), DrawsOptions(seconds=20))
    found = figures.of_hidden_draw(result)
    assert found[0].true_pct == pytest.approx(hidden_pct, abs=2)
    assert judged("draws", found, result.quality).verdict == "ok"


def test_hidden_draw_fails_on_a_tile_based_gpu_that_is_taken_for_another(replay, monkeypatch):
    monkeypatch.setattr(executor, "work_of", lambda *given, **_: work_of(*given, tile_based=True))
    result = replay(DRAWS, covered_and_bare(tile_based=False), DrawsOptions(seconds=20))
    assert judged("draws", figures.of_hidden_draw(result), result.quality).verdict == "failed"


@pytest.mark.parametrize(
    ("figure", "verdict", "text"),
    [
        (Figure("b", 50, 52, 1), "ok", "b reads 52.0% +/- 1.0, expected 50.0%"),
        (Figure("b", 50, 55, 1), "failed", "b reads 55.0%"),
        (Figure("b", 50, 55, 3), "warning", "b reads 55.0%"),
        (Figure("b", 50, 50, 20), "warning", "b reads 50.0% +/- 20.0"),
        (Figure("b", 50), "warning", "b got no time"),
    ],
)
def test_figure_is_wrong_only_beyond_its_interval_and_right_only_within_it(figure, verdict, text):
    finding = judged("draws", [Figure("a", 10, 11, 0.5), figure], ReplayQuality())
    assert (finding.verdict, bool(finding.remedy)) == (verdict, verdict != "ok")
    assert finding.found.startswith(text)


@pytest.mark.parametrize(
    ("copy", "verdict"), [("memory", "ok"), ("unknown", "warning"), ("launch", "failed")]
)
def test_limit_is_wrong_only_where_another_is_named(copy, verdict):
    assert judged_limits(Limit.ARITHMETIC, Limit(copy)).verdict == verdict
