"""The rows of `draws`: in a terminal, in JSON and on a PNG."""

import dataclasses

import numpy as np
import pytest
from PIL import Image, ImageColor

from gpulens._errors import Error
from gpulens._output.destination import Destination
from gpulens._output.draw_map import COLOURS, legend_line, save_draw_map
from gpulens._output.formats import Format
from gpulens._output.terminal import show
from pyengine.analysis.owners import OwnerMap
from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import DecodeError
from pyengine.capture.estimate import Difference, ReplayQuality
from pyengine.capture.model import AdapterInfo, PassInfo, RawFrame, StreamInfo
from pyengine.measurements.draws import wording as draws
from pyengine.protocol import Frames, StreamOpened
from tests.unit.replay.results import (
    GRASS,
    LABEL,
    PEBBLE,
    STATUE,
    crowd,
    json_of,
    one_draw,
    result_of,
)


@pytest.fixture
def recorder():
    """Two devices, whose passes have one name and take 2 ms and 5 ms."""
    recorder = Recorder()
    for stream, ns in (("game", 2_000_000), ("menu", 5_000_000)):
        recorder.feed(StreamOpened(StreamInfo(stream, AdapterInfo())))
        stamps = ([10**9 * (n + 1), 10**9 * (n + 1) + ns] for n in range(5))
        frames = [RawFrame(n, (PassInfo("main"),), s, 1000.0 * n) for n, s in enumerate(stamps)]
        recorder.feed(Frames(stream, frames))
    return recorder


@pytest.fixture
def printed(capsys):
    def lines(sections):
        show(sections)
        out = capsys.readouterr().out.splitlines()
        assert all(len(line) <= 100 for line in out if "  " in line)
        return [" ".join(line.split()) for line in out]

    return lines


def first_words(lines, wanted):
    return [word for line in lines if (word := line.partition(" ")[0]) in wanted]


def test_long_pass_is_listed_as_groups_unless_draws_are_asked_for(recorder, printed):
    names = {"statue", "draw", "grass", "early", "late"}
    lines = printed(draws.sections(recorder, result_of(crowd())))
    assert first_words(lines, names) == ["statue", "draw", "grass"]
    assert "Costliest: statue, 6.00 ms, 60.0% of main." in lines
    assert "statue marble 2,900,000 1 6.00 0.250 60.0%" in lines
    assert "grass leaf - - 1.00 0.250 10.0%" in lines
    (pebbles,) = (line for line in lines if line.startswith("draw 0 and 198 like it render"))
    assert "Material_17 2,388 199" in pebbles
    in_order = printed(draws.sections(recorder, result_of(crowd()), "draw"))
    assert first_words(in_order, names) == ["early", "statue", "late"]


def test_many_passes_come_costliest_first_with_no_table_for_a_single_draw(printed):
    result = result_of(one_draw(0, "blur", 0.5), crowd(), one_draw(2, "bloom", 1))
    lines = printed(draws.saved(result))
    assert first_words(lines, {"blur", "main", "bloom"}) == ["main", "bloom", "blur", "main"]
    assert "bloom 1 1 1.00 0.250 -" in lines


def test_one_line_says_verified_or_what_differed(recorder, printed):
    differs = ReplayQuality(verified=False, differences=(Difference("sim", 3, 9, "words", True),))
    for quality, start in ((ReplayQuality(verified=True), "Verified"), (differs, "Not verified")):
        result = result_of(crowd(), quality=quality)
        for sections in (draws.sections(recorder, result), draws.saved(result)):
            (line,) = (line for line in printed(sections) if "erified" in line)
            assert line.startswith(start)
    assert "3 of 9 words of 'sim'" in line
    data = json_of("draws", recorder, result)
    assert (data["verified"], data["differences"][0]["resource"]) == (False, "sim")


def test_json_keeps_draw_order_and_gains_groups(recorder):
    data = json_of("draws", recorder, result_of(crowd()))
    assert [(row["first"], row["count"]) for row in data["draws"]] == [
        (0, 120),
        (120, 1),
        (121, 179),
    ]
    facts = [(row["pipeline"], row["triangles"], row["instances"]) for row in data["draws"]]
    assert facts[1:] == [("marble", 2_900_000, 1), ("2 pipelines", None, None)]
    pebbles = data["groups"][1]
    assert pebbles["members"] == [{"first": 0, "count": 120}, {"first": 121, "count": 79}]
    assert (pebbles["draws"][3]["name"], pebbles["draws"][3]["mean_ms"]) == (
        f"{LABEL} (draw 3)",
        None,
    )
    assert json_of("draws", recorder, result_of(crowd()), by="group")["draws"] == data["groups"]


def test_live_time_is_of_the_replayed_stream_and_unknown_for_a_run(recorder):
    def live(**fields):
        return json_of("draws", recorder, result_of(crowd(), **fields))["live_ms"]

    assert (live(stream="game"), live(stream="menu"), live(stream="game", frames=3)) == (2, 5, None)


def test_pixels_lead_to_draws_and_draws_to_pixels():
    owners = OwnerMap(crowd().owners)
    found = [owners.draws_at(*at) for at in (STATUE, PEBBLE, GRASS, (79, 39), (-1, 0), (0, 40))]
    assert found == [((120, 121),), ((7, 8),), ((200, 300),), (), (), ()]
    statue, pebbles, _ = (owners.patch(group.spans) for group in crowd().groups)
    assert (statue.spot, statue.tiny, pebbles.mask.sum(), pebbles.others) == (STATUE, True, 200, 0)
    assert owners.patch(((200, 201),)).others == 99
    assert owners.patch(((8, 9),)).spot is None
    with pytest.raises(DecodeError, match="does not list"):
        OwnerMap(dataclasses.replace(crowd().owners, slices=()))


def test_png_colours_the_costliest_rows_and_rings_a_tiny_one(tmp_path):
    save_draw_map(
        result_of(one_draw(0, "no picture", 50), crowd()),
        Destination(tmp_path / "map.png", Format.PNG),
    )
    with Image.open(tmp_path / "map.png") as image:
        pixels = np.asarray(image).astype(int)
    colours = np.array([ImageColor.getrgb(colour) for colour in COLOURS])
    for place, (x, y) in enumerate((STATUE, PEBBLE, GRASS)):
        assert np.abs(pixels[16 * y + 8, 16 * x + 8] - (0.7 * colours[place] + 12)).max() <= 1
    assert list(pixels[600, 1200]) == [40, 40, 40]
    assert list(pixels[16 * STATUE[1] + 8 - 17, 16 * STATUE[0] + 8]) == list(colours[0])


def test_legend_spells_out_what_its_font_cannot_draw():
    item = crowd("影\n<b>")
    line = legend_line(item, item.groups[0], OwnerMap(item.owners).patch(item.groups[0].spans))
    assert line == ["\\u5f71\\n<b>", "marble", "6.00 ms", "60.0%", "2,900,000", "< 0.1%"]


def test_png_of_a_frame_that_draws_nothing_is_refused(tmp_path):
    with pytest.raises(Error, match="was not written"):
        save_draw_map(
            result_of(one_draw(0, "sum", 1)), Destination(tmp_path / "map.png", Format.PNG)
        )
