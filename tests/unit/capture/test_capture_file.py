import contextlib
import gzip
import io
import json
import os
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpulens._output.terminal import show
from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture import unpack
from pyengine.capture.codec import DecodeError
from pyengine.capture.contents import Measurement
from pyengine.capture.file import (
    CaptureError,
    check_writable,
    from_bytes,
    read_capture,
    save_capture,
    to_bytes,
)
from pyengine.capture.model import Conditions, CpuEvent, CpuEventKind, LostReason, RawFrame
from pyengine.present.report import of_main_stream
from pyengine.protocol import Frames, StreamOpened, decode_report, encode_message
from tests.unit.analysis.synthetic import ORIGIN, STREAM, frame, layout, record


def make_capture():
    passes = layout("影", "=1+1")
    frames = [frame([(0, 1), (1, 29 if n == 13 else 2)], n, passes) for n in range(15)]
    frames[0].markers = (ORIGIN, ORIGIN + 3_000_000)
    frames[0].untimed = {1: LostReason.OVER_CAPACITY}
    frames[0].cpu_events = (CpuEvent(CpuEventKind.PIPELINE, "lit", 0.5, 2.0),)
    recorder = record(frames, max_frames=15)
    recorder.measurements.append(Measurement("from-the-future", 3, {"x": [1.5, None, "é"]}))
    return recorder.capture(Conditions("shadows", {"lights": 2.0}, 640, 360))


CAPTURE = make_capture()
SAVED = to_bytes(CAPTURE)
TEXT = gzip.decompress(SAVED)
PRETTY = json.dumps(json.loads(TEXT), indent=2, ensure_ascii=False)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_everything_survives_a_round_trip_unknown_measurements_included():
    reopened = from_bytes(SAVED)
    assert (reopened.conditions, reopened.measurements) == (
        CAPTURE.conditions,
        CAPTURE.measurements,
    )
    assert reopened.streams[0].hitches[0].pass_name == "=1+1"
    assert to_bytes(Recorder.from_capture(reopened).capture()) == SAVED


def test_huge_timestamps_stay_exact_even_through_a_json_tool_with_only_floats():
    stamps = [2**60 + 1, 2**60 + 1001]
    text = gzip.decompress(to_bytes(record([RawFrame(0, layout("a"), stamps)]).capture()))
    resaved = json.dumps(json.loads(text, parse_int=lambda digits: int(float(digits))))
    assert list(from_bytes(resaved.encode()).streams[0].frames[0].stamps) == stamps


RESAVED = {
    "unzipped": TEXT,
    "pretty": PRETTY.encode(),
    "bom and crlf": PRETTY.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": PRETTY.encode("utf-16"),
    "utf-16 without bom": PRETTY.encode("utf-16-be"),
    "gzipped twice": gzip.compress(SAVED),
    "zip": zipped({"run/a.gpulens": SAVED, "__MACOSX/run/._a.gpulens": b"x", "notes.txt": b"x"}),
}


REMEDIES = {
    "utf-16": "not UTF-8. Save it as UTF-8",
    "utf-16 without bom": "not UTF-8. Save it as UTF-8",
    "gzipped twice": "compressed twice. Run `gunzip`",
    "zip": r"\.zip archive. Extract the capture",
}


@pytest.mark.parametrize("form", [form for form in RESAVED if form not in REMEDIES])
def test_resaved_and_renamed_capture_opens_the_same(tmp_path, form):
    (tmp_path / "renamed.txt").write_bytes(RESAVED[form])
    assert to_bytes(read_capture(tmp_path / "renamed.txt")) == SAVED


