"""Checks `why` on a three.js game with two planted faults, and its promise against the real fix.

    python -m tests.benchmarks.accuracy.why [--stock-clock]

The fix is measured twice: as a share of live frames, with `compare`, and as a time, by replaying
the fixed page, which keeps the GPU at the speed that the promise was made for.

The exit status is 1 if a figure misses its goal.
"""

import argparse
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

from gpulens._browser.launch import BrowserOptions
from gpulens._output.terminal import show
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.page import PageOptions
from gpulens._sources.target import PageTarget, SceneTarget
from gpulens._tasks.compare import compare_targets
from gpulens._tasks.replay import replay
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import Kind
from pyengine.measurements.why.wording import sections
from tests.benchmarks.accuracy.replay import check
from tests.browser.probe.installed_apps import install_apps

ON_A_GPU = {"size": "1920x1080", "segments": 700, "rounds": 100}
FIXES = {Kind.FRAGMENT: {"rounds": 0}, Kind.VERTEX: {"segments": 8}}
COMPARE_S = 8


def game(query):
    return PageTarget(f"{install_apps() / 'three-planted/index.html'}?{urlencode(query)}")


def why(setup, query):
    start = time.monotonic()
    recorder, result = replay(game(query), setup, "why", WhyOptions())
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
    if not top or top[0].kind not in FIXES:
        return
    first, goal = top[0], () if software else (0.85, 1.15)
    fixed = query | FIXES[first.kind]
    after, _ = why(setup, fixed)
    outcome = compare_targets(
        game(query), game(fixed), setup, threshold_pct=0.5, gating=False, seconds=COMPARE_S
    )
    live, promised_pct = outcome.comparison.total, 100 * result.share(first)
    print(
        f"\n== Fixing the {first.kind} fault promised {first.saving_ms:.3f} ms, {promised_pct:.1f}%"
    )
    print(f"  replayed: {result.gpu_ms:.3f} ms to {after.gpu_ms:.3f} ms")
    saved_ms = result.gpu_ms - after.gpu_ms
    yield check("time saved over time promised", saved_ms / first.saving_ms, *goal)
    print(f"  live: {live.a_ms:.3f} ms to {live.b_ms:.3f} ms, {live.change_pct:.1f}%")
    yield check("share saved over share promised", -live.change_pct / promised_pct, *goal)
    mended, _ = why(setup, query | FIXES[Kind.FRAGMENT] | FIXES[Kind.VERTEX])
    yield check("findings with both faults fixed", len(mended.findings), 0, 0)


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
