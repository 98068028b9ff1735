"""What an edited shader changed, as a PNG with a legend."""

from PIL import Image, ImageDraw

from gpulens._errors import Error
from gpulens._output import sheet
from gpulens._output.destination import Destination
from gpulens._output.sheet import FONT, MAP_SIDE, MARGIN, TEXT, lettered
from pyengine.measurements.edit.saved import TryResult
from pyengine.measurements.edit.wording import changes, picture_key

_LINE = 24


def save_difference_map(result: TryResult, destination: Destination) -> None:
    """Saves a PNG of where an edit changed the output."""
    picture = result.picture
    if picture is None:
        raise Error(f"The shader's passes keep no output, so {destination.path} was not written.")
    size = (picture.width, picture.height)
    scale = max(1, MAP_SIDE // max(size))
    image = Image.frombytes("RGB", size, picture.rgb())
    image = image.resize((size[0] * scale, size[1] * scale), Image.Resampling.NEAREST)
    whole = sheet.with_room_below(image, 2 * _LINE + 2 * MARGIN, 1000)
    for row, text in enumerate((changes(result).text, picture_key(result))):
        place = (MARGIN, image.height + MARGIN + row * _LINE)
        ImageDraw.Draw(whole).text(place, lettered(text), TEXT, FONT)
    sheet.save_png(whole, destination, "a picture of the difference")
