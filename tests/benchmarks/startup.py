"""Whether a start comes out as planted, and how much of MiniLM's is explained.

python -m tests.benchmarks.startup [planted] [minilm] [--lines N]
"""

import argparse
import time

from gpulens._tasks.setup import prepare
from gpulens._tasks.watching.visits import EXPLAINING, visit
from pyengine.analysis.startup.load import by_cause, load_of, waits_of
from pyengine.analysis.startup.phases import Phase
from pyengine.capture.loading import WaitKind
from tests.browser.startup.planted import planted_page

#: The page's measure around each planted delay, and the cause that should have its time.
CAUSES = {"download": "level.bin", "function": "buildTerrain", "compile": "Dragon"}


def first_visit(page, **options):
    """Prints the phases of one load. Returns its recording, and the time of each cause."""
    target, setup = prepare(page, options)
    (recorder,) = visit(target, setup.collecting(*EXPLAINING), 0.1, None, returns=False)
    load = load_of(recorder)
    causes, whole_ms = by_cause(load.steps), load.ending.ms
    phases = {p: sum(ms for cause, ms in causes.items() if cause.phase is p) for p in Phase}
    print(f"First {load.ending.until} after {whole_ms:.0f} ms on {recorder.main.info.adapter.name}")
    print("  " + ", ".join(f"{phase} {ms:.0f}" for phase, ms in phases.items() if ms >= 1))
    compile_ms = sum(each.compile_ms or 0 for each in load.pipelines)
    print(f"  {len(load.pipelines)} pipelines, compiled in {compile_ms:.0f} ms")
    print(f"  Not explained: {phases[Phase.OTHER] / whole_ms:.1%}")
    return recorder, causes


def planted(asked):
    with planted_page() as url:
        query = f"download=800&spin=500&beside=1000&lines={asked.lines}"
        recorder, causes = first_visit(f"{url}?{query}")
    for _, measure in waits_of(recorder, WaitKind.MEASURE):
        known_ms = measure.end_ms - measure.start_ms
        ms = sum(ms for cause, ms in causes.items() if cause.name == CAUSES[measure.name])
        error = ms / known_ms - 1
        print(f"  {measure.name}: {ms:.0f} ms, by the page's clock {known_ms:.0f}: {error:+.1%}")
    print("  Goals: under 5% not explained, and each within 10%")


def minilm(_):
    from tests.browser.probe.installed_apps import install_apps, install_minilm

    apps = install_apps()
    first_visit(f"{install_minilm(apps)}?runs=2", root=apps, timeout=120)
    print("  Goal: under 10%")


def main():
    parts = {"planted": planted, "minilm": minilm}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--lines", type=int, default=400, help="of the planted shader")
    asked = parser.parse_args()
    for part in asked.parts:
        began = time.monotonic()
        print(f"{part}:", flush=True)
        parts[part](asked)
        print(f"  Took {time.monotonic() - began:.1f} s", flush=True)


if __name__ == "__main__":
    main()
