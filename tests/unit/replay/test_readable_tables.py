"""Long frames, long names and long times stay readable."""

import io

import pytest
from rich.console import Console

from gpulens._output import terminal
from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.model import AdapterInfo, Attachment, StreamInfo, WorkKind
from pyengine.measurements.draws import wording as draws
from pyengine.measurements.tiles import wording as tiles
from pyengine.measurements.tiles.facts import sum_of_tiles
from pyengine.measurements.tiles.saved import Bin, Grid, Surface, TilesResult
from pyengine.present.html import markup
from pyengine.present.model import Name, Row, Section, Table, time
from pyengine.protocol import StreamOpened
from tests.unit.replay.results import crowd, ms, result_of

LONG = "Village/Houses/Row_3/House_12/Roof/Chimney/MeshStandardNodeMaterial_Bricks_17"


@pytest.fixture
def printed(monkeypatch):
    def lines(sections, columns=100):
        out = io.StringIO()
        monkeypatch.setattr(terminal, "_out", Console(file=out, width=columns, markup=False))
        terminal.show(sections)
        return [" ".join(line.split()) for line in out.getvalue().splitlines()]

    return lines


def traced(*times_ms):
    def surface(index, each_ms):
        bins = tuple(Bin(n % 8, n // 8, 1, 1, 1, ms(each_ms / 64)) for n in range(64))
        grids, targets = (
            (Grid(8, 8, bins, ms(0), ms(each_ms), ms(each_ms)),),
            (Attachment("r8unorm", 8, 8),),
        )
        name = f"blur-{index}"
        return Surface(
            index, name, WorkKind.GRAPHICS, ms(each_ms), (), 0, attachments=targets, grids=grids
        )

    recorder = Recorder()
    recorder.feed(StreamOpened(StreamInfo("s", AdapterInfo())))
    recorder.typed = ("app",)
    surfaces = tuple(surface(*each) for each in enumerate(times_ms))
    return recorder, TilesResult(1, surfaces, ReplayQuality())


def test_tiles_of_500_passes_are_folded_and_lose_no_time(printed):
    recorder, result = traced(*[1] * 300, 90, *[1] * 199)
    lines = printed(tiles.sections(recorder, result))
    assert len(lines) < 100 and len(printed(tiles.saved(result))) < 100
    assert next(line for line in lines if "(surface" in line).startswith("blur-300 ")
    assert "497 other passes, each replayed alone" in lines
    assert "477 cheaper, in all 477.0" in lines
    assert lines[-1].endswith("gpulens tiles app --pass=blur-2")


def test_tiles_of_a_short_frame_all_have_maps_in_the_frames_order(printed):
    titles = [line for line in printed(tiles.sections(*traced(1, 2, 3, 4))) if "(surface" in line]
    assert [title.split()[0] for title in titles] == ["blur-0", "blur-1", "blur-2", "blur-3"]


def test_slow_tiles_are_in_milliseconds(printed):
    recorder, result = traced(64 * 359.029)
    lines = printed(tiles.sections(recorder, result))
    assert "In milliseconds a tile, net of fixed cost:" in lines
    assert "0" + " 359" * 8 in lines
    assert "unsplit pass 22,978 ms" in sum_of_tiles(result.surfaces[0].grids[0])


def test_a_draws_name_is_whole_where_there_is_room(printed):
    sections = list(draws.saved(result_of(crowd(LONG))))

    def row(columns):
        return next(line for line in printed(sections, columns) if "marble" in line)

    assert row(220).startswith(f"{LONG} marble")
    assert "\N{HORIZONTAL ELLIPSIS}" in row(100) and "_17 marble" in row(100)
    assert f">{LONG}</th>" in markup(sections)


def test_any_tables_name_is_whole_where_there_is_room(printed):
    table = Table(["pass"], ["mean ms"], [Row([Name(LONG), time(1010)])])
    assert printed([Section("", [table])])[-1] == f"{LONG} 1010.0"
