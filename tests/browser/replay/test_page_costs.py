"""`draws` and `tiles` on plain pages and on real engines': rows, sums and pixels.

How their times rank is tested in tests/unit/replay/simulated.
"""

import json
from array import array
from pathlib import Path

import pytest

from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.measurements.tiles.options import TilesOptions
from pyengine.replay import session, timer
from tests.browser.probe.installed_apps import install_apps
from tests.browser.replay.conftest import INDEX, QUICK


@pytest.fixture(scope="module")
def apps():
    return install_apps()


def owners(item, x, y):
    """The draws of the slice that a pixel of the picture belongs to."""
    number = array("H", item.owners.numbers())[y * item.owners.width + x]
    spans = item.owners.slices[number - 1] if number else ()
    return [draw for span in spans for draw in range(*span)]


def timed_tiles(result):
    (surface,) = result.surfaces
    return sum(bool(tile.time) for tile in surface.grids[-1].bins)


def test_each_bundled_draw_and_each_tile_gets_a_time(arm):
    page = arm("costs.known&bundled=1&rounds=1&loop=paced")
    (item,) = page.draws("draws").passes
    assert [bool(draw.time) for draw in item.draws] == [True] * 4
    assert timed_tiles(page.tiles(TilesOptions("hot-corner", (4, 4), QUICK))) == 16


def test_tiles_that_repeat_inside_one_span_run_under_a_stock_clock(arm, monkeypatch):
    def floored(code, data):
        return array(code, [stamp - stamp % STOCK_CHROME_STEP_NS for stamp in array(code, data)])

    async def three(*_):
        return 3

    monkeypatch.setattr(timer, "array", floored)
    monkeypatch.setattr(session.ReplaySession, "repeats_for", three)
    result = arm("costs.known&rounds=1&loop=paced").tiles(TilesOptions("hot-corner", (2, 2), QUICK))
    assert (result.quality.clock_step_ns, timed_tiles(result)) == (STOCK_CHROME_STEP_NS, 4)


def test_uniform_rewritten_between_submits_gives_each_pass_its_own_value(arm):
    result = arm("costs.rewritten&rounds=1&loop=paced").draws(picture_side=32)
    assert result.quality.verified
    # Nothing but the uniform tells the two passes apart.
    heavy, light = result.passes
    assert heavy.picture.rgb() != light.picture.rgb()


@pytest.mark.parametrize(("draws", "at"), [(120, 0), (120, 119), (2000, 1234)])
def test_rows_of_a_crowd_cover_every_draw_add_up_and_own_their_pixels(arm, draws, at):
    page = arm(f"costs.crowd&draws={draws}&at={at}&size=200x100&rounds=4&loop=paced", frames=1)
    (item,) = page.draws(picture_side=200).passes
    for rows in (item.draws, item.groups):
        covered = sorted(draw for row in rows for span in row.spans for draw in range(*span))
        assert covered == list(range(draws))
        added_ms = item.fixed.mean_ms + sum(row.time.mean_ms for row in rows)
        assert added_ms == pytest.approx(item.total.mean_ms, abs=1e-4)
    # The top fifth of the target has no specks. Of 120 draws, each is a slice of its own.
    assert at in owners(item, 20, 5)
    assert len(owners(item, 20, 5)) <= -(-draws // 128)
    assert owners(item, 180, 5) == []


def test_groups_of_a_three_js_game_hold_all_of_its_draws(arm, apps):
    page = arm(apps / "three-planted/index.html?rounds=4&segments=8&size=64x36", root=apps)
    result = page.draws()
    assert result.quality.verified
    assert max(sum(group.count for group in item.groups) for item in result.passes) > 250
    page.goes_on()


@pytest.mark.parametrize("app", ["three", "three-timestamp", "babylon-lite", "tfjs"])
def test_real_engine_replays_verified_and_goes_on(arm, apps, app):
    page = arm(Path(apps, app), root=apps, frames=3)
    first = page.recorder.main.frames[-1].raw.passes[0].name
    result = page.draws(first)
    assert (result.quality.verified, result.quality.differences) == (True, ())
    assert all(draw.time for draw in result.passes[0].draws)
    page.goes_on()
    assert (page.errors, page.problems) == ([], [])


def test_command_catches_the_frame_of_a_page_that_draws_only_once_without_waiting_it_out(
    start_gpulens,
):
    target = f"{INDEX}?costs.known&loop=once"
    process = start_gpulens("draws", target, "--seconds", 0.2, "--timeout", 3600, "--json")
    out, err = process.communicate(timeout=240)
    assert process.returncode == 0, err
    result = json.loads(out)
    assert result["verified"] is True
    assert [item["pass"] for item in result["passes"]] == ["draws", "hot-corner"]
    assert "loaded again" in err
