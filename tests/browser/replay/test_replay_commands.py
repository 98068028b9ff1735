"""`draws` and `tiles`, from the command line to their output."""

import json

import pytest
from PIL import Image

from pyengine.capture.file import read_capture
from tests.browser.replay.conftest import INDEX, QUICK, printed

pytestmark = pytest.mark.usefixtures("site")


def printed_json(process):
    return json.loads(printed(process))


def timed(start_gpulens, *arguments):
    return printed_json(start_gpulens(*arguments, "--json", "--seconds", QUICK))


@pytest.mark.quick("draws")
def test_draws_names_each_draw_and_saves_the_frozen_frame_with_the_result(start_gpulens, tmp_path):
    output = tmp_path / "draws.gpulens"
    options = ["--pass", "draws", "--size", "64x36", "-o", output]
    result = timed(start_gpulens, "draws", "calibration", *options)
    names = [draw["name"] for draw in result["draws"]]
    assert names == ["blue-1", "green-4", "yellow-1", "violet-2"]
    assert min(result["live_ms"], result["pass_ms"], result["fixed_ms"]) > 0
    capture = read_capture(output)
    (measurement,) = capture.measurements
    assert measurement.frame == capture.streams[-1].frames[-1].number
    assert measurement.data["passes"][0]["fixed"]["mean_ms"] == result["fixed_ms"]


@pytest.mark.quick("tiles")
def test_tiles_lists_each_tile_and_writes_a_map(start_gpulens, tmp_path):
    output = tmp_path / "map.png"
    options = ["--pass", "hot-corner", "--size", "64x64", "-o", output]
    result = timed(start_gpulens, "tiles", "calibration", *options)
    corner, *others = result["tiles"]
    assert (corner["x"], corner["y"], corner["width"], len(others)) == (0, 0, 32, 15)
    with Image.open(output) as image:
        assert (image.format, image.width) == ("PNG", 1280)


@pytest.mark.quick("lines", "try")
def test_lines_saves_a_shader_that_try_takes_back_as_notepad_saves_it(start_gpulens, tmp_path):
    page, file = f"{INDEX}?shaders.known&loop=paced", tmp_path / "a=b.wgsl"
    listed = printed_json(start_gpulens("lines", page, "--seconds", 0.5, "--json", "-o", file))
    source = file.read_text()
    assert listed["total_ms"] > 0
    assert all(row["text"] in source.split("\n")[row["line"] - 1] for row in listed["lines"])
    assert all((row["mean_ms"] is None) == bool(row["note"]) for row in listed["lines"])

    edited = source.replace("second + third;", "select(second + third, vec4f(), at.y < 24);")
    file.write_text(edited, encoding="utf-8-sig", newline="\r\n")
    options = ["--shader", f"{listed['shader']}={file}", "--seconds", 0.5, "--json"]
    tried = printed_json(start_gpulens("try", page, *options, "-o", tmp_path / "difference.png"))
    assert (tried["changed_pixels_pct"], tried["max_difference"]) == (50, 1)
    assert tried["ci95_pct"][0] < tried["change_pct"] < tried["ci95_pct"][1]
    with Image.open(tmp_path / "difference.png") as image:
        assert (image.getpixel((9, 9))[0], image.getpixel((9, 900))[0] < 90) == (255, True)
