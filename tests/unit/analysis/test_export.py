import csv
import io
import json

import numpy as np
import pytest

from pyengine.analysis.arrays import load_capture
from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import from_bytes, save_capture, to_bytes
from pyengine.capture.model import LostReason, RawFrame
from tests.unit.analysis.synthetic import frame, layout, record
from tests.unit.lanes.simulated import page

ABOVE_2_TO_THE_53 = [RawFrame(0, layout("a"), [2**60 + 1, 2**60 + 1001], 5e6)]


def through_a_file(frames):
    return Recorder.from_capture(from_bytes(to_bytes(record(frames).capture())))


def csv_rows(frames):
    text = "".join(csv_table(through_a_file(frames))).encode().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_a_microsecond_stays_exact_in_trace_csv_and_arrays(tmp_path):
    events = json.loads("".join(chrome_trace(through_a_file(ABOVE_2_TO_THE_53))))["traceEvents"]
    assert [event["dur"] for event in events if event["name"] == "a"] == [1]
    (row,) = csv_rows(ABOVE_2_TO_THE_53)
    assert (row["begin_ns"], row["end_ns"], row["duration_ns"]) == ("0", "1000", "1000")
    save_capture(record(ABOVE_2_TO_THE_53).capture(), tmp_path / "a")
    stream = load_capture(tmp_path / "a").main
    assert (int(stream.begin_ns[0, 0]), stream.duration_ms[0, 0]) == (2**60 + 1, 0.001)


def tracks_of_trace(recorder):
    """Each track's events by its name, with their start and end in milliseconds."""
    events = json.loads("".join(chrome_trace(recorder)))["traceEvents"]
    names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    tracks = {name: [] for name in names.values()}
    for event in (each for each in events if each["ph"] == "X"):
        times = {"start": event["ts"] / 1000, "end": (event["ts"] + event["dur"]) / 1000}
        tracks[names[event["tid"]]].append(event | times)
    return tracks


def test_trace_has_stacks_the_browser_and_frames_on_one_axis():
    work = {"tick flock": 30, "tick render@lib": 20}
    tracks = tracks_of_trace(page(work, [("WebGPU", 60, 10, 8)]))
    assert min(event["start"] for track in tracks.values() for event in track) > 0
    start = tracks["CPU frames"][3]["start"]

    def of_that_frame(track):
        inside = (each for each in tracks[track] if start - 2 < each["start"] < start + 90)
        return {each["name"]: each for each in inside}

    events = of_that_frame("JavaScript (sampled): page") | of_that_frame("Browser: WebGPU calls")
    assert list(events) == ["tick", "flock", "render", "webgpu"]
    times = [each[end] - start for each in events.values() for end in ("start", "end")]
    assert times == pytest.approx([0, 50, 0, 30, 30, 50, 60, 70], abs=1.6)
    assert events["render"]["args"] == {"source": "lib:10", "own": False}


def test_trace_has_a_hitch_over_its_frame_with_its_cause():
    frames = (frame([(0, 50 if n == 30 else 1)], n, cpu_encode_ms=1) for n in range(60))
    tracks = tracks_of_trace(record(frames))
    [hitch] = tracks["Hitches"]
    assert hitch["name"] == "hitch: pass 'p0' grew"
    assert hitch["start"] == pytest.approx(tracks["CPU frames"][30]["start"], abs=0.001)
    assert (hitch["args"]["gpu_total_ms"], hitch["args"]["usual_ms"]) == (50, 1)


@pytest.mark.parametrize(
    "label", ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", " x", "007", "1e5", "1/2", "TRUE", "mar-1"]
)
def test_label_that_a_spreadsheet_would_compute_is_marked_as_text(label):
    assert csv_rows([frame([(0, 1)], passes=layout(label))])[0]["name"] == f"'{label}"


@pytest.mark.parametrize(
    "label",
    ["影", 'a,"b"\n;c=1', "marker", "x" * 10_000, "shadow - near", "tile 0,-1"],
    ids=range(6),
)
def test_other_labels_come_back_as_they_were(label):
    assert csv_rows([frame([(0, 1)], passes=layout(label))])[0]["name"] == label


@pytest.mark.parametrize(
    ("label", "text"), [("a;=1", "a;'=1"), ("\t=1", "'\t'=1"), (" =1", "' '=1")]
)
def test_label_that_ends_in_a_short_formula_after_a_separator_is_text(label, text):
    assert csv_rows([frame([(0, 1)], passes=layout(label))])[0]["name"] == text


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize(
    "label",
    [
        "a;=1+1;b",
        "a;=1+1",
        "a\t@SUM(A1)",
        "a\n-1+1",
        'a;"=1;b',
        "a; +A1;",
        "a\r=1+1",
        "a;=1",
        "a;=",
        "a\t-1",
        "a\n+1",
        "a|=1",
        "a =1",
        "a,=1",
        "a;;@b",
        'a "=1',
    ],
)
def test_no_piece_of_a_label_is_a_formula_whatever_the_separator(label, separator):
    text = "".join(csv_table(through_a_file([frame([(0, 1)], passes=layout(label))])))
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.lstrip(' "').startswith(tuple("=+-@"))]


def test_control_codes_in_a_label_are_spelled_out_in_csv():
    (row,) = csv_rows([frame([(0, 1)], passes=layout("a\x1b[2J\x9b\u202e"))])
    assert row["name"] == "a\\x1b[2J\\x9b\\u202e"


def test_lost_pass_has_empty_cells_and_a_reason():
    rows = csv_rows([frame([(0, 4), (3, 1), (2, 6)])])
    assert [(row["cost_ns"], row["lost"]) for row in rows] == [
        *(("4000000", ""), ("", "reversed"), ("2000000", ""))
    ]


def test_arrays_mark_what_was_lost_or_did_not_run(tmp_path):
    frames = [
        frame([(0, 4), (1, 5)]),
        RawFrame(1, layout("p0", "p1"), [], 100, lost=LostReason.READBACK_BUSY),
        frame([(0, 2)], 2, layout("p1")),
        frame([(0, 2), (3, 2)], 3),
    ]
    save_capture(record(frames).capture(), tmp_path / "a")
    stream, nan = load_capture(tmp_path / "a").main, np.nan
    assert stream.names == ["p0", "p1"]
    np.testing.assert_equal(stream.cost_ms, [[4, 1], [nan, nan], [nan, 2], [2, nan]])
    np.testing.assert_equal(stream.duration_ms[:, 1], [4, nan, 2, nan])
    np.testing.assert_equal(stream.cost_of("p1"), [1, nan, 2, nan])
    np.testing.assert_equal(stream.total_ms, [5, nan, 2, nan])
    assert stream.end_ns.count() == 4
