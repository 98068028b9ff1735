"""Checks `why` on a three.js game with two planted faults, and its promise against the real fix.

    python -m tests.benchmarks.why_accuracy [--stock-clock]

The exit status is 1 if a figure misses its goal.
"""

import argparse
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

from pyengine.capture.why import Kind, WhyOptions
from tests.benchmarks.replay_accuracy import check
from tests.browser.probe.installed_apps import install_apps
from webapp.host.browser.launch import BrowserOptions
from webapp.host.output.terminal import show
from webapp.host.sources.opener import Setup, start_opener
from webapp.host.sources.page import PageOptions
from webapp.host.sources.target import PageTarget, SceneTarget
from webapp.host.tasks.compare import compare_targets
from webapp.host.tasks.why import find_why
from webapp.present.why import sections

ON_A_GPU = {"size": "1920x1080", "segments": 700, "rounds": 400}
FIXES = {Kind.FRAGMENT: {"rounds": 0}, Kind.VERTEX: {"segments": 8}}
COMPARE_S = 8


def game(query):
    return PageTarget(f"{install_apps() / 'three-planted/index.html'}?{urlencode(query)}")


def why(setup, query):
    start = time.monotonic()
    recorder, result = find_why(game(query), setup, WhyOptions())
    seconds = time.monotonic() - start
    print(f"\n== {urlencode(query)}")
    show(sections(recorder, result))
    return result, seconds


def check_game(setup, software):
    query = {} if software else ON_A_GPU
    result, seconds = why(setup, query)
    yield check("seconds to answer, from launch", seconds, *(() if software else (0, 15)))
    top = result.findings[:2]
    found = {(each.kind, each.evidence.count, each.evidence.triangles > 2) for each in top}
    planted = found & {(Kind.FRAGMENT, 1, False), (Kind.VERTEX, 1, True)}
    yield check("planted faults among the first two findings", len(planted), 2, 2)
    if len(planted) < 2:
        return
    sides = game(query), game(query | FIXES[top[0].kind])
    outcome = compare_targets(*sides, setup, threshold_pct=0.5, gating=False, seconds=COMPARE_S)
    total = outcome.comparison.total
    print(f"\n== Fixing the {top[0].kind} fault: {total.a_ms:.3f} ms to {total.b_ms:.3f} ms")
    check("promised, ms", top[0].saving_ms)
    check("saved, ms", total.a_ms - total.b_ms)
    check("promised, % of the frame", 100 * top[0].saving_ms / result.gpu_ms)
    check("saved, % of the frame", -total.change_pct)
    goal = () if software else (0.85, 1.15)
    yield check("saved over promised", (total.a_ms - total.b_ms) / top[0].saving_ms, *goal)
    mended, _ = why(setup, query | FIXES[Kind.FRAGMENT] | FIXES[Kind.VERTEX])
    on_draws = [each for each in mended.findings if each.draw]
    yield check("findings on draws with both faults fixed", len(on_draws), 0, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--browser", type=Path)
    arguments = parser.parse_args()
    browser = BrowserOptions(path=arguments.browser, stock_clock=arguments.stock_clock)
    with start_opener(Setup(browser)) as opener:
        adapter = opener.open(SceneTarget("calibration")).stream.adapter
        print(f"{adapter.name}, {opener.browser.name}")
    setup = Setup(browser, page=PageOptions(root=install_apps()))
    met = list(check_game(setup, adapter.software))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
