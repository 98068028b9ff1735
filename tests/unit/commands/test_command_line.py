import subprocess
import sys
from pathlib import Path

import pytest

import pyengine
from gpulens._browser.chromium import find_installed
from gpulens._cli import app as cli
from gpulens._errors import Error, InputError
from gpulens._sources.target import PageTarget, SceneTarget, is_capture, parse_target
from pyengine.present.units import plain

ROOT = Path(pyengine.__file__).parent.parent


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Anything that went as far as to start a browser would fail on this instead.
    monkeypatch.setenv("CHROME_PATH", str(tmp_path / "no-browser"))


def test_ctrl_c_while_the_command_is_still_importing_prints_nothing():
    script = """
import runpy, sys
class Interrupting:
    def find_spec(self, name, *_):
        if name == "typer":
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupting())
runpy.run_module("gpulens", run_name="__main__")"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


def test_help_and_version_load_neither_playwright_nor_numpy():
    script = (
        "import sys; from gpulens._cli.app import run; run(['--version']); run(['--help']);"
        "sys.exit(', '.join({'playwright', 'numpy'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"gpulens {pyengine.__version__}\n")
    assert all(f"  {name} " in done.stdout for name in ("serve", "build", "doctor", "record"))


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (InputError("no [b]such[/b] \x1b[2Jfile"), 2, "gpulens: no [b]such[/b] \\x1b[2Jfile\n"),
        (Error("two\nlines"), 3, "gpulens: two\\nlines\n"),
        (KeyError("x"), 3, "gpulens: unexpected KeyError: 'x' (set GPULENS_TRACEBACK=1 to see"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_each_kind_of_failure_has_its_status_and_one_line(monkeypatch, capsys, error, status, line):
    def fail(_folder, force):
        raise error

    monkeypatch.delenv("GPULENS_TRACEBACK", raising=False)
    monkeypatch.setattr("gpulens._site.build_site", fail)
    assert cli.run(["build", "out"]) == status
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.startswith(line)
    assert printed.err.count("\n") <= 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("record calibration -o missing/a.gpulens", "folder does not exist"),
        ("record calibration -o .", "It is a folder"),
        ("record . -o missing/a.gpulens", "folder does not exist"),
        ("record calibration -o a --frames 5 --seconds 5", "not both"),
        ("record calibration -o a --frames 0", "--frames"),
        ("record calibration -o a --seconds nan", "above 0"),
        ("record calibration -o a --size 0x10", "as in 1280x720"),
        ("record calibration -o a --root .", "--root is for web pages"),
        ("record . -o a --size 64x64", "--viewport"),
        ("record calibraton -o a", "Did you mean calibration?"),
        ("record gone.html -o a", "There is no file gone.html"),
        ("record calibration?extra -o a", "name=value"),
        ("record calibration?extra=1&extra=2 -o a", "given twice"),
        ("doctor", "CHROME_PATH is"),
        ("--browser nowhere", "--browser is 'nowhere'"),
        ("recrod", "No such command"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(capsys, tmp_path, arguments, cause):
    assert cli.run(arguments.split()) == 2
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_build_never_overwrites_someone_elses_folder(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    (tmp_path / "manifest.json").write_text('{"name": "my app"}')
    assert cli.run(["build", "."]) == 2
    assert "holds other files" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_scenes_name_wins_over_a_folder_unless_it_is_written_as_a_path(tmp_path):
    (tmp_path / "calibration").mkdir()
    assert parse_target("calibration?extra=20") == SceneTarget("calibration", {"extra": "20"})
    assert parse_target("./calibration?a=1") == PageTarget("./calibration?a=1")
    assert parse_target("HTTP://localhost/?a") == PageTarget("HTTP://localhost/?a")


@pytest.mark.parametrize(
    "address",
    ["localhost:5173", "localhost", "127.0.0.1:80/a.py?b#c", "[::1]:80", "app.test:8080/?a=1"],
)
def test_an_address_needs_no_scheme(address):
    assert parse_target(address) == PageTarget(f"http://{address}")


def test_a_folder_wins_over_an_address(tmp_path):
    (tmp_path / "localhost").mkdir()
    assert parse_target("localhost") == PageTarget("localhost")


@pytest.mark.parametrize("name", ["a.html", "a.htm", "a.xhtml", "A.XHTML"])
def test_every_kind_of_page_file_is_a_page_and_no_capture(tmp_path, name):
    with pytest.raises(InputError, match="There is no file"):
        parse_target(name)
    (tmp_path / name).touch()
    assert parse_target(name) == PageTarget(name) and not is_capture(name)


@pytest.mark.parametrize(("at_start", "interrupts"), [("SIG_DFL", 1), ("SIG_IGN", 0)])
def test_repeated_hang_ups_are_one_interrupt_and_none_under_nohup(at_start, interrupts):
    script = f"""
import signal, sys
from gpulens._cli.signals import end_as_on_ctrl_c
signal.signal(signal.SIGHUP, signal.{at_start})
end_as_on_ctrl_c()
heard = []
signal.signal(signal.SIGINT, lambda *_: heard.append(1))
for _ in range(3):
    signal.raise_signal(signal.SIGHUP)
print(len(heard))"""
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT)) == interrupts


def test_the_browser_is_the_option_then_the_variable_then_what_is_installed(tmp_path, monkeypatch):
    for name in ("chosen", "variable", "google-chrome", "chromium"):
        (tmp_path / name).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CHROME_PATH", str(tmp_path / "variable"))
    assert find_installed(Path("./chosen")) == tmp_path / "chosen"
    assert find_installed() == tmp_path / "variable"
    monkeypatch.delenv("CHROME_PATH")
    assert find_installed() == tmp_path / "google-chrome"


def test_labels_cannot_steer_the_terminal():
    assert plain("影 <b>\x1b]0;x\x07\x9b\u202e\r") == "影 <b>\\x1b]0;x\\x07\\x9b\\u202e\\r"
    assert plain("x" * 10_000, 5) == "xxxx…"
    assert plain("exact", 5) == "exact"
