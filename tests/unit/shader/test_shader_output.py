import dataclasses
import shlex

import pytest

from gpulens._errors import InputError
from gpulens._listener import Listener, listening
from gpulens._output.destination import Destination
from gpulens._output.formats import Format
from gpulens._output.shader import save_shader
from gpulens._output.terminal import show
from gpulens._tasks.shader_files import name_and_file, read_shader
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import Estimate, Method, ReplayQuality
from pyengine.measurements import sections as measurements
from pyengine.measurements.edit.plan import verdict
from pyengine.measurements.lines.listing import listing
from pyengine.measurements.lines.saved import LINES, NOT_REACHED, LinesResult, LineTime, Stage

CODE = "fn f() {\r\n  let a = b<c; // </code>\x1b[2J\r\n  a++; b++;\r\n}"
ROWS = (
    LineTime(2, 3, CODE.split("\r\n")[1].strip(), "f", Stage.COMPUTE, Estimate(1, (0.9, 1.1), 9)),
    LineTime(3, 3, "a++;", "f", Stage.COMPUTE, note="too little work"),
    LineTime(3, 8, "b++;", "f", Stage.COMPUTE, note="its variant is invalid: why", invalid=True),
)
RESULT = LinesResult(1, "p", "d", "s", CODE, Estimate(4, (3, 5), 9), {}, ROWS, ReplayQuality())


def printed(result, capsys):
    show(measurements.sections(Measurement(LINES, 1, codec.encode(result))))
    return capsys.readouterr().out


def test_saved_listing_marks_what_has_no_time_and_keeps_source_as_text(capsys):
    text, html = printed(RESULT, capsys), listing(RESULT)
    assert "Costliest: line 2, 1.00 ms, 25.0% of d." in text
    assert "Line 3 has no time: its variant is invalid: why" in text
    assert "\x1b" not in text
    assert "b&lt;c; // &lt;/code&gt;" in html
    assert all(mark in each for mark in ("too little work", "invalid") for each in (text, html))


def test_header_gives_no_time_for_what_is_within_noise(capsys):
    noise = Estimate(-0.00006, (-0.001, 0.0009), 9)
    stages = {Stage.VERTEX: noise, Stage.FRAGMENT: RESULT.total}
    text = printed(dataclasses.replace(RESULT, stages=stages), capsys)
    assert "4.00 ms (vertex within noise, fragment 4.00 ms)" in text
    text = printed(dataclasses.replace(RESULT, total=noise), capsys)
    assert "within noise" in text and "µs" not in text


def test_search_that_ran_out_of_time_says_where_the_costly_group_is(capsys):
    late = dataclasses.replace(ROWS[1], note=NOT_REACHED)
    rows = (dataclasses.replace(late, line=n, group_ms=3 if n > 1 else None) for n in (1, 2, 3))
    text = printed(dataclasses.replace(RESULT, lines=tuple(rows)), capsys)
    assert "Time ran out first." in text
    assert "lines 2 to 3 are in a group that takes 75.0%" in text


def test_long_listing_shows_what_stands_out_and_counts_the_rest(capsys):
    repeated = dataclasses.replace(ROWS[0], method=Method.REPEATED)
    rest = (dataclasses.replace(ROWS[1], line=line) for line in range(3, 2003))
    result = dataclasses.replace(RESULT, code=CODE + "\n" * 2000, lines=(repeated, *rest))
    text = printed(result, capsys)
    assert "*25.0%" in text
    assert "Not shown: 2,000 too little work." in text
    assert listing(result).count("<tr") == 5


@pytest.mark.parametrize(
    ("interval", "wanted"),
    [
        ((-5.5, -4.5), "faster"),
        ((2, 4), "slower"),
        ((0.4, 0.6), "same"),
        ((0.1, 4), "same"),
        ((-9, 3), "unclear"),
        (None, "unclear"),
    ],
)
def test_verdict_needs_a_change_that_is_both_clear_and_notable(interval, wanted):
    assert verdict(interval, 50) == wanted


def test_handful_of_samples_needs_a_far_clearer_change():
    assert (verdict((-15, -5), 5), verdict((-55, -45), 5)) == ("unclear", "faster")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_shader_reads_the_same_with_a_byte_order_mark_and_crlf(tmp_path, encoding):
    (tmp_path / "a.wgsl").write_text("// é\nfn f() {}\n", encoding=encoding, newline="\r\n")
    name, file = name_and_file(f"lights=8={tmp_path / 'a.wgsl'}")
    assert (name, read_shader(file)) == ("lights=8", "// é\nfn f() {}\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_shader_that_is_not_utf_8_is_refused_with_the_remedy(tmp_path, encoding):
    (tmp_path / "a.wgsl").write_text("// é\nfn f() {}\n", encoding=encoding)
    with pytest.raises(InputError, match=r"a\.wgsl.* Save it as UTF-8"):
        read_shader(tmp_path / "a.wgsl")


def test_missing_or_huge_shader_is_refused_before_a_browser_starts(tmp_path):
    for given, cause in (("a.wgsl", "NAME=FILE"), ("a=", "NAME=FILE"), ("a=b", "no file b")):
        with pytest.raises(InputError, match=cause):
            name_and_file(given)
    (tmp_path / "a.wgsl").write_bytes(bytes(2**22))
    with pytest.raises(InputError, match="MiB"):
        read_shader(tmp_path / "a.wgsl")


@pytest.mark.parametrize("label", ['the "sea" shader', "it's $HOME `id`"])
def test_suggested_argument_reaches_try_as_it_is(tmp_path, label):
    notes, path = [], tmp_path / "my é.wgsl"
    with listening(Listener(notes.append)):
        save_shader(dataclasses.replace(RESULT, shader=label), Destination(path, Format.WGSL))
    suggested = notes[0].partition("--shader ")[2]
    # A shell expands what is between double quotes.
    assert suggested.startswith("'")
    assert name_and_file(*shlex.split(suggested)) == (label, path)
