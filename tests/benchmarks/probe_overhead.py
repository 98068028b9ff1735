"""The CPU time that the probe adds to the three.js frame, beside what three.js's own timing adds.

    python -m tests.benchmarks.probe_overhead [--seconds S] [--browsers N] [--page-waits]

Everything runs in one page, in shuffled turns. The exit status is 1 if a figure misses its goal.
"""

import argparse
import os
import random
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from gpulens._browser.launch import open_browser
from gpulens._site.server import serve_folder
from gpulens._sources.page import PageOptions, open_page
from tests.browser.probe.driver import Watched
from tests.browser.probe.installed_apps import install_apps

PAGE = Path(__file__).with_name("probe_overhead_page")
#: Two of the probe's batches at 60 Hz.
FRAMES_A_TURN = 30
#: After a switch, until the page's code is compiled again and batches leave at their usual rate.
SETTLING_FRAMES = 20
#: They compile shaders and JavaScript, and use up the extra readbacks that a waiting page gets.
WARMING_FRAMES = {"probe": 240, "three.js": 90}
PAIRS_AT_ONCE = 4
FEWEST_ROUNDS = 4
#: Of the time, the part that has passed when the turns with timing on end.
TIMING_ON_SHARE = 0.82
MOST_WHILE_OFF_PCT = 1


def estimate(values, statistic):
    """The statistic and its 95% bootstrap interval."""
    resampled = np.random.default_rng(0).choice(values, (2000, len(values)))
    return statistic(values), *np.percentile(statistic(resampled, axis=1), [2.5, 97.5])


def ratio_of_medians(above, below):
    """With its 95% bootstrap interval. The two are resampled together, round by round."""
    rounds = np.random.default_rng(0).integers(len(above), size=(2000, len(above)))
    divisors = np.median(below[rounds], axis=1)
    # Where noise hides what three.js adds, the ratio has no upper limit.
    ratios = np.where(divisors > 0, np.median(above[rounds], axis=1) / divisors, np.inf)
    return np.median(above) / np.median(below), *np.percentile(
        ratios, [2.5, 97.5], method="nearest"
    )


def make_gpu_process_yield(browser):
    """A software GPU would take the processor from the page's thread, as a real one does not."""
    devtools = browser.context.browser.new_browser_cdp_session()
    for process in devtools.send("SystemInfo.getProcessInfo")["processInfo"]:
        if process["type"] == "GPU":
            for thread in Path(f"/proc/{process['id']}/task").iterdir():
                os.sched_setscheduler(int(thread.name), os.SCHED_IDLE, os.sched_param(0))


def thread_cpu_us(page, deadline):
    """All that the page's thread does for a frame: encoding, readback callbacks and sending."""
    devtools = page.page.context.new_cdp_session(page.page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_s():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def turn(condition, settling=SETTLING_FRAMES):
        page.page.evaluate("on => bench.useProbe(on)", condition == "probe")
        if condition == "probe":
            page.switch_timing(True)
        run = partial(page.page.evaluate, "turn => bench.run(turn)")
        run([condition == "three.js", settling])
        before = cpu_s()
        run([condition == "three.js", FRAMES_A_TURN])
        used_us = (cpu_s() - before) * 1e6 / FRAMES_A_TURN
        page.switch_timing(False)
        page.page.evaluate("bench.untilProbeSleeps()")
        return used_us

    times = {"without": [], "probe": [], "three.js": []}
    for condition, frames in WARMING_FRAMES.items():
        turn(condition, frames - FRAMES_A_TURN)
    while time.monotonic() < deadline or len(times["probe"]) < FEWEST_ROUNDS:
        for condition in random.sample(list(times), len(times)):
            times[condition].append(turn(condition))
    return {condition: np.array(values) for condition, values in times.items()}


def measure(apps, seconds, page_waits):
    """One browser's rounds with timing on, and its pairs with timing off."""
    start = time.monotonic()
    # Served with isolation, for the finer performance.now().
    with (
        open_browser() as browser,
        serve_folder(apps) as url,
        open_page(browser, f"{url}overhead/blank.html", PageOptions(timeout_s=600)) as source,
    ):
        page = Watched(source)
        page.page.add_init_script(path=PAGE / "before-probe.js")
        page.page.goto(f"{url}overhead/")
        page.page.wait_for_function("window.bench", polling=100)
        assert page.page.evaluate("overhead.ranFirst"), "The probe ran before before-probe.js."
        page.page.evaluate("waits => bench.pageWaits = waits", page_waits)
        make_gpu_process_yield(browser)
        page.switch_timing(True)
        page.switch_timing(False)
        page.page.evaluate("bench.untilProbeSleeps()")
        cpu_us = thread_cpu_us(page, start + TIMING_ON_SHARE * seconds)
        pairs = {"without": [], "off": []}
        while time.monotonic() < start + seconds or not pairs["off"]:
            more = page.page.evaluate("pairs => bench.alternate(pairs)", PAIRS_AT_ONCE)
            pairs = {condition: pairs[condition] + more[condition] for condition in pairs}
    frames, rounds = page.frames(0), len(cpu_us["probe"])
    assert frames[0].raw.usage.live_bytes and frames[0].raw.passes[-1].triangles
    timed = sum(frame.complete and len(frame.spans) == 17 for frame in frames)
    assert timed >= rounds * FRAMES_A_TURN and not page.errors, (timed, page.errors)
    return f"{browser.name}, {browser.adapter.name}", cpu_us, pairs


def pooled(parts):
    return {
        condition: np.concatenate([part[condition] for part in parts]) for condition in parts[0]
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=52, help="in all, once npm is done")
    parser.add_argument("--browsers", type=int, default=1, help="at once: each needs 2 cores")
    parser.add_argument("--page-waits", action="store_true", help="for the GPU, in every frame")
    options = parser.parse_args()
    apps = install_apps()
    shutil.copytree(PAGE, apps / "overhead", dirs_exist_ok=True)
    with ProcessPoolExecutor(options.browsers) as pool:
        arguments = (apps, options.seconds, options.page_waits)
        jobs = [pool.submit(measure, *arguments) for _ in range(options.browsers)]
    machines, cpu_us, pairs = zip(*(job.result() for job in jobs), strict=True)
    cpu_us, pairs = pooled(cpu_us), pooled(pairs)
    rounds = len(cpu_us["probe"])

    print(machines[0])
    print(
        f"Thread CPU a frame, with no probe: {np.median(cpu_us['without']):.0f} us, {rounds} rounds"
    )
    added = {}
    for condition in ("probe", "three.js"):
        added[condition], low, high = estimate(cpu_us[condition] - cpu_us["without"], np.median)
        print(f"  added by {condition} timing: {added[condition]:.0f} us ({low:.0f} to {high:.0f})")
    ratio, low, high = ratio_of_medians(*(cpu_us[each] - cpu_us["without"] for each in added))
    print(f"  the probe's over three.js's: {ratio:.2f} ({low:.2f} to {high:.2f})")

    without, off = pairs["without"], pairs["off"]
    frame_ms = np.median(without)
    off_pct, low, high = (100 * ms / frame_ms for ms in estimate(off - without, np.median))
    print(f"The frame's callback, with no probe: {frame_ms * 1000:.0f} us")
    print(f"  added by the probe with timing off: {off_pct:.2f}% ({low:.2f} to {high:.2f})")
    return int(added["probe"] > added["three.js"] or off_pct > MOST_WHILE_OFF_PCT)


if __name__ == "__main__":
    sys.exit(main())
