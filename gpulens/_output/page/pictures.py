"""The pictures of a replay's result. Their legends are text, and no part of the image."""

import base64
import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from PIL import Image, ImageColor

from gpulens._output import draw_map, heatmap
from gpulens._output.page.charts import spans
from gpulens._output.page.layout import Figure, blocks, swatches
from pyengine.capture.codec import DecodeError
from pyengine.capture.pictures import LayerMap, Picture
from pyengine.measurements.draws import wording as draws
from pyengine.measurements.draws.saved import DrawsResult, PassDraws
from pyengine.measurements.edit import wording as edit
from pyengine.measurements.edit.saved import TryResult
from pyengine.measurements.tiles import facts as surface
from pyengine.measurements.tiles import wording as tiles
from pyengine.measurements.tiles.layout import hottest_ms, layer_counts
from pyengine.measurements.tiles.saved import Surface, TilesResult
from pyengine.measurements.why.saved import WhyResult
from pyengine.present.model import NAME_LIMIT, Line, Tone
from pyengine.present.units import counted, duration, elided, escaped

#: For all the pictures of a page, so that it can still be mailed.
_MOST_BYTES = 1_500_000
_SIDE = 960

Drawn = tuple[str, Callable[[], str]]


class Gallery:
    """Draws the pictures of one page, within a limit on their total size."""

    def __init__(self) -> None:
        self._room = _MOST_BYTES

    def figures(self, result: object) -> Iterator[Figure]:
        """Yields a result's pictures, the costliest first."""
        wanted = list(_pictures(result))
        for at, (title, draw) in enumerate(wanted):
            try:
                markup = draw() if self._room > 0 else ""
            except DecodeError as error:
                markup = blocks([Line(f"It cannot be shown: {error}.", Tone.DOUBT)])
            self._room -= len(markup)
            if self._room <= 0:
                left_out = counted(len(wanted) - at, "more picture")
                yield Figure("", blocks([f"Left out, to keep this file small: {left_out}."]))
                return
            yield Figure(title, markup)


def _pictures(result: object) -> Iterator[Drawn]:
    def named(what: str, name: str) -> str:
        return f"{what} of {elided(name, NAME_LIMIT)}"

    match result:
        case DrawsResult():
            for item in draws.costliest_first(result.passes):
                # Of a pass with one draw, the picture would say little.
                if item.owners and item.draws[1:] and draws.costliest_rows(item):
                    yield named("The costliest draws", item.name), partial(_draws, item)
        case TilesResult():
            for each in sorted(result.surfaces, key=lambda each: -draws.mean_ms(each.alone)):
                if each.grids:
                    yield named("Heatmap", each.name), partial(_tiles, each)
                if each.overdraw and (layers := each.overdraw.layers):
                    yield named("Layers", each.name), partial(_layers, layers, surface.layers(each))
        case WhyResult():
            for finding in result.findings:
                if finding.layers:
                    title = named("Layers", finding.draw or finding.pass_name)
                    yield title, partial(_layers, finding.layers, "")
        case TryResult(picture=Picture() as picture):
            yield "What changed", partial(_difference, picture, edit.picture_key(result))


def _draws(item: PassDraws) -> str:
    picture, rows, _ = draw_map.marked(item)
    names = (
        f"{place}. {elided(row.name, 50)}: {duration(draws.mean_ms(row.time))}"
        for place, row in enumerate(rows, 1)
    )
    legend = swatches(zip(names, draw_map.COLOURS, strict=False))
    return figure(picture, "Each draw has the colour and the number of its name.", legend)


def _tiles(each: Surface) -> str:
    grid = each.grids[-1]
    caption = f"The time of each tile, net of fixed cost. {surface.sum_of_tiles(grid)}"
    return figure(heatmap.heated(each), caption, _scale(["0", duration(hottest_ms(grid))]))


def _layers(layers: LayerMap, remark: str) -> str:
    counts = layer_counts(layers)
    most = int(counts.max()) or 1
    palette = np.array([ImageColor.getrgb(shade) for shade in tiles.heat_palette()], np.uint8)
    image = Image.fromarray(palette[counts.astype(np.intp) * (len(palette) - 1) // most])
    scale = _scale(["0", counted(most, "layer")])
    return figure(image, f"How many fragments each pixel got. {remark}", scale)


def _difference(picture: Picture, key: str) -> str:
    image = Image.frombytes("RGB", (picture.width, picture.height), picture.rgb())
    # A single changed pixel must not be smoothed away.
    return figure(image, key, exact=True)


def _scale(ends: Sequence[str]) -> str:
    shades = ",".join(tiles.heat_palette(5))
    return (
        f'<div class="scale" style="background:linear-gradient(90deg,{shades})"></div>'
        f'<div class="ticks">{spans(ends)}</div>'
    )


def figure(
    image: Image.Image, caption: str, legend: str = "", *, exact: bool = False, over: str = ""
) -> str:
    """Returns an image's HTML. `legend` is the markup under it, and `over` that on top of it."""
    if not exact:
        image.thumbnail((_SIDE, _SIDE))
    data = io.BytesIO()
    image.save(data, "WEBP", lossless=exact, quality=85)
    source = f"data:image/webp;base64,{base64.b64encode(data.getvalue()).decode()}"
    return (
        f'<figure style="--aspect:{image.width / image.height:.3f}">'
        f'<div class="image"><img src="{source}" alt="{escaped(caption)}">{over}</div>{legend}'
        f"<figcaption>{escaped(caption)}</figcaption></figure>"
    )
