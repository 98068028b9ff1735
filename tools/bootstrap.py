"""What `./run` does: make the virtual environment, then hand over to a program in it.

It uses the standard library alone, since nothing else is installed yet.
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def main(arguments: list[str]) -> int:
    """Installs what the task needs, runs it, and returns its exit status."""
    task = arguments[0] if arguments else ""
    with_tools = task in ("test", "check", "bundle")
    install(with_tools)
    if with_tools:
        os.chdir(ROOT)
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(PYTHON.parent)])
        step("get npm", [PYTHON, "-m", "tools.get", "npm"])
    if task == "test":
        step("get a browser", [PYTHON, "-m", "tools.get", "browser"])
        step("get Firefox", [PYTHON, "-m", "tools.get", "firefox"])
        return hand_over("pytest", arguments[1:])
    if with_tools:
        return hand_over(f"tools.{task}", arguments[1:])
    # -P keeps a `gpulens` folder in the user's own directory from standing in for ours.
    return hand_over("gpulens", arguments, "-P")


def install(with_tools: bool) -> None:
    """Makes `.venv` and installs GPU Lens into it, unless that is up to date."""
    # A marker is written last, so an interrupted install is done again. It names the checkout
    # because an editable install does not survive a move.
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    marker = VENV / f"installed-{wanted[:16]}{'-dev' if with_tools else ''}"
    if marker.exists() and PYTHON.exists():
        return
    if not has_pip():
        say("Making the virtual environment in .venv")
        step(
            "make .venv (on Debian and Ubuntu, install python3-venv)",
            [sys.executable, "-m", "venv", "--clear", VENV],
        )
    for stale in VENV.glob("installed-*"):
        stale.unlink()
    say("Installing GPU Lens and its dependencies into .venv, which may take a minute")
    project = ".[dev]" if with_tools else "."
    pip: list[str | Path] = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    step("install the dependencies", [*pip, "--editable", project], quiet=True)
    marker.with_name(marker.name.removesuffix("-dev")).touch()
    marker.touch()


def has_pip() -> bool:
    """Returns whether `.venv` exists and has a working pip."""
    check: list[str | Path] = [PYTHON, "-c", "import pip"]
    return PYTHON.exists() and subprocess.call(check, stderr=subprocess.DEVNULL) == 0


def step(purpose: str, command: list[str | Path], *, quiet: bool = False) -> None:
    """Runs a command, and exits if it fails. A `quiet` step's output shows only then."""
    # Progress goes to stderr, so that the first `./run report --json` prints only JSON too.
    output = subprocess.PIPE if quiet else sys.stderr
    done = subprocess.run(command, cwd=ROOT, stdout=output, stderr=subprocess.STDOUT, check=False)
    if done.returncode:
        sys.stderr.buffer.write(done.stdout or b"")
        say(f"Could not {purpose}. Mend the cause above, then run this again.")
        sys.exit(3)


def hand_over(module: str, arguments: list[str], *flags: str) -> int:
    """Runs a module with the Python of `.venv`, in place of this process where that is possible."""
    command = [str(PYTHON), *flags, "-m", module, *arguments]
    # On Windows, exec would return to the shell at once.
    if os.name == "posix":
        os.execv(PYTHON, command)
    # Ctrl-C reaches both programs. Here it would kill the other before that had saved its frames.
    signal.signal(signal.SIGINT, lambda _number, _frame: None)
    return subprocess.call(command)


def say(text: str) -> None:
    """Prints a line of progress on stderr."""
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
