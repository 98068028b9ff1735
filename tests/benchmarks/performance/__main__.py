"""Measures what GPU Lens costs and how right it is: the figures of docs/performance.md.

python -m tests.benchmarks.performance [--stock-clock] [GROUP ...]

Linux only, since a thread's CPU time comes from /proc. Each ratio has both sides from one run.
"""

import argparse

from gpulens._browser.launch import BrowserOptions, open_browser
from gpulens._site import temporary_site
from gpulens._site.server import serve_folder
from tests.benchmarks.performance import accuracy, actions, captures, cpu, live, startup
from tests.benchmarks.performance.rig import Rig

GROUPS = {
    "cpu": cpu.run,
    "timing": cpu.run_timing,
    "startup": startup.run,
    "chart": startup.run_chart,
    "captures": captures.run,
    "actions": actions.run,
    "accuracy": accuracy.run,
    "short-pass": accuracy.run_short_pass,
    "live": live.run,
}
NEED_HARDWARE = ("accuracy", "short-pass", "live")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--rounds", type=int, help="for cpu, timing, startup and chart")
    parser.add_argument("--stock-clock", action="store_true")
    parser.add_argument("--any-adapter", action="store_true", help="try the script in software")
    arguments = parser.parse_args()
    options = BrowserOptions(stock_clock=arguments.stock_clock)
    with temporary_site() as site, serve_folder(site) as url, open_browser(options) as browser:
        print(f"{browser.name}, {browser.adapter.name}")
        for group in arguments.groups or GROUPS:
            if group in NEED_HARDWARE and browser.adapter.software and not arguments.any_adapter:
                print(f"{group}: not measured, because it needs a hardware GPU")
            else:
                GROUPS[group](Rig(browser, site, url, arguments.rounds))


if __name__ == "__main__":
    main()
