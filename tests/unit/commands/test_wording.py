"""Figures at the edges of their words."""

from pyengine.capture.estimate import Estimate
from pyengine.measurements.why.gpu_problems import explained
from pyengine.measurements.why.saved import Coverage, Evidence, Finding, Kind
from pyengine.present.units import interval


def test_microseconds_that_round_to_a_thousand_are_a_millisecond():
    assert interval((0.97, 1.7), 0.37) == "1.0 to 1.7 ms"
    assert interval((0.93, 1.7), 0.37) == "900 µs to 1.7 ms"


def test_a_vertex_finding_gives_no_negative_time_for_its_vertices():
    def words(filling_ms):
        facts = Evidence(triangles=2000, coverage=Coverage(100, 100), filling_ms=filling_ms)
        return explained(Finding("main", None, Kind.VERTEX, Estimate(2, (1, 3), 9), facts), "")

    assert "The vertices take 500 µs" in words(1.5)
    assert "The vertices" not in words(2.1)
