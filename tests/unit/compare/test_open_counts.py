"""Gates and budgets on counts of which only the GPU knows a part."""

import pytest

from pyengine.analysis.usage.counts import of_pass
from pyengine.capture.model import PassInfo
from pyengine.compare.figures import FigureChange, check_limit
from pyengine.compare.gate import Gate
from pyengine.present.usage import change_words, changes_table, limit_line


def triangles(direct, indirect=0, in_strips=0):
    info = PassInfo(
        "main", triangles=direct, indirect_draws=indirect, indexed_strip_triangles=in_strips
    )
    return of_pass(info)["triangles"]


def draws(known, most):
    """One of the known draws is indirect, and one multi-draw has its count in a buffer."""
    multi = {"uncounted_draws": True, "uncounted_calls": 1, "most_uncounted_draws": most}
    return of_pass(PassInfo("main", draws=known + 1, indirect_draws=2, **multi))["draws"]


@pytest.mark.parametrize(
    ("a", "b", "gate"),
    [
        pytest.param(triangles(10, 1), triangles(1000, 1), Gate.FAIL, id="more beside indirect"),
        pytest.param(triangles(10, 1), triangles(10, 1), Gate.PASS, id="same beside indirect"),
        pytest.param(triangles(10), triangles(11, 1), Gate.FAIL, id="more, and indirect too"),
        pytest.param(triangles(10, 1), triangles(10), Gate.PASS, id="indirect taken out"),
        pytest.param(triangles(10), triangles(0, 1), Gate.UNDECIDED, id="moved to indirect"),
        pytest.param(triangles(0, 1), triangles(10), Gate.UNDECIDED, id="moved from indirect"),
        pytest.param(triangles(10, 0, 10), triangles(20, 0, 20), Gate.FAIL, id="longer strips"),
        pytest.param(triangles(10, 0, 10), triangles(10, 0, 10), Gate.PASS, id="same strips"),
        pytest.param(
            triangles(10, 0, 10), triangles(0, 1), Gate.UNDECIDED, id="strips to indirect"
        ),
    ],
)
def test_the_direct_count_decides_where_both_sides_leave_the_rest_to_the_gpu(a, b, gate):
    assert FigureChange("triangles", a, b).judged(0) is gate


def test_a_change_in_direct_triangles_is_named_as_that():
    change = FigureChange("triangles", triangles(10, 1), triangles(1000, 1), Gate.FAIL)
    assert change_words(change) == "direct triangles 10 to 1,000"
    (row,) = changes_table([change]).rows
    assert row.cells == ["triangles, direct", "more", "10 + unknown", "1,000 + unknown", "+990"]


def test_a_multi_draw_with_its_count_in_a_buffer_is_bounded_by_its_largest_count():
    gates = [check_limit("draws", draws(5, 100), budget).gate for budget in (4, 5, 104, 105)]
    assert gates == [Gate.FAIL, Gate.UNDECIDED, Gate.UNDECIDED, Gate.PASS]
    assert FigureChange("draws", draws(5, 100), draws(6, 100)).judged(0) is Gate.FAIL
    assert FigureChange("draws", draws(5, 100), draws(5, 200)).judged(0) is Gate.PASS


def test_an_indexed_strip_may_restart_so_its_triangles_are_a_range():
    count = triangles(30, in_strips=20)
    results = [check_limit("triangles", count, budget) for budget in (9, 29, 30)]
    assert [each.gate for each in results] == [Gate.FAIL, Gate.UNDECIDED, Gate.PASS]
    assert count.value is None
    assert "is 10 to 30, of 29: only the GPU knows how often" in limit_line(results[1]).text
