import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyengine.analysis.costs import CostTable
from pyengine.capture.model import RawFrame
from pyengine.frames.durations import costs_ns, distinct_names, frame_totals, pass_times, total_ns
from pyengine.frames.validity import Validator
from tests.unit.analysis.synthetic import MS, ORIGIN, frame, layout


def spans_of(spans_ms):
    return Validator().check(frame(spans_ms)).spans


def test_overlapping_passes_share_their_time():
    spans = spans_of([(0, 4), (1, 5), (2, 6)])
    totals = frame_totals(spans)
    assert (totals.total_ns, totals.sum_ns) == (6 * MS, 12 * MS)
    assert [times.eop_to_eop_ns for times in pass_times(spans)] == [4 * MS, MS, MS]


def test_pass_inside_another_adds_nothing_and_is_flagged():
    times = pass_times(spans_of([(0, 10), (2, 5)]))
    assert [(t.eop_to_eop_ns, t.overlaps) for t in times] == [(10 * MS, False), (0, True)]
    assert times[1].duration_ns == 3 * MS


def test_idle_time_is_in_eop_to_eop_but_not_in_cost():
    spans = spans_of([(0, 1), (9, 10)])
    totals = frame_totals(spans)
    assert (totals.total_ns, totals.idle_ns) == (2 * MS, 8 * MS)
    assert [(t.cost_ns, t.eop_to_eop_ns) for t in pass_times(spans)] == [(MS, MS), (MS, 9 * MS)]


@given(st.lists(st.sampled_from(["a", "a #2", "a #3", "a #2 #2", "b"]), max_size=8))
def test_names_stay_distinct_even_when_labels_look_numbered(labels):
    assert len(set(distinct_names(layout(*labels)))) == len(labels)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=8))
def test_any_spans_cost_the_same_with_and_without_numpy(pairs):
    stamps = [ORIGIN + stamp for pair in pairs for stamp in pair]
    checked = Validator().check(RawFrame(0, layout(*"p" * len(pairs)), stamps))
    table = CostTable([checked])
    covered = {tick for begin, end in pairs for tick in range(begin, end)}
    np.testing.assert_array_equal(table.matrix()[0], np.array(costs_ns(checked.spans), float) / MS)
    if any(checked.spans):
        assert total_ns(checked.spans) == len(covered) == pytest.approx(table.total_ms[0] * MS)
    else:
        assert total_ns(checked.spans) is None and np.isnan(table.total_ms[0])
