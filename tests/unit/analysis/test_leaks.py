"""A leak, against loading, caches and runs; and a recording that is too short to tell."""

import numpy as np
import pytest

from pyengine.analysis.usage.counts import Count
from pyengine.analysis.usage.leaks import growth_of
from pyengine.analysis.usage.memory import Memory
from pyengine.compare.figures import check_limit, read_figures
from pyengine.compare.gate import Gate
from pyengine.gpu.ledger import MemoryLedger
from pyengine.present.usage import WORDS, findings

FRAMES = np.arange(300.0)


def added_at(frames):
    return 1000.0 * (np.array(frames) <= FRAMES[:, None]).sum(axis=1)


def verdict(live):
    least, most = growth_of(FRAMES, live)
    return "leak" if least else "too short" if most else "no leak"


def memory_holding(live, run_ends=None):
    ledger, usages = MemoryLedger(), []
    for size in live:
        ledger.add("one", "buffer", "x", int(size))
        usages.append(ledger.end_frame())
    return Memory(list(range(len(usages))), usages, run_ends)


def growth_gate(memory, budget=0):
    figures = read_figures(dict.fromkeys(WORDS, Count(0)), memory, [])
    return check_limit("memory-growth", figures["memory-growth"], budget)


def test_sixteen_objects_added_early_are_no_leak_beside_objects_that_come_and_go():
    for seed in range(40):
        random = np.random.default_rng(seed)
        live = added_at(random.uniform(0, 60, 16)) + random.integers(0, 5000, len(FRAMES))
        assert verdict(live) == "no leak", seed


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        pytest.param(range(16), "no leak", id="sixteen at the start"),
        pytest.param(range(0, 160, 10), "no leak", id="sixteen over half of the recording"),
        pytest.param([*range(15), 250], "no leak", id="the last of sixteen comes late"),
        pytest.param([*range(14), 160, 240], "too short", id="two of sixteen come late"),
        pytest.param(np.arange(1, 17) ** 2, "too short", id="sixteen that come ever more slowly"),
        pytest.param(range(0, 16 * 18, 18), "too short", id="a seventeenth is overdue"),
        pytest.param(range(200, 300), "too short", id="growth that begins late"),
        pytest.param([90, 190, 290], "too short", id="three, evenly"),
        pytest.param(range(7, 300, 60), "leak", id="one a second"),
        pytest.param([*range(40), *range(5, 300, 30)], "leak", id="a slow leak after loading"),
        pytest.param([n for n in range(300) if n % 60 < 5], "leak", id="a burst each second"),
    ],
)
def test_objects_that_stay_leak_only_if_they_keep_coming(frames, expected):
    assert verdict(added_at(list(frames))) == expected


def test_a_leak_is_found_below_the_peak_of_loading():
    assert growth_of(FRAMES, 10**6 * (FRAMES < 5) + 8 * FRAMES) == (8, 8)


def test_a_leak_is_found_beside_larger_objects_that_come_and_go():
    for seed in range(40):
        scratch = 50_000 * np.random.default_rng(seed).integers(0, 2, len(FRAMES))
        assert growth_of(FRAMES, scratch + 64 * FRAMES).least == 64, seed


def test_a_recording_that_is_too_short_says_so_and_leaves_the_budget_undecided():
    memory = memory_holding(1000 * np.arange(1, 17))
    assert memory.growth_bytes_per_frame is memory.objects[0].growth_bytes_per_frame is None
    (line,) = findings(memory)
    assert "Still growing: buffer 'x'" in line.text and "too short" in line.text
    assert growth_gate(memory).gate is Gate.UNDECIDED and "too short" in growth_gate(memory).reason
    assert growth_gate(memory, budget=1000).gate is Gate.PASS


def inference(runs, leak=0):
    """Like onnxruntime-web: it loads for 110 submits, and each run's last holds its output."""
    live = [*(1536 * n for n in range(110))]
    for run in range(runs):
        live += [200_000 + leak * run + extra for extra in (32, 32, 16, *[0] * 10, 6144)]
    return memory_holding(live, list(range(123, len(live), 14)))


@pytest.mark.parametrize(
    ("runs", "leak", "growth"),
    [(8, 0, 0), (3, 0, 0), (8, 1400, 100), (4, 1400, None), (2, 0, None)],
)
def test_a_page_with_runs_is_judged_from_the_end_of_one_run_to_the_next(runs, leak, growth):
    assert inference(runs, leak).growth_bytes_per_frame == growth


def test_a_leak_at_random_times_is_mostly_found_and_hardly_ever_called_no_leak():
    random = np.random.default_rng(0)
    verdicts = [verdict(added_at(FRAMES[random.random(300) < 1 / 30])) for _ in range(300)]
    assert verdicts.count("leak") > 120 and verdicts.count("no leak") <= 6


def test_a_cache_that_fills_at_random_is_hardly_ever_called_a_leak():
    random = np.random.default_rng(0)
    verdicts = [verdict(added_at(random.exponential(60, 16))) for _ in range(300)]
    assert verdicts.count("leak") <= 3
