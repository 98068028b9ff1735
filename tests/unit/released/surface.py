"""Lists what users may rely on, one fact a line. Run it at a release to write that one's file."""

import contextlib
import dataclasses
import enum
import functools
import inspect
import io
import json
import re
import tempfile
import typing
import urllib.error
import urllib.request
from pathlib import Path
from unittest import mock

import typer

import pyengine
import pyengine.bench
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.bench import BenchResult
from pyengine.capture.draws import DrawsResult
from pyengine.capture.file import read_capture
from pyengine.capture.tiles import TilesResult
from webapp.host.browser import chromium
from webapp.host.cli import app
from webapp.host.errors import HostError
from webapp.host.output.replay_json import draws_json, tiles_json
from webapp.host.site import build
from webapp.host.site.server import serve_folder

SAMPLES = Path(__file__).parents[2] / "data" / "released"
#: It has a lost frame, a hitch and a change of speed, so that no list in a report is empty.
EVENTFUL = str(SAMPLES / "eventful.gpulens")
_ROUTES = ("", "index.html", "headless.html", "manifest.json")
#: Reachable from a public name, but with an inside that the docs promise nothing about.
_OPAQUE = {"table", "frames"}
_JSON_TYPES = {str: "text", bool: "true or false", int: "a number", float: "a number"}


def command_line():
    group = typer.main.get_command(app._make_app())
    for name, command in {"": group, **group.commands}.items():
        owner = f"gpulens {name}".strip()
        yield owner
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for position, argument in enumerate(arguments):
            yield f"{owner} takes argument {position}"
            if argument.required:
                yield f"{owner} needs argument {position}"
        for option in (each for each in command.params if each not in arguments):
            first = max(option.opts, key=len)
            for flag in (*option.opts, *option.secondary_opts):
                yield f"{owner} {flag} takes {'no' if option.is_flag else 'a'} value"
                if flag != first:
                    yield f"{owner} {' and '.join(sorted((flag, first)))} are one option"
            if option.multiple:
                yield f"{owner} {first} may be repeated"
            if option.required:
                yield f"{owner} needs {first}"
    for flag in ("-h", "--help"):
        yield f"gpulens {flag} exits with {_run(flag)[0]}"


def python_names():
    for package in (pyengine, pyengine.bench):
        for name in package.__all__:
            yield from _declared(f"{package.__name__}.{name}", getattr(package, name))


def loaded_capture():
    for path in (EVENTFUL, SAMPLES / "draws.gpulens"):
        yield from _held("load_capture()", pyengine.load_capture(path))


def exit_statuses():
    total = pyengine.load_capture(EVENTFUL).main.summary.headline.total
    cases = {
        "within a budget": ("report", EVENTFUL, "--budget", "total=1000"),
        "over a budget": ("report", EVENTFUL, "--budget", "total=0.001"),
        "too near a budget to tell": ("report", EVENTFUL, "--budget", f"total={total.mean_ms}"),
        "a missing file": ("report", "missing.gpulens"),
        "an unknown flag": ("report", "--unknown"),
    }
    for case, arguments in cases.items():
        yield f"{case} exits with {_run(*arguments)[0]}"
    yield f"a failed browser exits with {_doctor(HostError('No browser.'))[0]}"
    yield f"Ctrl-C exits with {_doctor(KeyboardInterrupt())[0]}"


def routes():
    vendor = dict.fromkeys([*build.SCRIPTS, "numpy.pack", "dashboard.pack"], b"")
    own = (build.WHEEL, build.ENGINE_ARCHIVE, build.TIMING_ARCHIVE)
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.multiple(
            build,
            open_cache=contextlib.nullcontext,
            vendor_files=lambda *_: (Path(), vendor),
            own_archives=lambda *_: dict.fromkeys(own, b""),
        ),
    ):
        build.build_site(Path(folder))
        with serve_folder(Path(folder)) as url:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for route in _ROUTES:
                with contextlib.suppress(urllib.error.HTTPError), direct.open(url + route) as reply:
                    yield f"GET /{route} gives {reply.headers['Content-Type']}"


