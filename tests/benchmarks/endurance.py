"""Whether anything piles up in rough use, for at least --minutes.

python -m tests.benchmarks.endurance [--minutes 20] [--cycles 100] [--page]

Each cycle opens every tab. On the scenes, 100 cycles make 1,000 toggles, 100 scene changes, resizes
and frozen spells, 10 device losses, 10 recordings, and 10 rounds of every kind of replay. With
--page it is an attached page that is toggled, paused, reloaded and recorded. That is replayed only
in the first cycle, because a page's results are all kept, for Save. Every later cycle reloads it,
so that the 16 loads which a recorder keeps are there from the 16th.
"""

import argparse
import contextlib
import time
from pathlib import Path

from gpulens._browser.launch import open_browser
from gpulens._browser.starts import START
from gpulens._browser.tab import target_info
from gpulens._site import temporary_site
from gpulens._site.server import serve_folder
from gpulens._sources.page import Arming, PageOptions, open_page
from tests.browser.dashboard.driver import dashboard
from tests.browser.dashboard.endurance import (
    census,
    cycle,
    page_cycle,
    record_and_discard,
    visit_tabs,
)

PAGE = Path(__file__).parents[1] / "browser/replay/pages/index.html"
SCENARIO = "costs.crowd&draws=200&at=150&size=100x100&rounds=600&loop=paced"


class JsHeaps:
    """The JavaScript heaps of the page and of its workers."""

    def __init__(self, lens, router):
        self._lens = lens
        self._lock = router.lock
        self._sessions = {}
        tab = target_info(lens.page)["targetId"]
        router.open_channel(
            self._on_event,
            lambda browser: browser.send("Target.attachToTarget", targetId=tab, flatten=True),
        )
        lens.until(lambda: len(self._sessions) == (2 if lens.relay else 3))

    def _on_event(self, parent, method, params):
        if method == "Target.attachedToTarget":
            child = parent.children[params["sessionId"]]
            name = "engine" if "engine" in params["targetInfo"]["url"] else "dashboard"
            self._sessions["page" if child.kind == "page" else name] = child
            child.send(
                "Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=False, flatten=True
            )
            child.send(START)

    def used_bytes(self):
        used = {}
        for name, session in self._sessions.items():
            self._ask(session, "HeapProfiler.collectGarbage")
            used[f"{name} JS heap"] = self._ask(session, "Runtime.getHeapUsage")["usedSize"]
        return used

    def _ask(self, session, method):
        answers = []
        with self._lock:
            session.send(method, answers.append)
        return self._lens.until(lambda: answers)[0]


class CpuTimes:
    """The processor time of the host, and of the dashboard's process with its workers.

    Unlike a cycle's length, it hardly depends on what else the machine does.
    """

    def __init__(self, lens):
        self._devtools = lens.page.context.new_cdp_session(lens.page)
        self._devtools.send("Performance.enable")
        self._cycle, self._before = 0, self._seconds()

    def per_cycle(self, cycle):
        """The mean since the last call."""
        now, cycles = self._seconds(), cycle - self._cycle
        spent = {name: round((now[name] - self._before[name]) / cycles, 1) for name in now}
        self._cycle, self._before = cycle, now
        return spent

    def _seconds(self):
        metrics = self._devtools.send("Performance.getMetrics")["metrics"]
        (seconds,) = (each["value"] for each in metrics if each["name"] == "ProcessTime")
        return {"host CPU s": time.process_time(), "dashboard CPU s": seconds}


def on_scenes(lens, number):
    cycle(lens, number, lose_device=number % 10 == 5)
    # Every fifth scene is the calibration, which has both render and compute passes.
    visit_tabs(lens, replay=number % 10 == 4)
    if number % 10 == 6:
        record_and_discard(lens)


def on_page(lens, page, number):
    page_cycle(lens, page, number, reload=number > 1)
    visit_tabs(lens, replay=number == 1)
    if number % 10 == 6:
        record_and_discard(lens)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--cycles", type=int, default=100)
    parser.add_argument("--page", action="store_true")
    given = parser.parse_args()
    with contextlib.ExitStack() as stack:
        site = stack.enter_context(temporary_site())
        url = stack.enter_context(serve_folder(site))
        browser = stack.enter_context(open_browser())
        lens, source = stack.enter_context(dashboard(browser)), None
        if given.page:
            options = PageOptions(arming=Arming())
            opening = open_page(browser, f"{PAGE}?{SCENARIO}", options, timing=True)
            source = stack.enter_context(opening)
            lens.attach(source, url, site)
        else:
            lens.open(f"{url}?timing=on")
        lens.charted(1)
        heaps, cpu, start = JsHeaps(lens, browser.router), CpuTimes(lens), time.monotonic()
        for number in range(1, given.cycles + 1):
            if source:
                on_page(lens, source.page, number)
            else:
                on_scenes(lens, number)
            due = start + 60 * given.minutes * number / given.cycles
            while time.monotonic() < due:
                lens.until(lambda: lens.page.wait_for_timeout(100) is None)
            if number % max(1, given.cycles // 10) == 0 or number == given.cycles:
                counts = census(lens) | heaps.used_bytes() | cpu.per_cycle(number)
                minutes = (time.monotonic() - start) / 60
                print(f"Cycle {number}, {minutes:.1f} min", counts, flush=True)
        errors = [] if source else lens.in_engine("tamper.errors")
        print("Console:", lens.complaints, "WebGPU errors:", errors)


if __name__ == "__main__":
    main()
