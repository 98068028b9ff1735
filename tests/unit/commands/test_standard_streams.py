"""A command whose stdout or stderr cannot be written, as a shell sets that up."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
CAPTURE = ROOT / "tests/data/released/eventful.gpulens"


@pytest.fixture
def shell(tmp_path):
    def run(line, stdout=subprocess.PIPE):
        script = f'exec "$PYTHON" -m gpulens {line}'
        names = {"PYTHON": sys.executable, "PYTHONPATH": str(ROOT), "A": str(CAPTURE)}
        return subprocess.run(
            ["sh", "-c", script],
            cwd=tmp_path,
            env=os.environ | names,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )

    return run


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('report "$A" > /dev/full', "No space left on device"),
        ('report "$A" --json > /dev/full', "No space left on device"),
        ("--help > /dev/full", "No space left on device"),
        # Too short to fill a buffer, so it fails only when it is flushed.
        ("--version > /dev/full", "No space left on device"),
        ('report "$A" >&-', "It is closed"),
    ],
)
def test_a_stdout_that_cannot_be_written_is_named_in_one_line(shell, line, cause):
    done = shell(line)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert done.stderr.startswith(f"gpulens: Cannot write to stdout. {cause}")


@pytest.mark.parametrize(("budget", "status"), [(1000, 0), (0.001, 1)])
def test_a_reader_that_has_left_does_not_change_the_gates_status(shell, budget, status):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = shell(f'report "$A" --budget total={budget}', pipe)
    assert (done.returncode, done.stderr) == (status, "")


def test_a_full_stderr_costs_neither_the_file_nor_the_result(shell, tmp_path):
    done = shell('compare "$A" "$A" --markdown -o a.html 2> /dev/full')
    assert done.returncode == 0 and "total" in done.stdout.lower()
    assert (tmp_path / "a.html").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("record calibration -o /dev/stdout", "It is not a regular file"),
        ("record calibration -o /dev/stdout --force > out", "is also where stdout goes"),
    ],
)
def test_stdout_is_refused_as_an_output_before_a_browser_starts(shell, line, cause):
    done = shell(f"{line} --browser absent")
    assert done.returncode == 2 and cause in done.stderr
