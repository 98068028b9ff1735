"""What timing adds on the GPU, and whether its figures are right."""

import dataclasses
import statistics
from array import array

from pyengine.analysis.summary import summarize
from pyengine.frames.validity import Validator
from tests.benchmarks.performance.rig import mean_and_margin

STOCK_STEP_NS = 65_536
SHORT_PASS_US = 15
#: The first pass is load, which keeps the GPU at one speed.
SPINS = [600_000, 0, 200, 400, 600, 1000]


def means_us(frames, step_ns):
    level = summarize(frames, step_ns, longest=True).headline
    return [row.stats.mean_ms * 1000 for row in level.passes], level.frames


def run(rig):
    with rig.engine("headless.html?size=1920x1080") as engine:
        engine.call("load_demo", "shadows")
        engine.call("set_timing", True)
        engine.record(10)
        engine.call("set_paused", True)
        engine.page.wait_for_timeout(300)
        rounds = [engine.call("gpu_us_between_outer_markers", 10) for _ in range(155)][5:]
        added, margin = mean_and_margin([timed - untimed for timed, untimed in rounds])
        frame = statistics.fmean(untimed for _, untimed in rounds)
        print(
            f"GPU time added by timing: {added:.1f} +/- {margin:.1f} us to {frame:.0f} us, "
            f"{added / frame:.2%}; goal 1% or 15 us"
        )

    with rig.engine() as engine:
        engine.call("leave_display")
        engine.call("load_demo", "calibration")
        engine.call("set_timing", True)
        history = engine.record(600)
        (one, two, four, *_), frames = means_us(history.frames, history.clock_step_ns)
        # Fixed cost cancels in differences: 4 - 2 is twice 2 - 1.
        fixed = 2 * one - two
        print(
            f"calibration over {frames} frames: {one:.1f}, {two:.1f}, {four:.1f} us, raw 1 : "
            f"{two / one:.3f} : {four / one:.3f}; less {fixed:.1f} us fixed, work-4 is "
            f"{(four - fixed) / (one - fixed):.3f} times work-1; goal 4 within 3%"
        )


def run_short_pass(rig):
    """An exact clock's timestamps are also floored, so that both sides see the same GPU speed."""
    with rig.engine() as engine:
        engine.call("leave_display")
        engine.call("load_spins", SPINS)
        engine.call("set_timing", True)
        history = engine.record(2460)
    frames = history.frames[-2400:]
    read, count = means_us(frames, history.clock_step_ns)
    index = min(range(len(read)), key=lambda i: abs(read[i] - SHORT_PASS_US))
    listed = ", ".join(f"{us:.1f}" for us in read)
    print(f"Short passes over {count} frames at a step of {history.clock_step_ns} ns: {listed} us")
    if history.clock_step_ns == STOCK_STEP_NS:
        return
    validator, floored = Validator(), []
    for frame in frames:
        stamps = array("Q", [stamp - stamp % STOCK_STEP_NS for stamp in frame.raw.stamps])
        floored.append(validator.check(dataclasses.replace(frame.raw, stamps=stamps, markers=None)))
    coarse = means_us(floored, STOCK_STEP_NS)[0][index]
    print(
        f"Short pass over {count} frames: {coarse:.2f} us floored beside {read[index]:.2f} exact, "
        f"{coarse / read[index] - 1:+.1%}; goal 15%"
    )
