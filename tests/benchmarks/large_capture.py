"""What a long capture costs, and whether that grows in step with its length.

python -m tests.benchmarks.large_capture
"""

import tempfile
import time
from array import array
from pathlib import Path

import numpy as np

from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.file import read_capture, save_capture
from tests.unit.analysis.synthetic import frames_costing, record
from webapp.host.report_json import report_json

PASSES = 20
SHORT, LONG = 25_000, 100_000


def report(recorder):
    history = recorder.main
    summary = summarize(history.frames, history.clock_step_ns, longest=True)
    return report_json(recorder, history, summary, [])


def measure(count, path):
    seconds = {}

    def timed(stage, call):
        start = time.process_time()
        result = call()
        seconds[stage] = time.process_time() - start
        return result

    frames = frames_costing(np.random.default_rng(0).lognormal(-1, 0.2, (count, PASSES)))
    for frame in frames:
        frame.stamps = array("Q", frame.stamps)
    capture = timed("record", lambda: record(frames).capture())
    timed("save", lambda: save_capture(capture, path))
    recorder = timed("open", lambda: Recorder.from_capture(read_capture(path)))
    assert timed("report", lambda: report(recorder))["frames"] == count
    timed("export trace", lambda: chrome_trace(recorder))
    timed("export CSV", lambda: csv_table(recorder))
    print(f"{count:,} frames of {PASSES} passes: {path.stat().st_size / 1e6:.1f} MB")
    return seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        short, long = (measure(count, Path(folder) / "a.gpulens") for count in (SHORT, LONG))
    print(f"{'CPU seconds':14}{SHORT:>9,}{LONG:>9,}   growth ({LONG / SHORT:g} is linear)")
    for stage in short:
        print(f"{stage:14}{short[stage]:9.2f}{long[stage]:9.2f}{long[stage] / short[stage]:9.1f}")


if __name__ == "__main__":
    main()
