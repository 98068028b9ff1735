"""`gpulens report`."""

from typing import Annotated

import typer

from gpulens._cli.options import (
    CaptureArgument,
    JsonOption,
    MarkdownOption,
    RunOption,
    exit_unless_passed,
    refuse_two_formats,
)
from gpulens._output.terminal import show, show_json
from pyengine.compare.gate import strictest


def report(
    file: CaptureArgument,
    budget: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=MS",
            help="Exit with 1 if this pass, or 'total', costs more on average. May be repeated. "
            "Also cpu=MS, run=MS, draws=N, triangles=N, memory=SIZE, memory-growth=SIZE, "
            "errors=N, hitches=N and startup=MS.",
        ),
    ] = None,
    stream: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Report on this stream, not the one with most frames."),
    ] = None,
    run: RunOption = None,
    unfold: Annotated[
        bool, typer.Option("--unfold", help="List every pass of a family, such as a bloom's steps.")
    ] = False,
    as_json: JsonOption = False,
    markdown: MarkdownOption = False,
) -> None:
    """Say what limits a capture's frames or runs, its problems, and what each pass costs."""
    from gpulens._output.markdown import sections_markdown
    from gpulens._report import report_of
    from gpulens._requests.report import parse_budget, read_report
    from pyengine.capture import codec
    from pyengine.present.report import brief, sections

    refuse_two_formats(as_json, markdown)
    result = read_report(file, stream, list(map(parse_budget, budget or ())), run)
    if as_json:
        show_json(codec.encode(report_of(result)))
    elif markdown:
        print(sections_markdown(brief(*result)))
    else:
        show(sections(*result, file=str(file), unfold=unfold))
    exit_unless_passed(strictest(checked.gate for checked in result.budgets))
