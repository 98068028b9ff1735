"""Planted hitches on real pages. A busy machine adds others, so only the planted are looked at."""

from pathlib import Path

import gpulens
from gpulens._tasks.captures import open_capture
from pyengine.capture.loading import LoadLog
from pyengine.capture.tracks import BrowserTrace, SparseSamples
from tests.browser.vite import vite_build

HERE = Path(__file__).parent
PAGE = HERE / "planted"
PLANTS = {
    "compile": ("compile", "lake", "material"),
    "function": ("function", "findPaths", "findPaths"),
    "timer": ("function", "findPaths", "findPaths"),
    "garbage": ("garbage", "garbage collection", None),
    "uploads": ("uploads", "writeBuffer terrain", "loadTerrain"),
    "readback": ("readback", "mapAsync picked", None),
    "pass": ("pass", "main", None),
}
CLICK = """
def steps(page):
    page.wait_for_function("window.drawn > 12", polling=50)
    page.click("button")
"""


def causes_near(capture, frame):
    return [c for hitch in capture.hitches if -2 <= hitch.frame - frame <= 6 for c in hitch.causes]


def test_each_kind_is_named_with_its_line():
    flags = ["--js-flags=--expose-gc"]
    page = f"{PAGE}?plant={','.join(PLANTS)}"
    capture = gpulens.record(page, frames=155, gpu="software", browser_flag=flags)
    for at, expected in enumerate(PLANTS.values(), 1):
        causes = causes_near(capture, 20 * at)
        assert expected in [(c.kind, c.name, c.source and c.source.function) for c in causes]
    assert capture.dropped_frames >= 20 and capture.worst_1pct_ms > 150


def test_new_three_js_materials_are_named_after_their_objects():
    capture = gpulens.record(vite_build(HERE / "spawning"), frames=70, gpu="software")
    for frame, name in (29, "Dragon"), (59, "Knight"):
        cause = next(each for each in causes_near(capture, frame) if each.kind == "compile")
        assert name in cause.object and (cause.source.file, cause.source.line) == (
            "src/main.js",
            13,
        )


def test_early_pipeline_removes_the_hitch_that_a_click_causes(tmp_path):
    (steps := tmp_path / "steps.py").write_text(CLICK)
    options = {"gate": "hitches", "seconds": 4, "steps": steps, "gpu": "software"}
    result = gpulens.compare(f"{PAGE}?early", PAGE, **options)
    (hitches,) = [each for each in result.figures if each.name == "hitches"]
    assert (result.gate, hitches.a) == ("fail", 0)
    assert any("compiling dragon" in note for note in result.notes)


def test_recording_with_no_sampler_has_the_hitch_and_no_tracks(tmp_path):
    capture = gpulens.record(f"{PAGE}?plant=function", frames=30, sample=False, gpu="software")
    assert "JavaScript that was not sampled" in {each.name for each in causes_near(capture, 20)}
    capture.save(file := tmp_path / "bare.gpulens")
    kinds = {track.kind for track in open_capture(file).lanes.tracks}
    assert not kinds & {SparseSamples.KIND, BrowserTrace.KIND, LoadLog.KIND}
