"""The CPU time that the probe adds to the three.js frame, beside what three.js's own timing adds.

The difference is a few percent of the frame, so everything runs in one page, in shuffled turns.
"""

import random
import time
from collections import defaultdict
from functools import partial

from tests.benchmarks.probe_overhead.figures import estimate, ratio_of_medians, show

#: Two of the probe's batches at 60 Hz.
FRAMES_A_TURN = 30
#: After a switch, until code is compiled again and the probe has learned how the page animates.
SETTLING_FRAMES = 32
#: They compile shaders and JavaScript, and use up the extra readbacks that a waiting page gets.
WARMING_FRAMES = {"probe": 240, "three.js": 90}
CONDITIONS = ("without", "probe", "three.js")
PAIRS_AT_ONCE = 4
FEWEST_ROUNDS = 2
#: Of the time, the part that has passed when the turns with timing on end.
TIMING_ON_SHARE = 0.9
MOST_OVER_THREE = 0.5
MOST_WHILE_OFF_PCT = 1


def _turn(tab, condition, settling=SETTLING_FRAMES):
    """Returns the thread's CPU time for a frame, in microseconds."""
    tab.page.evaluate("on => bench.useProbe(on)", condition == "probe")
    if condition == "probe":
        tab.watched.switch_timing(True)
    run = partial(tab.page.evaluate, "turn => bench.run(turn)")
    run([condition == "three.js", settling])
    before_us = tab.cpu_us()
    run([condition == "three.js", FRAMES_A_TURN])
    used_us = (tab.cpu_us() - before_us) / FRAMES_A_TURN
    _put_to_sleep(tab)
    return used_us


def _put_to_sleep(tab):
    tab.watched.switch_timing(False)
    tab.page.evaluate("bench.untilProbeSleeps()")


def measure(tabs, start, seconds):
    """One browser's rounds with timing on, and its pairs with timing off."""
    tab = tabs.open("three", query="?tracking")
    tabs.make_gpu_process_yield()
    tab.watched.switch_timing(True)
    _put_to_sleep(tab)
    for condition, frames in WARMING_FRAMES.items():
        _turn(tab, condition, frames - FRAMES_A_TURN)
    found = defaultdict(list)
    deadline = start + TIMING_ON_SHARE * seconds
    while time.monotonic() < deadline or len(found["probe"]) < FEWEST_ROUNDS:
        for condition in random.sample(CONDITIONS, len(CONDITIONS)):
            found[condition].append(_turn(tab, condition))
    while time.monotonic() < start + seconds or not found["callback off"]:
        pairs = tab.page.evaluate("pairs => bench.alternate(pairs)", PAIRS_AT_ONCE)
        for condition, times in pairs.items():
            found[f"callback {condition}"] += times
    frames, errors = tab.watched.frames(0), tab.watched.errors
    assert frames[0].raw.usage.live_bytes and frames[0].raw.passes[-1].triangles
    timed = sum(frame.complete and len(frame.spans) == 17 for frame in frames)
    assert timed >= len(found["probe"]) * FRAMES_A_TURN and not errors, (timed, errors)
    return found


def report(found):
    """Prints the figures, and returns whether they meet their goals."""
    show(
        f"thread CPU with no probe, us, {len(found['probe'])} rounds", estimate(found["without"]), 0
    )
    added = {each: found[each] - found["without"] for each in ("probe", "three.js")}
    for condition, values in added.items():
        show(f"added by {condition} timing, us", estimate(values), 0)
    ratio = show("the probe's over three.js's", ratio_of_medians(*added.values()))
    without, off = found["callback without"], found["callback off"]
    frame_ms = estimate(without)[0]
    show("callback with no probe, us", estimate(1000 * without), 0)
    off_pct = show("added with timing off, %", estimate(100 * (off - without) / frame_ms))
    return ratio <= MOST_OVER_THREE and off_pct <= MOST_WHILE_OFF_PCT
