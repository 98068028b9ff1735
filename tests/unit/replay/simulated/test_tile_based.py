"""On a GPU that shades no hidden surface and overlaps passes, replay is right or says nothing."""

import pytest
from pytest import approx

from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS
from pyengine.measurements.draws.wording import costliest_rows, share_text
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES
from pyengine.measurements.tiles.options import TilesOptions
from pyengine.measurements.tiles.saved import TILES
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY
from tests.unit.replay.simulated.frames import HEIGHT, PIXELS, WIDTH, Draw, Frame
from tests.unit.replay.simulated.test_why import named, quarters, savings

HALF = (0, 0, WIDTH // 2, HEIGHT)


def with_wall(*, tile_based=True, wall_first=False, area=None):
    """A costly floor behind a wall, which hides all of it unless it is given an `area`."""
    frame = Frame(tile_based=tile_based)
    floor = Draw(frame.painter("floor", 100, depth_tested=True), depth=0.9)
    wall = Draw(frame.painter("wall", 20, depth_tested=True), area or floor.area, depth=0.1)
    frame.render("one", [wall, floor] if wall_first else [floor, wall], depth="discard")
    return frame


def with_layers(*, tile_based, **settings):
    frame = Frame(tile_based=tile_based)
    sheet = frame.painter("sheet", 10, **settings)
    frame.render("one", [Draw(sheet, depth=0.9 - at / 20) for at in range(12)], depth="discard")
    return frame


@pytest.mark.parametrize("wall_first", [False, True])
def test_hidden_draw_is_not_costliest_and_its_occluder_is_not_in_noise(replay, wall_first):
    (item,) = replay(DRAWS, with_wall(wall_first=wall_first), DrawsOptions()).passes
    wall = costliest_rows(item)[0]
    assert (wall.name, wall.time.mean_ms) == ("wall", approx(21 * PIXELS / 1e6, rel=0.07))
    assert share_text(item, wall).endswith("%")
    assert item.total.mean_ms == approx(item.alone.mean_ms, rel=0.03)


@pytest.mark.parametrize(("tile_based", "shaded"), [(True, 0.5), (False, 1)])
def test_half_hidden_draw_costs_what_that_gpu_shades(replay, tile_based, shaded):
    (item,) = replay(DRAWS, with_wall(tile_based=tile_based, area=HALF), DrawsOptions()).passes
    assert item.draws[0].time.mean_ms == approx(shaded * 101 * PIXELS / 1e6, rel=0.04)


def test_vertex_work_is_not_lost_beside_the_trial_before(replay):
    frame = Frame(tile_based=True)
    mesh = Draw(frame.painter("mesh", 0, vertex=99), HALF, 10_000)
    frame.render("one", [Draw(frame.painter("sky", 20)), mesh._replace(area=(0, 0, 200, 200))])
    (item,) = replay(DRAWS, frame, DrawsOptions()).passes
    assert item.alone.mean_ms == approx(3 + 21 * (PIXELS - 40_000) / 1e6 + 0.21, rel=0.03)


def test_why_does_not_blame_a_hidden_shader(replay):
    result = replay(WHY, with_wall(), WhyOptions())
    assert [each.draw for each in savings(result, "fragment")] == ["wall"]


@pytest.mark.parametrize("depth_tested", [False, True])
def test_opaque_overdraw_is_no_finding(replay, depth_tested):
    result = replay(WHY, with_layers(tile_based=True, depth_tested=depth_tested), WhyOptions())
    assert savings(result, "overdraw") == []


def test_opaque_overdraw_on_another_gpu_is_priced_by_reordering(replay):
    (finding,) = replay(
        WHY, with_layers(tile_based=False, depth_tested=True), WhyOptions()
    ).findings
    assert (finding.kind, finding.evidence.fix) == ("overdraw", "reversed")
    assert finding.saving_ms == approx(11 * 11 * PIXELS / 1e6, rel=0.05)


def test_blended_overdraw_is_a_finding(replay):
    result = replay(WHY, with_layers(tile_based=True, blended=True), WhyOptions())
    assert named(result) == [("overdraw", "one", 0)]
    assert result.findings[0].saving_ms == approx(11 * 11 * PIXELS / 1e6, rel=0.05)


def test_dense_mesh_has_all_its_vertex_work_and_other_meshes_are_left_out_by_name(replay):
    frame = Frame(tile_based=True)
    a, b, c, d = quarters(frame)
    frame.render("one", [a, b, Draw(frame.painter("c", 2, 19), c.area, 80_000), d])
    result = replay(WHY, frame, WhyOptions())
    assert named(result) == [("vertex", "one", 2)]
    assert result.findings[0].saving_ms == approx((60 + 4) * 80_000 / 1e6, rel=0.05)
    assert "tile-based GPU: vertex shaders" in " ".join(result.quality.notes)


def test_lines_does_not_choose_a_hidden_shader(replay):
    assert replay(LINES, with_wall(), LinesOptions()).draw == "wall"


def test_lines_times_a_shader_on_the_pixels_that_stay_visible(replay):
    result = replay(LINES, with_wall(area=HALF), LinesOptions(draw="floor"))
    assert result.total.mean_ms == approx(100 * PIXELS / 2e6, rel=0.04)
    assert (result.stages, len(result.quality.left_out)) == ({}, 1)


def test_tiles_leaves_out_the_stages_that_an_empty_scissor_would_time(replay):
    result = replay(TILES, with_wall(), TilesOptions())
    assert result.surfaces[0].stages == ()
    assert "binning" in result.quality.left_out[0]
