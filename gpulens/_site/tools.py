"""Runs the outside programs that a build needs: npm, pip and Node."""

import subprocess
from pathlib import Path

from gpulens._errors import Error

_TIMEOUT_S = 1800


def run_tool(name: str, command: list[str | Path], folder: Path) -> None:
    """Runs a program quietly. A failure raises an error with the end of its output."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Error(f"{name} did not finish in {_TIMEOUT_S // 60} minutes") from None
    except OSError as error:
        raise Error(f"{name} did not start ({error})") from error
    if done.returncode:
        last_words = " ".join(done.stdout.split())[-400:]
        raise Error(f"{name} ended with status {done.returncode} ({last_words})")
