"""What the PNGs of `draws` and `tiles` share: a pass's picture, with a legend below it."""

import io

from PIL import Image, ImageFont

from gpulens._listener import note
from gpulens._output.destination import Destination
from pyengine.capture.pictures import Picture
from pyengine.present.units import MICROSECONDS, MISSING, plain

#: The picture's longer side, in pixels.
MAP_SIDE = 1280
MARGIN = 16
BACKGROUND, TEXT = "#171b22", "#e4e8ef"
FONT = ImageFont.load_default(16)

_MIN_WIDTH = 720
_STAND_INS = {
    MICROSECONDS: "us",
    MISSING: "-",
    "\N{PLUS-MINUS SIGN}": "+/-",
    "\N{HORIZONTAL ELLIPSIS}": "...",
}


def backdrop(picture: Picture | None, size: tuple[int, int]) -> Image.Image:
    """Returns a pass's picture as the background of a map.

    It has the map's size, and is grey so that every hue on it means something.
    """
    width, height = (max(1, round(side * MAP_SIDE / max(size))) for side in size)
    if picture is None:
        return Image.new("RGB", (width, height))
    image = Image.frombytes("RGB", (picture.width, picture.height), picture.rgb())
    return image.convert("L").resize((width, height)).convert("RGB")


def with_room_below(picture: Image.Image, height: int, width: int = _MIN_WIDTH) -> Image.Image:
    """Returns the picture on a sheet at least `width` wide, with `height` pixels free below it."""
    sheet = Image.new("RGB", (max(picture.width, width), picture.height + height), BACKGROUND)
    sheet.paste(picture)
    return sheet


def lettered(text: str) -> str:
    """Returns text in the default font's letters, since it would draw a box for any other."""
    for sign, stand_in in _STAND_INS.items():
        text = text.replace(sign, stand_in)
    return plain(text).encode("ascii", "backslashreplace").decode()


def save_png(image: Image.Image, destination: Destination, what: str) -> None:
    """Saves an image as a PNG, and notes that `what` was saved."""
    data = io.BytesIO()
    image.save(data, "PNG")
    destination.write(data.getvalue())
    note(f"Saved {what} to {destination.path}")
