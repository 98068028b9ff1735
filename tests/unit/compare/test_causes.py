"""Which draws made a pass slower, when the two sides' groups are not quite the same."""

from pyengine.capture.estimate import Estimate
from pyengine.capture.model import WorkKind
from pyengine.compare.causes import draw_causes
from pyengine.measurements.draws.saved import DrawTime, PassDraws


def timed(ms):
    return Estimate(ms, (ms - 0.05, ms + 0.05), 20)


def group(pipeline, first, count, triangles, ms):
    return DrawTime(f"{pipeline} ({first})", first, count, timed(ms), pipeline, count * triangles)


def causes(a, b, fixed_b=0.1):
    sides = (
        PassDraws(0, "main", WorkKind.GRAPHICS, None, timed(fixed), (), None, tuple(groups))
        for groups, fixed in ((a, 0.1), (b, fixed_b))
    )
    return [(each.name, each.a_ms, round(each.growth.mean_ms, 3)) for each in draw_causes(*sides)]


BOXES, STATUE, WATER = ("lit", 0, 300, 12), ("lit", 300, 1, 800), ("water", 301, 1, 2)
BEFORE = [group(*BOXES, 1), group(*STATUE, 0.5), group(*WATER, 9)]


def test_denser_mesh_is_named_and_the_costlier_unchanged_draw_is_not():
    after = [group(*WATER, 9.02), group("lit", 300, 1, 80_000, 3), group(*BOXES, 1)]
    assert causes(BEFORE, after) == [("lit (300)", 0.5, 2.5)]


def test_more_draws_of_a_group_are_named_though_they_move_the_others():
    after = [
        group("lit", 0, 900, 12, 3),
        group("lit", 900, 1, 800, 0.5),
        group("sea", 901, 1, 2, 9),
    ]
    assert causes(BEFORE, after) == [("lit (0)", 1, 2)]


def test_new_draw_counts_in_full():
    assert causes(BEFORE, [*BEFORE, group("fog", 302, 1, 2, 4)]) == [("fog (302)", None, 4)]


def test_costlier_clear_is_no_draws_fault():
    assert causes(BEFORE, BEFORE, fixed_b=2.1) == [("load, clear and store", 0.1, 2)]


def test_change_within_noise_names_nothing():
    assert causes(BEFORE, [*BEFORE[:2], group(*WATER, 9.06)]) == []
