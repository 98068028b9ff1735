"""What the open dashboard does to the scene, and how fast it answers."""

import statistics

from tests.benchmarks.performance.rig import print_ratio, take_turns

CHARTED = """() => {
  const data = window.Bokeh?.documents[0]?.get_model_by_name("stack")?.data;
  return (data?.get?.("frame") ?? data?.frame)?.length > 0;
}"""
#: The page starts on the last.
SCENES = ("particles", "deferred", "raymarch", "calibration", "shadows")
# Clicks or picks inside the page. Gives that time, and the wait until the page shows the effect.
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
  return [performance.timeOrigin + start, performance.now() - start];
}"""


def run(rig):
    with rig.engine("?timing=on") as engine:
        page = engine.page
        page.wait_for_function(CHARTED)

        def switch_ms(state):
            page.wait_for_timeout(500)
            return page.evaluate(ANSWER_MS, [None, f"Timing {state}"])[1]

        def scene_ms(name):
            """Until both the dashboard's words and the picture are the new scene's."""
            page.wait_for_timeout(500)
            engine.run("drawn = asyncio.ensure_future(next_scene_drawn_at_ms())")
            start_ms, words_ms = page.evaluate(ANSWER_MS, [name, ""])
            return max(words_ms, engine.run("await drawn") - start_ms)

        answers = {
            "Switch": [switch_ms(state) for state in ("off", "on") * 4],
            "Scene change, first visit": [scene_ms(name) for name in SCENES[:-1]],
            "Scene change, later": [scene_ms(name) for name in SCENES[::-1] + SCENES[1:]],
        }
        for what, times in answers.items():
            listed = ", ".join(f"{ms:.0f}" for ms in times)
            print(f"{what}: median {statistics.median(times):.0f} ms of {listed}; goal 250 ms")
        engine.call("load_spins", [1000] * 16)
        page.wait_for_timeout(1000)
        lost, late, rate = engine.call("watch_frames", 3600)
        print(f"Of 3,600 frames at {rate:.1f} Hz, {lost} lost, at most {late} late; goal 0 and 2")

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
