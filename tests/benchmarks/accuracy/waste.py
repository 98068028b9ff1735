"""Checks that `why` names planted waste, and sets each promised saving against the real fix.

    python -m tests.benchmarks.accuracy.waste [FAULT ...] [--seconds 1] [--gpu] [--stock-clock]

The real saving is the difference between the replayed frames of the page and of its `&fix`, so the
GPU has the speed that the promise was made for. `--gpu` scales the pages for a fast GPU.

The exit status is 1 if a figure misses its goal.
"""

import argparse
import sys
import time
from pathlib import Path

from gpulens._browser.launch import BrowserOptions
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.target import PageTarget
from gpulens._tasks.jobs import run_job
from gpulens._tasks.record import record_source
from gpulens._tasks.recording import Length
from pyengine.capture import codec
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY, WhyResult
from tests.benchmarks.accuracy.replay import check

PAGE = Path(__file__).parents[2] / "browser/replay/pages/waste/index.html"
#: By fault, the finding's kind, and the page's query on a software adapter and on a fast GPU.
FAULTS = {
    "shadow": ("unchanged", "size=256x192&load=10", "size=1024x576&load=400"),
    "blur": ("passes", "size=320x240", "size=1920x1080"),
    "workgroup": ("workgroup", "load=16", "load=1024&rounds=64"),
    "canvas": ("canvas", "size=160x120", "size=640x360&rounds=400"),
    "mipmaps": ("mipmaps", "size=320x240&load=2", "size=1920x1080&load=2"),
}


def why(opener, query, seconds):
    target = PageTarget(f"{PAGE}?{query}")
    source = opener.open(target, timing=True)
    record_source(source, Length(frames=3), opener.conditions(target, source), foreign=True)
    data = run_job(source, WHY, codec.encode(WhyOptions(seconds)), "Replaying")
    opener.close(source)
    return codec.decode(WhyResult, data, WHY)


def check_fault(opener, fault, arguments):
    kind, *queries = FAULTS[fault]
    query, start = f"fault={fault}&{queries[arguments.gpu]}", time.monotonic()
    before, after = (why(opener, query + fix, arguments.seconds) for fix in ("", "&fix"))
    print(f"== {query}: {before.gpu_ms:.3f} ms, fixed {after.gpu_ms:.3f} ms", end=" ")
    print(f"({time.monotonic() - start:.1f} s)", *before.untold)
    kinds = [[each.kind.value for each in result.findings] for result in (before, after)]
    print(f"  findings: {kinds[0]}, fixed: {kinds[1]}")
    yield check(
        f"{kind} findings, less those when fixed", kinds[0].count(kind) - kinds[1].count(kind), 1, 1
    )
    for finding in (each for each in (*before.findings, *before.trade_offs) if each.kind == kind):
        goal = () if before.quality.software else (0.85, 1.15)
        ratio = finding.saving_ms / (before.gpu_ms - after.gpu_ms)
        yield check(f"promised {finding.saving_ms:.3f} ms, over time saved", ratio, *goal)
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("faults", nargs="*", default=list(FAULTS), help=", ".join(FAULTS))
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--browser", type=Path)
    arguments = parser.parse_args()
    browser = BrowserOptions(path=arguments.browser, stock_clock=arguments.stock_clock)
    with start_opener(Setup(browser).armed()) as opener:
        met = [ok for fault in arguments.faults for ok in check_fault(opener, fault, arguments)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
