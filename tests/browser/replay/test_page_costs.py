"""Replay finds what was planted in pages: plain ones of known cost, and real engines'."""

import json
import statistics
from array import array
from pathlib import Path

import pytest

from pyengine.capture.tiles import TilesOptions
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.replay import timer
from tests.browser.probe.installed_apps import install_apps
from tests.browser.replay.conftest import INDEX


@pytest.fixture(scope="module")
def apps():
    return install_apps()


def owner(item, x, y):
    """The first of the draws that a pixel of the picture belongs to."""
    number = array("H", item.owners.numbers())[y * item.owners.width + x]
    return item.owners.slices[number - 1][0][0] if number else None


def test_bundled_draws_and_tiles_of_known_cost_rank_by_it(arm):
    page = arm("costs.known&bundled=1&loop=paced")
    (item,) = page.draws("draws", 2).passes
    first, most, third, next_most = (draw.time.mean_ms for draw in item.draws)
    assert most > next_most > max(first, third)
    (surface,) = page.tiles(TilesOptions("hot-corner", 4, 4, 1.5)).surfaces
    corner, *others = (tile.time.mean_ms for tile in surface.grids[-1].bins)
    assert corner > 2 * max(others)


def test_tiles_shorter_than_a_stock_clocks_step_repeat_inside_one_span(arm, monkeypatch):
    def floored(code, data):
        return array(code, [stamp - stamp % STOCK_CHROME_STEP_NS for stamp in array(code, data)])

    def spy(self, trials, busy_ms):
        repeats.update(trial.repeats for trial in trials)
        return submit(self, trials, busy_ms)

    repeats, submit = set(), timer.BatchTimer.submit
    monkeypatch.setattr(timer, "array", floored)
    monkeypatch.setattr(timer.BatchTimer, "submit", spy)
    result = arm("costs.known&rounds=40&loop=paced").tiles(TilesOptions("hot-corner", 4, 4, 3))
    grid = result.surfaces[0].grids[-1]
    corner, *others = (tile.time.mean_ms for tile in grid.bins)
    assert result.quality.clock_step_ns == STOCK_CHROME_STEP_NS
    assert max(repeats) > 1
    assert corner > 2 * statistics.median(others)
    assert 0.4 < grid.total.mean_ms / grid.unsplit.mean_ms < 2.5


def test_uniform_rewritten_between_submits_gives_each_pass_its_own_work(arm):
    result = arm("costs.rewritten&loop=paced").draws(seconds=1)
    heavy, light = (item.alone.mean_ms for item in result.passes)
    assert result.quality.verified
    assert heavy > 3 * light


@pytest.mark.parametrize("at", [0, 1234, 1999])
def test_one_costly_draw_among_thousands_gets_its_own_row_and_its_pixels(arm, at):
    page = arm(f"costs.crowd&at={at}&size=200x100&rounds=600&loop=paced", frames=1)
    (item,) = page.draws(seconds=1, picture_side=200).passes
    costliest = max(item.draws, key=lambda row: row.time.mean_ms / row.count)
    assert (costliest.first, costliest.count, costliest.pipeline) == (at, 1, "even")
    assert (at, 1) in [(group.first, group.count) for group in item.groups]
    for rows in (item.draws, item.groups):
        covered = sorted(draw for row in rows for span in row.spans for draw in range(*span))
        assert covered == list(range(2000))
        added_ms = item.fixed.mean_ms + sum(row.time.mean_ms for row in rows)
        assert added_ms == pytest.approx(item.total.mean_ms, abs=1e-4)
    # The top fifth of the target has no specks.
    assert (owner(item, 20, 5), owner(item, 180, 5)) == (at, None)


def test_heavy_material_and_dense_mesh_come_first_in_a_three_js_game(arm, apps):
    # On SwiftShader, each then costs several times what all the boxes do.
    page = arm(apps / "three-planted/index.html?rounds=12000&segments=160", root=apps)
    result = page.draws(seconds=4)
    item = max(result.passes, key=lambda item: item.alone.mean_ms)
    assert result.quality.verified
    assert sum(group.count for group in item.groups) > 250
    assert {(group.count, group.triangles) for group in item.groups[:2]} == {(1, 2), (1, 101_760)}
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


def test_command_catches_the_frame_of_a_page_that_draws_only_once(start_gpulens):
    target = f"{INDEX}?costs.known&loop=once"
    process = start_gpulens("draws", target, "--seconds", 0.2, "--timeout", 2, "--json")
    out, err = process.communicate()
    assert process.returncode == 0, err
    result = json.loads(out)
    assert result["verified"] is True
    assert [item["pass"] for item in result["passes"]] == ["draws", "hot-corner"]
    assert "loaded again" in err
