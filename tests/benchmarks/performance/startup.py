"""Time from an empty browser cache to the first drawn frame, and to the first live chart."""

import shutil
from functools import partial
from pathlib import Path

from gpulens._site.cache import open_cache
from gpulens._site.fetch import fetch_pyodide, fetch_wheels
from gpulens._site.pins import load_pins
from tests.benchmarks.performance.rig import print_ratio, seconds_until, take_turns

ROUNDS = 15
CHARTED = """() => {
  const data = window.Bokeh?.documents[0]?.get_model_by_name("stack")?.data;
  return (data?.get?.("frame") ?? data?.frame)?.length > 0;
}"""
SHOWN = "document.getElementById('dashboard-loading').hidden"
# The engine reports frames in batches, but each carries the time at which it was submitted.
FIRST_FRAME_S = """async () => {
  gpulens.send('{"kind": "LoadScene", "name": "shadows"}');
  for (let origin; ; ) {
    for (const report of (await gpulens.drain(500)).map((text) => JSON.parse(text))) {
      origin ??= report.stream?.cpu_origin_ms;
      if (report.kind !== "CpuFrames") continue;
      return (origin + report.start_ms[0] + report.encode_ms[0] - performance.timeOrigin) / 1000;
    }
  }
}"""
STOCK_S = """(wheels) => new Promise((resolve, reject) => {
  const worker = new Worker("stock/worker.js", { type: "module" });
  worker.postMessage(wheels);
  worker.onmessage = ({ data }) => (data ? reject(data) : resolve(performance.now() / 1000));
})"""


def add_stock_packages(folder):
    """Pyodide and the wheels as they are published. Returns the wheels' names."""
    with open_cache() as cache:
        shutil.copytree(fetch_pyodide(cache, load_pins()), folder)
        wheels = [shutil.copy(wheel, folder) for wheel in fetch_wheels(cache, load_pins())]
    shutil.copy(Path(__file__).with_name("stock_worker.js"), folder / "worker.js")
    (folder.parent / "blank.html").write_text("<!doctype html><link rel=icon href=data:,>")
    return [Path(wheel).name for wheel in wheels]


def run(rig):
    wheels = add_stock_packages(rig.site / "stock")

    def evaluate(address, script, argument=None):
        with rig.page() as page:
            page.goto(rig.url + address, wait_until="domcontentloaded")
            return page.evaluate(script, argument)

    def until(query, condition):
        with rig.page() as page:
            return seconds_until(
                lambda: (page.goto(rig.url + query), page.wait_for_function(condition, polling=100))
            )

    sides = {
        "frame": partial(evaluate, "headless.html", FIRST_FRAME_S),
        "pyodide": partial(evaluate, "blank.html", STOCK_S, []),
        "chart": partial(until, "?timing=on", CHARTED),
        "empty": partial(until, "?attach", SHOWN),
        "panel": partial(evaluate, "blank.html", STOCK_S, wheels),
    }
    times = take_turns(sides, ROUNDS)
    print_ratio("First frame, beside loadPyodide()", times["frame"], times["pyodide"], "s", "1.0x")
    print_ratio("First chart, beside Panel alone", times["chart"], times["panel"], "s", "0.45x")
    print_ratio("With no engine, beside the same", times["empty"], times["panel"], "s", "none")
