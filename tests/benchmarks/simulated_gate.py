"""How often the gate is right on a simulated H100. It is seeded, and needs no browser.

python -m tests.benchmarks.simulated_gate [--runs N] [--case WORD]
"""

import argparse
import statistics
from collections import Counter

from tests.unit.analysis.synthetic import STOCK_STEP
from tests.unit.compare.simulated_gate import (
    EXACT_STEP,
    LIGHT,
    MANY_PASSES,
    ONE_LONG_PASS,
    compared,
)

#: The page, the threshold, how much slower B's last pass is, and the seconds for short turns.
CASES = {
    "light, one offset": (LIGHT._replace(offset_us=0.7, offset_passes=1), 2, 0, 20),
    "light, all offset": (LIGHT, 2, 0, 20),
    "light, offsets doubled": (LIGHT._replace(offset_us=1), 2, 0, 20),
    "light, 13 rounds at 5%": (LIGHT, 5, 0, 5.1),
    "one long pass, slower": (ONE_LONG_PASS, 0.5, 1.2, 20),
    "one long pass, the same": (ONE_LONG_PASS, 0.5, 0, 20),
    "many passes, slower": (MANY_PASSES, 0.5, 1.2, 20),
    "many passes, the same": (MANY_PASSES, 0.5, 0, 20),
    "random scene, the same": (ONE_LONG_PASS._replace(offset_share=0.02), 1, 0, 20),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--case", default="")
    options = parser.parse_args()
    for name, (page, threshold_pct, slower_pct, seconds) in CASES.items():
        for step_ns in (EXACT_STEP, STOCK_STEP) if options.case in name else ():
            runs = [
                compared(seed, page, threshold_pct, step_ns, slower_pct, seconds)
                for seed in range(options.runs)
            ]
            results, loads, times_s = zip(*runs, strict=True)
            gates = Counter(result.gate.value for result in results)
            named = sum(result.passes[-1].verdict == "slower" for result in results)
            print(
                f"{name:24} step {step_ns:5} ns: pass {gates['pass']:3}, fail {gates['fail']:3}, "
                f"undecided {gates['undecided']:3}; last pass called slower {named:3}; median "
                f"{statistics.median(loads):g} loads, {statistics.median(times_s):.0f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
