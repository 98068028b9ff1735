"""`gpulens compare`."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.options import (
    JsonOption,
    MarkdownOption,
    RunOption,
    exit_unless_passed,
    output_file,
    refuse_two_formats,
)
from gpulens._options import DEFAULT_SECONDS, GATE_HELP, Options, OptionsForGate


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="Before: a scene, a page or a capture.")],
    b: Annotated[str, typer.Argument(metavar="B", help="After: a capture only if A is one.")],
    fail_above: Annotated[
        str | None,
        typer.Option(
            metavar="5%", help="Exit with 1 if B is more than this slower, or 4 if it is unclear."
        ),
    ] = None,
    gate: Annotated[list[str] | None, typer.Option(metavar="NAME", help=GATE_HELP)] = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="S", help=f"The longest to measure. By default {DEFAULT_SECONDS}."),
    ] = None,
    run: RunOption = None,
    why: Annotated[
        bool, typer.Option("--why", help="Name the draws, kernels, functions or calls that grew.")
    ] = False,
    as_json: JsonOption = False,
    markdown: MarkdownOption = False,
    output: Annotated[Path | None, output_file("Also write an .html report.")] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Compare captures even if their conditions differ, and let -o replace a file that "
            "is not an earlier, unedited report. That file is kept as NAME-old.html.",
        ),
    ] = False,
    *,
    options: Options,
) -> None:
    """Say whether B is slower than A, pass by pass."""
    from gpulens._cli.outputs import deliver
    from gpulens._compare import comparison_of
    from gpulens._output.destination import choose_destination, input_files
    from gpulens._output.formats import Format
    from gpulens._requests.compare import CompareRequest

    refuse_two_formats(as_json, markdown)
    judging = OptionsForGate(fail_above=fail_above, gate=gate, seconds=seconds, run=run)
    request = CompareRequest(judging, options, why=why, force=force)
    inputs = input_files([a, b], request.options.get("steps"))
    destination = choose_destination(output, [Format.REPORT], force, inputs) if output else None
    if destination:
        # Here --force may have been given for the captures' conditions alone.
        destination = dataclasses.replace(destination, keep_replaced=True)
    outcome = request.compare(a, b)
    result = comparison_of(outcome, gating=request.gating)
    deliver(result, destination, as_json=as_json, markdown=markdown)
    if request.gating:
        exit_unless_passed(outcome.comparison.gate)
