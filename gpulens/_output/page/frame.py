"""The picture of a frame, with the object of each listed problem outlined and numbered."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from gpulens._output.draw_map import COLOURS
from gpulens._output.page.layout import blocks
from gpulens._output.page.pictures import figure
from gpulens._output.sheet import BACKGROUND, FONT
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
#: In pixels, around a number that is drawn into the picture.
_PADDING = 6


class _Badge(NamedTuple):
    """The numbers of one object's problems, and where in the picture they go."""

    numbers: list[int]
    spot: tuple[float, float]
    colour: str

    @property
    def text(self) -> str:
        return ", ".join(map(str, self.numbers))


def marked_frame(picture: FramePicture, listed: Sequence[Problem]) -> tuple[str, dict[int, str]]:
    """Returns the picture's HTML, and the colour of each problem's number that it shows."""
    try:
        image, badges = _outlined(picture, listed)
    except DecodeError as error:
        return blocks([Line(f"The frame cannot be shown: {error}.", Tone.DOUBT)]), {}
    over = ""
    for badge in badges:
        x, y = badge.spot
        place = f"--x:{x / image.width:.1%};--y:{y / image.height:.1%};--mark:{badge.colour}"
        over += f'<b style="{place}">{badge.text}</b>'
    caption = "The replayed frame."
    if badges:
        caption += " An outline holds what changes without that object."
    colours = {number: badge.colour for badge in badges for number in badge.numbers}
    return figure(image, caption, over=over), colours


def marked_image(picture: FramePicture, listed: Sequence[Problem]) -> Image.Image:
    """Returns the same picture with the numbers drawn into it, for use outside a web page."""
    image, badges = _outlined(picture, listed)
    pen = ImageDraw.Draw(image)
    for badge in badges:
        half = (FONT.getlength(badge.text) / 2 + _PADDING, 2 * _PADDING)
        x, y = np.clip(badge.spot, half, np.subtract(image.size, half))
        box = (x - half[0], y - half[1], x + half[0], y + half[1])
        pen.rounded_rectangle(box, _PADDING, badge.colour, BACKGROUND, 2)
        pen.text((x, y), badge.text, BACKGROUND, FONT, "mm")
    return image


def _outlined(picture: FramePicture, listed: Sequence[Problem]) -> tuple[Image.Image, list[_Badge]]:
    whole = picture.whole
    scale = _SIDE / max(whole.width, whole.height)
    size = max(1, round(whole.width * scale)), max(1, round(whole.height * scale))
    image = Image.frombytes("RGB", (whole.width, whole.height), whole.rgb()).resize(size)
    numbers: dict[str, list[int]] = {}
    for number, problem in enumerate(listed, 1):
        if (name := drawn_object(problem)) in picture.objects:
            numbers.setdefault(name, []).append(number)
    badges: list[_Badge] = []
    for (name, own), colour in zip(numbers.items(), COLOURS, strict=False):
        area = _area(picture.objects[name], size)
        if spot := _free_spot(area, [each.spot for each in badges]):
            _outline(image, area, colour)
            badges.append(_Badge(own, spot, colour))
    return image, badges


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
        # Above a small object, so as not to hide it, or below one at the picture's top.
        top, bottom = np.flatnonzero(pixels[:, spot[0]])[[0, -1]]
        return spot[0], top - reach / 2 if top >= reach else bottom + reach / 2
    return spot
