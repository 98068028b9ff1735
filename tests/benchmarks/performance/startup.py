"""Time from an empty browser cache to the first drawn frame, and to the first live chart."""

import shutil
from functools import partial
from pathlib import Path

from gpulens._site.cache import open_cache
from gpulens._site.fetch import fetch_pyodide, fetch_wheels
from gpulens._site.pins import load_pins
from tests.benchmarks.performance.rig import print_ratio, seconds_until, take_turns

ROUNDS = 15
# The page's own clock, when the preview first has a bar, and when Bokeh's chart has.
CHARTS_S = """async () => {
  const sketch = () => document.querySelector("#preview .sketch")?.shadowRoot;
  const data = () => window.Bokeh?.documents[0]?.get_model_by_name("stack")?.data;
  for (let first; ; ) {
    await new Promise((resolve) => setTimeout(resolve, 25));
    const full = (data()?.get?.("frame") ?? data()?.frame)?.length > 0 && !sketch();
    if (!full && (first || !sketch()?.querySelector("path"))) continue;
    await new Promise(requestAnimationFrame);
    first ??= performance.now() / 1000;
    if (full) return [first, performance.now() / 1000];
  }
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
        shutil.copytree(fetch_pyodide(cache, load_pins()), folder, dirs_exist_ok=True)
        wheels = [shutil.copy(wheel, folder) for wheel in fetch_wheels(cache, load_pins())]
    shutil.copy(Path(__file__).with_name("stock_worker.js"), folder / "worker.js")
    (folder.parent / "blank.html").write_text("<!doctype html><link rel=icon href=data:,>")
    return [Path(wheel).name for wheel in wheels]


def evaluate(rig, address, script, argument=None):
    with rig.page() as page:
        page.goto(rig.url + address, wait_until="domcontentloaded")
        return page.evaluate(script, argument)


def run(rig):
    add_stock_packages(rig.site / "stock")
    sides = {
        "frame": partial(evaluate, rig, "headless.html", FIRST_FRAME_S),
        "pyodide": partial(evaluate, rig, "blank.html", STOCK_S, []),
    }
    times = take_turns(sides, rig.rounds or ROUNDS)
    print_ratio("First frame, beside loadPyodide()", times["frame"], times["pyodide"], "s", "1.0x")


def run_chart(rig):
    wheels = add_stock_packages(rig.site / "stock")

    def empty_dashboard():
        with rig.page() as page:
            return seconds_until(
                lambda: (page.goto(rig.url + "?attach"), page.wait_for_function(SHOWN, polling=100))
            )

    sides = {
        "charts": partial(evaluate, rig, "?timing=on", CHARTS_S),
        "empty": empty_dashboard,
        "panel": partial(evaluate, rig, "blank.html", STOCK_S, wheels),
    }
    times = take_turns(sides, rig.rounds or ROUNDS)
    first, full = zip(*times["charts"], strict=True)
    print_ratio("First chart, beside Panel alone", first, times["panel"], "s", "0.4x")
    print_ratio("The full dashboard's chart, beside the same", full, times["panel"], "s", "none")
    print_ratio("With no engine, beside the same", times["empty"], times["panel"], "s", "none")
