"""Checks that `lines` gives a shader's one costly statement most of its time, on a real compiler.

    python -m tests.benchmarks.shader_blame

Run it on an idle machine. The exit status is 1 if a share misses its goal.
"""

import json
import subprocess
import sys

from tests.benchmarks.accuracy.replay import PAGE, check
from tests.browser.probe.installed_apps import install_apps


def main():
    apps = install_apps()
    cases = [
        (f"{apps}/three-material/index.html?rounds=2000&size=32x18", apps, "for (", 0.5),
        (PAGE.with_name("short-circuit.html"), PAGE.parent, "let lit", 0.5),
        (PAGE.with_name("slang-switch.html"), PAGE.parent, "Ripple_eval_0(&", 0.4),
    ]
    met = []
    for target, root, text, least in cases:
        command = ["lines", target, "--root", root, "--stage=fragment", "--seconds=4", "--json"]
        result = json.loads(subprocess.check_output([sys.executable, "-m", "gpulens", *command]))
        (line,) = (line for line in result["lines"] if text in line["text"])
        met.append(check(line["text"], line["mean_ms"] / result["total_ms"], least, float("inf")))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
