"""Frames whose right answers are known, and the two real H100 traces in tests/data."""

import csv
from pathlib import Path

import numpy as np

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.model import AdapterInfo, PassInfo, RawFrame, StreamInfo
from pyengine.protocol import Frames, StreamOpened

DATA = Path(__file__).parents[2] / "data"
MS = 1_000_000
STOCK_STEP = 65_536
ORIGIN = 2**60
STREAM = StreamInfo("s", AdapterInfo(description="Test GPU"), target="test")


def layout(*names):
    return tuple(name if isinstance(name, PassInfo) else PassInfo(name) for name in names)


def frame(spans_ms, number=0, passes=None, **fields):
    """Frames are 100 ms apart. Spans count from the frame's start."""
    base = ORIGIN + number * 100 * MS
    stamps = [base + round(time * MS) for span in spans_ms for time in span]
    passes = passes or layout(*(f"p{index}" for index in range(len(spans_ms))))
    return RawFrame(number, passes, stamps, **{"cpu_start_ms": number * 100.0} | fields)


def frames_costing(costs_ms, passes=None, step_ns=1, seed=0):
    """One frame for each row of costs: its passes run back to back, at a random clock phase."""
    costs = np.rint(np.asarray(costs_ms) * MS).astype(np.int64)
    count, width = costs.shape
    passes = passes or layout(*(f"p{index}" for index in range(width)))
    period = int(costs.sum(axis=1).max()) + 16 * MS
    phases = np.random.default_rng(seed).integers(0, MS, count)
    starts = ORIGIN + period * np.arange(count, dtype=np.int64) + phases
    ends = starts[:, None] + costs.cumsum(axis=1)
    stamps = np.stack([ends - costs, ends], axis=2).reshape(count, -1) // step_ns * step_ns
    return [
        RawFrame(number, passes, row, number * period / MS, cpu_encode_ms=0.5)
        for number, row in enumerate(stamps.tolist())
    ]


def record(frames, max_frames=None, stream=STREAM):
    recorder = Recorder(max_frames)
    recorder.feed(StreamOpened(stream))
    recorder.feed(Frames(stream.id, list(frames)))
    return recorder


def summary_of(frames, **options):
    history = record(frames).main
    return summarize(history.frames, history.clock_step_ns, **options)


def correlated(rng, shape, correlation):
    """Noise of variance 1 in which each row is like the one before."""
    noise = rng.standard_normal(shape)
    for row in range(1, len(noise)):
        noise[row] = correlation * noise[row - 1] + np.sqrt(1 - correlation**2) * noise[row]
    return noise


def h100_trace(clock):
    """600 frames of five compute passes. The GPU slows by itself at 155 (exact) or 200 (stock)."""
    with (DATA / f"h100-{clock}-clock.csv").open() as file:
        rows = list(csv.DictReader(file))
    passes = layout(*(row["pass"] for row in rows[:5]))
    stamps = [int(row[key]) for row in rows for key in ("begin_ns", "end_ns")]
    return [RawFrame(n, passes, stamps[n * 10 : n * 10 + 10], n * 16.7) for n in range(600)]
