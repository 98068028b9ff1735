"""Words for the result of `tiles`: the time of each tile, and of each stage of a pass."""

from collections.abc import Iterator, Sequence

from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import Estimate
from pyengine.capture.model import WorkKind
from pyengine.measurements.tiles.layout import hottest_ms, sum_over_unsplit
from pyengine.measurements.tiles.saved import Bin, Grid, StageType, Surface, TilesResult
from pyengine.present import conditions
from pyengine.present.commands import advising, target_words
from pyengine.present.model import (
    ESTIMATE,
    NAME_LIMIT,
    Block,
    Name,
    Row,
    Section,
    Table,
    Tone,
    estimate,
    time,
)
from pyengine.present.units import MISSING, cell_text, counted, duration, elided, shortened

#: Five points of viridis, whose lightness rises steadily, so that it reads with any colour vision.
_HEAT_STOPS = ((68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37))

#: Of a frame with more passes, only the costliest render passes are shown in full.
_MOST_UNFOLDED, _MOST_DETAILED, _MOST_BRIEF = 12, 3, 20
_LONGEST_IN_US_MS = 10

_METHODS = {
    StageType.LOAD_COLOR: "less the same with its colour cleared instead of loaded",
    StageType.LOAD_DS: "less the same with its depth and stencil cleared instead of loaded",
    StageType.CLEAR: "less the same with its targets loaded instead of cleared",
    StageType.BINNING: "less the pass with no draws, which leaves the vertex work",
    StageType.STORE_COLOR: "less the same with its colour discarded instead of stored",
    StageType.STORE_DS: "less the same with its depth and stencil discarded instead of stored",
    StageType.BLIT: "less the same with no multisample resolve",
}


def sections(recorder: Recorder, result: TilesResult) -> Iterator[Section]:
    """Yields what the command prints."""
    yield conditions.of_replay(recorder, result)
    detailed, others = _folded(result)
    for surface in detailed:
        yield Section(_title(surface), list(_map(surface.grids[-1])) if surface.grids else [])
        if surface.grids:
            yield Section("", [_totals(surface)])
    if others:
        yield _in_brief(others)
        if drawn := next((each for each in others if each.grids), None):
            text = "Any pass can be traced alone, for its map."
            yield Section(
                "", [advising(text, target_words(recorder), "tiles", f"--pass={drawn.name}")]
            )


def saved(result: TilesResult) -> Iterator[Section]:
    """Yields the result as a capture's report shows it: without the maps, which are long."""
    yield Section("", conditions.replay_notes(result.quality))
    detailed, others = _folded(result)
    for surface in detailed:
        yield Section(_title(surface), [_totals(surface)] if surface.grids else [])
    if others:
        yield _in_brief(others)


def _folded(result: TilesResult) -> tuple[Sequence[Surface], Sequence[Surface]]:
    """Returns the passes to show in full, and the others. A long frame's go costliest first."""
    if len(result.surfaces) <= _MOST_UNFOLDED:
        return result.surfaces, ()
    by_cost = sorted(result.surfaces, key=lambda each: -each.alone.mean_ms if each.alone else 0)
    detailed = [each for each in by_cost if each.grids][:_MOST_DETAILED]
    return detailed, [each for each in by_cost if each not in detailed]


def _in_brief(surfaces: Sequence[Surface]) -> Section:
    rows = [Row([Name(each.name), each.kind, *estimate(each.alone)]) for each in surfaces]
    if rest := surfaces[_MOST_BRIEF:]:
        times = [each.alone.mean_ms for each in rest if each.alone]
        total = time(sum(times) if len(times) == len(rest) else None)
        rows[_MOST_BRIEF:] = [Row([f"{len(rest):,} cheaper, in all", "", total])]
    title = f"{counted(len(surfaces), 'other pass', 'es')}, each replayed alone"
    return Section(title, [Table(["pass", "kind"], ESTIMATE, rows)])


def one_line(recorder: Recorder, result: TilesResult) -> str:
    """Returns a sentence that names the costliest render pass."""
    if (surface := result.costliest) is None:
        return "No render pass."
    unsplit = surface.grids[-1].unsplit
    cost = duration(unsplit.mean_ms if unsplit else None)
    return f"The costliest render pass is {surface.name}, at {cost}."


