"""Times that no statement can have, because the compiler changed other work in its variant."""

import pytest

from pyengine.capture.estimate import Estimate, Method, ReplayQuality
from pyengine.measurements.lines.listing import listing
from pyengine.measurements.lines.saved import OTHER_WORK, LinesResult, LineTime, Stage
from pyengine.measurements.lines.wording import headline, remarks, share_text
from tests.unit.analysis.synthetic import frame, record
from tests.unit.replay.results import json_of


def estimate(mean_ms, margin_ms=0.005):
    return Estimate(mean_ms, (mean_ms - margin_ms, mean_ms + margin_ms), 20)


def result_of(*times, stage=Stage.FRAGMENT):
    """Of a draw that takes 1 ms, a fifth of it in the vertex stage."""
    lines = tuple(
        LineTime(number, 1, "a = b;", "f", stage, time, Method.REMOVED)
        for number, time in enumerate(times, 1)
    )
    stages = {Stage.VERTEX: estimate(0.2), Stage.FRAGMENT: estimate(0.8, 0.2)}
    code = "a = b;\n" * len(lines)
    return LinesResult(1, "pass", "draw", "s", code, estimate(1), stages, lines, ReplayQuality())


@pytest.mark.parametrize("mean_ms", [1.09, 2.66, -0.33])
def test_impossible_time_is_marked_and_is_never_the_headline(mean_ms):
    result = result_of(estimate(mean_ms), estimate(0.4))
    assert headline(result) == "Costliest: line 2, 400 µs, 40.0% of draw."
    assert share_text(result, result.lines[0]) == OTHER_WORK
    assert OTHER_WORK in listing(result)
    assert any(line.text.startswith("Line 1: the compiler") for line in remarks(result))
    first, second = json_of("lines", record([frame([(0, 1)])]), result)["lines"]
    assert (first["mean_ms"], first["note"], second["mean_ms"]) == (None, OTHER_WORK, 0.4)
    assert headline(result_of(estimate(mean_ms))) == "No statement has a clear time of its own."


def test_time_far_over_that_of_its_own_stage_is_marked():
    result = result_of(estimate(0.7), estimate(0.22), stage=Stage.VERTEX)
    assert [share_text(result, line) for line in result.lines] == [OTHER_WORK, "22.0%"]


def test_time_that_noise_takes_past_a_limit_keeps_its_meaning():
    result = result_of(estimate(1.03, 0.05), estimate(-0.02, 0.03), estimate(-0.002, 0.001))
    assert headline(result) == "Costliest: line 1, about all of draw."
    assert [share_text(result, line) for line in result.lines] == ["about all", *["in noise"] * 2]
