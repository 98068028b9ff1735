"""A render pass's picture under the heatmap of its tiles, as a PNG with a legend."""

from PIL import Image, ImageDraw

from gpulens._errors import Error
from gpulens._output import sheet
from gpulens._output.destination import Destination
from gpulens._output.sheet import FONT, MAP_SIDE, MARGIN, TEXT, lettered
from pyengine.measurements.tiles.facts import sum_of_tiles
from pyengine.measurements.tiles.layout import heat_ms, hottest_ms
from pyengine.measurements.tiles.saved import Grid, Surface, TilesResult
from pyengine.measurements.tiles.wording import heat_colour, map_unit
from pyengine.present.units import shortened

_OPACITY = 0.6
_LEGEND_HEIGHT = 120
_TICKS = 4


def save_heatmap(result: TilesResult, destination: Destination) -> None:
    """Saves the heatmap of the costliest render pass as a PNG."""
    surface = result.costliest
    if surface is None:
        raise Error(f"The trace has no render pass, so {destination.path} was not written.")
    image = draw_heatmap(surface, software=result.quality.software)
    sheet.save_png(image, destination, f"the map of '{surface.name}'")


def draw_heatmap(surface: Surface, *, software: bool) -> Image.Image:
    """Returns a pass's heatmap above its legend."""
    grid, picture = surface.grids[-1], heated(surface)
    image = sheet.with_room_below(picture, _LEGEND_HEIGHT)
    hottest = hottest_ms(grid) * map_unit(grid)[1]
    _draw_legend(image, picture.height, hottest, _caption(surface, grid, software))
    return image


def heated(surface: Surface) -> Image.Image:
    """Returns a pass's picture, with each bin of its finest grid coloured by its time."""
    grid, scale = surface.grids[-1], MAP_SIDE / max(surface.size)
    under = sheet.backdrop(surface.picture, surface.size)
    # A bin with no time keeps the bare picture.
    heat, top_ms = under.copy(), hottest_ms(grid)
    pen = ImageDraw.Draw(heat)
    for bin in grid.bins:
        if bin.time:
            corners = [
                round(v * scale) for v in (bin.x, bin.y, bin.x + bin.width, bin.y + bin.height)
            ]
            pen.rectangle(corners, heat_colour(heat_ms(bin) / top_ms if top_ms else 0))
    return Image.blend(under, heat, _OPACITY)


def _caption(surface: Surface, grid: Grid, software: bool) -> str:
    return (
        f"{lettered(shortened(surface.name, 30))}: {map_unit(grid)[0]} a tile, net of fixed cost, "
        f"{grid.columns}x{grid.rows} tiles{', on a software adapter' if software else ''}\n"
        f"{lettered(sum_of_tiles(grid))}"
    )


def _draw_legend(image: Image.Image, top: int, hottest: float, caption: str) -> None:
    pen = ImageDraw.Draw(image)
    length = image.width - 2 * MARGIN
    for x in range(length):
        pen.line((MARGIN + x, top + 14, MARGIN + x, top + 32), heat_colour(x / length))
    for tick in range(_TICKS + 1):
        anchor = "la" if tick == 0 else "ra" if tick == _TICKS else "ma"
        label = f"{hottest * tick / _TICKS:,.1f}"
        pen.text((MARGIN + length * tick / _TICKS, top + 36), label, TEXT, FONT, anchor)
    pen.text((MARGIN, top + 66), caption, TEXT, FONT)
