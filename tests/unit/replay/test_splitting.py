"""How passes are cut into prefixes, groups and tiles, and how a trace is laid out."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpulens._output.heatmap import draw_heatmap
from pyengine.capture.codec import DecodeError
from pyengine.capture.estimate import Estimate
from pyengine.capture.model import Attachment, WorkKind
from pyengine.capture.pictures import Picture
from pyengine.measurements.lines.statements import (
    is_negligible,
    nearest_to_the_end,
    worth_timing_again,
)
from pyengine.measurements.tiles.grid import splits
from pyengine.measurements.tiles.layout import bits, lay_out
from pyengine.measurements.tiles.saved import Bin, Grid, StageTime, StageType, Surface
from pyengine.measurements.tiles.wording import doubt, heat_colour
from pyengine.replay.outline import Outline
from pyengine.replay.rows import every_draw
from pyengine.replay.search import split_ranges
from pyengine.replay.trial import NO_PIXELS, Trial

CALLS = [
    ("setPipeline", ("a",)),
    ("draw", (3,)),
    ("setScissorRect", (10, 10, 20, 20)),
    ("drawIndexedIndirect", ("buffer", 0)),
]


def calls_of(trial):
    parts = ([trial.source[i] for i in p] if isinstance(p, range) else [p] for p in trial.pieces)
    return list(itertools.chain(*parts))


def timed(mean_ms, margin_ms=0.01):
    return Estimate(mean_ms, (mean_ms - margin_ms, mean_ms + margin_ms), 10)


def two_bin_surface(stages=()):
    bins = (Bin(0, 0, 8, 8, 1, timed(4)), Bin(8, 0, 8, 8, 1, timed(1)))
    grid = Grid(2, 1, bins, timed(1), timed(6), timed(6))
    target = Attachment("rgba8unorm", 16, 8)
    return Surface(
        1, "main", WorkKind.GRAPHICS, timed(6), stages, 0, attachments=(target,), grids=(grid,)
    )


def test_a_prefix_ends_with_its_last_draw():
    trial = Trial("beginRenderPass", CALLS, outline=Outline(CALLS))
    assert [calls_of(trial.prefix(count)) for count in range(3)] == [[], CALLS[:2], CALLS]


@pytest.mark.parametrize(
    ("tile", "inside"), [((0, 0, 16, 16), (10, 10, 6, 6)), ((30, 0, 16, 16), NO_PIXELS)]
)
def test_a_tile_is_cut_to_each_draws_own_scissor(tile, inside):
    calls = calls_of(Trial("beginRenderPass", CALLS, outline=Outline(CALLS)).scissored(tile))
    assert [arguments for method, arguments in calls if method == "setScissorRect"] == [
        tile,
        inside,
    ]


@given(st.integers(0, 2000))
def test_every_draw_is_in_exactly_one_row(count):
    facts = Outline([("draw", (3,))] * count).facts((), {})
    rows = every_draw(facts).ranges if count <= 100 else split_ranges([range(count)], 32)
    assert [index for members in rows for index in members] == list(range(count))
    assert len(rows) == (count if count <= 100 else 32)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 32), st.integers(1, 32))
def test_every_grid_covers_each_pixel_and_each_base_tile_once(width, height, columns, rows):
    for split in splits(width, height, columns, rows):
        pixels = [
            pixel
            for (x, y, w, h), _ in split.bins
            for pixel in itertools.product(range(x, x + w), range(y, y + h))
        ]
        assert sorted(pixels) == list(itertools.product(range(width), range(height)))
        assert all(w and h for (_, _, w, h), _ in split.bins)
        assert sum(base for _, base in split.bins) == min(columns, width) * min(rows, height)


def test_stages_are_laid_end_to_end_and_one_in_the_noise_takes_no_room():
    compute = Surface(
        0, "sim", WorkKind.COMPUTE, timed(2), (StageTime(StageType.COMPUTE, timed(2)),)
    )
    stages = (StageTime(StageType.CLEAR, timed(0.5, 1)), StageTime(StageType.BLIT, timed(0.5)))
    _, main = lay_out([compute, two_bin_surface(stages)])
    assert [(part.type, part.start_ms, part.end_ms) for part in main.stages] == [
        ("Clear", 2, 2),
        ("Render", 2, 6),
        ("Render", 6, 7),
        ("Blit", 7, 7.5),
    ]
    assert (main.start_ms, main.end_ms) == (2, 8)


def test_a_difference_that_is_not_a_duration_says_why():
    assert doubt(timed(1)) is None
    assert doubt(timed(0.005)) == "cannot be told from noise"
    assert doubt(timed(-1)) == "cheaper than its alternative"


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("bgra8unorm-srgb", (32, 0, 0)),
        ("rg11b10ufloat", (32, 0, 0)),
        ("rgb10a2uint", (32, 0, 0)),
        ("r16float", (16, 0, 0)),
        ("depth32float-stencil8", (0, 32, 8)),
    ],
)
def test_bits_a_pixel_are_read_from_the_formats_name(format, expected):
    surface = Surface(0, "", WorkKind.GRAPHICS, None, (), attachments=(Attachment(format),))
    assert bits(surface) == expected


@pytest.mark.parametrize("data", ["not base64!", "AAAA", Picture.of(9, 9, bytes(243)).data])
def test_a_damaged_or_oversized_picture_is_refused(data):
    with pytest.raises(DecodeError):
        Picture(2, 2, data).rgb()


def test_the_png_colours_each_tile_by_its_time():
    image = draw_heatmap(two_bin_surface(), software=False)
    for x, fraction in ((320, 1), (960, 0.25)):
        over_black = [0.6 * channel for channel in bytes.fromhex(heat_colour(fraction)[1:])]
        assert image.getpixel((x, 320)) == pytest.approx(over_black, abs=1)


def test_group_of_statements_whose_time_is_far_below_zero_is_split():
    assert is_negligible(timed(0.2), 100)
    assert is_negligible(timed(-0.1), 100)
    assert not is_negligible(timed(-20), 100)


def test_every_statement_that_stood_out_is_timed_again_before_those_in_the_noise():
    times = {("noisy",): timed(1, 60), ("none",): timed(0), **{(n,): timed(n) for n in (9, 20, 30)}}
    assert worth_timing_again(times, 100, 2) == [(30,), (20,), (9,)]
    assert worth_timing_again(times, 100, 6) == [(30,), (20,), (9,), ("noisy",)]


def test_lines_with_little_time_follows_the_costly_trail_that_has_got_furthest():
    far_on = {tuple(range(at, at + 4)): 98 for at in range(0, 16, 4)}
    behind = {tuple(range(at, at + 16)): 99 for at in range(100, 164, 16)}
    assert nearest_to_the_end({(900,): 20, **behind, **far_on}, 10) == list(far_on)
    assert nearest_to_the_end({(900,): 20, (901,): 9}, 10) == [(900,)]
    assert nearest_to_the_end({(901,): 9}, 10) == []
