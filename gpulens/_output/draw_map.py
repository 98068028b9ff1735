"""A render pass's picture with its costliest draws in colour, as a PNG with a legend."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from gpulens._errors import Error
from gpulens._output import sheet
from gpulens._output.destination import Destination
from gpulens._output.sheet import BACKGROUND, FONT, MAP_SIDE, MARGIN, TEXT, lettered
from pyengine.analysis.owners import OwnerMap, Patch
from pyengine.capture.estimate import ReplayQuality
from pyengine.measurements.draws.saved import DrawsResult, DrawTime, PassDraws
from pyengine.measurements.draws.wording import costliest_first, costliest_rows, share_text
from pyengine.present.units import duration, elided, percent, whole

#: Far apart in hue or lightness. Each patch also has its row's number.
COLOURS = ("#ff4d4d", "#ffd23f", "#3fa7ff", "#3ddc84", "#e06bff", "#ff9433", "#4de8e0", "#b9a0ff")

_OPACITY = 0.7
_LINE = 24
_RING, _BADGE = 18, 11
#: Each column's heading, where it is anchored, and by which end.
_COLUMNS = (
    ("draw", 48, "l"),
    ("pipeline", 530, "l"),
    ("time", 930, "r"),
    ("share", 1020, "r"),
    ("triangles", 1140, "r"),
    ("of picture", MAP_SIDE - MARGIN, "r"),
)
_NAME_WIDTH, _PIPELINE_WIDTH = 466, 310


def save_draw_map(result: DrawsResult, destination: Destination) -> None:
    """Saves a PNG of the costliest draws of the costliest render pass."""
    item = next((item for item in costliest_first(result.passes) if item.owners), None)
    if item is None:
        raise Error(
            f"No pass that was replayed draws anything, so {destination.path} was not written."
        )
    sheet.save_png(
        draw_map(item, result.quality), destination, f"the costliest draws of '{item.name}'"
    )


def draw_map(item: PassDraws, quality: ReplayQuality) -> Image.Image:
    """Returns a pass's picture with its costliest draws marked, above a legend."""
    picture, rows, patches = marked(item)
    image = sheet.with_room_below(picture, 2 * MARGIN + _LINE * (len(rows) + 2), MAP_SIDE)
    lines = [legend_line(item, *pair) for pair in zip(rows, patches, strict=True)]
    _draw_legend(image, picture.height + MARGIN, _caption(item, rows, quality), lines)
    return image


def marked(item: PassDraws) -> tuple[Image.Image, list[DrawTime], list[Patch]]:
    """The picture, and the rows that it shows in `COLOURS`."""
    assert item.owners
    owners, rows = OwnerMap(item.owners), costliest_rows(item)[: len(COLOURS)]
    patches = [owners.patch(row.spans) for row in rows]
    under = sheet.backdrop(item.picture, owners.size)
    painted = under.copy()
    for patch, colour in zip(patches, COLOURS, strict=False):
        mask = Image.fromarray(patch.mask).resize(under.size, Image.Resampling.NEAREST)
        painted.paste(colour, mask=mask)
    picture = Image.blend(under, painted, _OPACITY)
    # The costliest last, so that no other's mark hides its own.
    for place in reversed(range(len(rows))):
        _mark(picture, patches[place], place)
    return picture, rows, patches


def legend_line(item: PassDraws, row: DrawTime, patch: Patch) -> list[str]:
    """Returns the cells of one draw's line in the legend."""
    covered = "none" if not patch.share else "< 0.1%" if patch.share < 0.001 else None
    names = (_cut(row.name, _NAME_WIDTH), _cut(row.pipeline, _PIPELINE_WIDTH))
    time = duration(row.time.mean_ms if row.time else None)
    figures = (time, share_text(item, row), whole(row.triangles), covered or percent(patch.share))
    return [*names, *map(lettered, figures)]


def _cut(name: str, width: int) -> str:
    shorter = (lettered(elided(name, limit)) for limit in range(80, 1, -1))
    return next(text for text in shorter if FONT.getlength(text) <= width)


def _caption(item: PassDraws, rows: Sequence[DrawTime], quality: ReplayQuality) -> str:
    alone = lettered(duration(item.alone.mean_ms if item.alone else None))
    parts = [
        f"{_cut(item.name, _NAME_WIDTH)}, {alone} replayed alone",
        "its costliest draws" if rows else "no draw can be told from noise",
        "on a software adapter" if quality.software else "",
        {True: "verified", False: "NOT verified", None: ""}[quality.verified],
    ]
    return "; ".join(filter(None, parts))


def _mark(picture: Image.Image, patch: Patch, place: int) -> None:
    if (spot := patch.spot) is None:
        return
    pen, scale = ImageDraw.Draw(picture), picture.width / patch.mask.shape[1]
    x, y = ((value + 0.5) * scale for value in spot)
    if patch.tiny:
        pen.circle((x, y), _RING + 1, outline=BACKGROUND, width=5)
        pen.circle((x, y), _RING, outline=COLOURS[place], width=3)
        # Beside the ring, where it hides none of the draw.
        x += (_RING + _BADGE) * (1 if x < picture.width / 2 else -1)
    x, y = (min(max(v, _BADGE), end - _BADGE) for v, end in zip((x, y), picture.size, strict=True))
    _badge(pen, x, y, place)


def _badge(pen: ImageDraw.ImageDraw, x: float, y: float, place: int) -> None:
    pen.circle((x, y), _BADGE, COLOURS[place], BACKGROUND, 2)
    pen.text((x, y), str(place + 1), BACKGROUND, FONT, "mm")


def _draw_legend(image: Image.Image, top: int, caption: str, lines: list[list[str]]) -> None:
    pen = ImageDraw.Draw(image)
    pen.text((MARGIN, top), caption, TEXT, FONT)
    headings = [heading for heading, _, _ in _COLUMNS]
    for place, cells in enumerate([headings, *lines] if lines else [], -1):
        y = top + _LINE * (place + 2.5)
        if place >= 0:
            _badge(pen, MARGIN + _BADGE, y, place)
        for text, (_, x, end) in zip(cells, _COLUMNS, strict=True):
            pen.text((x, y), text, TEXT if place >= 0 else "#98a2b3", FONT, f"{end}m")
