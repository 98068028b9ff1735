"""A long run of the property test in tests/browser/probe/random_programs/test_random_programs.py.

python -m tests.benchmarks.random_programs [--first SEED] [--seconds S] [--replay]
"""

import argparse
import sys
import time
from collections import Counter

from gpulens import Error
from gpulens._browser.launch import open_browser
from gpulens._site.server import serve_folder
from gpulens._sources.page import Arming, PageOptions, open_page
from tests.browser.probe.driver import PAGES, Watched
from tests.browser.probe.random_programs.programs import random_program
from tests.browser.probe.random_programs.test_random_programs import (
    check_programs,
    play_all,
    play_with_replays,
)

PROGRAMS_A_PAGE = 20
#: The frame that is replayed is one of so many first ones, so that it starts from a used state.
FRAMES_TO_CATCH = 4


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--replay", action="store_true", help="armed, with a replay in each")
    arguments = parser.parse_args()
    play = play_with_replays if arguments.replay else play_all
    first, deadline = arguments.first, time.monotonic() + arguments.seconds
    totals = Counter()
    with open_browser() as browser, serve_folder(PAGES, isolated=False) as url:
        while time.monotonic() < deadline:
            animated = first // PROGRAMS_A_PAGE % 3 == 2
            frame = first // PROGRAMS_A_PAGE % FRAMES_TO_CATCH
            options = PageOptions(arming=Arming(frame) if arguments.replay else None)
            seeds = range(first, first := first + PROGRAMS_A_PAGE)
            programs = [random_program(seed, animated=animated) for seed in seeds]
            with (
                browser.new_page() as plain,
                open_page(browser, url, options, timing=True) as source,
            ):
                plain.goto(url)
                try:
                    outcomes = check_programs(programs, plain, Watched(source), play)
                except (AssertionError, Error) as error:
                    totals["failed pages"] += 1
                    print(f"{seeds}, animated={animated}, frame={frame}: {error}")
                    continue
            totals["programs"] += len(programs)
            totals["steps"] += sum(len(program["steps"]) for program in programs)
            totals["replays"] += sum(outcome.get("verified") is not None for outcome in outcomes)
            totals["frames"] += sum(outcome["frames"] for outcome in outcomes)
    print(f"Seeds {arguments.first} to {first - 1}: {dict(totals)}")
    return int(totals["failed pages"] > 0)


if __name__ == "__main__":
    sys.exit(main())
