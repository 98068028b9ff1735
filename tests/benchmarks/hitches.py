"""Whether planted hitches get their causes, and a smooth page has none.

python -m tests.benchmarks.hitches [planted] [smooth] [cost] [--frames N] [--rounds N]
"""

import argparse
from pathlib import Path

import numpy as np

import gpulens
from gpulens._sources.opener import start_opener
from gpulens._tasks.record import record_source
from gpulens._tasks.recording import Length
from gpulens._tasks.setup import prepare
from gpulens._tasks.watching.sampling import for_recording

BROWSER = Path(__file__).parents[1] / "browser"
PAGE = BROWSER / "hitches" / "planted"
PLANTS = "compile,function,timer,garbage,uploads,readback,pass"


def show(title, capture):
    print(
        f"{title}: {len(capture.hitches)} hitches and {capture.dropped_frames} dropped in "
        f"{capture.frames} frames, the worst 1% {capture.worst_1pct_ms:.1f} ms"
    )
    for hitch in capture.hitches:
        causes = [f"{each.kind} {each.name} {each.ms:.0f}" for each in hitch.causes]
        print(f"  {hitch.frame}: {hitch.quantity} {hitch.time_ms:.0f} ms: {causes or hitch.cause}")


def cost(frames, rounds):
    """The CPU time of a three.js frame with `record`'s collectors, over that with none."""
    from tests.browser.vite import vite_build

    target, plain = prepare(vite_build(BROWSER / "engines" / "village"), {})
    ratios = []
    for _ in range(rounds):
        times_ms = []
        for setup in (plain, for_recording(plain, None)):
            with start_opener(setup) as opener:
                source = opener.open(target, timing=True)
                conditions = opener.conditions(target, source)
                recorded = record_source(source, Length(frames), conditions, foreign=True)
            steady = recorded.recorder.main.frames[frames // 3 :]
            # The fastest half is what other programs have disturbed least.
            times_ms.append(np.sort([f.raw.cpu_work_ms for f in steady])[: len(steady) // 2].mean())
        ratios.append(times_ms[1] / times_ms[0])
    print(f"A frame of {times_ms[0]:.2f} ms takes {np.round(sorted(ratios), 2)} times as long")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["planted", "smooth", "cost"])
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=5)
    asked = parser.parse_args()
    if "planted" in asked.parts:
        flags = ["--js-flags=--expose-gc"]
        show(PLANTS, gpulens.record(f"{PAGE}?plant={PLANTS}", frames=160, browser_flag=flags))
    if "smooth" in asked.parts:
        show("smooth", gpulens.record(PAGE, frames=asked.frames))
    if "cost" in asked.parts:
        cost(asked.frames, asked.rounds)


if __name__ == "__main__":
    main()
