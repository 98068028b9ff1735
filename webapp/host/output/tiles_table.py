"""Per-tile times, for a terminal and as JSON."""

from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.surfaces import doubt, method, sum_over_unsplit
from pyengine.capture import codec
from pyengine.capture.tiles import Bin, Grid, Surface, TilesResult
from webapp.host.output.tables import MISSING, NAME_LIMIT, new_table, print_line, print_table
from webapp.host.output.terminal import out, plain
from webapp.host.tasks.replay import (
    conditions_json,
    estimate_cells,
    estimate_json,
    named_json,
    print_conditions,
)


def tiles_json(recorder: Recorder, result: TilesResult) -> dict[str, Any]:
    """The costliest render pass is also at the top level."""
    return {
        **conditions_json(recorder, result.frame, result.quality),
        **(_surface_json(result.costliest) if result.costliest else {}),
        "surfaces": [_surface_json(surface) for surface in result.surfaces],
    }


def _surface_json(surface: Surface) -> dict[str, Any]:
    grid = surface.grids[-1] if surface.grids else None
    return {
        "pass": surface.name,
        "kind": surface.kind,
        "id": surface.id,
        "layer": surface.layer,
        "attachments": codec.encode(surface.attachments),
        **named_json(
            **{"pass": grid.unsplit if grid else surface.alone},
            fixed=grid.fixed if grid else None,
            sum=grid.total if grid else None,
        ),
        "stages": [
            {"type": s.type, **estimate_json(s.time), "method": method(s.type, surface.kind)}
            for s in surface.stages
        ],
        "tiles": [
            {"x": b.x, "y": b.y, "width": b.width, "height": b.height, **estimate_json(b.time)}
            for b in (grid.bins if grid else ())
        ],
    }


def print_tiles(recorder: Recorder, result: TilesResult) -> None:
    print_conditions(recorder, result.frame, result.quality)
    for surface in result.surfaces:
        out.print()
        name = plain(surface.name, NAME_LIMIT)
        if surface.grids:
            width, height = surface.size
            about = f"surface {surface.id}, {width}x{height}"
            print_line(f"{name} ({about}): microseconds a tile, net of fixed cost", "bold")
            _print_map(surface.grids[-1])
            out.print()
            _print_totals(surface, surface.grids[-1])
        else:
            mean, interval = estimate_cells(surface.alone)
            print_line(f"{name} ({surface.kind}): {mean} ms ({interval})", "bold")


def _print_map(grid: Grid) -> None:
    table = new_table(("y \\ x",), tuple(str(bin.x) for bin in grid.bins[: grid.columns]))
    for start in range(0, len(grid.bins), grid.columns):
        row = grid.bins[start : start + grid.columns]
        table.add_row(str(row[0].y), *map(_cell, row))
    print_table(table)
    if any(bin.time and not bin.time.above_noise for bin in grid.bins):
        print_line("~ cannot be told from noise.")


def _cell(bin: Bin) -> str:
    if bin.time is None:
        return MISSING
    microseconds = bin.time.mean_ms * 1000
    mark = "" if bin.time.above_noise else "~"
    return f"{mark}{microseconds:.{0 if abs(microseconds) >= 100 else 1}f}"


def _print_totals(surface: Surface, grid: Grid) -> None:
    table = new_table(("",), ("mean ms", "95% interval", ""))
    ratio = sum_over_unsplit(grid)
    match = "" if ratio is None else f"{ratio:.1%} of the unsplit pass"
    table.add_row("tiles plus fixed cost", *estimate_cells(grid.total), match, style="bold")
    table.add_row("unsplit pass", *estimate_cells(grid.unsplit), style="bold")
    table.add_row("fixed cost (empty scissor)", *estimate_cells(grid.fixed))
    for stage in surface.stages:
        note = doubt(stage.time) or "estimated by replay"
        table.add_row(f"  {stage.type}", *estimate_cells(stage.time), note)
    print_table(table)
