"""What the dashboard's own actions take, on a short capture and on a long one."""

import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.performance.captures import write
from tests.benchmarks.performance.cpu import worker_cpu_ns
from tests.benchmarks.performance.rig import seconds_until
from tests.browser.dashboard.driver import Driver

FRAMES = (600, 30_000)
SETTLED = """async (after) => {
  const { state } = link.dashboard;
  while (state.version <= after || state.urgent || link._sent != link._painted) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}"""


def cost(lens, action):
    """Seconds until the page has painted the outcome, and the worker's CPU seconds meanwhile."""
    worker = lens.worker("dashboard")
    version, before = worker.evaluate("link.dashboard.state.version"), worker_cpu_ns()
    wall = seconds_until(lambda: (action(), worker.evaluate(SETTLED, version)))
    return f"{wall:.2f} ({(worker_cpu_ns() - before) / 1e9:.2f})"


def run(rig):
    for frames in FRAMES:
        with tempfile.TemporaryDirectory() as name, rig.page() as page:
            write(frames, path := Path(name) / "capture.gpulens")
            lens = Driver(page)
            lens.open(f"{rig.url}?attach")
            actions = {"open": partial(lens.open_file, path)}
            actions |= {t: partial(lens.tab, t) for t in ("Frame", "Memory", "Compare", "Live")}
            actions["Frame again"] = partial(lens.tab, "Frame")
            actions["save"] = partial(lens.save, Path(name))
            costs = (f"{what} {cost(lens, action)}" for what, action in actions.items())
            print(f"  Seconds (Python's CPU): {', '.join(costs)}", flush=True)
