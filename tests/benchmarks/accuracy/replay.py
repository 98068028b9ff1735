"""Checks replay against known answers, in a scene and in a page, and times the hard cases.

    python -m tests.benchmarks.accuracy.replay [--stock-clock] [--maps FOLDER]

On a GPU, run it with and without `--stock-clock`. The exit status is 1 if a figure misses its goal.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

from gpulens._browser.launch import BrowserOptions
from gpulens._output.destination import Destination
from gpulens._output.formats import Format
from gpulens._output.heatmap import save_heatmap
from gpulens._output.sheet import MAP_SIDE
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.target import PageTarget, SceneTarget
from gpulens._tasks.accuracy import figures
from gpulens._tasks.jobs import run_job
from pyengine.capture import codec
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS, DrawsResult
from pyengine.measurements.tiles.layout import sum_over_unsplit
from pyengine.measurements.tiles.options import TilesOptions
from pyengine.measurements.tiles.saved import TILES, TilesResult
from pyengine.protocol import CpuFrames, Frames

PAGE = Path(__file__).parents[2] / "browser/replay/pages/index.html"
# Long enough at the display's rate for a GPU to lower its speed, as it has when a user clicks.
LIVE_S = 4


def run_live(source, seconds):
    until, drawn = time.monotonic() + seconds, False
    while not drawn or time.monotonic() < until:
        drawn |= any(isinstance(report, CpuFrames | Frames) for report in source.poll(0.2))


def timed_job(source, kind, name, options, live_s=LIVE_S):
    run_live(source, live_s)
    start = time.monotonic()
    result = codec.decode(kind, run_job(source, name, codec.encode(options)), name)
    seconds = time.monotonic() - start
    subject = getattr(options, "pass_name", None) or "the frame"
    print(f"\n{name} of {subject} took {seconds:.2f} s: {result.quality}")
    return result, seconds


def check(what, value, low=None, high=None):
    """With no bounds there is no goal on this adapter, and the figure is only shown."""
    met = low is None or low <= value <= high
    goal = "" if low is None else f"  {'ok' if met else 'MISSED'} ({low:g} to {high:g})"
    print(f"  {what}: {value:.3f}{goal}")
    return met


def check_figures(found, points):
    for what, true, pct, margin in found:
        yield check(f"{what}, % (+/- {margin:.2f})", pct, true - points, true + points)


def within(software, percent):
    slack = 0.1 if software else percent / 100
    return 1 - slack, 1 + slack


def check_draws(source, software):
    result, _ = timed_job(source, DrawsResult, DRAWS, DrawsOptions("draws"))
    (item,) = result.passes
    all_ms = sum(draw.time.mean_ms for draw in item.draws)
    yield from check_figures(figures.of_draws(result), 10 if software else 1)
    check("pass alone, ms", item.alone.mean_ms)
    ratio = (all_ms + item.fixed.mean_ms) / item.alone.mean_ms
    yield check("draws plus fixed cost, over the pass alone", ratio, *within(software, 2))


def check_hot_corner(source, software, maps):
    result, _ = timed_job(source, TilesResult, TILES, TilesOptions("hot-corner"))
    grid = result.costliest.grids[-1]
    times = [bin.time.mean_ms for bin in grid.bins]
    median = statistics.median(times)
    check("median tile, us", median * 1000)
    check("fixed cost, us", grid.fixed.mean_ms * 1000)
    yield check("place of the hottest tile", times.index(max(times)), 0, 0)
    yield check("top left over median", times[0] / median, *((4, 12) if software else (7.2, 8.8)))
    goal = () if software else within(software, 3)
    yield check("tiles plus fixed cost, over the pass", sum_over_unsplit(grid), *goal)
    if maps:
        save_heatmap(result, Destination(maps / "hot-corner.png", Format.PNG, force=True))


def check_raymarch(source, software, maps):
    options = TilesOptions(None, (16, 16), picture_side=MAP_SIDE, previews=False)
    result, seconds = timed_job(source, TilesResult, TILES, options)
    grid = result.costliest.grids[-1]
    check("seconds for 16x16", seconds)
    check("unsplit pass, ms", grid.unsplit.mean_ms)
    check("tiles plus fixed cost, over the pass", sum_over_unsplit(grid))
    told = sum(bin.time.above_noise for bin in grid.bins)
    yield check("tiles above noise", told, *(() if software else (200, 256)))
    if maps:
        save_heatmap(result, Destination(maps / "raymarch.png", Format.PNG, force=True))


def page(scenario, software, rounds):
    size = "320x180" if software else "1920x1080"
    return PageTarget(f"{PAGE}?costs.{scenario}&size={size}&rounds={rounds}&loop=paced")


def check_crowd(setup, software, draws, seconds=None):
    """As the command does it: a second of live frames, and then the replay."""
    target = page(f"crowd&draws={draws}&at=1234", software, 200)
    with start_opener(setup.armed()) as opener:
        source = opener.open(target, timing=True)
        options = DrawsOptions("crowd", seconds)
        result, took = timed_job(source, DrawsResult, DRAWS, options, live_s=1)
    goal = () if software else (0, seconds + 2.5 if seconds else 5)
    yield check(f"{draws:,} draws: seconds, with one of live frames", 1 + took, *goal)
    (item,) = result.passes
    costliest = item.groups[0]
    yield check("place of the costliest row", costliest.first, 1234, 1234)
    yield check("draws in it", costliest.count, 1, 1)
    yield check("sum over the pass alone", item.total.mean_ms / item.alone.mean_ms, 0.9, 1.1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--maps", type=Path, help="a folder for the heatmaps")
    parser.add_argument("--browser", type=Path)
    arguments = parser.parse_args()
    if arguments.maps:
        arguments.maps.mkdir(parents=True, exist_ok=True)
    browser = BrowserOptions(path=arguments.browser, stock_clock=arguments.stock_clock)
    setup = Setup(browser)
    with start_opener(setup) as opener:
        source = opener.open(SceneTarget("calibration"))
        adapter = source.stream.adapter
        software = adapter.software
        print(f"{adapter.name}, {opener.browser.name}\n\n== The calibration scene")
        met = [*check_draws(source, software), *check_hot_corner(source, software, arguments.maps)]
    with start_opener(Setup(browser, None if software else (1920, 1080))) as opener:
        met += check_raymarch(opener.open(SceneTarget("raymarch")), software, arguments.maps)
    print("\n== Pages")
    with start_opener(setup.armed()) as opener:
        source = opener.open(page("known", software, 20), timing=True)
        met += [*check_draws(source, software), *check_hot_corner(source, software, None)]
    met += [*check_crowd(setup, software, 2000), *check_crowd(setup, software, 20_000, 5)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
