"""A comparison of two light pages on a simulated H100, in simulated time.

Each pass's jitter and the gaps between passes are drawn from real timestamps. Each
load adds an offset of its own to every short pass. The floored clock rounds the timestamps.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pyengine.compare.gate import GPU_TIME
from pyengine.compare.loads import LOAD_TO_LOAD_MS
from pyengine.compare.rounds import Rounds
from tests.unit.compare.test_rounds import turns_of

TRACE = Path(__file__).parents[2] / "data" / "h100-exact-clock.csv"
EXACT_STEP = 32
#: A round of two turns, and loading and warming up both sides again.
ROUND_S, RELOAD_S, LEAST_LEFT_S = 0.4, 3, 3
SHORT_US = 100
# The trace's GPU had its full speed for so many frames.
_FAST_FRAMES = 140


class Page(NamedTuple):
    passes_us: tuple[float, ...]
    #: In one turn. 50 make the 2,500 frames a side that a three.js page gave in 20 s.
    frames: int = 50
    #: The standard deviation of each load's offset in a short pass. Two differ by 1.4 times that.
    offset_us: float = 0.5
    #: How many of the first passes get one. On the H100 it was seen in one shadow pass.
    offset_passes: int = 99
    #: The same for all passes together, as a share of their time.
    offset_share: float = 0


#: Like three.js with shadows and bloom: 17 passes and 0.4 ms.
LIGHT = Page((33, 90, *[16] * 14, 53))
#: 0.5 ms, most of it in the last pass.
ONE_LONG_PASS = Page((33, 50, 17, 400))
#: 0.5 ms too: the light page, with more work in its last pass.
MANY_PASSES = Page((*LIGHT.passes_us[:-1], 153))


@functools.cache
def _trace():
    """Returns each pass's jitter and the gap before it, in µs, while the GPU ran at full speed."""
    stamps = np.loadtxt(TRACE, np.int64, delimiter=",", skiprows=1, usecols=(2, 3))
    begin, end = stamps.reshape(-1, 5, 2)[5:_FAST_FRAMES].transpose(2, 0, 1)
    times = (end - begin) / 1000
    return (times - times.mean(axis=0)).ravel(), (begin[:, 1:] - end[:, :-1]).ravel() / 1000


def _round(rng, page, means_us, step_ns):
    jitter, gaps = _trace()
    shape = (2, page.frames, len(page.passes_us))
    times, before = means_us[:, None] + rng.choice(jitter, shape), rng.choice(gaps, shape)
    end = (times + before).cumsum(axis=2) + rng.uniform(0, 1e4, (*shape[:2], 1))
    steps = np.floor(1000 * end / step_ns) - np.floor(1000 * (end - times) / step_ns)
    return turns_of(steps[None] * step_ns / 1e6, step_ns)[0]


def compared(
    seed, page, threshold_pct, step_ns, slower_pct=0, seconds=20, allowance=LOAD_TO_LOAD_MS
):
    """Returns the comparison, the count of loads and the seconds in turns."""
    rng, true_us = np.random.default_rng(seed), np.array([page.passes_us] * 2, float)
    true_us[1, -1] *= 1 + slower_pct / 100

    def load():
        offsets = rng.normal(0, page.offset_us, true_us.shape) * (true_us < SHORT_US)
        offsets[:, page.offset_passes :] = 0
        return true_us * rng.normal(1, page.offset_share, (2, 1)) + offsets

    rounds = Rounds(threshold_pct, True, step_ns, gate_on=GPU_TIME, load_to_load_ms=allowance)
    means_us, elapsed_s = load(), 0
    while elapsed_s < seconds:
        if rounds.wants_reload:
            means_us = load()
            rounds.reloaded()
        elapsed_s += ROUND_S
        has_time = RELOAD_S * len(rounds.load_starts) < seconds / 2
        rounds.can_reload = bool(allowance) and has_time and seconds - elapsed_s > LEAST_LEFT_S
        if rounds.add(*_round(rng, page, means_us, step_ns)):
            break
    return rounds.result(), len(rounds.load_starts), elapsed_s
