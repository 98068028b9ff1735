"""A user's files on their way to the browser, the command's options, and the guides' listings."""

import re
import sys
import textwrap
from pathlib import Path

import pytest

from gpulens._cli.app import run
from gpulens._sources.scene.bench_files import gather_files
from pyengine.bench.errors import CaseError
from pyengine.bench.intervals import MEANINGS
from pyengine.bench.user_file import open_suite

ROOT = Path(__file__).parents[3]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def call_case(main):
    with open_suite(main.name, gather_files(main)) as suite:
        return suite.make(3)


def test_only_what_the_benchmark_needs_leaves_its_folder(tmp_path):
    (tmp_path / "main.py").write_text("from helper import load\n")
    (tmp_path / "helper.py").write_text("import main\nload = lambda: open('weights.npy')\n")
    for name in ("kernel.wgsl", "weights.npy", "diary.txt", "other.py", "load"):
        (tmp_path / name).write_bytes(b"\xff")
    sent = gather_files(tmp_path / "main.py")
    assert sorted(sent) == ["helper.py", "kernel.wgsl", "main.py", "weights.npy"]


def test_an_edited_module_is_read_again_and_nothing_stays_behind(tmp_path):
    main = tmp_path / "mon modèle.py"
    main.write_text("import bench_helper\ncase = lambda length: bench_helper.SCALE * length\n")
    before = (Path.cwd(), list(sys.path))
    for scale in (2, 5):
        (tmp_path / "bench_helper.py").write_text(f"SCALE = {scale}\n")
        assert call_case(main) == 3 * scale
    assert (Path.cwd(), sys.path) == before


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\ndef case(length:\n", "main.py, line 2: SyntaxError"),
        ("def case(length):\n    return 1 / 0\n", "main.py, line 2: ZeroDivisionError"),
        ("import sys\nsys.exit(4)\n", "main.py, line 2: SystemExit"),
        ("import not_there\n", "line 1: ModuleNotFoundError.*can import NumPy"),
        ("x = 1\n", r"needs `def case\(length\)`"),
        ("def case(): pass\n", r"needs `def case\(length\)`"),
        ("case = lambda n: n\nLENGTH = 1e3\n", "bad LENGTH or SWEEP"),
        ("case = lambda n: n\nSWEEP = 64\n", "bad LENGTH or SWEEP"),
    ],
)
def test_a_fault_in_the_users_file_is_named_with_its_place(tmp_path, source, message):
    (tmp_path / "main.py").write_text(source)
    with pytest.raises(CaseError, match=message):
        call_case(tmp_path / "main.py")


def test_lengths_may_be_numpy_integers(tmp_path):
    main = tmp_path / "main.py"
    main.write_text("import numpy as np\ncase = abs\nSWEEP = 2 ** np.arange(3)\nLENGTH = SWEEP[1]")
    with open_suite(main.name, gather_files(main)) as suite:
        assert (suite.length, suite.sweep) == (2, (1, 2, 4))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--samples", "0"], "samples as a whole number from 1"),
        (["--warmups", "-1"], "warmups as a whole number from 0"),
        (["--length", "0"], "length as a whole number from 1"),
        (["--sweep", "64,big"], "as in 64,128,256"),
        (["absent.py"], "Cannot read absent.py"),
        (["kernel.wgsl"], "is not a .py file"),
    ],
)
def test_bad_arguments_give_status_2_before_a_browser_starts(capsys, arguments, message):
    assert run(["bench", *arguments, "--browser", "no-such-browser"]) == 2
    assert message in capsys.readouterr().err


def test_the_guide_lists_the_example_files_and_the_reports_own_definitions():
    guide = read("docs/python/bench.md")
    assert f"```python\n{read('examples/matmul.py')}```" in guide
    assert f"```wgsl\n{read('examples/matmul.wgsl')}```" in guide
    for name, meaning in MEANINGS.items():
        assert f"| `{name}` | {meaning.state} | {meaning.includes} | {meaning.excludes} |" in guide


def test_the_plain_pages_guide_quotes_the_example():
    (listing,) = re.findall(r"```python\n(.*?)```", read("docs/python/plain-page.md"), re.S)
    assert textwrap.indent(listing, "    ") in read("examples/plain_page/main.py")
