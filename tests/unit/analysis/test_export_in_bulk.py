"""An export does its sums for many frames at once. They must equal those for one frame."""

import csv
import io
import json
import random
import tracemalloc
from collections import defaultdict

import numpy as np
import pytest

from pyengine.analysis import grid
from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.capture.model import LostReason, PassInfo, RawFrame
from pyengine.frames.durations import frame_totals
from pyengine.frames.timeline import Region, align, assign_lanes, event_tree, pass_events, walk
from tests.unit.analysis.synthetic import MS, ORIGIN, frames_costing, record

REGIONS = [(), (), ("a",), ("a", "b%s"), ("c",)]


def untidy_frames(seed, count=40):
    """Of changing widths, with passes that overlap, are out of order, take no time or are lost."""
    rng = random.Random(seed)
    layouts = [
        tuple(
            PassInfo(rng.choice(["p", 'q"%d', "影"]), regions=rng.choice(REGIONS))
            for _ in range(width)
        )
        for width in (0, 1, 3, 7, 7)
    ]
    frames = []
    for number in range(count):
        passes, stamps = rng.choice(layouts), []
        for index in range(len(passes)):
            begin = ORIGIN + (number * 12 + index * 2 + rng.choice([0, 0, -3])) * MS
            span = [begin, begin + rng.choice([0, 1001, MS + 7, 2 * MS, 5 * MS])]
            stamps += [0, 0] if rng.random() < 0.15 else span
        lost = LostReason.READBACK_BUSY if rng.random() < 0.1 else None
        frames.append(RawFrame(number, passes, [] if lost else stamps, number * 12.0, lost=lost))
    return frames


@pytest.fixture(params=range(6))
def recorder(request, monkeypatch):
    monkeypatch.setattr(grid, "_CELLS_AT_ONCE", (5, 40, 8192)[request.param % 3])
    return record(untidy_frames(request.param))


def test_each_csv_row_has_the_times_of_its_pass(recorder):
    (history,) = recorder.streams
    origin = min(span[0] for frame in history.frames for span in frame.spans if span)
    wanted = []
    for frame in history.frames:
        for event in pass_events(frame):
            row = ["s", frame.raw.number, event.index, event.name, "unknown"]
            row.append(" / ".join(event.info.regions))
            if t := event.times:
                row += [t.begin_ns - origin, t.end_ns - origin, t.duration_ns]
                row += [t.eop_to_eop_ns, t.cost_ns, ""]
            else:
                row += [""] * 5 + [event.lost]
            wanted.append(list(map(str, row)))
    assert list(csv.reader(io.StringIO("".join(csv_table(recorder)))))[1:] == wanted


def test_each_slice_has_the_times_and_the_lane_of_its_frame_region_or_pass(recorder):
    (history,) = recorder.streams
    alignment = align(history.frames)
    shift = round((alignment.cpu_anchor_ms + 1) * MS) - alignment.gpu_anchor_ns
    wanted = defaultdict(list)
    for frame in history.frames:
        number = frame.raw.number
        if totals := frame_totals(frame.spans, frame.earlier_end_ns):
            args = {"frame": number, "total_ns": totals.total_ns, "complete": frame.complete}
            wanted["GPU frames"].append(("frame", totals.begin_ns + shift, totals.span_ns, args))
        for _, node in walk(event_tree(frame)):
            if t := node.times:
                args = {"frame": number, "cost_ns": t.cost_ns, "eop_to_eop_ns": t.eop_to_eop_ns}
                track = "GPU regions" if isinstance(node, Region) else "GPU passes"
                wanted[track].append((node.name, t.begin_ns + shift, t.duration_ns, args))

    events = json.loads("".join(chrome_trace(recorder)))["traceEvents"]
    threads = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    assert len(wanted) == 3
    for track, slices in wanted.items():
        own = [tid for tid, name in threads.items() if name.startswith(track)]
        found = [e for e in events if e["ph"] == "X" and e["tid"] in own]
        times = [(round(e["ts"] * 1000), round(e["dur"] * 1000)) for e in found]
        assert [(e["name"], *t, e["args"]) for e, t in zip(found, times, strict=True)] == slices
        lanes = assign_lanes([(begin, begin + length) for begin, length in times])
        assert [own.index(e["tid"]) for e in found] == lanes


@pytest.mark.parametrize("export", [chrome_trace, csv_table])
def test_an_export_never_holds_its_whole_text(export, monkeypatch):
    monkeypatch.setattr(grid, "_CELLS_AT_ONCE", 100)
    recorder = record(frames_costing(np.ones((500, 20))))
    tracemalloc.start()
    try:
        length = sum(map(len, export(recorder)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < length / 2
