"""A tile trace on a clock whose noise is as large as a bin."""

import random

from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.model import Attachment, WorkKind
from pyengine.measurements.tiles import wording as tiles
from pyengine.measurements.tiles.facts import facts
from pyengine.measurements.tiles.layout import heat_ms, hottest_ms, lay_out
from pyengine.measurements.tiles.saved import Bin, Grid, Surface, TilesResult
from pyengine.present.html import markup

SIGMA_MS = 0.01


def about(ms):
    return Estimate(ms, (ms - 1.96 * SIGMA_MS, ms + 1.96 * SIGMA_MS), 9)


def noisy_grid(hot_ms=0):
    """Only the first bin has any work."""
    noise = random.Random(1)
    times = (about(noise.gauss(hot_ms * (n == 0), SIGMA_MS)) for n in range(256))
    bins = tuple(Bin(n % 16, n // 16, 1, 1, 1, time) for n, time in enumerate(times))
    return Grid(16, 16, bins, about(0.1), about(2), about(2.5))


def test_bins_of_nothing_but_noise_are_not_painted_hot():
    grid = noisy_grid()
    heats = [heat_ms(bin) / hottest_ms(grid) for bin in grid.bins]
    assert 0 < max(heats) < 0.5
    assert heats.count(0) > 240


def test_real_hot_spot_among_them_tops_the_scale():
    grid = noisy_grid(hot_ms=0.2)
    assert heat_ms(grid.bins[0]) == hottest_ms(grid)


def test_tab_and_report_give_one_time_for_the_pass_alone():
    parts = {"attachments": (Attachment("r8unorm", 16, 16),), "grids": (noisy_grid(),)}
    surface = Surface(0, "main", WorkKind.GRAPHICS, about(3.75), (), **parts)
    result = TilesResult(1, (surface,), ReplayQuality())
    in_tab = markup([facts(lay_out([surface])[0], None, as_stage=False)])
    in_report = markup(list(tiles.saved(result)))
    assert "2.50 ms" in in_tab and "2.50" in in_report
    assert "3.75" not in in_tab and "3.75" not in in_report
