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
