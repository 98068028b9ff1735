"""Times each step of `why`, on a healthy page and on one with faults, and prints both answers.

python -m tests.benchmarks.checkup.steps [TARGET ...]
"""

import contextlib
import sys
import time
from pathlib import Path

import gpulens
from gpulens._listener import Listener, listening

PAGE = Path(__file__).parents[2] / "browser" / "checkup" / "index.html"


@contextlib.contextmanager
def timed(activity):
    began = time.monotonic()
    yield lambda *_: None
    print(f"{time.monotonic() - began:6.1f} s  {activity}", flush=True)


if __name__ == "__main__":
    for target in sys.argv[1:] or [f"{PAGE}?healthy", str(PAGE)]:
        with listening(Listener(progress=timed)), timed(f"In all, for {target}"):
            result = gpulens.why(target)
        print(result.markdown(), end="\n\n", flush=True)
