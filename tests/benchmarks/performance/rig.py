"""What the benchmarks share: a page with the engine in it, and paired ratios."""

import contextlib
import json
import math
import random
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from gpulens._browser.launch import Browser
from pyengine.analysis.recorder import Recorder
from pyengine.protocol import decode_report

IN_ENGINE = Path(__file__).with_name("in_engine.py").read_text(encoding="utf-8")


class EnginePage:
    """Calls the functions of `in_engine.py` inside a page's engine worker."""

    def __init__(self, page):
        self.page = page
        while not (worker := next((w for w in page.workers if "engine" in w.url), None)) or not (
            worker.evaluate("'service' in self")
        ):
            page.wait_for_timeout(50)
        self.worker = worker
        self.run(IN_ENGINE)

    def run(self, code):
        return self.worker.evaluate("code => pyodide.runPythonAsync(code)", code)

    def call(self, function, *arguments):
        return json.loads(self.run(f"await call({function}, *{arguments!r})"))

    def record(self, frames):
        """The next timed frames of a headless page."""
        recorder = Recorder()
        while recorder.frame_count < frames:
            for text in self.page.evaluate("gpulens.drain(500)"):
                recorder.feed(decode_report(text))
        return recorder.latest


@dataclass
class Rig:
    browser: Browser
    site: Path
    url: str
    #: In place of each benchmark's own number.
    rounds: int | None = None

    @contextlib.contextmanager
    def page(self):
        """In a context of its own, so with an empty cache."""
        context = self.browser.context.browser.new_context(viewport={"width": 1280, "height": 720})
        try:
            page = context.new_page()
            page.set_default_timeout(120_000)
            yield page
        finally:
            context.close()

    @contextlib.contextmanager
    def engine(self, address="headless.html"):
        with self.page() as page:
            page.goto(self.url + address)
            yield EnginePage(page)


def take_turns(sides, rounds):
    """Run each side once a round, in shuffled order."""
    results = {name: [] for name in sides}
    order = random.Random(0)
    for _ in range(rounds):
        for name in order.sample(list(sides), len(sides)):
            results[name].append(sides[name]())
    return results


def mean_and_margin(values):
    """The margin is 95% by Student's t, approximated to within 3% from five values up."""
    t = 1.96 + 2.4 / (len(values) - 1) + 3.5 / (len(values) - 1) ** 2
    return statistics.fmean(values), t * statistics.stdev(values) / math.sqrt(len(values))


def print_ratio(what, ours, beside, unit, goal):
    mean, margin = mean_and_margin([math.log(a / b) for a, b in zip(ours, beside, strict=True)])
    low, middle, high = (math.exp(mean + side * margin) for side in (-1, 0, 1))
    print(
        f"{what}: {statistics.median(ours):.4g} {unit} beside {statistics.median(beside):.4g}; "
        f"{middle:.3f}x ({low:.3f} to {high:.3f}); goal {goal}"
    )


def seconds_until(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