def headline(result: TilesResult) -> str:
    """Returns the sentences that name the costliest render pass and its costliest tile."""
    if (surface := result.costliest) is None:
        return "No render pass was replayed."
    grid = surface.grids[-1]
    unsplit = duration(grid.unsplit.mean_ms if grid.unsplit else None)
    text = f"Costliest render pass: {elided(surface.name, 44)}, {unsplit}."
    worst = _costliest(grid)
    if worst.time and worst.time.above_noise:
        text += (
            f" Its costliest tile, at {worst.x},{worst.y}, takes {duration(worst.time.mean_ms)}."
        )
    return text


def _costliest(grid: Grid) -> Bin:
    return max(grid.bins, key=lambda bin: bin.time.mean_ms if bin.time else 0)


def _title(surface: Surface) -> str:
    name, (width, height) = shortened(surface.name, NAME_LIMIT), surface.size
    if surface.grids:
        return f"{name} (surface {surface.id}, {width}x{height})"
    mean, interval = map(cell_text, estimate(surface.alone))
    return f"{name} ({surface.kind}): {mean} ms ({interval})"


def _map(grid: Grid) -> Iterator[Block]:
    lines = [grid.bins[at : at + grid.columns] for at in range(0, len(grid.bins), grid.columns)]
    unit, per_ms = map_unit(grid)
    rows = [Row([str(line[0].y), *(_figure(bin, per_ms) for bin in line)]) for line in lines]
    yield f"In {unit} a tile, net of fixed cost:"
    yield Table(["y \\ x"], [str(bin.x) for bin in lines[0]], rows)
    if any(bin.time and not bin.time.above_noise for bin in grid.bins):
        yield "~ cannot be told from noise."


def map_unit(grid: Grid) -> tuple[str, int]:
    """Returns the name of the unit that suits the tiles, and how many of it make a millisecond."""
    return ("milliseconds", 1) if hottest_ms(grid) >= _LONGEST_IN_US_MS else ("microseconds", 1000)


def _figure(bin: Bin, per_ms: int) -> str:
    if bin.time is None:
        return MISSING
    value, mark = bin.time.mean_ms * per_ms, "" if bin.time.above_noise else "~"
    return f"{mark}{value:.{0 if abs(value) >= 100 else 1}f}"


def _totals(surface: Surface) -> Table:
    grid = surface.grids[-1]
    ratio = sum_over_unsplit(grid)
    match = "" if ratio is None else f"{ratio:.1%} of the unsplit pass"
    worst = _costliest(grid)
    costliest = f"costliest of {grid.columns}x{grid.rows} tiles, at {worst.x},{worst.y}"
    rows = [
        Row(["tiles plus fixed cost", *estimate(grid.total), match], Tone.STRONG),
        Row(["unsplit pass", *estimate(grid.unsplit)], Tone.STRONG),
        Row([costliest, *estimate(worst.time), doubt(worst.time) or ""]),
        Row(["fixed cost (empty scissor)", *estimate(grid.fixed)]),
    ]
    for stage in surface.stages:
        note = doubt(stage.time) or "estimated by replay"
        rows.append(Row([f"  {stage.type}", *estimate(stage.time), note]))
    return Table([""], (*ESTIMATE, ""), rows)


def method(stage: StageType, kind: WorkKind) -> str:
    """Returns a sentence on how a stage's time was measured."""
    if kind is WorkKind.COMPUTE:
        return "The pass, replayed on its own."
    if kind is WorkKind.COPY:
        return "The copy, replayed on its own between two marker passes."
    if stage not in _METHODS:
        return "The pass scissored to the bin, less the pass with an empty scissor."
    return f"Estimated by replay: the pass with an empty scissor, {_METHODS[stage]}."


def doubt(time: Estimate | None) -> str | None:
    """Returns why a difference of replays is not a duration, or None if it is one."""
    if time is None:
        return "no valid timestamps"
    if time.above_noise:
        return None
    return "cheaper than its alternative" if time.ci95_ms[1] < 0 else "cannot be told from noise"


def heat_palette(shades: int = 64) -> list[str]:
    """Returns the colours of the heat scale, from cold to hot."""
    return [heat_colour(shade / (shades - 1)) for shade in range(shades)]


def heat_colour(fraction: float) -> str:
    """Returns the CSS colour at a place on the heat scale, from 0 to 1."""
    position = min(1, max(0, fraction)) * (len(_HEAT_STOPS) - 1)
    index = min(int(position), len(_HEAT_STOPS) - 2)
    channels = zip(_HEAT_STOPS[index], _HEAT_STOPS[index + 1], strict=True)
    return "#" + "".join(f"{round(a + (b - a) * (position - index)):02x}" for a, b in channels)
