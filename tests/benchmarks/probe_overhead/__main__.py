"""What the probe costs a page's thread. The exit status is 1 if a figure misses its goal.

`tracking` sets the probe beside three.js's own timing. The other cases are pages whose callback is
timed with no probe, with the probe, and with the probe armed for replay.
"""

import argparse
import contextlib
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from gpulens._sources.page import Arming
from tests.benchmarks.probe_overhead import callbacks, tracking
from tests.benchmarks.probe_overhead.tabs import Tabs, install_pages, print_profile

#: Each case's functions to measure and to report.
CASES = {"tracking": (tracking.measure, tracking.report)} | {
    name: (partial(callbacks.measure, name), partial(callbacks.report, name))
    for name in callbacks.PAGES
}


def measure(case, folder, options):
    start = time.monotonic()
    with contextlib.ExitStack() as stack:
        tabs = Tabs(stack, folder, options.page_waits)
        return tabs.machine, CASES[case][0](tabs, start, options.seconds)


def profile(case, folder, options):
    name = "three" if case == "tracking" else case
    with contextlib.ExitStack() as stack:
        tabs = Tabs(stack, folder, options.page_waits)
        tab = tabs.open(name, timing=True, arming=Arming() if options.armed else None)
        tabs.make_gpu_process_yield()
        callbacks.run_frames(tab, callbacks.PAGES[name][1])
        run = partial(callbacks.run_frames, tab, options.profile)
        print(f"{name}, {tabs.machine}: V8's samples, scaled to the thread's CPU time a frame")
        print_profile(tab.profile(run, options.profile))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; or all")
    parser.add_argument("--seconds", type=float, default=50, help="for each case")
    parser.add_argument("--browsers", type=int, default=1, help="at once: each needs 2 cores")
    parser.add_argument("--page-waits", action="store_true", help="for the GPU, in every frame")
    parser.add_argument("--profile", type=int, metavar="FRAMES", help="show where the time goes")
    parser.add_argument("--armed", action="store_true", help="profile the armed probe")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"There is no case {min(unknown)}. Choose from {', '.join(CASES)}.")
    folder, met = install_pages(), True
    for case in options.cases or CASES:
        if options.profile:
            profile(case, folder, options)
            continue
        with ProcessPoolExecutor(options.browsers) as pool:
            jobs = [pool.submit(measure, case, folder, options) for _ in range(options.browsers)]
        machines, parts = zip(*(job.result() for job in jobs), strict=True)
        print(f"{case}, {machines[0]}")
        met &= CASES[case][1]({key: np.concatenate([p[key] for p in parts]) for key in parts[0]})
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
