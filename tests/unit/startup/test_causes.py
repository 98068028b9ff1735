"""What `compare --why` names when a page starts more slowly, on simulated loads."""

import pytest

from pyengine.analysis.startup.load import load_of
from pyengine.capture.loading import FirstSubmit
from pyengine.compare.causes import start_causes
from pyengine.measurements.startup.visits import visit_of
from tests.unit.startup.test_path import DEVICE, IDLE, download, loaded, profile


def visit(file, terrain_ms):
    """Three loads, with a download of 800 ms and a function of 700 that never change."""

    def load(noise_ms):
        turns = [(IDLE, 810), ("main parse", 700), ("main buildTerrain", terrain_ms + noise_ms)]
        end_ms = sum(ms for _, ms in turns)
        waits, first = [DEVICE, download(file, 10, 810)], FirstSubmit(end_ms, end_ms + 5)
        recorder = loaded([profile([*turns, (IDLE, 100)])], waits, first)
        return recorder, load_of(recorder)

    return visit_of([load(noise_ms) for noise_ms in (-5, 0, 5)])


def test_function_that_grew_is_named_and_not_a_larger_one_or_a_renamed_file():
    (cause,) = start_causes(visit("index-a1.js", 50), visit("index-b2.js", 450))
    assert cause.name.startswith("script: buildTerrain, ")
    assert cause.growth.mean_ms == pytest.approx(400, abs=2)


def test_growth_within_the_noise_names_nothing():
    assert start_causes(visit("index.js", 50), visit("index.js", 53)) == []