REFUSED = [
    (b"", "is empty"),
    (SAVED[:-20], "cut short"),
    (TEXT[:-200], "cut short"),
    *((RESAVED[form], remedy) for form, remedy in REMEDIES.items()),
    (gzip.compress(RESAVED["utf-16"]), "Save it as UTF-8"),
    (PRETTY.encode("utf-16")[:2001], "Save it as UTF-8"),
    (PRETTY.encode("utf-32"), "Save it as UTF-8"),
    (TEXT[: TEXT.index(b"from-the")] + b"fn f() {}", "cut short"),
    (PRETTY.encode()[: PRETTY.encode().rindex("é".encode()) + 1], "cut short"),
    (TEXT.replace(b"from-the-future", b"fn f() {")[:-1] + b",}", "not valid JSON"),
    (SAVED[:40] + b"\0" * 9 + SAVED[49:], "damaged"),
    (PRETTY.replace('"version": 1,', '"version": 1').encode(), "line 4"),
    (PRETTY.encode("cp1252", "replace"), "Save it as UTF-8"),
    (b"\x89PNG\r\n\x1a\n\0\0", "not a GPU Lens capture"),
    (b'{"name": "package"}', "not a GPU Lens capture"),
    (b"[" * 100_000, "not a GPU Lens capture"),
    (b'{"traceEvents": []}', "Chrome trace"),
    (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    (TEXT.replace(b'"version":1', b'"version":2'), "Upgrade GPU Lens"),
    (TEXT.replace(b"[1.5,", b"[NaN,"), r"measurements\[0\]"),
    (zipped({"a.gpulens": SAVED, "b.gpulens": SAVED}), "Extract"),
    (zipped({"a.gpulens": SAVED})[:-30], "zip archive"),
]


@pytest.mark.parametrize(("data", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_unusable_file_gets_one_line_that_names_the_cause(data, cause):
    with pytest.raises(CaptureError, match=cause) as error:
        from_bytes(data)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_size_limit_holds_after_decompression(monkeypatch, wrap):
    monkeypatch.setattr(unpack, "MAX_BYTES", 2**20)
    with pytest.raises(CaptureError, match="over the limit"):
        from_bytes(wrap(TEXT + b" " * 2**22))


def test_small_file_that_describes_endless_passes_is_refused():
    document = json.loads(TEXT)
    lost = {"number": 0, "layout": 0, "stamps": [], "cpu_ms": [0] * 4, "lost": "abandoned"}
    document["streams"][0]["frames"] |= {"layouts": [[0] * 10_000], "frames": [lost] * 2000}
    with pytest.raises(CaptureError, match="passes in all"):
        from_bytes(json.dumps(document).encode())


def test_failed_save_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "run.gpulens"
    path.write_bytes(b"old")
    check_writable(path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(CaptureError, match="No space left"):
        save_capture(CAPTURE, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("name", "cause"), [("missing/a", "does not exist"), ("", "a folder"), ("x" * 300, "too long")]
)
def test_unwritable_path_is_found_before_there_is_anything_to_save(tmp_path, name, cause):
    with pytest.raises(CaptureError, match=cause):
        check_writable(tmp_path / name)


ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=4)
    | st.sampled_from([0, 1, -1, 2**63, -(2**60), 2**64, 10**400, "\ud800", "stale", "\n"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def damaged(draw, text):
    document = json.loads(text)
    everywhere = list(places(document))
    for _ in range(draw(st.integers(1, 2))):
        container, key = everywhere[draw(st.integers(0, len(everywhere) - 1))]
        container[key] = draw(ANY_JSON)
    return json.dumps(document)


def use_fully(recorder):
    for history in recorder.streams:
        level = summarize(history.frames, history.clock_step_ns).headline
        assert all(p.stats is None or 0 <= p.stats.mean_ms < float("inf") for p in level.passes)
    from_bytes(to_bytes(recorder.capture()))
    json.loads("".join(chrome_trace(recorder)))
    "".join(csv_table(recorder)).encode()
    show(of_main_stream(recorder))


#: Set it to search with that many new examples.
EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
FUZZ = settings(max_examples=int(EXAMPLES or 200), derandomize=not EXAMPLES)


@FUZZ
@given(damaged(TEXT))
def test_capture_with_any_value_replaced_is_refused_or_usable(text):
    try:
        capture = from_bytes(text.encode())
    except CaptureError as error:
        assert str(error).isprintable()
    else:
        use_fully(Recorder.from_capture(capture))


@FUZZ
@given(st.sampled_from([SAVED, *RESAVED.values()]), st.integers(0, 10**6), st.binary(max_size=4))
def test_capture_with_any_bytes_replaced_is_refused_or_usable(data, position, junk):
    position %= len(data)
    try:
        capture = from_bytes(data[:position] + junk + data[position + len(junk) :])
    except CaptureError as error:
        assert str(error).isprintable()
    else:
        use_fully(Recorder.from_capture(capture))


@FUZZ
@given(
    st.lists(
        damaged(encode_message(Frames("s", CAPTURE.streams[0].frames)))
        | damaged(encode_message(StreamOpened(STREAM))),
        max_size=3,
    )
)
def test_reports_with_any_value_replaced_are_refused_or_usable(texts):
    recorder = record([], max_frames=20)
    for text in texts:
        with contextlib.suppress(DecodeError):
            recorder.feed(decode_report(text))
    use_fully(recorder)
