"""Runs commands and API calls on saved samples, with no browser.

This is the only file here that names the product's internal functions. When they move, mend it, and
leave the pinned files as they are.
"""

import contextlib
import io
import json
import os
from pathlib import Path
from unittest import mock

import typer
from rich.console import Console

from gpulens._browser import chromium
from gpulens._cli import app
from gpulens._errors import Error
from gpulens._output import terminal
from gpulens._site import build
from gpulens._site.server import serve_folder
from gpulens._tasks import bench, replay
from pyengine.analysis.opening import open_file
from pyengine.capture import codec
from pyengine.capture.bench import BenchResult
from pyengine.measurements.sections import result_of

SAMPLES = Path(__file__).parents[2] / "data" / "released"
#: One capture for each kind of result, and the file that the script saves.
SAVED = SAMPLES / "saved"
#: It is never opened.
TARGET = "http://localhost:5173/"
_TERMINAL_COLUMNS = 120


def run_command(*arguments):
    """Returns the exit status of `gpulens ARGUMENTS`, and what it printed on stdout."""
    out = io.StringIO()
    plain = {"markup": False, "emoji": False, "highlight": False, "color_system": None}
    console = Console(file=out, width=_TERMINAL_COLUMNS, legacy_windows=False, **plain)
    with (
        mock.patch.object(terminal, "_out", console),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        return int(app.run([os.fspath(each) for each in arguments])), out.getvalue()


def commands():
    """Returns each command's parser, under the words that start it."""
    group = typer.main.get_command(app._make_app())
    return {f"gpulens {name}".strip(): each for name, each in {"": group, **group.commands}.items()}


@contextlib.contextmanager
def measuring(sample):
    """Inside this block, a measurement gives the frames and the result that `sample` holds."""

    def frames_and_result(*_arguments, **_options):
        recorder = open_file(sample)
        return recorder, recorder.measurements.pop().data

    def benchmark(*_arguments):
        return codec.decode(BenchResult, frames_and_result()[1], "bench")

    with (
        mock.patch.object(replay, "_run", frames_and_result),
        mock.patch.object(bench, "run_bench", benchmark),
    ):
        yield


def results_as_understood(sample):
    """Returns the sample's results as JSON values, after a trip through their typed form."""
    results = [result_of(each) for each in open_file(sample).measurements]
    return json.loads(json.dumps(codec.encode(results)))


def browser_search_fails(*, interrupted=False):
    """Inside this block, no browser is found, or the user presses Ctrl-C during the search."""
    failure = KeyboardInterrupt() if interrupted else Error("No browser.")
    return mock.patch.object(chromium, "find_installed", side_effect=failure)


@contextlib.contextmanager
def served_site(folder):
    """Builds a site whose downloads and archives are empty files, and yields its address."""
    vendor = dict.fromkeys([*build.SCRIPTS, "msgspec.pack", "numpy.pack", "dashboard.pack"], b"")
    own = (build.ENGINE_ARCHIVE, build.VIEWS_ARCHIVE, build.TIMING_ARCHIVE)
    with mock.patch.multiple(
        build,
        open_cache=contextlib.nullcontext,
        vendor_files=lambda *_: (Path(), vendor),
        python_snapshot=lambda *_: b"",
        own_archives=lambda *_: dict.fromkeys(own, b""),
    ):
        build.build_site(folder)
    with serve_folder(folder) as url:
        yield url
