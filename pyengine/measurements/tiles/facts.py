"""The facts about a surface, a bin or a stage of a tile trace."""

from pyengine.capture.estimate import Estimate
from pyengine.capture.model import Attachment, WorkKind
from pyengine.measurements.tiles.layout import PlacedStage, PlacedSurface, bits, sum_over_unsplit
from pyengine.measurements.tiles.saved import Grid, Surface
from pyengine.measurements.tiles.wording import doubt, method
from pyengine.present.model import Section, Terms
from pyengine.present.units import MISSING, TIMES, counted, duration, interval, percent, shortened

_Rows = list[tuple[str, object]]


def reading(time: Estimate | None) -> str:
    """Returns a time as text, or why there is none to show."""
    return duration(time.mean_ms) if time and time.above_noise else doubt(time) or MISSING


def describe(placed: PlacedSurface) -> str:
    """Returns one line that tells a surface from the others."""
    surface = placed.surface
    if not surface.attachments:
        return f"{surface.name} ({surface.kind})"
    colour, depth, _ = bits(surface)
    parts = [
        f"{surface.id}: {surface.name}",
        _pair(*surface.size),
        f"MSAA {surface.attachments[0].samples}",
        f"colour {colour} bits",
        f"depth {depth} bits",
    ]
    if placed.grid:
        parts.append(f"{len(placed.grid.bins)} bins of {_bin_size(placed.grid)}")
    return ", ".join(parts)


def facts(placed: PlacedSurface, part: PlacedStage | None, *, as_stage: bool) -> Section:
    """Returns the facts of a selection. A Render stage is also a bin: `as_stage` says which."""
    if part and as_stage:
        title, rows = "Stage", _stage_rows(placed.surface, part)
    elif part and placed.grid and part.bin is not None:
        title, rows = "Bin", _bin_rows(placed.grid, part.bin)
    else:
        title, rows = "Surface", _surface_rows(placed)
    terms = Terms([(name, str(value)) for name, value in rows])
    return Section(f"{title} of {shortened(placed.surface.name)}", [terms])


def sum_of_tiles(grid: Grid | None) -> str:
    """Returns a sentence that sets the sum of the tiles against the unsplit pass."""
    if grid is None or grid.total is None or grid.unsplit is None:
        return ""
    ratio = sum_over_unsplit(grid)
    return (
        f"Tiles plus fixed cost {_with_margin(grid.total)}, "
        f"unsplit pass {_with_margin(grid.unsplit)}"
        + ("." if ratio is None else f" ({ratio:.0%}).")
    )


def layers(surface: Surface) -> str:
    """Returns a sentence on a surface's overdraw, or on why it was not counted."""
    found = surface.overdraw
    if found and found.coverage:
        pixels = counted(found.coverage.pixels, "covered pixel")
        return f"{found.coverage.layers:,.1f} layers on {pixels}."
    return f"Layers were not counted. {found.reason}" if found else "This trace has no layers."


def _surface_rows(placed: PlacedSurface) -> _Rows:
    surface, grid = placed.surface, placed.grid
    rows: _Rows = [
        ("Id", MISSING if surface.id is None else f"{surface.id}, layer {surface.layer}"),
        *_position(placed.start_ms, placed.end_ms),
        ("Duration", f"{reading(placed.duration)}, unsplit and alone"),
    ]
    if surface.attachments:
        colour, depth, stencil = bits(surface)
        rows += [
            ("Width, height", _pair(*surface.size)),
            ("MSAA", surface.attachments[0].samples),
            ("Targets", len(surface.attachments)),
            ("Render mode", "Scissored replay. WebGPU hides the GPU's own."),
            ("Bits", f"colour {colour}, depth {depth}, stencil {stencil}"),
            *map(_attachment_row, surface.attachments),
            *([("Overdraw", layers(surface))] if surface.overdraw else []),
        ]
    if grid:
        rendered = sum(1 for bin in grid.bins if bin.time and bin.time.above_noise)
        rows += [
            ("Bins", f"{len(grid.bins)} ({_pair(grid.columns, grid.rows)}) of {_bin_size(grid)}"),
            ("Rendered bins", f"{rendered} with a time above noise"),
            ("Fixed cost", reading(grid.fixed)),
        ]
    return [
        *rows,
        ("Stages", len(placed.stages)),
        *((stage.type.value, reading(stage.time)) for stage in surface.stages),
        ("First surface", "yes" if surface.first else "no"),
        ("Compute only", "yes" if surface.kind is WorkKind.COMPUTE else "no"),
    ]


def _attachment_row(attachment: Attachment) -> tuple[str, str]:
    operations = [attachment.load, attachment.store, "resolve" if attachment.resolved else ""]
    done = ", ".join(filter(None, operations)) or "read only"
    return "Depth target" if attachment.depth else "Colour target", f"{attachment.format}: {done}"


def _bin_rows(grid: Grid, index: int) -> _Rows:
    bin = grid.bins[index]
    return [
        ("Rectangle", f"{_pair(bin.width, bin.height)} at ({bin.x}, {bin.y})"),
        ("Time", reading(bin.time)),
        ("95% interval", _interval(bin.time)),
        ("Share", percent(grid.share(bin))),
        ("Base tiles", bin.base_tiles),
    ]


def _stage_rows(surface: Surface, stage: PlacedStage) -> _Rows:
    return [
        ("Type", stage.type.value),
        *_position(stage.start_ms, stage.end_ms),
        ("Duration", reading(stage.time)),
        ("95% interval", _interval(stage.time)),
        ("Measured", method(stage.type, surface.kind)),
    ]


def _position(start_ms: float, end_ms: float) -> _Rows:
    return [("Start, end", f"{start_ms:,.3f} to {end_ms:,.3f} ms, as laid out")]


def _interval(time: Estimate | None) -> str:
    return interval(time.ci95_ms) if time else MISSING


def _with_margin(time: Estimate) -> str:
    return f"{duration(time.mean_ms)} \N{PLUS-MINUS SIGN} {duration(time.margin_ms)}"


def _bin_size(grid: Grid) -> str:
    return _pair(max(bin.width for bin in grid.bins), max(bin.height for bin in grid.bins))


def _pair(a: int, b: int) -> str:
    return f"{a}{TIMES}{b}"
