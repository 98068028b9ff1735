"""Checks `lines` and `try` against shaders of known cost.

    python -m tests.benchmarks.accuracy.lines [--stock-clock]

On a GPU, run it with and without `--stock-clock`. The exit status is 1 if a figure misses its goal.
"""

import argparse
import sys
import time
from pathlib import Path

from gpulens._browser.launch import BrowserOptions
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.target import PageTarget
from gpulens._tasks.accuracy import figures
from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY, TryResult
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES, LinesResult
from pyengine.protocol import StreamOpened
from tests.benchmarks.accuracy.replay import PAGE, check, check_figures, timed_job

CODE = PAGE.with_name("shaders.wgsl").read_text(encoding="utf-8")
SECONDS = 4
LIVE_S = 0.5


def open_page(opener, scenario, size, rounds):
    target = PageTarget(f"{PAGE}?shaders.{scenario}&size={size}&rounds={rounds}&loop=paced")
    return opener.open(target, timing=True)


def find_adapter(setup):
    with start_opener(setup) as opener:
        source = open_page(opener, "known", "64x48", 1)
        for _ in range(600):
            for report in source.poll(0.1):
                if isinstance(report, StreamOpened):
                    print(f"{report.stream.adapter.name}, {opener.browser.name}")
                    return report.stream.adapter
    sys.exit("The page opened no WebGPU device.")


def check_lines(source, stage, points):
    options = LinesOptions(stage, seconds=SECONDS)
    result, _ = timed_job(source, LinesResult, LINES, options, LIVE_S)
    check("total, ms", result.total.mean_ms)
    yield check("invalid variants", sum(line.invalid for line in result.lines), 0, 0)
    yield from check_figures(figures.of_lines(result), points)


def tried(source, what, code):
    print(f"\n== try, {what}", end="")
    options = TryOptions("known", code, seconds=SECONDS)
    result, _ = timed_job(source, TryResult, TRY, options, LIVE_S)
    low, high = result.ci95_pct
    print(f"  {result.verdict}: {low:+.2f}% to {high:+.2f}% of {result.original.mean_ms:.3f} ms")
    return result


def check_try(source, software):
    points = 5 if software else 1
    same = tried(source, "unchanged", CODE)
    yield check("change, %", same.change_pct, -points, points)
    yield check("called the same", same.verdict == "same", *(() if software else (1, 1)))
    yield check("changed pixels and values", sum(each.changed for each in same.outputs), 0, 0)
    fewer = "var round = count / 20u"
    faster = tried(source, "with 5% fewer rounds", CODE.replace("var round = 0u", fewer))
    yield check("change, %", faster.change_pct, -5 - points, -5 + points)
    yield check("called faster", faster.verdict == "faster", *(() if software else (1, 1)))


def check_generated(source, software):
    result, seconds = timed_job(source, LinesResult, LINES, LinesOptions(), LIVE_S)
    check("total, ms", result.total.mean_ms)
    yield check("seconds", seconds, *(() if software else (0, 30)))
    check("statements", len(result.lines))
    check("timed one by one", sum(bool(line.time) for line in result.lines))
    (costly,) = (line for line in result.lines if line.text.startswith("let v1234 "))
    what = "the costly statement" if costly.time else "the group that time ran out in"
    ms = costly.time.mean_ms if costly.time else costly.group_ms or 0
    yield check(f"{what}, %", 100 * ms / result.total.mean_ms, 50, 110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--browser", type=Path)
    arguments = parser.parse_args()
    start = time.monotonic()
    setup = Setup(BrowserOptions(path=arguments.browser, stock_clock=arguments.stock_clock)).armed()
    software, met = find_adapter(setup).software, []
    with start_opener(setup) as opener:
        source = open_page(opener, "known", *(("64x48", 40) if software else ("1920x1080", 100)))
        for stage in ("fragment", "vertex", "compute"):
            met += check_lines(source, stage, 10 if software else 2)
        met += check_try(source, software)
    # The second is far slower than any real frame, and leaves time for few replays.
    for size in [("32x24", 8000)] if software else [("640x360", 2000), ("1280x720", 4000)]:
        print("\n== A shader of 2,000 statements", end="")
        with start_opener(setup) as opener:
            met += check_generated(open_page(opener, "generated", *size), software)
    print(f"\nIn all, {time.monotonic() - start:.0f} s.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
