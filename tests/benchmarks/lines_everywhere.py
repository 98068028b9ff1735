"""Runs `lines` on the costliest shader of every demo scene and test app, and `try` on it unchanged.

    python -m tests.benchmarks.lines_everywhere [--seconds S] [NAME ...]

The exit status is 1 if a variant is invalid, or if the unchanged shader changes anything.
"""

import argparse
import sys
import time
from collections import Counter

from gpulens._browser.launch import BrowserOptions
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.page import PageOptions
from gpulens._sources.target import PageTarget, SceneTarget
from gpulens._tasks.jobs import run_job
from pyengine.capture import codec
from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY, TryResult
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES, LinesResult
from pyengine.measurements.lines.wording import headline, share_text
from tests.benchmarks.accuracy.replay import run_live
from tests.browser.probe.installed_apps import install_apps

SCENES = ("calibration", "deferred", "particles", "raymarch", "shadows")
APPS = ("babylon-lite", "tfjs", "three", "three-material", "three-timestamp")


def check(name, source, seconds):
    def job(kind, job_name, options):
        run_live(source, 0)
        return codec.decode(kind, run_job(source, job_name, codec.encode(options)), job_name)

    start = time.monotonic()
    result = job(LinesResult, LINES, LinesOptions(seconds=seconds))
    print(f"\n{name}, {time.monotonic() - start:.0f} s: {result.pass_name}, {result.shader}")
    kinds = Counter(line.method if line.time else share_text(result, line) for line in result.lines)
    print(f"  {headline(result)}\n  " + "; ".join(f"{n} {kind}" for kind, n in kinds.most_common()))
    invalid = [line for line in result.lines if line.invalid]
    for line in invalid:
        print(f"  line {line.line}, {line.text}: {line.note}")
    tried = job(TryResult, TRY, TryOptions(result.shader, result.code, seconds=seconds / 10))
    changed = sum(each.changed for each in tried.outputs)
    print(f"  Unchanged: {tried.verdict}, {changed} changed, verified {tried.quality.verified}")
    return not invalid and not (changed and tried.quality.verified)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", default=[*SCENES, *APPS])
    parser.add_argument("--seconds", type=float, default=8)
    arguments, met = parser.parse_args(), []
    for name in arguments.names:
        if name in SCENES:
            setup, target = Setup(BrowserOptions(), (160, 90)), SceneTarget(name)
        else:
            apps = install_apps()
            setup = Setup(BrowserOptions(), page=PageOptions(root=apps)).armed()
            target = PageTarget(str(apps / name))
        with start_opener(setup) as opener:
            met.append(check(name, opener.open(target, timing=True), arguments.seconds))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
