"""What a long capture costs, and whether that grows in step with its length."""

import contextlib
import gc
import io
import multiprocessing
import re
import tempfile
import time
import tracemalloc
from array import array
from functools import partial
from pathlib import Path

import numpy as np

from gpulens._cli.commands.export import export
from gpulens._cli.commands.report import report
from pyengine.capture.file import save_capture
from tests.benchmarks.performance.rig import print_ratio, take_turns
from tests.unit.analysis.synthetic import DATA, frames_costing, record

PASSES = 20
SHORT, LONG = 10_000, 100_000
ROUNDS, EXPORT_ROUNDS = 10, 5


def cpu_seconds(action):
    gc.collect()
    start = time.process_time()
    action()
    return time.process_time() - start


def write(count, path):
    frames = frames_costing(np.random.default_rng(0).lognormal(-1, 0.2, (count, PASSES)))
    for frame in frames:
        frame.stamps = array("Q", frame.stamps)
    recorder = record(frames)
    save = cpu_seconds(lambda: save_capture(recorder.capture(), path))
    print(
        f"{count:,} frames of {PASSES} passes: {path.stat().st_size / 1e6:.1f} MB; CPU seconds to "
        f"save {save:.2f}"
    )


def report_cost(path, traced):
    """CPU seconds or, if traced, peak megabytes. Python's own start would flatter the ratios."""
    action = partial(report, path, as_json=True)
    with contextlib.redirect_stdout(io.StringIO()):
        report(DATA / "version-1.gpulens", as_json=True)
        if not traced:
            return cpu_seconds(action)
        tracemalloc.start()
        action()
        return tracemalloc.get_traced_memory()[1] / 1e6


def command_cost(path, suffix):
    """CPU seconds and peak resident megabytes of an export or, with no suffix, of the report."""
    if suffix:
        with contextlib.redirect_stderr(io.StringIO()):
            export(DATA / "version-1.gpulens", output := path.with_suffix(suffix), force=True)
            seconds = cpu_seconds(partial(export, path, output, force=True))
    else:
        seconds = report_cost(path, traced=False)
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return seconds, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def in_new_process(function, *arguments, **keywords):
    """As a user runs it: a process that has done it before owns the memory already."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments, keywords)


def compare_exports(path):
    sides = {end: partial(in_new_process, command_cost, path, end) for end in ("", ".json", ".csv")}
    costs = {end: np.transpose(each) for end, each in take_turns(sides, EXPORT_ROUNDS).items()}
    for end, what in ((".json", "trace"), (".csv", "CSV")):
        print_ratio(f"Export as {what}, beside report", costs[end][0], costs[""][0], "s", "1.5x")
        print_ratio("Its peak memory", costs[end][1], costs[""][1], "MB", "1x")


def run(_rig):
    with tempfile.TemporaryDirectory() as folder:
        reports = {}
        for count in (SHORT, LONG):
            write(count, path := Path(folder) / f"{count}.gpulens")
            reports[count] = partial(in_new_process, report_cost, path, traced=False)
        times = take_turns(reports, ROUNDS)
        print_ratio("Report, long beside short", times[LONG], times[SHORT], "s", "11x")
        short, long = (job(traced=True) for job in reports.values())
        print(f"Its peak memory: {long:.0f} MB beside {short:.1f}; {long / short:.2f}x; goal 11x")
        compare_exports(path)
