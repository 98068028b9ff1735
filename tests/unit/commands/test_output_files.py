"""What `-o` and `save` may replace, in which format they write, and what a failed write costs."""

import gzip
import itertools
import json
import os
import shutil
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import gpulens
from gpulens._cli.app import run
from gpulens._errors import Error
from gpulens._output.checksums import with_checksum
from gpulens._output.formats import Format
from gpulens._site import build
from gpulens._tasks.captures import open_capture, unused_path
from pyengine.capture.file import read_capture
from pyengine.capture.model import Conditions
from tests.unit.commands.test_html_report import few_frames
from tests.unit.host.test_recording import Script, frames, opened
from tests.unit.replay.results import api_result
from tests.unit.replay.test_draw_rows import crowd, result_of
from tests.unit.shader.test_shader_output import RESULT

DATA = Path(__file__).parents[2] / "data"
CAPTURE = str(DATA / "released/eventful.gpulens")
RECORD = "record calibration --warmup 0 --frames 4"
MINE = {
    "app/index.html": "<p>mine</p>",
    "app/other.html": "<p>mine too</p>",
    "app/k.wgsl": "fn mine() {}",
    "app/main.js": "mine();",
    "app/data.json": '{"traceEvents": []}',
    "app/data.csv": "stream,frame",
    "app/logo.png": "mine",
    "app/notes": "mine",
    "s.py": "def steps(page): ...",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Anything that went as far as to start a browser would fail on this instead.
    monkeypatch.setenv("CHROME_PATH", str(tmp_path / "no-browser"))
    monkeypatch.setenv("GPULENS_CACHE_DIR", str(tmp_path / "cache"))
    Path("app").mkdir()
    for name, text in MINE.items():
        Path(name).write_text(text)


@pytest.fixture
def measuring(monkeypatch):
    """`record` and `lines` get a result with no browser. `during` runs as they measure."""
    hooks = SimpleNamespace(during=lambda: None)

    def open_source(*_, **__):
        hooks.during()
        return Script([opened(), frames(0, 3)], Error("The page crashed."))

    def replay(*_):
        hooks.during()
        return open_capture(Path(CAPTURE)), RESULT

    opener = SimpleNamespace(open=open_source, conditions=lambda *_: Conditions(target="script"))
    monkeypatch.setattr("gpulens._tasks.record.start_opener", lambda _: nullcontext(opener))
    monkeypatch.setattr("gpulens._tasks.replay.replay", replay)
    return hooks


def command(text):
    return run([CAPTURE if word == "CAPTURE" else word for word in text.split()])


def users_files():
    return {name: Path(name).read_text() for name in MINE}


@pytest.mark.parametrize(
    "arguments",
    [
        "script -o app/main.js",
        "lines app -o app/k.wgsl",
        "why app -o app/other.html",
        "kernels app -o app/notes",
        "draws app -o app/logo.png",
        "tiles app -o app/logo.png",
        "try app --shader k=app/k.wgsl -o app/logo.png",
        "record app -o app/notes",
        "attach app -o app/data.json",
        "compare app shadows -o app/other.html",
        "export CAPTURE -o app/index.html",
        "export CAPTURE -o app/data.json",
        "export CAPTURE -o app/data.csv",
    ],
)
def test_a_users_file_is_refused_before_a_browser_starts(capsys, arguments):
    assert command(arguments) == 2
    assert "give --force to replace it" in capsys.readouterr().err
    assert users_files() == MINE


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("record app --steps s.py -o s.py", "is the file of --steps itself"),
        ("why app -o app/index.html", "is the target itself"),
        ("try app --shader k=app/k.wgsl -o app/k.wgsl", "is the shader itself"),
        ("export app/data.json -o app/data.json", "is the capture itself"),
        ("why app -o app/k.wgsl", "cannot be saved as app/k.wgsl"),
    ],
)
def test_not_even_force_replaces_an_input_or_writes_the_wrong_format(capsys, arguments, cause):
    assert command(f"{arguments} --force") == 2
    assert cause in capsys.readouterr().err and users_files() == MINE


WRITERS = [
    "lines app -o edit.wgsl",
    "script -o lens.js",
    f"{RECORD} -o out.html",
    "export CAPTURE -o out.json",
    "export CAPTURE -o out.csv",
    "compare CAPTURE CAPTURE -o out.html",
]


@pytest.mark.parametrize("arguments", WRITERS)
@pytest.mark.parametrize("where", [0, 0.5, 1], ids=["start", "middle", "end"])
def test_an_output_is_replaced_until_it_is_edited_and_then_by_force(measuring, arguments, where):
    path = Path(arguments.split()[-1])
    assert command(arguments) == command(arguments) == 0
    written = path.read_bytes()
    at = int(len(written) * where)
    path.write_bytes(edited := written[:at] + b"1" + written[at:])
    measuring.during = lambda: pytest.fail("It measured before it refused.")
    assert command(arguments) == 2 and path.read_bytes() == edited
    measuring.during = lambda: None
    assert command(f"{arguments} --force") == 0 and path.read_bytes() == written


