"""Which tests `./run test` runs, and how the folders are laid out."""

import importlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import typer

from gpulens._cli import app
from webapp.dashboard.state.tabs import TABS

ROOT = Path(__file__).parents[2]
SAMPLE = """import pytest
@pytest.mark.quick("record")
def test_marked(): pass
def test_slow(): pass
"""


def covered_by_quick_tests():
    for path in (ROOT / "tests/browser").rglob("test_*.py"):
        if "mark.quick" in path.read_text(encoding="utf-8"):
            module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            tests = (test for name, test in vars(module).items() if name.startswith("test_"))
            marks = (mark for test in tests for mark in getattr(test, "pytestmark", ()))
            yield from (name for mark in marks if mark.name == "quick" for name in mark.args)


def test_every_command_and_every_tab_has_a_quick_browser_test():
    commands = typer.main.get_command(app._make_app()).commands
    assert set(covered_by_quick_tests()) == {*commands, *TABS}


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        ([], ["marked"]),
        (["--all"], ["marked", "slow"]),
        (["test_sample.py"], ["marked", "slow"]),
        (["-k", "slow"], ["slow"]),
    ],
)
def test_quick_set_runs_and_says_so_unless_more_is_named(tmp_path, monkeypatch, arguments, chosen):
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    command = [sys.executable, "-m", "pytest", "-p", "xdist.plugin", "-p", "tests.selection"]
    printed = subprocess.check_output([*command, "--co", "-q", *arguments], cwd=tmp_path, text=True)
    assert [name for name in ("marked", "slow") if f"::test_{name}" in printed] == chosen
    assert ("This was the quick set" in printed) == (not arguments)


@pytest.mark.parametrize(
    "top", ["docs", "examples", "gpulens", "pyengine", "static", "tests", "tools", "webapp"]
)
def test_no_folder_holds_more_than_20_files(top):
    files = (path for path in (ROOT / top).rglob("*") if path.is_file())
    ours = (path for path in files if not {"__pycache__", "node_modules"} & set(path.parts))
    counts = Counter(path.parent for path in ours)
    assert {folder: count for folder, count in counts.items() if count > 20} == {}
