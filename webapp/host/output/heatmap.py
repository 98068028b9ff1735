"""A render pass's picture under the heatmap of its tiles, as a PNG with a legend."""

import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from pyengine.analysis.surfaces import hottest_ms
from pyengine.capture.file import write_atomically
from pyengine.capture.tiles import Grid, Surface, TilesResult
from webapp.host.errors import HostError
from webapp.host.listener import note
from webapp.host.tasks.captures import failing_as
from webapp.present.surface import sum_of_tiles
from webapp.present.tiles import heat_colour
from webapp.present.units import MICROSECONDS, plain

#: The map's longer side, in pixels.
MAP_SIDE = 1280

_OPACITY = 0.6
_MIN_WIDTH = 720
_LEGEND_HEIGHT = 120
_MARGIN = 16
_TICKS = 4
_BACKGROUND, _TEXT = "#171b22", "#e4e8ef"


def save_heatmap(result: TilesResult, path: Path) -> None:
    """Of the costliest render pass."""
    surface = result.costliest
    if surface is None:
        raise HostError(f"The trace has no render pass, so {path} was not written.")
    data = io.BytesIO()
    draw_heatmap(surface, software=result.quality.software).save(data, "PNG")
    with failing_as(HostError):
        write_atomically(path, data.getvalue())
    note(f"Saved the map of '{surface.name}' to {path}")


def draw_heatmap(surface: Surface, *, software: bool) -> Image.Image:
    grid, scale = surface.grids[-1], MAP_SIDE / max(surface.size)
    width, height = (max(1, round(side * scale)) for side in surface.size)
    under = Image.new("RGB", (width, height))
    if picture := surface.picture:
        under = Image.frombytes("RGB", (picture.width, picture.height), picture.rgb())
        # In grey, so that every hue in the map is a time.
        under = under.convert("L").resize((width, height)).convert("RGB")
    # A bin with no time keeps the bare picture.
    heat, top_ms = under.copy(), hottest_ms(grid)
    pen = ImageDraw.Draw(heat)
    for bin in grid.bins:
        if bin.time:
            corners = [
                round(v * scale) for v in (bin.x, bin.y, bin.x + bin.width, bin.y + bin.height)
            ]
            pen.rectangle(corners, heat_colour(bin.time.mean_ms / top_ms if top_ms else 0))
    image = Image.new("RGB", (max(width, _MIN_WIDTH), height + _LEGEND_HEIGHT), _BACKGROUND)
    image.paste(Image.blend(under, heat, _OPACITY))
    _draw_legend(image, height, top_ms, _caption(surface, grid, software))
    return image


def _caption(surface: Surface, grid: Grid, software: bool) -> str:
    # The default font has no micro sign.
    total = sum_of_tiles(grid).replace(MICROSECONDS, "us").replace("\N{PLUS-MINUS SIGN}", "+/-")
    return (
        f"{plain(surface.name, 30)}: microseconds a tile, net of fixed cost, "
        f"{grid.columns}x{grid.rows} tiles{', on a software adapter' if software else ''}\n{total}"
    )


def _draw_legend(image: Image.Image, top: int, hottest: float, caption: str) -> None:
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    length = image.width - 2 * _MARGIN
    for x in range(length):
        pen.line((_MARGIN + x, top + 14, _MARGIN + x, top + 32), heat_colour(x / length))
    for tick in range(_TICKS + 1):
        anchor = "la" if tick == 0 else "ra" if tick == _TICKS else "ma"
        label = f"{hottest * 1000 * tick / _TICKS:,.1f}"
        pen.text((_MARGIN + length * tick / _TICKS, top + 36), label, _TEXT, font, anchor)
    pen.text((_MARGIN, top + 66), caption, _TEXT, font)