@pytest.mark.parametrize("arguments", WRITERS)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_output_that_git_has_checked_out_elsewhere_is_no_edit(measuring, arguments, line_end):
    path = Path(arguments.split()[-1])
    assert command(arguments) == 0
    copy = Path("app") / path
    copy.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", line_end))
    assert command(arguments.replace(path.name, str(copy))) == 0


def test_an_output_of_another_kind_is_not_replaced(measuring):
    assert command("lines app -o edit.wgsl") == 0
    Path("edit.wgsl").rename("edit.js")
    shutil.copy(CAPTURE, "capture.html")
    assert command("script -o edit.js") == command("export CAPTURE -o capture.html") == 2


def test_a_saved_shader_keeps_the_modules_lines_and_adds_only_a_comment(measuring):
    assert command("lines app -o edit.wgsl") == 0
    code, comment, end = Path("edit.wgsl").read_bytes().decode().rsplit("\n", 2)
    assert (code, comment[:3], end) == (RESULT.code, "// ", "")


def test_a_picture_stays_a_valid_png_and_is_kept_once_it_is_drawn_on():
    draws = api_result("draws", few_frames(), result_of(crowd()))
    draws.save("map.png")
    draws.save("map.png")
    with Image.open("map.png") as image:
        image.verify()
    with Image.open("map.png") as image:
        image.rotate(180).save("map.png")
    with pytest.raises(gpulens.InputError, match="has been edited"):
        draws.save("map.png")


@pytest.mark.parametrize("sample", ["version-1.gpulens", "released/draws.gpulens"])
def test_a_released_capture_is_replaced_but_not_one_that_was_unpacked(measuring, sample):
    saved = (DATA / sample).read_bytes()
    text = gzip.decompress(saved)
    for data, status in ((saved, 0), (text, 2), (gzip.compress(text), 2)):
        Path("a.gpulens").write_bytes(data)
        assert command(f"{RECORD} -o a.gpulens") == status
        assert (Path("a.gpulens").read_bytes() == data) == bool(status)


def test_a_capture_that_was_added_to_or_patched_is_not_replaced(measuring):
    saved = Path(CAPTURE).read_bytes()
    for data in (saved + b"\n", saved + gzip.compress(b"notes"), saved[:-9] + b"1" + saved[-8:]):
        Path("a.gpulens").write_bytes(data)
        assert command(f"{RECORD} -o a.gpulens") == 2 and Path("a.gpulens").read_bytes() == data


def test_a_pages_own_file_that_was_edited_and_piped_through_gzip_is_not_replaced(measuring):
    edited = b'{"format":"gpulens-capture-messages","version":1,"notes":["mine"]}'
    Path("a.gpulens").write_bytes(gzip.compress(edited, compresslevel=6, mtime=0))
    assert command(f"{RECORD} -o a.gpulens") == 2


def test_force_given_to_compare_for_the_conditions_loses_no_file(capsys):
    for _ in range(2):
        assert command("compare CAPTURE CAPTURE --force -o app/other.html") == 0
    assert "<!doctype" in Path("app/other.html").read_text()
    assert Path("app/other-old.html").read_text() == MINE["app/other.html"]
    assert capsys.readouterr().err.count("is kept as app/other-old.html") == 1


@pytest.mark.parametrize("name", ["k.csv", "k.json"])
def test_a_replays_result_is_not_saved_in_a_format_that_would_leave_it_out(name):
    draws = api_result("draws", few_frames(), result_of(crowd()))
    with pytest.raises(gpulens.InputError, match="cannot be saved as"):
        draws.save(name)
    draws.capture.save(name)


def test_an_empty_file_as_mktemp_makes_is_replaced(measuring):
    Path("tmp.x7Qk").touch()
    assert command(f"{RECORD} -o tmp.x7Qk") == 0 and read_capture("tmp.x7Qk").streams


def test_a_link_is_judged_by_its_file_and_stays_a_link():
    link = Path("latest.html")
    link.symlink_to("app/other.html")
    assert command("export CAPTURE -o latest.html") == 2 and users_files() == MINE
    Path("app/other.html").unlink()
    assert command("export CAPTURE -o latest.html") == 0
    assert link.is_symlink() and "<!doctype" in Path("app/other.html").read_text()


def test_a_file_that_nobody_named_takes_no_name_that_is_in_use():
    Path("attach.gpulens").touch()
    Path("attach-2.gpulens").symlink_to("not-there-yet")
    assert unused_path(Path("attach.gpulens")) == Path("attach-3.gpulens")


def test_save_keeps_the_page_that_was_measured_unless_forced():
    capture = gpulens.load_capture(CAPTURE)
    with pytest.raises(gpulens.InputError, match="give `force=True` to replace it"):
        capture.save("app/index.html")
    assert users_files() == MINE
    capture.save("app/index.html", force=True)
    # The commands and the API know each other's outputs.
    assert command("export CAPTURE -o app/index.html") == 0
    capture.save("app/index.html")