def json_keys():
    bench = json.loads((SAMPLES / "bench.json").read_bytes())
    outputs = {
        "report": json.loads(_run("report", EVENTFUL, "--budget", "total=1000", "--json")[1]),
        "compare": json.loads(_run("compare", EVENTFUL, EVENTFUL, "--json")[1]),
        "doctor": json.loads(_doctor(HostError("No browser."))[1]),
        "draws": draws_json(*_replayed("draws", DrawsResult)),
        "tiles": tiles_json(*_replayed("tiles", TilesResult)),
        "bench": codec.encode(codec.decode(BenchResult, bench, "bench")),
    }
    for command, output in outputs.items():
        yield from keys_of(f"{command} --json ", json.loads(json.dumps(output)))


PARTS = (command_line, python_names, loaded_capture, exit_statuses, routes, json_keys)


def keys_of(path, value):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from keys_of(f"{path}.{key}", item)
    elif isinstance(value, list):
        for item in value:
            yield from keys_of(f"{path}[]", item)
    yield path.strip()
    if kind := _JSON_TYPES.get(type(value)):
        yield f"{path} is {kind}"


def _run(*arguments):
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()),
    ):
        return int(app.run(list(arguments))), out.getvalue()


def _doctor(failure):
    with mock.patch.object(chromium, "find_installed", side_effect=failure):
        return _run("doctor", "--json")


def _replayed(kind, result_class):
    recorder = Recorder.from_capture(read_capture(SAMPLES / f"{kind}.gpulens"))
    return recorder, codec.decode(result_class, recorder.measurements[0].data, kind)


@functools.cache
def _members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("pyengine")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    for base in ours:
        names.update(re.findall(r"self\.(\w+)(?::[^=\n]+)? = ", inspect.getsource(base)))
    return sorted(name for name in names if not name.startswith("_"))


def _declared(path, thing):
    """A class or function, and the dataclasses that it gives back."""
    yield path
    if inspect.isroutine(thing):
        yield from _signature(path, thing)
        yield from _results(f"{path}()", _hints(thing).get("return"))
    elif isinstance(thing, enum.EnumType):
        yield from (f"{path}.{member.name} = {member.value!r}" for member in thing)
    elif inspect.isclass(thing) and issubclass(thing, Exception):
        yield from (f"{path} is a {base.__name__}" for base in thing.__mro__[1:-2])
    elif inspect.isclass(thing):
        if not hasattr(thing, "create"):
            yield from _signature(path, thing)
        for name in _members(thing):
            yield from _declared(f"{path}.{name}", getattr(thing, name, None))
    elif isinstance(thing, int):
        yield f"{path} = {thing!r}"


def _signature(path, function):
    if inspect.iscoroutinefunction(function):
        yield f"{path} is awaited"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, parameter in enumerate(parameters):
        yield f"{path} takes {parameter.name}"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{path} takes {parameter.name} at {position}"
        if parameter.default is parameter.empty:
            yield f"{path} needs {parameter.name}"
        elif isinstance(parameter.default, int | float | str | tuple | None):
            yield f"{path} defaults {parameter.name} to {parameter.default!r}"


def _hints(thing):
    try:
        return typing.get_type_hints(thing)
    except NameError:  # Imported for the type checker alone.
        return {}


def _results(path, hint):
    for argument in typing.get_args(hint):
        yield from _results(path, argument)
    if dataclasses.is_dataclass(hint) and hint.__name__ not in pyengine.__all__:
        for name in _members(hint):
            yield f"{path}.{name}"
            yield from _results(f"{path}.{name}", _hints(hint).get(name))


def _held(path, value):
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _held(f"{path}[]", item)
    elif type(value).__module__.startswith("pyengine") and not isinstance(value, enum.Enum):
        for name in _members(type(value)):
            yield f"{path}.{name}"
            if inspect.ismethod(member := getattr(value, name)):
                yield from _signature(f"{path}.{name}", member)
            elif name not in _OPAQUE:
                yield from _held(f"{path}.{name}", member)


if __name__ == "__main__":
    print(json.dumps({part.__name__: sorted(set(part())) for part in PARTS}, indent=0))
