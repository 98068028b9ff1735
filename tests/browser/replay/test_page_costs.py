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
from tests.browser.ranking import ranked
from tests.browser.replay.conftest import INDEX


@pytest.fixture(scope="module")
def apps():
    return install_apps()


def owner(item, x, y):
    """The first of the draws that a pixel of the picture belongs to."""
    number = array("H", item.owners.numbers())[y * item.owners.width + x]
    return item.owners.slices[number - 1][0][0] if number else None


def tile_ms(result):
    (surface,) = result.surfaces
    return [tile.time.mean_ms for tile in surface.grids[-1].bins]


def hot_corner(page):
    return lambda seconds: page.tiles(TilesOptions("hot-corner", 4, 4, seconds))


def test_bundled_draws_and_tiles_of_known_cost_rank_by_it(arm):
    def draw_ms(seconds):
        (item,) = page.draws("draws", seconds).passes
        return [draw.time.mean_ms for draw in item.draws]

    page = arm("costs.known&bundled=1&loop=paced")
    assert len(ranked(draw_ms, lambda ms: ms[1] > ms[3] > max(ms[0], ms[2]), 0.7)) == 4
    ranked(hot_corner(page), lambda found: tile_ms(found)[0] > 2 * max(tile_ms(found)[1:]), 0.7)


def test_tiles_shorter_than_a_stock_clocks_step_repeat_inside_one_span(arm, monkeypatch):
    def floored(code, data):
        return array(code, [stamp - stamp % STOCK_CHROME_STEP_NS for stamp in array(code, data)])

    def spy(self, trials, busy_ms):
        repeats.update(trial.repeats for trial in trials)
        return submit(self, trials, busy_ms)

    def holds(result):
        grid, (corner, *others) = result.surfaces[0].grids[-1], tile_ms(result)
        adds_up = 0.4 < grid.total.mean_ms / grid.unsplit.mean_ms < 2.5
        return max(repeats) > 1 and corner > 2 * statistics.median(others) and adds_up

    repeats, submit = set(), timer.BatchTimer.submit
    monkeypatch.setattr(timer, "array", floored)
    monkeypatch.setattr(timer.BatchTimer, "submit", spy)
    result = ranked(hot_corner(arm("costs.known&rounds=40&loop=paced")), holds, 3)
    assert result.quality.clock_step_ns == STOCK_CHROME_STEP_NS


def test_uniform_rewritten_between_submits_gives_each_pass_its_own_work(arm):
    def pass_ms(seconds):
        result = page.draws(seconds=seconds)
        assert result.quality.verified
        return [item.alone.mean_ms for item in result.passes]

    page = arm("costs.rewritten&loop=paced")
    assert len(ranked(pass_ms, lambda ms: ms[0] > 3 * ms[1])) == 2


@pytest.mark.parametrize("at", [0, 1234, 1999])
def test_one_costly_draw_among_thousands_gets_its_own_row_and_its_pixels(arm, at):
    def holds(passes):
        costliest = max(passes[0].draws, key=lambda row: row.time.mean_ms / row.count)
        apart = (at, 1) in [(group.first, group.count) for group in passes[0].groups]
        return apart and (costliest.first, costliest.count, costliest.pipeline) == (at, 1, "even")

    page = arm(f"costs.crowd&at={at}&size=200x100&rounds=600&loop=paced", frames=1)
    (item,) = ranked(lambda seconds: page.draws(None, seconds, 200).passes, holds, 1)
    for rows in (item.draws, item.groups):
        covered = sorted(draw for row in rows for span in row.spans for draw in range(*span))
        assert covered == list(range(2000))
        added_ms = item.fixed.mean_ms + sum(row.time.mean_ms for row in rows)
        assert added_ms == pytest.approx(item.total.mean_ms, abs=1e-4)
    # The top fifth of the target has no specks.
    assert (owner(item, 20, 5), owner(item, 180, 5)) == (at, None)


def test_heavy_material_and_dense_mesh_come_first_in_a_three_js_game(arm, apps):
    def groups(seconds):
        result = page.draws(seconds=seconds)
        assert result.quality.verified
        item = max(result.passes, key=lambda item: item.alone.mean_ms)
        return [(group.count, group.triangles) for group in item.groups]

    # On SwiftShader, each then costs several times what all the boxes do.
    page = arm(apps / "three-planted/index.html?rounds=6000&segments=160", root=apps)
    found = ranked(groups, lambda found: set(found[:2]) == {(1, 2), (1, 101_760)}, 2)
    assert sum(count for count, _ in found) > 250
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
