"""`tiles` finds where on the screen a pass spends its time."""

from pytest import approx

from pyengine.measurements.tiles.options import TilesOptions
from pyengine.measurements.tiles.saved import TILES
from pyengine.replay import timer
from tests.unit.replay.simulated.costs import OPERATION_NS, PASS_NS
from tests.unit.replay.simulated.frames import HEIGHT, PIXELS, WIDTH, Draw, Frame

OPTIONS = TilesOptions(picture_side=8)


def hot_corner(pixel_ns, size=(WIDTH, HEIGHT)):
    """A pixel of the top left sixteenth takes 8 times what the others do."""
    frame = Frame()
    even = Draw(frame.painter("even", pixel_ns - 1), (0, 0, *size))
    corner = Draw(frame.painter("corner", 7 * pixel_ns - 1), (0, 0, size[0] // 4, size[1] // 4))
    frame.render("hot-corner", [even, corner], size=size)
    return frame


def test_hot_corner_costs_eight_times_any_other_tile(replay):
    (surface,) = replay(TILES, hot_corner(20), OPTIONS).surfaces
    grid, tile_ms = surface.grids[-1], 20 * PIXELS / 16 / 1e6
    corner, *others = (tile.time.mean_ms for tile in grid.bins)
    assert corner == approx(8 * tile_ms, rel=0.02)
    assert others == approx([tile_ms] * 15, rel=0.04)
    fixed_ms = (PASS_NS + PIXELS * (OPERATION_NS["clear"] + OPERATION_NS["store"])) / 1e6
    assert grid.fixed.mean_ms == approx(fixed_ms, rel=0.1)
    assert grid.unsplit.mean_ms == approx(fixed_ms + 23 * tile_ms, rel=0.02)
    assert grid.total.mean_ms == approx(grid.unsplit.mean_ms, rel=0.02)


def test_tiles_shorter_than_a_floored_clocks_step_repeat_inside_one_span(
    replay, step_ns, monkeypatch
):
    def spy(self, trials, busy_ms):
        repeats.update(trial.repeats for trial in trials)
        return submit(self, trials, busy_ms)

    repeats, submit = set(), timer.BatchTimer.submit
    monkeypatch.setattr(timer.BatchTimer, "submit", spy)
    grid = replay(TILES, hot_corner(20, (128, 128)), OPTIONS).surfaces[0].grids[-1]
    assert (max(repeats) > 1) == (step_ns > 1)
    # Under a third of the floored clock's step.
    tile_ms = 20 * 32 * 32 / 1e6
    corner, *others = (tile.time.mean_ms for tile in grid.bins)
    assert corner == approx(8 * tile_ms, rel=0.02)
    assert others == approx([tile_ms] * 15, rel=0.06)
    assert grid.total.mean_ms == approx(grid.unsplit.mean_ms, rel=0.04)
