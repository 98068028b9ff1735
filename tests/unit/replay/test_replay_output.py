"""What `draws` and `tiles` refuse, and how they print."""

import pytest

from gpulens._cli.app import run
from gpulens._output.terminal import show
from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.model import AdapterInfo, Attachment, StreamInfo, WorkKind
from pyengine.measurements.draws.saved import DrawsResult, DrawTime, PassDraws
from pyengine.measurements.draws.wording import sections as draws_sections
from pyengine.measurements.tiles import wording as tiles
from pyengine.measurements.tiles.saved import Bin, Grid, StageTime, StageType, Surface, TilesResult
from pyengine.protocol import StreamOpened
from tests.unit.replay.results import json_of

CLEAR, FAINT = Estimate(2, (1.9, 2.1), 9), Estimate(0.01, (-0.02, 0.04), 9)
HOSTILE = "[red]x\x1b[2J"


@pytest.fixture
def recorder():
    recorder = Recorder()
    recorder.feed(StreamOpened(StreamInfo("s", AdapterInfo(software=True))))
    return recorder


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["draws", "http://localhost/", "--size", "8x8"], "is for scenes"),
        (["tiles", "shadows", "--viewport", "8x8"], "is for web pages"),
        (["draws", "calibration", "--seconds", "nan"], "above 0"),
        (["draws", "calibration", "-o", "no/such/folder/a.gpulens"], "a.gpulens"),
        (["tiles", "calibration", "--grid", "0x4"], "from 1 to 32"),
        (["tiles", "calibration", "-o", "map.jpg"], ".png for a picture"),
    ],
)
def test_bad_input_is_refused_before_a_browser_starts(arguments, words, capsys):
    assert run([*arguments, "--browser", "no-such-browser"]) == 2
    assert words in capsys.readouterr().err


def test_draws_print_names_as_text_and_a_missing_time_as_missing(recorder, capsys):
    draws = (DrawTime(HOSTILE, 0, 1, CLEAR), DrawTime("b", 1, 1, FAINT), DrawTime("c", 2, 1, None))
    passes = (PassDraws(0, "main", WorkKind.GRAPHICS, CLEAR, None, draws, CLEAR),)
    result = DrawsResult(1, passes, ReplayQuality())
    show(draws_sections(recorder, result))
    shown = capsys.readouterr().out
    assert "[red]x\\x1b[2J" in shown
    assert all(words in shown for words in ("in noise", "inside the first row", "software"))
    data = json_of("draws", recorder, result)
    assert (data["fixed_ms"], data["live_ms"], data["draws"][2]["mean_ms"]) == (None, None, None)


def test_tiles_print_the_sum_beside_the_pass_and_mark_what_is_noise(recorder, capsys):
    grid = Grid(2, 1, (Bin(0, 0, 4, 4, 1, CLEAR), Bin(4, 0, 4, 4, 1, FAINT)), FAINT, CLEAR, CLEAR)
    stages, targets = (StageTime(StageType.CLEAR, FAINT),), (Attachment("r8unorm", 8, 4),)
    surface = Surface(0, "m", WorkKind.GRAPHICS, CLEAR, stages, attachments=targets, grids=(grid,))
    show(tiles.sections(recorder, TilesResult(1, (surface,), ReplayQuality())))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "0 2000 ~10.0" in lines
    assert "tiles plus fixed cost 2.00 1.90 to 2.10 100.0% of the unsplit pass" in lines
    assert "Clear 0.0100 -0.0200 to 0.0400 cannot be told from noise" in lines
