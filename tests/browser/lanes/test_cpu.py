"""`cpu` on real pages. Shares are in tests/benchmarks/lanes.py: here is only what is exact."""

import gzip
from pathlib import Path

import pytest

import gpulens
from pyengine.capture.tracks import SpanKind
from tests.browser.vite import vite_build

SHARES = Path(__file__).with_name("shares")
LINES = {"large": 3, "medium": 9, "small": 15}


def places(result, thread):
    found = (f for f in result.functions if f.name in LINES and f.thread == thread)
    return {(f.name, f.file, f.line, f.own) for f in found}


def sites(result, name):
    return {(str(c.source), c.count, c.bytes) for c in result.calls if c.name == name and c.count}


@pytest.mark.quick("cpu")
def test_page_has_its_lanes_functions_and_exact_calls(tmp_path):
    result = gpulens.cpu(SHARES, 45, gpu="software")
    assert places(result, "page") == {(name, "src/work.js", at, True) for name, at in LINES.items()}
    assert sites(result, "writeBuffer") == {("src/main.js:14", 40, 640), ("src/main.js:15", 1, 256)}
    # The probe submits too, and makes encoders.
    assert sites(result, "submit") == {("src/main.js:19", 1, 0)}
    assert result.script_ms > 0 and result.browser_ms > 0 and result.untold == []

    recorder = result.capture._recorder
    assert "Dragon" in [span.label for span in recorder.lanes.spans(SpanKind.COMPILE, 0, 1e14)]
    stream = recorder.main
    for frame in stream.frames[5:-1]:
        at_ms = stream.info.cpu_origin_ms + frame.raw.cpu_start_ms
        assert recorder.lanes.spans(SpanKind.ANIMATION, at_ms, at_ms + 0.5), "The clocks disagree."

    result.save(file := tmp_path / "cpu.gpulens")
    assert b"Math.imul" not in gzip.decompress(file.read_bytes())
    assert gpulens.cpu(file).calls == result.calls


def test_page_that_is_all_calls_has_their_time_and_its_garbage_in_why():
    page = f"{SHARES}?steps=0&writes=20000&litter=200000"
    writes = gpulens.cpu(page, 15, gpu="software").calls[0]
    assert (writes.name, writes.source.line, writes.count) == ("writeBuffer", 14, 20000)
    assert writes.ms > 0
    found = gpulens.why(f"{SHARES}?steps=0&litter=200000", 30, seconds=0.5, gpu="software").problems
    assert [p.source.line for p in found if (p.area, p.kind) == ("script", "garbage")] in (
        [9],
        [10],
    )


def test_worker_of_a_minified_build_has_the_original_names_and_lines():
    result = gpulens.cpu(f"{vite_build(SHARES)}?worker&steps=3e6", seconds=2, gpu="software")
    expected = {(name, "src/work.js", line, True) for name, line in LINES.items()}
    assert places(result, "worker") == expected and places(result, "page") == set()
    assert ("src/main.js:14", 40, 640) in sites(result, "writeBuffer")
