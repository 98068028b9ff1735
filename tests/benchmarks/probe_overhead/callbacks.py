"""A page's animation callback with no probe, with the probe, and with the probe armed for replay.

Each is a load of its own, so that V8 compiles the page's calls as it would for a user. The three
take shuffled turns.
"""

import random
import statistics
import time
from collections import defaultdict

from gpulens._sources.page import Arming
from pyengine.protocol import Flush
from tests.benchmarks.probe_overhead.figures import estimate, ratio_of_medians, show

#: By page: the goal for the probe over no probe, if it has one, and the frames that warm it up.
PAGES = {"calls": (1.2, 30), "babylon": (1.1, 180), "three": (None, 180)}
MOST_ARMED_OVER_UNARMED = 1.05
#: One of the probe's batches at 60 Hz.
FRAMES_A_TURN = 15
FEWEST_ROUNDS = 2


def run_frames(tab, count):
    """Returns the time of each frame's callback, in milliseconds."""
    return tab.page.evaluate("count => bench.run(count)", count)


def measure(name, tabs, start, seconds):
    """One browser's rounds: each turn's median callback, and the CPU time that a report shows."""
    loads = {
        "without": tabs.open(name, probe=False),
        "probe": tabs.open(name, timing=True),
        "armed": tabs.open(name, timing=True, arming=Arming()),
    }
    tabs.make_gpu_process_yield()
    warming = PAGES[name][1]
    for tab in loads.values():
        tab.page.evaluate("count => void (window.warm = bench.run(count))", warming)
    for tab in loads.values():
        tab.page.evaluate("warm")
    found = defaultdict(list)
    while time.monotonic() < start + seconds or len(found["probe"]) < FEWEST_ROUNDS:
        for condition in random.sample(list(loads), len(loads)):
            tab = loads[condition]
            before_us = tab.cpu_us("ScriptDuration")
            found[condition].append(statistics.median(run_frames(tab, FRAMES_A_TURN)))
            found[f"{condition} CPU"].append(tab.cpu_us("ScriptDuration") - before_us)
    armed = loads["armed"].watched
    armed.source.send(Flush())
    measured = len(found["armed"]) * FRAMES_A_TURN
    frames = armed.frames(measured)[-measured:]
    assert sum(frame.complete for frame in frames) > 0.9 * measured
    assert not armed.errors and not armed.problems, (armed.errors, armed.problems)
    for at in range(0, measured, FRAMES_A_TURN):
        times = [frame.raw.cpu_work_ms for frame in frames[at : at + FRAMES_A_TURN]]
        found["shown"].append(statistics.median(filter(None, times)))
    return found


def report(name, found):
    """Prints the figures, and returns whether they meet their goals."""
    without, goal = found["without"], PAGES[name][0]
    show(f"callback with no probe, us, {len(without)} rounds", estimate(1000 * without), 0)
    probed = show("probe over no probe", ratio_of_medians(found["probe"], without))
    armed = show("armed over unarmed", ratio_of_medians(found["armed"], found["probe"]))
    show("CPU time that why shows, over no probe", ratio_of_medians(found["shown"], without))
    # These hold the probe's batches too, and are steady where the machine is busy.
    for above, below in (("probe", "without"), ("armed", "probe")):
        ratio = ratio_of_medians(found[f"{above} CPU"], found[f"{below} CPU"])
        show(f"thread CPU in scripts, {above} over {below}", ratio)
    return (goal is None or probed <= goal) and armed <= MOST_ARMED_OVER_UNARMED
