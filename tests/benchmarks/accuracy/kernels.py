"""Checks `kernels` against known shares, a real model's own profiler, and a decode loop.

    python -m tests.benchmarks.accuracy.kernels [--stock-clock] [--only known minilm decode]

On a GPU, run it with and without `--stock-clock`. The exit status is 1 if a figure misses its goal.
"""

import argparse
import contextlib
import json
import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from gpulens._browser.launch import BrowserOptions, open_browser
from gpulens._output.terminal import show
from gpulens._sources.page import Arming, PageOptions, open_page
from pyengine.analysis.runs import find_runs
from pyengine.measurements.kernels import wording as kernels
from pyengine.measurements.kernels.options import KernelsOptions
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult
from pyengine.measurements.kernels.usual_run import find_usual, live_times
from pyengine.present.model import Section
from tests.benchmarks.accuracy.replay import check
from tests.browser.probe.installed_apps import install_apps, install_minilm
from tests.browser.replay.conftest import INDEX, Armed

TRUE = {"matmul": (6, 60), "softmax": (3, 25), "work": (12, 10), "add": (3, 5)}


@contextlib.contextmanager
def opened(browser, location, *, armed=True, root=None):
    options = PageOptions(root=root, arming=Arming() if armed else None)
    with open_page(browser, str(location), options, timing=armed) as source:
        yield Armed(source)


def timed_job(page, runs, seconds=None):
    page.until(lambda: len(find_runs(page.recorder.streams)) >= runs)
    options = KernelsOptions(None, seconds, find_usual(page.recorder, None).dispatches)
    start = time.monotonic()
    result = page.result(KernelsResult, KERNELS, options)
    live = live_times(page.recorder, result)
    print(f"  took {time.monotonic() - start:.1f} s: {result.quality}")
    blocks = [kernels.table(result, live), *kernels.remarks(result)]
    show([Section(kernels.extent(result, live), blocks)])
    return result, live


def check_sum(result, software):
    yield check("verified", result.quality.verified, 1, 1)
    ratio = result.total.mean_ms / result.whole.mean_ms
    yield check("kernels plus fixed cost, over the run", ratio, *(() if software else (0.95, 1.05)))


def check_known(browser, software, _arguments):
    # On a GPU a dispatch takes some microseconds whatever its work, which has to dwarf that.
    size = "rounds=30" if software else "rounds=2000&workgroups=2048"
    with opened(browser, f"{INDEX}?kernels.known&loop=runs&{size}") as page:
        result, _ = timed_job(page, 4)
    points = 10 if software else 2
    for kernel in result.kernels:
        calls, true = TRUE[kernel.name]
        yield check(f"{kernel.name}, calls", kernel.calls, calls, calls)
        share = 100 * result.share(kernel.time)
        yield check(f"{kernel.name}, % of the kernels", share, true - points, true + points)
    yield from check_sum(result, software)


def check_minilm(browser, software, arguments):
    apps = arguments.apps or install_apps()
    folder = apps / "minilm" if arguments.apps else install_minilm(apps)
    location, runs = f"{folder}?tokens={4 if software else 128}", 4 if software else 40
    with opened(browser, location, root=apps) as page:
        result, live = timed_job(page, runs)
        first = result.frame - result.frames
        before = sum(
            r.submits[-1].frame.raw.number <= first for r in find_runs(page.recorder.streams)
        )
        own_ms = statistics.fmean(page.page.evaluate("stopwatch")[1:before])
    yield from check_sum(result, software)
    check("replayed whole, over the live run", result.whole.mean_ms / live.gpu_ms)
    check("wall time, over the page's stopwatch", live.wall_ms / own_ms)
    own = own_profile(browser, location, apps, 2 if software else 20)
    total_ms = sum(ms for _, ms in own.values())
    print(f"  {'':32}GPU Lens: calls, ms, %    onnxruntime-web: calls, ms, %")
    for kernel in result.kernels:
        calls, ms = own.get(kernel.name, (0, 0))
        ours = f"{kernel.calls:8}{kernel.time.mean_ms:9.3f}{100 * result.share(kernel.time):6.1f}"
        print(f"  {kernel.name:32}{ours}{calls:16g}{ms:9.3f}{100 * ms / (total_ms or 1):6.1f}")
    print(f"  {'all':32}{result.dispatches:8}{result.total.mean_ms:9.3f}{total_ms:31.3f}")
    agree = sum(own.get(kernel.name, (0, 0))[0] == kernel.calls for kernel in result.kernels)
    yield check("kernels whose calls agree", agree, len(result.kernels), len(result.kernels))


def own_profile(browser, location, apps, runs):
    """By program, the calls and the milliseconds of a run. The first run is left out."""
    lines = []
    with opened(browser, f"{location}&runs={runs}&profile", armed=False, root=apps) as page:
        page.page.on("console", lambda message: lines.append(message.text))
        page.page.wait_for_function("window.finished", polling=100, timeout=120_000)
    found = (re.search(r'\{"cat".*\}', line) for line in lines)
    events = [json.loads(match[0]) for match in found if match]
    dispatches = sorted((e for e in events if e["cat"] == "Api"), key=lambda event: event["ts"])
    calls, us = Counter(), Counter()
    for event in dispatches[len(dispatches) // runs :]:
        program = event["name"].rpartition("&")[2]
        calls[program] += 1
        us[program] += event["dur"]
    if not calls:
        print(f"  The runtime gave no GPU times. Its last words: {lines[-3:]}")
    return {name: (calls[name] / (runs - 1), us[name] / (runs - 1) / 1000) for name in calls}


def check_decode(browser, software, _arguments):
    layers, weight_bytes = (2, 2**18) if software else (16, 2**27)
    location = f"{INDEX}?kernels.decode&loop=runs&layers={layers}&weightBytes={weight_bytes}"
    print(f"  {layers * weight_bytes / 2**20:g} MiB of weights")
    with opened(browser, f"{location}&pause=5") as page:
        result, _ = timed_job(page, 30, seconds=3)
        wanted = page.page.evaluate("kit.tokens.length") + 20
        page.until(lambda: page.page.evaluate("kit.tokens.length") >= wanted)
        tokens = page.page.evaluate("kit.tokens")
    with opened(browser, f"{location}&runs={len(tokens)}", armed=False) as page:
        page.page.wait_for_function(f"window.kit?.tokens?.length == {len(tokens)}", polling=50)
        alone = page.page.evaluate("kit.tokens")
    yield from check_sum(result, software)
    same = sum(a == b for a, b in zip(tokens, alone, strict=True))
    yield check("tokens that are the same with no replay", same, len(tokens), len(tokens))


CHECKS = {"known": check_known, "decode": check_decode, "minilm": check_minilm}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--apps", type=Path, help="a copy of the installed test apps, for offline")
    parser.add_argument("--browser", type=Path)
    arguments = parser.parse_args()
    began, met = time.monotonic(), []
    options = BrowserOptions(path=arguments.browser, stock_clock=arguments.stock_clock)
    with open_browser(options) as browser:
        with opened(browser, f"{INDEX}?kernels.decode&loop=runs&runs=1") as page:
            page.frames(1)
            adapter = page.recorder.main.info.adapter
        print(f"{adapter.name}, {browser.name}")
        for name in arguments.only:
            print(f"\n{name}", flush=True)
            met += CHECKS[name](browser, adapter.software, arguments)
    print(f"\nTook {time.monotonic() - began:.0f} s")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
