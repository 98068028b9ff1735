"""Opens the benchmark's pages, and reads what their threads have done."""

import contextlib
import os
from collections import Counter
from pathlib import Path

from gpulens._browser.launch import open_browser
from gpulens._site.server import serve_folder
from gpulens._sources.page import PageOptions, open_page
from tests.browser.probe.driver import Watched
from tests.browser.probe.installed_apps import APPS, install_apps, update

PAGES = Path(__file__).with_name("pages")
PROFILE_ROWS = 20


def install_pages():
    """Returns the folder to serve, with the pages and their engines in it."""
    folder = install_apps(PAGES)
    update(APPS / "shared" / "three-scene.js", folder / "three-scene.js")
    return folder


class Tab:
    """One load of a page. `watched` is None if the probe is not in it."""

    def __init__(self, page, watched=None):
        self.page, self.watched = page, watched
        self._devtools = page.context.new_cdp_session(page)
        self._devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_us(self, metric="TaskDuration"):
        """By default, all that the page's thread has done: encoding, readbacks and sending."""
        metrics = self._devtools.send("Performance.getMetrics")["metrics"]
        return 1e6 * next(each["value"] for each in metrics if each["name"] == metric)

    def profile(self, run, frames):
        """Returns each function's own microseconds a frame during `run()`, from V8's sampler."""
        self._devtools.send("Profiler.enable")
        self._devtools.send("Profiler.setSamplingInterval", {"interval": 200})
        self._devtools.send("Profiler.start")
        before_us = self.cpu_us()
        run()
        used_us = self.cpu_us() - before_us
        counts = Counter()
        for node in self._devtools.send("Profiler.stop")["profile"]["nodes"]:
            call = node["callFrame"]
            if call["url"] == "gpulens-probe.js":
                name = f"probe {call['functionName']} {call['lineNumber']}:{call['columnNumber']}"
            else:
                name = "the page's JavaScript" if call["url"] else call["functionName"]
            counts[name] += node["hitCount"]
        del counts["(idle)"]
        return {name: count / counts.total() * used_us / frames for name, count in counts.items()}


def print_profile(profile):
    """Prints the probe's own code in all, and then the costliest functions."""
    own_us = sum(us for name, us in profile.items() if name.startswith("probe "))
    print(f"    {own_us:7.1f} us  all of the probe's JavaScript")
    for name, us in Counter(profile).most_common(PROFILE_ROWS):
        print(f"    {us:7.1f} us  {name}")


class Tabs:
    """A browser, and the server of the pages. They are isolated, for a finer performance.now()."""

    def __init__(self, stack: contextlib.ExitStack, folder, page_waits):
        self._stack, self._page_waits = stack, page_waits
        self.browser = stack.enter_context(open_browser())
        self._url = stack.enter_context(serve_folder(folder))
        self.machine = f"{self.browser.name}, {self.browser.adapter.name}"

    def open(self, name, *, query="", probe=True, timing=False, arming=None):
        """Returns a new tab, once the page is ready to draw."""
        if probe:
            options = PageOptions(timeout_s=600, arming=arming)
            opening = open_page(self.browser, f"{self._url}blank.html", options, timing=timing)
            watched = Watched(self._stack.enter_context(opening))
            page = watched.page
        else:
            page, watched = self._stack.enter_context(self.browser.private_tab()), None
        page.add_init_script(path=PAGES / "before-probe.js")
        page.goto(f"{self._url}{name}.html{query}")
        page.wait_for_function("window.bench", polling=50, timeout=120_000)
        assert page.evaluate("overhead.ranFirst"), "The probe ran before before-probe.js."
        page.evaluate("waits => overhead.pageWaits = waits", self._page_waits)
        return Tab(page, watched)

    def make_gpu_process_yield(self):
        """A software GPU would take the processor from the page, as a real one does not."""
        devtools = self.browser.context.browser.new_browser_cdp_session()
        for process in devtools.send("SystemInfo.getProcessInfo")["processInfo"]:
            if process["type"] == "GPU":
                for thread in Path(f"/proc/{process['id']}/task").iterdir():
                    os.setpriority(os.PRIO_PROCESS, int(thread.name), 5)
