"""Makes the command of each measurement in the registry. The command is a client of the API."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from gpulens._cli import options
from gpulens._cli.flags import as_flag, with_groups_spread
from gpulens._options import Options
from pyengine.measurements.registry import Entry


def command_for(entry: Entry) -> Callable[..., None]:
    """Returns the measurement's command, with the signature from which Typer makes its flags."""

    def command(
        target: str, output: Path | None, force: bool, shared: Options, as_json: bool, **own: object
    ) -> None:
        from gpulens._cli.outputs import deliver
        from gpulens._measurements.request import Request
        from gpulens._measurements.results import formats_of
        from gpulens._output.destination import choose_destination, input_files
        from gpulens._output.formats import Format
        from gpulens._output.sheet import MAP_SIDE
        from pyengine.measurements.options import PICTURE_SIDE

        markdown = bool(own.pop("markdown", False))
        options.refuse_two_formats(as_json, markdown)
        request = Request(entry, target, own | shared)
        opened = [] if isinstance(request.target, Path) else [request.target]
        inputs = input_files(opened, request.setup.page.steps) | request.inputs
        destination = (
            choose_destination(output, formats_of(entry), force, inputs) if output else None
        )
        side = None
        if destination:
            side = MAP_SIDE if destination.format is Format.PNG else PICTURE_SIDE
        deliver(request.run(side), destination, as_json=as_json, markdown=markdown)

    command.__doc__ = entry.summary
    command.__signature__ = inspect.Signature(list(_parameters(entry)))  # type: ignore[attr-defined]
    return with_groups_spread(command)


def _parameters(entry: Entry) -> Iterator[inspect.Parameter]:
    def parameter(name: str, kind: Any, default: Any = dataclasses.MISSING) -> inspect.Parameter:
        default = inspect.Parameter.empty if default is dataclasses.MISSING else default
        keyword = inspect.Parameter.KEYWORD_ONLY
        return inspect.Parameter(name, keyword, default=default, annotation=kind)

    yield parameter("target", options.TargetArgument)
    for name, (flag, kind, default) in entry.options_type.offered().items():
        if flag.pair:
            kind, default = str, "x".join(map(str, default))
        told = typer.Option(
            as_flag(name), metavar=flag.metavar, help=flag.help, case_sensitive=False
        )
        yield parameter(name, Annotated[kind, told], default)
    output = options.output_file(entry.options_type.OUTPUT_HELP)
    yield parameter("output", Annotated[Path | None, output], None)
    yield parameter("force", options.ForceOption, False)
    yield parameter("shared", Options)
    yield parameter("as_json", options.JsonOption, False)
    if entry.options_type.HAS_MARKDOWN:
        yield parameter("markdown", options.MarkdownOption, False)
