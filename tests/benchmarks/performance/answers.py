"""The time to each command's answer, from the start of its process to the end.

python -m tests.benchmarks.performance.answers [--size WxH] [--runs N] [CASE ...]

`floor` records one frame, and so is what any command pays to start, open the page and end.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.browser.probe.installed_apps import install_apps

SMALL = "examples/game"
#: Stands for the page with three.js's largest shader.
LARGE = "large"
SCRATCH = Path(tempfile.gettempdir()) / "gpulens-floor.gpulens"
CASES = {
    "version": ["--version"],
    "floor": ["record", SMALL, "--frames", "1", "-o", str(SCRATCH), "--force"],
    **{name: [name, SMALL, "--json"] for name in ("why", "draws", "tiles", "lines")},
    **{f"{name}-large": [name, LARGE, "--json"] for name in ("why", "lines")},
}


def timed(arguments):
    """Returns the command's seconds, and the counts of statements if it lists any."""
    start = time.monotonic()
    command = [sys.executable, "-m", "gpulens", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - start
    assert done.returncode == 0, done.stderr
    lines = json.loads(done.stdout).get("lines") if "--json" in arguments else None
    if not lines:
        return seconds, ""
    count = sum(line["mean_ms"] is not None for line in lines)
    late = sum("not reached" in (line["note"] or "") for line in lines)
    return seconds, f", {len(lines):,} statements, {count} timed, {late:,} not reached"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--size", default="1920x1080", help="of the large shader's canvas")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for name in options.cases:
        command, *rest = CASES[name]
        if LARGE in rest:
            apps = install_apps()
            rest = [f"{apps / 'three-physical'}?size={options.size}", "--root", apps, *rest[1:]]
        times, details = zip(*(timed([command, *rest]) for _ in range(options.runs)), strict=True)
        print(f"{name}: {statistics.median(times):.2f} s{details[-1]}", flush=True)


if __name__ == "__main__":
    main()
