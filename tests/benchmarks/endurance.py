"""Whether anything piles up in 20 minutes of rough use.

python -m tests.benchmarks.endurance [--minutes 20]

100 cycles make 1,000 toggles, 100 scene changes, resizes and frozen spells, and 10 device losses.
"""

import argparse
import time

from tests.browser.dashboard.driver import dashboard
from tests.browser.dashboard.endurance import census, cycle
from webapp.host.browser.launch import open_browser
from webapp.host.browser.starts import START
from webapp.host.browser.tab import target_info
from webapp.host.site import temporary_site
from webapp.host.site.server import serve_folder

CYCLES = 100


class JsHeaps:
    """The JavaScript heaps of the page and of its workers."""

    def __init__(self, lens, switchboard):
        self._lens = lens
        self._lock = switchboard.lock
        self._sessions = {}
        tab = target_info(lens.page)["targetId"]
        switchboard.open_channel(
            self._on_event,
            lambda browser: browser.send("Target.attachToTarget", targetId=tab, flatten=True),
        )
        lens.until(lambda: len(self._sessions) == 3)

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    minutes = parser.parse_args().minutes
    with (
        temporary_site() as site,
        serve_folder(site) as url,
        open_browser() as browser,
        dashboard(browser) as lens,
    ):
        lens.open(f"{url}?timing=on")
        heaps, start = JsHeaps(lens, browser.switchboard), time.monotonic()
        for number in range(1, CYCLES + 1):
            cycle(lens, number, lose_device=number % 10 == 5)
            due = start + 60 * minutes * number / CYCLES
            lens.page.wait_for_timeout(max(0, due - time.monotonic()) * 1000)
            if number % 10 == 0:
                counts = census(lens) | heaps.used_bytes()
                print(f"{(time.monotonic() - start) / 60:.1f} min", counts, flush=True)
        print("Console:", lens.complaints, "WebGPU errors:", lens.in_engine("tamper.errors"))


if __name__ == "__main__":
    main()
