"""Whether one `why` names each fault of examples/island, and none in the mended game.

python -m tests.benchmarks.checkup.island --out FOLDER [--build DIST] [--viewport WxH]

With no --build, the game is built first, which takes npm. One build holds both versions.
"""

import argparse
import time
from pathlib import Path

import gpulens
from gpulens._browser.launch import open_browser
from tests.browser.engines.island import FAULTS, ISLAND, times_named


def check_up(page, capture, viewport):
    began = time.monotonic()
    result = gpulens.why(page, viewport=viewport)
    print(f"{result.markdown()}\n\nwhy {page} took {time.monotonic() - began:.1f} s", flush=True)
    result.save(capture, force=True)
    return result


def photograph(report):
    with open_browser() as browser:
        page = browser.new_page()
        page.set_viewport_size({"width": 1280, "height": 720})
        page.goto(report.resolve().as_uri())
        page.screenshot(path=report.with_suffix(".png"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--build", type=Path)
    parser.add_argument("--viewport", default="1280x720")
    asked = parser.parse_args()
    if not asked.build:
        from tests.browser.vite import vite_build

        asked.build = vite_build(ISLAND)
    asked.out.mkdir(parents=True, exist_ok=True)

    faulty = check_up(asked.build, asked.out / "island.gpulens", asked.viewport)
    faulty.save(asked.out / "report.html", force=True)
    others = [p for p in faulty.problems if not any(f.is_named_by(p) for f in FAULTS.values())]
    print(f"Times that each fault is named: {times_named(faulty.problems)}")
    print(f"Areas: {sorted({str(each.area) for each in faulty.problems})}")
    print(f"Other problems: {[each.text for each in others]}\n", flush=True)
    mended = check_up(f"{asked.build}?mend", asked.out / "mended.gpulens", asked.viewport)
    print(f"Problems in the mended game: {len(mended.problems)}", flush=True)
    photograph(asked.out / "report.html")


if __name__ == "__main__":
    main()