def test_a_file_edited_during_the_measurement_is_kept_and_so_is_the_result(measuring, capsys):
    assert command("lines app -o edit.wgsl") == 0
    measuring.during = lambda: Path("edit.wgsl").write_text("my edit")
    capsys.readouterr()
    assert command("lines app -o edit.wgsl") == 2
    printed = capsys.readouterr()
    assert "The result is in edit-2.wgsl" in printed.err and "Costliest" in printed.out
    assert Path("edit.wgsl").read_text() == "my edit"
    assert Path("edit-2.wgsl").read_bytes().startswith(RESULT.code.encode())


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("x.HTML", b"<!doctype html>"),
        ("x.json", b'{"traceEvents"'),
        ("x.csv", b"\xef\xbb\xbfstream,"),
        *((name, b"\x1f\x8b") for name in ("x.gpulens", "x", "x.v2", "x.bin", "x.gpulens.gz")),
    ],
)
def test_record_writes_the_format_that_the_name_says(measuring, capsys, name, start):
    assert command(f"{RECORD} -o {name}") == 0
    assert Path(name).read_bytes().startswith(start) and "main" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments",
    [
        "kernels app -o k.csv",
        "kernels app -o k.png",
        "why app -o why.json",
        "draws app -o d.jpg",
        "lines app -o a.glsl",
        "record app -o x.md",
        "record app -o x.csv.gz",
        "attach app -o x.zip",
    ],
)
def test_a_name_that_says_another_format_is_refused_before_a_browser_starts(capsys, arguments):
    assert command(arguments) == 2
    assert "End the name with .gpulens for a capture" in capsys.readouterr().err
    assert not Path(arguments.split()[-1]).exists()


@pytest.mark.parametrize("name", ["x.txt", "x.png", "x.xlsx", "x.py"])
def test_save_refuses_a_name_that_says_another_format(name):
    with pytest.raises(gpulens.InputError, match="cannot be saved as"):
        gpulens.load_capture(CAPTURE).save(name)


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        (f"{RECORD} -o a.gpulens", "main"),
        (f"{RECORD} -o a.html", "main"),
        # The page crashes after four of these frames.
        ("record calibration --warmup 0 --frames 9 -o a.gpulens", "main"),
        ("lines app -o a.wgsl", "Costliest"),
    ],
)
def test_the_result_is_printed_once_when_the_disk_is_full(
    measuring, monkeypatch, capsys, arguments, answer
):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert command(arguments) == 3
    printed = capsys.readouterr()
    assert answer in printed.out and printed.out.count("Adapter") == 1
    assert "No space left" in printed.err and not Path(arguments.split()[-1]).exists()


@given(st.lists(st.integers(0, 60)))
def test_a_traces_checksum_is_the_same_however_it_was_split(cuts):
    text = b'{"traceEvents":[],"metadata":{"alignment":"estimated"}}\n'
    edges = [0, *sorted(cuts), 60]
    chunks = [text[start:end] for start, end in itertools.pairwise(edges)]
    written = b"".join(with_checksum(chunks, Format.TRACE))
    assert written == b"".join(with_checksum([text], Format.TRACE))
    assert json.loads(written)["metadata"].keys() == {"alignment", "checksum"}


@pytest.fixture
def vendor(monkeypatch):
    """What a build takes from the cache, with nothing to download or compile."""
    files = dict.fromkeys([*build.SCRIPTS, "msgspec.pack", "numpy.pack", "dashboard.pack"], b"1")
    own = dict.fromkeys((build.ENGINE_ARCHIVE, build.VIEWS_ARCHIVE, build.TIMING_ARCHIVE), b"")
    monkeypatch.setattr(build, "vendor_files", lambda *_: (Path(), files))
    monkeypatch.setattr(build, "python_snapshot", lambda *_: b"")
    monkeypatch.setattr(build, "own_archives", lambda *_: own)
    return files


def test_build_replaces_its_earlier_files_but_writes_nothing_if_one_was_edited(vendor, capsys):
    pack, page = Path("site/vendor/numpy.pack"), Path("site/index.html")
    assert command("build site") == 0
    Path("site/CNAME").write_text("mine")
    vendor["numpy.pack"] = b"2"
    assert command("build site") == 0 and pack.read_bytes() == b"2"
    page.write_text("my edit")
    vendor["numpy.pack"] = b"3"
    assert command("build site") == 2 and f"{page} has been edited" in capsys.readouterr().err
    assert (page.read_text(), pack.read_bytes()) == ("my edit", b"2")
    assert command("build site --force") == 0 and page.read_text() != "my edit"
    assert Path("site/CNAME").read_text() == "mine"


def test_an_interrupted_build_can_be_redone(vendor, monkeypatch):
    def interrupted(folder, files):
        write_files(folder, dict(list(files.items())[:3]))
        raise KeyboardInterrupt

    write_files = build.write_files
    assert command("build site") == 0
    vendor["numpy.pack"] = b"2"
    with monkeypatch.context() as patch:
        patch.setattr(build, "write_files", interrupted)
        assert command("build site") == 130
    assert command("build site") == 0 and Path("site/vendor/numpy.pack").read_bytes() == b"2"
