"""How well runs are measured, on real runtimes. Sized for a GPU.

python -m tests.benchmarks.accuracy.runs [--stock-clock]
python -m tests.benchmarks.accuracy.runs --tokens 4 8 --runs 4    # on SwiftShader
"""

import argparse
import contextlib
import statistics
import time
from pathlib import Path

from gpulens._browser.launch import BrowserOptions, open_browser
from gpulens._sources.page import PageOptions, open_page
from gpulens._tasks.comparing.interleave import interleave
from gpulens._tasks.comparing.turns import Side
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.runs import find_runs
from pyengine.compare.gate import RUN
from pyengine.present import comparison, runs
from tests.browser.probe.driver import PAGES, Watched
from tests.browser.probe.installed_apps import install_apps, install_minilm

BURST = 2000


def against_the_stopwatch(browser, apps, app, count):
    location = str(Path(apps, f"{app}&runs={count}"))
    with open_page(browser, location, PageOptions(root=apps), timing=True) as source:
        page = Watched(source)
        page.until(lambda: page.page.evaluate("globalThis.stopwatch?.length") == count)
        page.until(lambda: len(find_runs(page.recorder.streams)) >= count)
        own_ms = statistics.fmean(page.page.evaluate("stopwatch")[1:])
    found = find_runs(page.recorder.streams)
    ours_ms = statistics.fmean(run.wall_ms for run in found[1:])
    summary = summarize_runs(page.recorder)
    print(f"{app} on {page.recorder.main.info.adapter.name}. {runs.headline(summary)}")
    print(f"  runs: {len(found)}, in {len(summary.shapes)} shapes (goal: {count}, in 1)")
    print(f"  wall: {ours_ms:.3f} ms, stopwatch {own_ms:.3f} ms: ", end="")
    print(f"{ours_ms / own_ms - 1:+.1%} (goal: within 5%)", flush=True)


def longer_text(browser, apps, tokens):
    with contextlib.ExitStack() as stack:
        sides = []
        for count in tokens:
            location = str(Path(apps, f"minilm?tokens={count}"))
            source = stack.enter_context(open_page(browser, location, PageOptions(root=apps)))
            sides.append(Side(f"{count} tokens", source))
            sides[-1].start()
        outcome = interleave(*sides, threshold_pct=5, gating=False, seconds=25)
    result = outcome.comparison
    print(f"{tokens[0]} against {tokens[1]} tokens. {comparison.headline(result).text}")
    print(f"  GPU time: {result.total.verdict} (goal: slower); wall: {result.time(RUN).verdict}")
    print(f"  {outcome.rounds} rounds in {outcome.seconds:.1f} s (goal: under 15 s)", flush=True)


def burst(browser):
    with open_page(browser, str(PAGES), PageOptions(), timing=True) as source:
        page = Watched(source)
        page.run("runs.burst", BURST)
        lost = sum(not frame.complete for frame in page.frames(BURST + 1))
    print(f"A burst of {BURST:,} submits: {lost} frames lost (goal: 0)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, nargs=2, default=(128, 512))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--stock-clock", action="store_true")
    arguments = parser.parse_args()
    apps = install_apps()
    install_minilm(apps)
    began = time.monotonic()
    with open_browser(BrowserOptions(stock_clock=arguments.stock_clock)) as browser:
        for app in ("tfjs?", f"minilm?tokens={arguments.tokens[0]}"):
            against_the_stopwatch(browser, apps, app, arguments.runs)
        burst(browser)
        longer_text(browser, apps, arguments.tokens)
    print(f"Took {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
