"""Arguments and options that several commands share."""

import math
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from gpulens._failures import ExitStatus, InputError
from pyengine.compare.gate import Gate

#: The largest texture side that every WebGPU device allows.
MAX_SIDE = 8192

TargetArgument = Annotated[
    str,
    typer.Argument(
        metavar="TARGET",
        help="A scene, such as 'calibration?extra=20', or a page: URL, .html file or folder.",
    ),
]
CaptureArgument = Annotated[Path, typer.Argument(help="A .gpulens capture.", show_default=False)]
RunOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Take a page's runs from its performance.measure NAME."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ForceOption = Annotated[
    bool,
    typer.Option("--force", help="Replace a file that is not an earlier, unedited output."),
]
SizeOption = Annotated[str | None, typer.Option(metavar="WxH", help="A scene's canvas, in pixels.")]
PassOption = Annotated[
    str | None, typer.Option("--pass", metavar="NAME", help="One pass. By default, all.")
]
ReplaySecondsOption = Annotated[
    float | None,
    typer.Option(metavar="S", help="Stop repeating after this long, however wide the intervals."),
]


def output_file(help: str) -> Any:
    return typer.Option("--output", "-o", metavar="FILE", help=help, show_default=False)


def parse_size(text: str | None, option: str = "--size") -> tuple[int, int] | None:
    if text is None:
        return None
    return parse_pair(text, option, "a width and a height", MAX_SIDE, "1280x720")


def parse_pair(text: str, option: str, what: str, most: int, example: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})[xX]([0-9]{1,5})", text.strip())
    if not match or not all(1 <= int(side) <= most for side in match.groups()):
        raise InputError(f"{option} is '{text}'. Give {what} from 1 to {most}, as in {example}.")
    return int(match[1]), int(match[2])


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"--seconds is {seconds:g}. Give a number above 0.")


def refuse(options: dict[str, object], complaint: str) -> None:
    """None is an option that was not given. `complaint` follows the option's name."""
    for option, value in options.items():
        if value is not None:
            raise InputError(f"{option} {complaint}.")


def exit_unless_passed(gate: Gate) -> None:
    if gate is not Gate.PASS:
        raise typer.Exit(ExitStatus.REGRESSION if gate is Gate.FAIL else ExitStatus.UNDECIDED)
