"""`gpulens bisect`."""

from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.exit_status import ExitStatus
from gpulens._cli.options import ForceOption, JsonOption, output_file
from gpulens._options import BUILD_TIMEOUT_S, OptionsForBuilds, OptionsForGate
from pyengine.compare.gate import Gate


def bisect(
    commits: Annotated[
        str, typer.Argument(metavar="GOOD..BAD", help="A fast commit, and a later, slower one.")
    ],
    page: Annotated[
        str, typer.Option(metavar="DIR", help="The folder or .html file that the build makes.")
    ],
    build: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND", help="Builds a fresh checkout, as in 'npm ci && npm run build'."
        ),
    ] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Measure every commit, and chart the trend.")
    ] = False,
    build_timeout: Annotated[
        float, typer.Option(metavar="S", help="Skip a commit whose build takes longer.")
    ] = BUILD_TIMEOUT_S,
    *,
    judging: OptionsForGate,
    as_json: JsonOption = False,
    output: Annotated[Path | None, output_file("Also write an .html report.")] = None,
    force: ForceOption = False,
    options: OptionsForBuilds,
) -> None:
    """Find the commit that made a page slower, and say why."""
    from gpulens._bisect import function
    from gpulens._cli.outputs import deliver
    from gpulens._output.destination import choose_destination, input_files
    from gpulens._output.formats import Format

    inputs = input_files([page], None)
    destination = choose_destination(output, [Format.REPORT], force, inputs) if output else None
    result = function.bisect(
        commits,
        page=page,
        build=build,
        all=every,
        build_timeout=build_timeout,
        **judging,
        **options,
    )
    deliver(result, destination, as_json=as_json)
    if not result.culprits and result.overall.gate == Gate.UNDECIDED:
        raise typer.Exit(ExitStatus.UNDECIDED)
