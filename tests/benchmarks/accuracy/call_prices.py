"""Compares the saving that `why` promises for each fix to the calls with that of the real fix.

    python -m tests.benchmarks.accuracy.call_prices [--objects N] [--seconds S] [FAULT...]

The real fix is timed in tabs with no probe and no display to hold frames back, in turns.
The exit status is 1 if a figure misses its goal.
"""

import argparse
import statistics
import sys

from gpulens._browser.launch import open_browser
from gpulens._site.server import serve_folder
from pyengine.measurements.why.calls.saved import Fix
from tests.benchmarks.accuracy.replay import check
from tests.browser.calls.priced import PAGE, opened, price

FIXES = {
    "writes": Fix.MERGED,
    "groups": Fix.KEPT,
    "mesh": Fix.UPLOADED_ONCE,
    "bundle": Fix.BUNDLE,
    "instances": Fix.INSTANCES,
    "canvas": Fix.UPLOADED_ONCE,
}
#: Of `--objects`. An upload has 4 kB or 1 kB for each, and a draw costs less than a write.
SCALES = {"canvas": 0.5, "bundle": 2, "instances": 2}
TURNS = 3


def real_periods_ms(browser, address, seconds):
    """Returns the time of a frame of the page as it is, and of the mended page."""
    tabs = [browser.new_page() for _ in range(2)]
    for tab, fix in zip(tabs, ("", "&fix"), strict=True):
        tab.goto(f"{address}&still{fix}")
        tab.wait_for_function("globalThis.periodMs", polling=20)
    turn_ms = 500 * seconds / TURNS
    turns = [[tab.evaluate(f"periodMs({turn_ms})") for tab in tabs] for _ in range(TURNS)]
    for tab in tabs:
        tab.close()
    return [statistics.median(each) for each in zip(*turns, strict=True)]


def check_fault(browser, site, fault, objects, seconds):
    query = f"faults={fault}&n={round(objects * SCALES.get(fault, 1))}"
    with opened(browser, query) as page:
        software = page.recorder.main.info.adapter.software
        prices, untold = price(page, seconds)
    before, after = real_periods_ms(browser, f"{site}/index.html?{query}", seconds)
    found = next((each for each in prices.fixes if each.fix is FIXES[fault]), None)
    promised = found.saving.mean_ms if found else 0
    lane = found and ("script" if found.in_script else "browser")
    print(f"{query}: really {before:.1f} to {after:.1f} ms;", end=" ")
    print(f"priced {prices.frame_ms or 0:.1f} less {promised:.1f} ({lane})", *untold)
    goal = () if software else (0.8, 1.2)
    met = check("promised over saved", promised / (before - after), *goal)
    sys.stdout.flush()
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=", ".join(FIXES))
    parser.add_argument("--objects", type=int, default=8000)
    parser.add_argument("--seconds", type=float, default=2)
    given = parser.parse_args()
    with open_browser() as browser, serve_folder(PAGE) as site:
        met = [
            check_fault(browser, site.rstrip("/"), fault, given.objects, given.seconds)
            for fault in given.faults or FIXES
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
