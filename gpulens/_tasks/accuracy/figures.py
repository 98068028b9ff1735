"""Sets what a measurement found beside the known answer. The benchmarks use these too."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from pyengine.analysis.stats import Stats
from pyengine.analysis.summary import Level
from pyengine.capture.estimate import Estimate
from pyengine.measurements.draws.saved import DrawsResult
from pyengine.measurements.edit.saved import TryResult
from pyengine.measurements.kernels.saved import KernelsResult
from pyengine.measurements.lines.saved import LinesResult
from pyengine.measurements.tiles.saved import TilesResult
from pyengine.measurements.why.saved import Kind, WhyResult


class Figure(NamedTuple):
    """A measured percentage, and the one that it should be."""

    what: str
    true_pct: float
    #: None if the measurement gave no time.
    pct: float | None = None
    #: Half the width of its 95% interval.
    margin_pct: float = 0


def share(
    what: str, true_pct: float, time: Estimate | Stats | None, whole_ms: float | None
) -> Figure:
    """Returns the figure of a time's share of a whole."""
    if not time or time.margin_ms is None or not whole_ms or whole_ms < 0:
        return Figure(what, true_pct)
    return Figure(what, true_pct, 100 * time.mean_ms / whole_ms, 100 * time.margin_ms / whole_ms)


def shares(times: Mapping[str, Estimate | Stats | None], work: Mapping[str, int]) -> list[Figure]:
    """Returns each part's share of all the parts, whose amounts of `work` are known."""
    own = {name: times.get(name) for name in work}
    whole_ms = sum(time.mean_ms for time in own.values() if time) if all(own.values()) else None
    return [share(name, 100 * work[name] / sum(work.values()), own[name], whole_ms) for name in own]


def of_passes(level: Level) -> list[Figure]:
    """Returns the shares of `calibration`'s compute passes in live frames."""
    times = {each.name: each.stats for each in level.passes}
    return shares(times, {"work-1": 1, "work-2": 2, "work-4": 4})


def of_draws(result: DrawsResult) -> list[Figure]:
    """Returns the shares of four draws whose work is as in `calibration`'s pass `draws`."""
    draws = result.passes[0].draws
    work = {draw.name: layers for draw, layers in zip(draws, (1, 4, 1, 2), strict=True)}
    return shares({draw.name: draw.time for draw in draws}, work)


def of_hidden_draw(result: DrawsResult) -> list[Figure]:
    """Returns the shares of a hidden draw and of the one that hides it.

    Only some GPUs shade a hidden draw, so the answer comes from the same pass without that draw.
    """
    covered, bare = result.passes
    if not (covered.alone and bare.alone and covered.alone.above_noise):
        return [Figure("hidden", 0)]
    whole_ms = covered.alone.mean_ms
    hidden_pct = 100 * (whole_ms - bare.alone.mean_ms) / whole_ms
    fixed_pct = 100 * covered.fixed.mean_ms / whole_ms if covered.fixed else 0
    doubt_pct = 100 * (covered.alone.margin_ms + bare.alone.margin_ms) / whole_ms
    figures = [
        share("hidden", hidden_pct, covered.draws[0].time, whole_ms),
        share("in front", 100 - hidden_pct - fixed_pct, covered.draws[1].time, whole_ms),
    ]
    return [each._replace(margin_pct=each.margin_pct + doubt_pct) for each in figures]


def of_hot_corner(result: TilesResult) -> list[Figure]:
    """Returns the share of the top left of 16 tiles, which has 8 times the work of each other."""
    bins = result.surfaces[0].grids[-1].bins
    times = {f"tile {at + 1}": each.time for at, each in enumerate(bins)}
    return shares(times, dict.fromkeys(times, 1) | {"tile 1": 8})


def of_kernels(result: KernelsResult) -> list[Figure]:
    """Returns the shares of the kernels of `known_costs.wgsl`."""
    times = {kernel.name: kernel.time for kernel in result.kernels}
    return shares(times, {"large": 12, "medium": 6, "small": 2})


def of_lines(result: LinesResult) -> list[Figure]:
    """Returns the shares of the statements that end in a comment such as `// 20%`."""
    whole_ms = result.total.mean_ms if result.total else None
    return [
        share(f"line {line.line}", int(known[1]), line.time, whole_ms)
        for line in result.lines
        if (known := re.search(r"// (\d+)%", line.text))
    ]


def of_edit(what: str, true_pct: float, result: TryResult) -> Figure:
    """Returns the change in time that `try` found."""
    low, high = result.ci95_pct or (0, 0)
    return Figure(what, true_pct, result.change_pct, (high - low) / 2)


def of_saving(result: WhyResult) -> list[Figure]:
    """Returns what `why` promises for the fragment shader that has four fifths of the work."""
    savings = {
        each.pass_name: each.saving
        for each in (*result.findings, *result.trade_offs)
        if each.kind is Kind.FRAGMENT
    }
    return [share("the saving", 80, savings.get("statements"), result.gpu_ms)]
