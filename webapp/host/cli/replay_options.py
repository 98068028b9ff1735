"""The arguments that `draws` and `tiles` share."""

from typing import Annotated

import typer

SceneArgument = Annotated[
    str, typer.Argument(metavar="TARGET", help="A scene, such as 'calibration?extra=20'.")
]
PassOption = Annotated[
    str | None, typer.Option("--pass", metavar="NAME", help="One pass. By default, all.")
]
SecondsOption = Annotated[
    float | None,
    typer.Option(metavar="S", help="Stop repeating after this long, however wide the intervals."),
]
