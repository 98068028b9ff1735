"""What the open dashboard does to the scene, and how fast it answers."""

import statistics

from tests.benchmarks.performance.rig import print_ratio, take_turns
from tests.benchmarks.performance.startup import CHARTED

# Clicks or picks inside the page, and times the wait until the page shows the effect.
ANSWER_MS = """async ([scene, words]) => {
  const all = (root) => [...root.querySelectorAll("*")].flatMap((element) =>
    [element, ...(element.shadowRoot ? all(element.shadowRoot) : [])]);
  const inside = (name) => all(document).find((e) => e.shadowRoot && e.matches(name)).shadowRoot;
  const shown = inside(scene ? ".about" : ".status");
  const control = inside(scene ? ".scene" : ".timing").querySelector("select, .bk-body");
  const start = performance.now();
  if (scene) Object.assign(control, { value: scene }).dispatchEvent(new Event("change"));
  else control.click();
  const before = shown.textContent;
  const done = () => (scene ? shown.textContent !== before : shown.textContent.includes(words));
  while (!done()) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def run(rig):
    with rig.engine("?timing=on") as engine:
        page = engine.page
        page.wait_for_function(CHARTED)

        def answer_ms(scene, words=""):
            page.wait_for_timeout(700)
            return page.evaluate(ANSWER_MS, [scene, words])

        switches = [answer_ms(None, f"Timing {state}") for state in ("off", "on") * 4]
        scenes = [answer_ms(s) for s in ("particles", "deferred", "raymarch", "shadows") * 2]
        for what, times in (("Switch", switches), ("Scene change", scenes)):
            print(
                f"{what} to visible effect: median {statistics.median(times):.0f} ms, "
                f"max {max(times):.0f} ms; target 250 ms"
            )
        engine.call("load_spins", [1000] * 16)
        page.wait_for_timeout(1000)
        lost, late, rate = engine.call("watch_frames", 3600)
        print(f"Of 3,600 frames at {rate:.1f} Hz, {lost} lost, at most {late} late; target 0 and 2")

    def frame_rate(address):
        with rig.engine(address) as engine:
            if "headless" in address:
                engine.call("load_demo", "shadows")
                engine.call("set_timing", True)
            else:
                engine.page.wait_for_function(CHARTED)
            engine.page.wait_for_timeout(1000)
            return engine.call("watch_frames", 180)[2]

    sides = {
        "open": lambda: frame_rate("?timing=on"),
        "closed": lambda: frame_rate("headless.html?size=360x270"),
    }
    rates = take_turns(sides, 5)
    print_ratio("Frame rate, dashboard open", rates["open"], rates["closed"], "fps", "0.99x")
