"""How often `gpulens compare` is right about the calibration scene, whose changes are known.

python -m tests.benchmarks.compare_gate                            # sized for SwiftShader
python -m tests.benchmarks.compare_gate --hardware [--stock-clock] # sized for a GPU
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections import Counter


def compare(target, options):
    command = [sys.executable, "-m", "gpulens", "compare", "calibration", target, "--json"]
    done = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1, 4):
        sys.exit(f"compare failed with status {done.returncode}:\n{done.stderr}")
    return json.loads(done.stdout)


def measure(target, runs, options, hardware):
    gates, seconds, found = Counter(), [], 0
    for run in range(1, runs + 1):
        result = compare(target, options)
        if result["software"] == hardware:
            sys.exit(
                f"The adapter is {result['adapter']}. Give --hardware for a GPU, and only then."
            )
        slower = [row["name"] for row in result["passes"] if row["verdict"] == "slower"]
        work = next(row for row in result["passes"] if row["name"] == "work-2")
        gates[result["gate"]] += 1
        seconds.append(result["seconds"])
        found += slower == ["work-2"]
        print(
            f"  {run:2}: {result['gate']:9} {result['rounds']:3} rounds {result['seconds']:3.0f} s"
            f"  work-2 {work['change_pct'] or 0:+5.1f}%  slower: {', '.join(slower) or 'none'}",
            flush=True,
        )
    print(
        f"calibration against {target} on {result['adapter']}, step {result['clock_step_ns']} ns: "
        f"of {runs} runs, {gates['pass']} passed, {gates['fail']} failed, "
        f"{gates['undecided']} undecided; work-2 alone named slower in {found}; "
        f"median {statistics.median(seconds):.0f} s, longest {max(seconds):.0f} s",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hardware", action="store_true", help="extra=3 at 1%%, not 30 at 10%%")
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--case", choices=["same", "slower"], help="only one of the two")
    parser.add_argument("--runs", type=int, help="for each case: 20, or 10 with --hardware")
    parser.add_argument("--seconds", default="60", help="the time budget of each run")
    arguments = parser.parse_args()
    extra, limit, runs = (3, "1%", 10) if arguments.hardware else (30, "10%", 20)
    options = ["--fail-above", limit, "--seconds", arguments.seconds]
    options += ["--stock-clock"] * arguments.stock_clock
    for case, target in {"same": "calibration", "slower": f"calibration?extra={extra}"}.items():
        if arguments.case in (None, case):
            measure(target, arguments.runs or runs, options, arguments.hardware)


if __name__ == "__main__":
    main()
