"""How true `cpu` is, and what its collectors cost.

python -m tests.benchmarks.lanes [browser] [cost] [shares] [vite] [--seconds S] [--rounds N]
"""

import argparse
import time
from pathlib import Path

import numpy as np

import gpulens
from gpulens._sources.opener import start_opener
from gpulens._tasks.setup import prepare
from pyengine.capture.tracks import Collector
from pyengine.present.lanes import headline
from pyengine.protocol import Frames

PAGE = Path(__file__).parents[1] / "browser" / "lanes" / "shares"
TRUE_PCT = {"large": 60, "medium": 30, "small": 10}
COLLECTORS = {
    "none": (),
    "as in cpu and why": (Collector.SAMPLES, Collector.TRACE, Collector.ALLOCATIONS),
    "as in record": (Collector.SPARSE_SAMPLES, Collector.TRACE),
}


def shares(target, seconds):
    result = gpulens.cpu(target, seconds=seconds)
    times = {f.name: f.self_ms for f in result.functions if f.name in TRUE_PCT}
    found = {name: 100 * ms / sum(times.values()) for name, ms in times.items()}
    worst = max(abs(found.get(name, 0) - pct) for name, pct in TRUE_PCT.items())
    print(f"{Path(target).name}: {np.round(list(found.values()), 1)}, off by {worst:.1f} points")


def browser(seconds):
    result = gpulens.cpu(f"{PAGE}?steps=0&writes=60000", seconds=seconds)
    print(f"60,000 writes: bound {result.bound}. {headline(result._saved.account)}")
    print(f"  probe {result.probe_ms:.2f} ms, {result._saved.account.submitting.stall}")


def cost(seconds, rounds):
    """One load of a page that its script limits, with each set of collectors in turn."""
    target, setup = prepare(f"{PAGE}?steps=2e6&writes=3000&litter=20000", {})
    times = {name: [] for name in COLLECTORS}
    with start_opener(setup) as opener:
        page = opener.open(target, timing=True)
        cpu_times(page, 1)
        for _ in range(rounds):
            for name, collectors in COLLECTORS.items():
                page.start_collecting(collectors)
                times[name].append(np.median(cpu_times(page, seconds)))
                page.stop_collecting()
    for name, each in list(times.items())[1:]:
        slower_pct = 100 * (np.array(each) / times["none"] - 1)
        print(
            f"Collectors {name}: a frame of {np.median(times['none']):.1f} ms takes "
            f"{np.median(slower_pct):+.1f}% ({slower_pct.min():+.1f} to {slower_pct.max():+.1f})"
        )


def cpu_times(page, seconds):
    page.poll(0)
    frames, deadline = [], time.monotonic() + seconds
    while time.monotonic() < deadline or len(frames) < 6:
        frames += [f for r in page.poll(0.05) if isinstance(r, Frames) for f in r.frames]
    # The first may be from before the collectors changed.
    return [f.cpu_work_ms for f in frames[len(frames) // 3 :] if f.cpu_work_ms]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["browser", "cost", "shares", "vite"])
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--rounds", type=int, default=8)
    asked = parser.parse_args()
    for part in asked.parts:
        if part == "browser":
            browser(asked.seconds)
        elif part == "cost":
            cost(asked.seconds, asked.rounds)
        elif part == "shares":
            shares(f"{PAGE}?steps=1e6", asked.seconds)
            shares(f"{PAGE}?steps=1e6&worker", asked.seconds)
        else:
            from tests.browser.vite import vite_build

            shares(f"{vite_build(PAGE)}?steps=1e6", asked.seconds)


if __name__ == "__main__":
    main()
