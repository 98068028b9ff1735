"""Arguments and options that several commands share."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.errors import InputError

#: The largest texture side that every WebGPU device allows.
MAX_SIDE = 8192

TargetArgument = Annotated[
    str,
    typer.Argument(
        metavar="TARGET",
        help="A scene, such as 'calibration?extra=20', or a page: URL, .html file or folder.",
    ),
]
BrowserOption = Annotated[
    Path | None,
    typer.Option("--browser", metavar="PATH", help="The Chrome, Chromium or Edge to use."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
StockClockOption = Annotated[
    bool,
    typer.Option("--stock-clock", help="Keep an ordinary Chrome's rounded timestamps (on a GPU)."),
]
SizeOption = Annotated[
    str | None,
    typer.Option("--size", metavar="WxH", help="A scene's canvas, in pixels."),
]


def parse_size(text: str | None, option: str = "--size") -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]{1,5})[xX]([0-9]{1,5})", text.strip())
    if not match or not all(1 <= int(side) <= MAX_SIDE for side in match.groups()):
        raise InputError(
            f"{option} is '{text}'. Give a width and a height from 1 to {MAX_SIDE}, as in 1280x720."
        )
    return int(match[1]), int(match[2])


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"--seconds is {seconds:g}. Give a number above 0.")


def refuse(options: dict[str, object], complaint: str) -> None:
    """None is an option that was not given. `complaint` follows the option's name."""
    for option, value in options.items():
        if value is not None:
            raise InputError(f"{option} {complaint}.")
