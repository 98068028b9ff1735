"""How often `gpulens compare` is right about light three.js pages. It needs a GPU.

python -m tests.benchmarks.page_gate [--stock-clock] [--runs N] [--case NAME]

The case light is a page against itself at 2%. In small-slower, a frame of 0.5 ms has its last pass
1.2% slower, at 0.5%, and small-same is that page against itself. slower and same do likewise with
2.6 ms, 1.5% and 1%. The cases script, freeze and unchanged hold the default gate, at 5%,
against more JavaScript.
"""

import argparse
import math
import shutil
import statistics
from collections import Counter
from pathlib import Path

from gpulens._browser.launch import BrowserOptions
from gpulens._site.server import serve_folder
from gpulens._sources.opener import Setup
from gpulens._sources.target import PageTarget
from gpulens._tasks.compare import compare_targets
from pyengine.compare.gate import GPU_TIME
from pyengine.compare.verdicts import DEFAULT_RULES, Rules
from tests.browser.probe.installed_apps import install_apps

PAGE = Path(__file__).with_name("gate_page")
#: By the prefix of their cases: the frame's time, how much slower B's pass is, and the threshold.
SIZES = {"": (2.6, 1.5, 1), "small-": (0.5, 1.2, 0.5)}
TRIAL_ROUNDS = (300, 3000)
#: What each adds to B's address.
SCRIPT_CASES = {"script": "&script=45", "freeze": "&freeze=100", "unchanged": ""}
CASES = ("light", "small-slower", "small-same", "slower", "same", *SCRIPT_CASES)
GPU_TIME_ALONE = Rules(GPU_TIME)


def compare(a, b, threshold_pct, seconds, stock_clock=False, rules=GPU_TIME_ALONE):
    setup = Setup(browser=BrowserOptions(stock_clock=stock_clock))
    targets = PageTarget(a), PageTarget(b)
    return compare_targets(
        *targets, setup, threshold_pct=threshold_pct, gating=True, seconds=seconds, rules=rules
    )


def calibrate(url, frame_ms, slower_pct):
    """The rounds that make a frame take so long, and those that slow its main pass down."""
    few, many = TRIAL_ROUNDS
    trial = compare(f"{url}{few}", f"{url}{many}", 1, 3).comparison
    round_ms = (trial.total.b_ms - trial.total.a_ms) / (many - few)
    rounds = max(1, round(few + (frame_ms - trial.total.a_ms) / round_ms))
    pass_ms = main_pass(trial).a_ms + (rounds - few) * round_ms
    return rounds, rounds + max(1, round(pass_ms * slower_pct / 100 / round_ms))


def main_pass(comparison):
    return max(comparison.passes, key=lambda change: change.b_ms or 0)


def measure(case, a, b, threshold_pct, options):
    gates, seconds = Counter(), []
    rules = DEFAULT_RULES if case in SCRIPT_CASES else GPU_TIME_ALONE
    for run in range(1, options.runs + 1):
        outcome = compare(a, b, threshold_pct, options.seconds, options.stock_clock, rules)
        result, main = outcome.comparison, main_pass(outcome.comparison)
        gates[result.gate.value] += 1
        seconds.append(outcome.seconds)
        held = [change.name for change in result.gating if change.gate != "pass"]
        held += [f"freezes in {each.name}" for each in result.freezes if each.gate]
        times = "".join(f" {c.name} {c.a_ms:.2f} to {c.b_ms:.2f} ms," for c in result.times)
        print(
            f"  {run:2}: {result.gate:9} {outcome.rounds:3} rounds {outcome.seconds:3.0f} s,"
            f" GPU {result.total.a_ms:.2f} ms, main pass {main.a_ms:.3f} ms"
            f" {main.change_pct or math.nan:+.2f}%,"
            f"{times} not passed: {', '.join(held) or 'none'}",
            *(note for note in result.notes if "loads" in note or "in doubt" in note),
            flush=True,
        )
    print(
        f"{case} at {threshold_pct}% on {outcome.adapter.name}, step {outcome.clock_step_ns} ns: "
        f"{dict(gates)}; median {statistics.median(seconds):.0f} s",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--case", choices=CASES, action="append")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--rounds", type=int, nargs=2, help="as an earlier run printed them")
    options = parser.parse_args()
    cases = options.case or CASES
    apps = install_apps()
    shutil.copytree(PAGE, apps / "gate", dirs_exist_ok=True)
    with serve_folder(apps) as url:
        if "light" in cases:
            measure("light", f"{url}three/", f"{url}three/", 2, options)
        page = f"{url}gate/?rounds="
        for prefix, (frame_ms, slower_pct, threshold_pct) in SIZES.items():
            scripts = {} if prefix else SCRIPT_CASES
            if not {f"{prefix}slower", f"{prefix}same", *scripts} & set(cases):
                continue
            usual, more = options.rounds or calibrate(page, frame_ms, slower_pct)
            print(f"--rounds {usual} {more}", flush=True)
            for case, rounds in ((f"{prefix}slower", more), (f"{prefix}same", usual)):
                if case in cases:
                    measure(case, f"{page}{usual}", f"{page}{rounds}", threshold_pct, options)
            for case, query in scripts.items():
                if case in cases:
                    measure(case, f"{page}{usual}", f"{page}{usual}{query}", 5, options)


if __name__ == "__main__":
    main()
