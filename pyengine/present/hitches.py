"""The words for a hitch."""

from pyengine.capture.contents import Hitch, HitchQuantity


def what_took(hitch: Hitch, time: str, each: str = "frame") -> str:
    """Returns `time` with the name of what it is the time of, as in "GPU 12 ms"."""
    if hitch.quantity is HitchQuantity.FRAME_GAP:
        return f"{time} since the {each} before"
    return f"{hitch.side.upper()} {time}"
