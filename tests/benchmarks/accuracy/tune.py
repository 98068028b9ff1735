"""Sets `tune`'s choice against a full search, and checks the limits that it names.

    python -m tests.benchmarks.accuracy.tune [KERNEL ...] [--seconds 3] [--gpu] [--stock-clock]

The full search times, in fresh rounds, every size of up to 256 threads whose sides are powers of
two, and multiples of 32 along one side. `--gpu` scales the kernels for a fast GPU.

The exit status is 1 if a figure misses its goal.
"""

import argparse
import asyncio
import functools
import sys
import time
from pathlib import Path

from gpulens._browser.launch import BrowserOptions
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.target import PageTarget
from gpulens._tasks.jobs import run_job
from pyengine.capture import codec
from pyengine.measurements.lines.subject import choose_subject
from pyengine.measurements.tune.dispatch import held
from pyengine.measurements.tune.options import TuneOptions
from pyengine.measurements.tune.saved import TUNE, TuneResult
from pyengine.replay.rewrites.workgroups import Kernel
from pyengine.replay.session import is_narrow, open_session
from tests.benchmarks.accuracy.replay import check, run_live
from tests.browser.replay.conftest import Armed

PAGE = Path(__file__).parents[2] / "browser/tune/page/index.html"
#: By kernel, the page's query on a software adapter and on a fast GPU.
QUERIES = {
    "copy": ("side=1024&group=256", "side=4096&group=256"),
    "churn": ("side=128&rounds=256", "side=1024&rounds=1024"),
    "elementwise": ("side=256&group=16", "side=2800&group=32"),
    "blur": ("side=64&group=2,2", "side=2048&group=2,2"),
    "matmul": ("side=64&group=2,2", "side=512&group=2,2"),
}
LIMITS = {"copy": "memory", "churn": "arithmetic"}
# Of `--seconds`: for a limit alone, and for the rounds of the full search.
LIMIT_SHARE, SEARCH_SHARE = 0.25, 0.3
MOST_WORKGROUPS = 65_535


def every_size(extent):
    sides = [2**power for power in range(9)]
    flat = {(x, 1, 1) for x in (*sides, *range(32, 257, 32))}
    sizes = flat | {(x, y, 1) for x in sides for y in sides if extent[1] > 1 and x * y <= 256}
    return {size for size in sizes if extent[0] / size[0] <= MOST_WORKGROUPS}


async def full_search(executor, chosen, seconds):
    """Returns the time of each size, and of the chosen one."""
    async with open_session(executor, seconds, lambda *_: None) as session:
        subject = await choose_subject(session, [0], None, 0)
        kernel = await Kernel.read(session.frame, subject.pipeline)
        sizes = sorted(every_size(*kernel.grids) | {chosen})
        variants = await asyncio.gather(*map(kernel.resized, sizes))
        await session.begin(scale=1, weight=1)
        async with held(session, kernel, subject) as dispatch:
            trials = [await dispatch.trial(*each) for each in zip(variants, sizes, strict=True)]

            def precise(times):
                found = filter(None, map(times.whole, trials))
                return all(is_narrow(each, 0.005 * each.mean_ms) for each in found)

            times = await dispatch.measure("every size", 1, trials, precise)
        return dict(zip(sizes, map(times.whole, trials), strict=True))


def check_kernel(opener, name, arguments):
    query = f"kernel={name}&{QUERIES[name][arguments.gpu]}"
    source = opener.open(PageTarget(f"{PAGE}?{query}"), timing=True)
    run_live(source, 0)
    start = time.monotonic()
    options = TuneOptions(seconds=arguments.seconds * (LIMIT_SHARE if name in LIMITS else 1))
    result = codec.decode(TuneResult, run_job(source, TUNE, codec.encode(options)), TUNE)
    took, limits, judged = time.monotonic() - start, result.limits, not result.quality.software
    print(f"== {query}: {len(result.tried)} tried, {result.untried} untried", *result.remarks)
    parts = (limits.whole, limits.without_memory, limits.empty)
    print(f"  {limits.limit}: whole, no memory, empty:", [p and round(p.mean_ms, 4) for p in parts])
    print(f"  least {limits.least_ms} ms, at {limits.bandwidth_gb_s} GB/s")
    yield check("seconds", took, *((0, 20) if judged else ()))
    if name in LIMITS:
        yield check(f"limited by {LIMITS[name]}", limits.limit == LIMITS[name], *(1, 1) * judged)
    else:
        chosen = (result.best or result).workgroup_size
        search = functools.partial(
            full_search, chosen=chosen, seconds=SEARCH_SHARE * arguments.seconds
        )
        times = Armed(source).with_executor(search)
        best = min(times, key=lambda size: times[size].mean_ms)
        for what, size in (("page's", result.workgroup_size), ("chosen", chosen), ("best", best)):
            print(f"  {what} {size}: {times[size].mean_ms:.4f} +/- {times[size].margin_ms:.4f} ms")
        ratio = times[chosen].mean_ms / times[best].mean_ms
        yield check(f"chosen over the best of {len(times)}", ratio, *(1, 1.05) * judged)
    opener.close(source)
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("kernels", nargs="*", default=list(QUERIES), help=", ".join(QUERIES))
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--browser", type=Path)
    arguments = parser.parse_args()
    browser = BrowserOptions(path=arguments.browser, stock_clock=arguments.stock_clock)
    with start_opener(Setup(browser).armed()) as opener:
        met = [ok for name in arguments.kernels for ok in check_kernel(opener, name, arguments)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
