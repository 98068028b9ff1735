"""What a long capture costs, and whether that grows in step with its length."""

import contextlib
import gc
import io
import tempfile
import time
import tracemalloc
from array import array
from functools import partial
from pathlib import Path

import numpy as np

from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.capture.file import save_capture
from tests.benchmarks.performance.rig import print_ratio, take_turns
from tests.unit.analysis.synthetic import frames_costing, record
from webapp.host.commands.report import report

PASSES = 20
SHORT, LONG = 10_000, 100_000
ROUNDS = 5


def cpu_seconds(action):
    gc.collect()
    start = time.process_time()
    action()
    return time.process_time() - start


def peak_bytes(action):
    tracemalloc.start()
    action()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def write(count, path):
    frames = frames_costing(np.random.default_rng(0).lognormal(-1, 0.2, (count, PASSES)))
    for frame in frames:
        frame.stamps = array("Q", frame.stamps)
    recorder = record(frames)
    save = cpu_seconds(lambda: save_capture(recorder.capture(), path))
    trace, csv = (cpu_seconds(partial(export, recorder)) for export in (chrome_trace, csv_table))
    print(
        f"{count:,} frames of {PASSES} passes: {path.stat().st_size / 1e6:.1f} MB; CPU seconds to "
        f"save {save:.2f}, to export a trace {trace:.1f}, to export CSV {csv:.1f}"
    )


def quiet_report(path):
    """In this process, since Python's own start would flatter the ratio."""
    with contextlib.redirect_stdout(io.StringIO()):
        report(path, as_json=True)


def run(_rig):
    with tempfile.TemporaryDirectory() as folder:
        reports = {}
        for count in (SHORT, LONG):
            write(count, path := Path(folder) / f"{count}.gpulens")
            reports[count] = partial(quiet_report, path)
        reports[SHORT]()
        times = take_turns({n: partial(cpu_seconds, job) for n, job in reports.items()}, ROUNDS)
        print_ratio("Report, long beside short", times[LONG], times[SHORT], "s", "11x")
        short, long = (peak_bytes(job) / 1e6 for job in reports.values())
        print(f"Its peak memory: {long:.0f} MB beside {short:.1f}; {long / short:.2f}x; target 11x")
