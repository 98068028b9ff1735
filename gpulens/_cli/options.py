"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gpulens._cli.exit_status import ExitStatus
from gpulens._errors import InputError
from gpulens._options import RUN_HELP
from pyengine.compare.gate import Gate

TargetArgument = Annotated[
    str,
    typer.Argument(
        metavar="TARGET",
        help="A scene, such as 'calibration?extra=20', or a page: URL, .html file or folder.",
    ),
]
CaptureArgument = Annotated[Path, typer.Argument(help="A .gpulens capture.", show_default=False)]
RunOption = Annotated[str | None, typer.Option(metavar="NAME", help=RUN_HELP)]
SampleOption = Annotated[
    bool | None,
    typer.Option(
        "--sample/--no-sample",
        help="Sample a page's JavaScript enough for `gpulens cpu FILE`, or neither sample nor "
        "trace it. By default, only enough to explain its hitches.",
        show_default=False,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
MarkdownOption = Annotated[
    bool, typer.Option("--markdown", help="Print Markdown, for a pull request or an agent.")
]
ForceOption = Annotated[
    bool,
    typer.Option("--force", help="Replace a file that is not an earlier, unedited output."),
]


def output_file(help: str) -> Any:
    """Returns the `-o FILE` option, with this help."""
    return typer.Option("--output", "-o", metavar="FILE", help=help, show_default=False)


def refuse_two_formats(as_json: bool, markdown: bool) -> None:
    """Raises `InputError` if both `--json` and `--markdown` were given."""
    if as_json and markdown:
        raise InputError("Give either --json or --markdown, not both.")


def exit_unless_passed(gate: Gate) -> None:
    """Ends the command with the exit status of a gate that failed or is undecided."""
    if gate is not Gate.PASS:
        raise typer.Exit(ExitStatus.REGRESSION if gate is Gate.FAIL else ExitStatus.UNDECIDED)
