"""The settings of property tests, and a way to run the command line as a user does."""

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parent.parent

# Neither chance nor a busy machine may fail a property.
settings.register_profile(
    "steady", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("steady")


def pytest_collection_finish() -> None:
    # Or the cycle collector would scan every imported module again and again.
    gc.freeze()


@pytest.fixture
def start_gpulens(tmp_path: Path) -> Iterator[Callable[..., subprocess.Popen[str]]]:
    """Starts `gpulens ARGUMENTS` in `tmp_path`. Keywords are environment variables.

    It leads a process group, as in a shell, so `os.killpg` reaches what Ctrl-C would.
    """
    started: list[subprocess.Popen[str]] = []

    def start(*arguments: object, **environment: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [sys.executable, "-m", "gpulens", *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()
