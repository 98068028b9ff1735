"""Replays a pass of a few microseconds on a stock Chrome's clock, and on the exact one.

    python -m tests.benchmarks.short_pass [--size WxH] [--runs N]

The exit status is 1 if a run on the stock clock is more than 5% from the exact clock's mean.
"""

import argparse
import statistics
import sys

from gpulens._browser.launch import BrowserOptions
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.target import PageTarget
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS, DrawsResult
from tests.benchmarks.accuracy.replay import PAGE, check, timed_job


def times_us(size, runs, *, stock_clock):
    with start_opener(Setup(BrowserOptions(stock_clock=stock_clock)).armed()) as opener:
        source = opener.open(PageTarget(f"{PAGE}?costs.brief&size={size}&loop=paced"), timing=True)
        for _ in range(runs):
            result, _ = timed_job(source, DrawsResult, DRAWS, DrawsOptions("brief"), 0.2)
            alone = result.passes[0].alone
            check(f"the pass, us (+/- {1000 * alone.margin_ms:.2f})", 1000 * alone.mean_ms)
            yield 1000 * alone.mean_ms


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", default="32x32")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    exact = statistics.mean(times_us(arguments.size, arguments.runs, stock_clock=False))
    stock = list(times_us(arguments.size, arguments.runs, stock_clock=True))
    met = [check("stock clock over exact clock", each / exact, 0.95, 1.05) for each in stock]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
