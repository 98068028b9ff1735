"""The picture of a frame, with the object of each listed problem outlined and numbered."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from gpulens._output.draw_map import COLOURS
from gpulens._output.page.layout import blocks
from gpulens._output.page.pictures import figure
from pyengine.analysis.owners import Patch
from pyengine.capture.codec import DecodeError
from pyengine.capture.pictures import Mask
from pyengine.measurements.why.saved import FramePicture
from pyengine.present.model import Line, Tone
from pyengine.present.problems.problem import Problem, drawn_object

#: A picture is enlarged to this, so that an outline is equally thin on any.
_SIDE = 960
#: In its pixels. Gaps narrower than the first are closed, which gives a forest one outline.
_GAP, _LINE, _EDGE = 9, 7, 3
_TINT = 0.12
_NEARLY_ALL = 0.9
#: Of the picture's height. Numbers that are nearer than this would cover each other.
_BADGE = 0.09


def marked_frame(picture: FramePicture, listed: Sequence[Problem]) -> tuple[str, dict[int, str]]:
    """Returns the picture's HTML, and the colour of each problem's number that it shows."""
    try:
        return _marked(picture, listed)
    except DecodeError as error:
        return blocks([Line(f"The frame cannot be shown: {error}.", Tone.DOUBT)]), {}


def _marked(picture: FramePicture, listed: Sequence[Problem]) -> tuple[str, dict[int, str]]:
    whole = picture.whole
    scale = _SIDE / max(whole.width, whole.height)
    size = max(1, round(whole.width * scale)), max(1, round(whole.height * scale))
    image = Image.frombytes("RGB", (whole.width, whole.height), whole.rgb()).resize(size)
    numbers: dict[str, list[int]] = {}
    for number, problem in enumerate(listed, 1):
        if (name := drawn_object(problem)) in picture.objects:
            numbers.setdefault(name, []).append(number)
    colours: dict[int, str] = {}
    spots: list[tuple[float, float]] = []
    badges = []
    for (name, own), colour in zip(numbers.items(), COLOURS, strict=False):
        area = _area(picture.objects[name], size)
        if spot := _free_spot(area, spots):
            _outline(image, area, colour)
            spots.append(spot)
            colours |= dict.fromkeys(own, colour)
            place = f"--x:{spot[0] / size[0]:.1%};--y:{spot[1] / size[1]:.1%};--mark:{colour}"
            badges.append(f'<b style="{place}">{", ".join(map(str, own))}</b>')
    caption = "The replayed frame."
    if badges:
        caption += " An outline holds what changes without that object."
    return figure(image, caption, over="".join(badges)), colours


def _area(mask: Mask, size: tuple[int, int]) -> Image.Image:
    pixels = Image.frombytes("L", (mask.width, mask.height), mask.flags())
    enlarged = pixels.point(lambda flag: 255 * flag).resize(size, Image.Resampling.BILINEAR)
    grown = _grown(enlarged.point(lambda value: 255 * (value >= 96)), _GAP)
    return ImageChops.invert(_grown(ImageChops.invert(grown), _GAP))


def _grown(area: Image.Image, width: int) -> Image.Image:
    return area.filter(ImageFilter.BoxBlur(width // 2)).point(lambda value: 255 * (value > 0))


def _fills_picture(area: Image.Image) -> bool:
    """Returns whether an object covers nearly all of the picture.

    Such an object is an effect on the whole frame, like a tone map, and has no place in it.
    """
    return bool((np.asarray(area) > 0).mean() > _NEARLY_ALL)


def _outline(image: Image.Image, area: Image.Image, colour: str) -> None:
    """Draws a line around an object's area.

    The line lies outside the object. An object that fills the picture gets it at the edge.
    """
    inside = Image.new("L", area.size)
    box = (_LINE // 2, _LINE // 2, area.width - _LINE // 2, area.height - _LINE // 2)
    inside.paste(area.crop(box) if min(area.size) > _LINE else area, box[:2])
    if not _fills_picture(area):
        image.paste(colour, mask=inside.point(lambda value: round(value * _TINT)))
    for paint, width in (("#14181f", _LINE + _EDGE), (colour, _LINE)):
        ring = ImageChops.subtract(_grown(inside, width), inside)
        image.paste(paint, mask=ring.filter(ImageFilter.GaussianBlur(0.6)))


def _free_spot(
    area: Image.Image, taken: Sequence[tuple[float, float]]
) -> tuple[float, float] | None:
    """Returns where an object's number goes, or None if the object has no pixels."""
    pixels = np.asarray(area) > 0
    reach = _BADGE * area.height
    ys, xs = np.ogrid[: area.height, : area.width]
    free = pixels.copy()
    for x, y in taken:
        free &= np.hypot(xs - x, ys - y) > reach
    if _fills_picture(area):
        margin = 0.7 * reach
        return margin + int(np.argmax(free[round(margin)])), margin
    spot = Patch(free if free.any() else pixels, 0).spot
    if spot and pixels.sum() < (2 * reach) ** 2:
        # Above a small object, so as not to hide it.
        return spot[0], np.flatnonzero(pixels[:, spot[0]])[0] - reach / 2
    return spot
