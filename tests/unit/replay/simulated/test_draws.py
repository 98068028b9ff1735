"""`draws` gives each draw and pass the time that it has in the cost model."""

import pytest
from pytest import approx

from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS
from tests.unit.replay.simulated.costs import DRAW_NS, LAUNCH_NS, OPERATION_NS, PASS_NS
from tests.unit.replay.simulated.frames import HEIGHT, PIXELS, WIDTH, Draw, Frame

OPTIONS = DrawsOptions(picture_side=None)
FIXED_MS = (PASS_NS + PIXELS * (OPERATION_NS["clear"] + OPERATION_NS["store"])) / 1e6


def four_draws():
    """Their pixels take 2, 8, 2 and 4 ns each."""
    frame = Frame()
    frame.render("draws", [Draw(frame.painter(f"{ns} ns", ns - 1)) for ns in (2, 8, 2, 4)])
    return frame


def test_draws_of_known_cost_and_the_fixed_cost_add_up_to_the_pass(replay):
    (item,) = replay(DRAWS, four_draws(), OPTIONS).passes
    true_ms = [(DRAW_NS + PIXELS * ns) / 1e6 for ns in (2, 8, 2, 4)]
    pass_ms = FIXED_MS + sum(true_ms)
    assert [draw.time.mean_ms for draw in item.draws] == approx(true_ms, abs=0.015 * pass_ms)
    assert item.fixed.mean_ms == approx(FIXED_MS, abs=0.01 * pass_ms)
    assert (item.alone.mean_ms, item.total.mean_ms) == approx((pass_ms, pass_ms), rel=0.015)


def test_intervals_hold_the_true_time_nineteen_times_in_twenty(replay):
    held = [
        draw.time.ci95_ms[0] <= (DRAW_NS + PIXELS * ns) / 1e6 <= draw.time.ci95_ms[1]
        for seed in range(25)
        for draw, ns in zip(
            replay(DRAWS, four_draws(), OPTIONS, seed).passes[0].draws, (2, 8, 2, 4), strict=True
        )
    ]
    assert sum(held) >= 0.9 * len(held)


def test_one_seed_gives_one_result_and_another_seed_other_noise(replay):
    first, again, other = (replay(DRAWS, four_draws(), OPTIONS, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_passes_of_one_two_four_and_eight_times_the_work_keep_those_ratios(replay):
    frame = Frame()
    kernel = frame.kernel("work", 99)
    for times in (1, 2, 4, 8):
        frame.compute(f"work-{times}", [(kernel, 200 * times)])
    passes = replay(DRAWS, frame, OPTIONS).passes
    true_ms = [(PASS_NS + LAUNCH_NS) / 1e6 + 1.28 * times for times in (1, 2, 4, 8)]
    assert [item.alone.mean_ms for item in passes] == approx(true_ms, rel=0.015)


def test_pass_of_hundreds_of_draws_gets_32_runs_when_there_is_time(replay):
    frame = Frame()
    frame.render("crowd", [Draw(frame.painter("speck"), (0, 0, 64, 64))] * 300)
    (item,) = replay(DRAWS, frame, OPTIONS).passes
    assert (len(item.draws), sum(row.count for row in item.draws)) == (32, 300)


@pytest.mark.parametrize("at", [0, 1234, 1999])
def test_one_costly_draw_among_thousands_gets_its_own_row_and_group(replay, at):
    frame = Frame()
    speck = frame.painter("speck")
    draws = [Draw(speck, (0, 0, 4, 4), 1 + draw % 2) for draw in range(2000)]
    draws[at] = Draw(frame.painter("costly", 39), (0, 0, WIDTH // 2, HEIGHT))
    frame.render("crowd", draws)
    (item,) = replay(DRAWS, frame, OPTIONS).passes
    costliest = max(item.draws, key=lambda row: row.time.mean_ms / row.count)
    assert (costliest.first, costliest.count, costliest.pipeline) == (at, 1, "costly")
    assert costliest.time.mean_ms == approx(40 * PIXELS / 2 / 1e6, rel=0.02)
    assert (item.groups[0].first, item.groups[0].count) == (at, 1)


def test_heavy_material_and_dense_mesh_come_before_hundreds_of_boxes(replay):
    frame = Frame()
    plain = frame.painter("plain", 3, vertex=9)
    draws = [Draw(plain, (0, 0, 32, 32), 12)] * 300
    draws[100] = Draw(plain, (0, 0, 128, 128), 101_760)
    draws[200] = Draw(frame.painter("heavy", 199), (0, 0, 256, 128))
    frame.render("game", draws)
    (item,) = replay(DRAWS, frame, OPTIONS).passes
    groups = [(group.count, group.triangles) for group in item.groups]
    assert groups == [(1, 2), (1, 101_760), (298, 298 * 12)]
