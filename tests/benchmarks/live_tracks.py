"""What `attach`'s taking of tracks costs a page, and how much of its time the traces cover.

python -m tests.benchmarks.live_tracks [PAGE] [--seconds 10]

The page runs with the probe alone, and then with the tracks taken as `attach` takes them. By
default it freezes once in each, at frame 20, which has its samples taken.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np

from gpulens._sources.opener import start_opener
from gpulens._tasks.setup import prepare
from gpulens._tasks.watching.live_tracks import LiveTracks
from gpulens._tasks.watching.sampling import for_recording
from pyengine.analysis.recorder import Recorder

PAGE = Path(__file__).parents[1] / "browser/hitches/planted"
#: The frames of the start, and the planted freeze, are left out.
FIRST_FRAME = 30


def watch(page, sample, seconds):
    target, setup = prepare(page, {})
    with start_opener(for_recording(setup, sample).armed()) as opener:
        source, recorder = opener.open(target, timing=True), Recorder()
        tracks, end_s = LiveTracks(source, recorder, sample), time.monotonic() + seconds
        while time.monotonic() < end_s:
            for report in source.poll(0.1):
                recorder.feed(report)
            for report in tracks.step(timed=True):
                recorder.feed(report)
    return recorder


def show(title, recorder):
    raws = [frame.raw for frame in recorder.main.frames[FIRST_FRAME:]]
    gaps_ms, traces = np.diff([raw.cpu_start_ms for raw in raws]), recorder.lanes.traces
    cpu_ms = np.median([raw.cpu_work_ms for raw in raws if raw.cpu_work_ms is not None])
    print(
        f"{title}: {len(raws)} frames, {gaps_ms.mean():.2f} ms apart, CPU {cpu_ms:.2f} ms; "
        f"the longest gaps {np.sort(gaps_ms)[-3:].round().tolist()} ms"
    )
    print("  Hitches:", [(each.frame, each.cause) for each in recorder.main.hitches])
    between = [round(b.start_ms - a.end_ms) for a, b in itertools.pairwise(traces)]
    print(f"  Between traces: {between} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", default=f"{PAGE}?plant=function")
    parser.add_argument("--seconds", type=float, default=10)
    asked = parser.parse_args()
    show("Probe alone", watch(asked.page, False, asked.seconds))
    show("With tracks", watch(asked.page, None, asked.seconds))


if __name__ == "__main__":
    main()
