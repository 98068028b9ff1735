"""The replay results that a capture holds, for a terminal."""

from pyengine.capture.bench import BENCH, BenchResult
from pyengine.capture.codec import DecodeError, decode
from pyengine.capture.contents import Measurement
from pyengine.capture.draws import DRAWS, DrawsResult
from pyengine.capture.estimate import Estimate
from pyengine.capture.tiles import TILES, TilesResult
from webapp.host.output.bench_table import print_bench
from webapp.host.output.tables import (
    NAME_LIMIT,
    interval_ms,
    milliseconds,
    new_table,
    print_line,
    print_table,
)
from webapp.host.output.terminal import out, plain

Row = tuple[str, Estimate | None]


def print_measurement(measurement: Measurement) -> None:
    frame = "" if measurement.frame is None else f" of frame {measurement.frame}"
    out.print()
    print_line(f"Measurement{frame}: {measurement.kind[:NAME_LIMIT]}", "bold")
    try:
        if measurement.kind == DRAWS:
            draws = decode(DrawsResult, measurement.data, DRAWS)
            _print_rows(_draw_rows(draws), draws.quality.notes)
        elif measurement.kind == TILES:
            tiles = decode(TilesResult, measurement.data, TILES)
            _print_rows(_tile_rows(tiles), tiles.quality.notes)
        elif measurement.kind == BENCH:
            print_bench(decode(BenchResult, measurement.data, BENCH))
        else:
            print_line("This release does not know that kind. --json has its data.")
    except DecodeError as error:
        print_line(f"It is damaged: {error}.", "yellow")


def _draw_rows(result: DrawsResult) -> list[Row]:
    rows: list[Row] = []
    for item in result.passes:
        rows.append((f"{item.name[:NAME_LIMIT]}, alone", item.alone))
        rows += [(f"  {draw.name}", draw.time) for draw in item.draws]
        if item.fixed:
            rows.append(("  fixed cost", item.fixed))
    return rows


def _tile_rows(result: TilesResult) -> list[Row]:
    rows: list[Row] = []
    for surface in result.surfaces:
        rows.append((f"{surface.name[:NAME_LIMIT]}, alone", surface.alone))
        for grid in surface.grids[-1:]:
            worst = max(grid.bins, key=lambda tile: tile.time.mean_ms if tile.time else 0)
            where = f"{grid.columns}x{grid.rows} tiles, at {worst.x},{worst.y}"
            rows += [(f"  costliest of {where}", worst.time), ("  fixed cost", grid.fixed)]
    return rows


def _print_rows(rows: list[Row], notes: list[str]) -> None:
    table = new_table(("pass",), ("mean ms", "95% interval", ""))
    for name, time in rows:
        table.add_row(
            plain(name, 2 * NAME_LIMIT),
            milliseconds(time.mean_ms if time else None),
            interval_ms(time.ci95_ms if time else None),
            "in noise" if time and not time.above_noise else "",
        )
    print_table(table)
    for note in notes:
        print_line(note)
