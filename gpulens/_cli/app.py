"""The `gpulens` command: finds the commands, and turns failures into a line and an exit status."""

import functools
import importlib
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable
from typing import Annotated

import typer

import pyengine
from gpulens import _systems as systems
from gpulens._cli import commands
from gpulens._cli.exit_status import ExitStatus
from gpulens._cli.flags import as_flag, with_groups_spread
from gpulens._cli.measurements import command_for
from gpulens._cli.signals import end_as_on_ctrl_c
from gpulens._errors import Error, InputError
from gpulens._listener import listening
from gpulens._output.streams import guarded_streams
from gpulens._output.terminal import TERMINAL, note
from pyengine.measurements.registry import MEASUREMENTS
from pyengine.probe.addresses import without_secrets

TRACEBACK_VARIABLE = "GPULENS_TRACEBACK"

_NAMES = [module.name for module in pkgutil.iter_modules(commands.__path__)]
_OWN_OPTIONS = {"--help", "-h", "--version"}


def main() -> None:
    """Runs the process's command line, and exits with its status."""
    end_as_on_ctrl_c()
    for stream in (sys.stdout, sys.stderr):
        systems.THIS.prepare_output(stream)
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    with guarded_streams(note) as stdout:
        status = _run_command(arguments)
    # A gate's verdict that nobody can read is no answer either.
    return ExitStatus.FAILED if stdout.failed and status != ExitStatus.INTERRUPTED else status


def _run_command(arguments: list[str]) -> int:
    try:
        with listening(TERMINAL._replace(spell=as_flag)):
            arguments = _with_default_command(arguments)
            _command_line(arguments[0] if arguments else "")(arguments, prog_name="gpulens")
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except Error as error:
        note(f"gpulens: {error}")
        return ExitStatus.BAD_INPUT if isinstance(error, InputError) else ExitStatus.FAILED
    except Exception as error:
        # Python's own status for this is 1, which a CI gate would read as a regression.
        if os.environ.get(TRACEBACK_VARIABLE):
            traceback.print_exc()
        summary = without_secrets(str(error).partition("\n")[0])
        note(
            f"gpulens: unexpected {type(error).__name__}: {summary} "
            f"(set {TRACEBACK_VARIABLE}=1 to see where)"
        )
        return ExitStatus.FAILED
    return ExitStatus.DONE


@functools.cache
def _command_line(first_argument: str) -> Callable[..., object]:
    # After `--`, the command's name is not the first argument.
    return typer.main.get_command(_make_app(None if first_argument == "--" else first_argument))


def _make_app(wanted: str | None = None) -> typer.Typer:
    """Returns the Typer application with its commands.

    With `wanted`, any other measurement is only listed, so that its folder is not imported.
    """
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_gpulens)
    found: dict[str, tuple[Callable[..., None], str]] = {}
    for name in _NAMES:
        command = getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)
        found[name] = with_groups_spread(command), (command.__doc__ or "").partition("\n")[0]
    for entry in MEASUREMENTS:
        is_wanted = wanted in (None, entry.name)
        found[entry.name] = command_for(entry) if is_wanted else lambda: None, entry.summary
    for name, (command, summary) in sorted(found.items()):
        # Left to itself, the list of commands would cut each summary short.
        app.command(name, short_help=summary)(command)
    return app


def _with_default_command(arguments: list[str]) -> list[str]:
    first = arguments[0] if arguments else "-"
    if (first.startswith("-") and first not in _OWN_OPTIONS) or ".py" in first.lower():
        return ["serve", *arguments]
    return arguments


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gpulens {pyengine.__version__}")
        raise typer.Exit


def _gpulens(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """GPU Lens, a WebGPU profiler. With no command, it runs `serve`."""
