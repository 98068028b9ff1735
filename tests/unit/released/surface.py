"""Lists what users may rely on, one fact a line.

At a release, this prints the facts that its manual shows:

    python -m tests.unit.released.surface > tests/data/released/surface.json
"""

import contextlib
import dataclasses
import enum
import functools
import inspect
import json
import re
import tempfile
import typing
import urllib.error
import urllib.request
from pathlib import Path

import gpulens
import pyengine
import pyengine.bench
from tests.unit.released import stand_ins
from tests.unit.released.manual import shown_in_manual
from tests.unit.released.outputs import MEASUREMENTS, measured
from tests.unit.released.stand_ins import SAMPLES, run_command

#: It has a lost frame, a hitch and a change of speed, so that no list in a report is empty.
EVENTFUL = str(SAMPLES / "eventful.gpulens")
_ROUTES = ("", "index.html", "headless.html", "manifest.json")
#: Reachable from a public name, but with an inside that the docs promise nothing about.
_OPAQUE = {"table", "frames"}
#: `loaded_capture` lists what these hold.
_ARRAYS = {"main", "streams", "conditions", "measurements", "capture"}
_JSON_TYPES = {str: "text", bool: "true or false", int: "a number", float: "a number"}


def command_line():
    for owner, command in stand_ins.commands().items():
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
        yield f"gpulens {flag} exits with {run_command(flag)[0]}"


def python_names():
    for package in (pyengine, pyengine.bench):
        for name in package.__all__:
            yield from _declared(f"{package.__name__}.{name}", getattr(package, name))


def gpulens_names():
    for name in gpulens.__all__:
        path, thing = f"gpulens.{name}", getattr(gpulens, name)
        if inspect.isclass(thing) and not issubclass(thing, Exception):
            yield from _attributes(path, thing)
        else:
            yield from _declared(path, thing, with_results=False)
    yield f"gpulens.Error.capture = {gpulens.Error('Failed.').capture}"
    if issubclass(gpulens.CaptureError, pyengine.CaptureError):
        yield "gpulens.CaptureError is a pyengine.CaptureError"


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
        yield f"{case} exits with {run_command(*arguments)[0]}"
    yield f"a failed browser exits with {_doctor()[0]}"
    yield f"Ctrl-C exits with {_doctor(interrupted=True)[0]}"


def routes():
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with tempfile.TemporaryDirectory() as folder, stand_ins.served_site(Path(folder)) as url:
        for route in _ROUTES:
            with contextlib.suppress(urllib.error.HTTPError), direct.open(url + route) as reply:
                yield f"GET /{route} gives {reply.headers['Content-Type']}"


def json_keys():
    outputs = [
        ("report", run_command("report", EVENTFUL, "--budget", "total=1000", "--json")[1]),
        ("compare", run_command("compare", EVENTFUL, EVENTFUL, "--json")[1]),
        ("doctor", _doctor()[1]),
        *((kind, measured(kind, "--json")) for kind in MEASUREMENTS),
    ]
    for kind in ("draws", "tiles"):
        with stand_ins.measuring(SAMPLES / f"{kind}.gpulens"):
            outputs.append((kind, run_command(kind, stand_ins.TARGET, "--json")[1]))
    for command, output in outputs:
        yield from keys_of(f"{command} --json ", json.loads(output))


PARTS = (
    command_line,
    gpulens_names,
    python_names,
    loaded_capture,
    exit_statuses,
    routes,
    json_keys,
)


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


def _doctor(*, interrupted=False):
    with stand_ins.browser_search_fails(interrupted=interrupted):
        return run_command("doctor", "--json")


def _attributes(path, hint):
    """Yields the attributes and methods of a result's class, and of the classes that it holds."""
    yield path
    for argument in typing.get_args(hint):
        yield from _attributes(path, argument)
    ours = inspect.isclass(hint) and hint.__module__.startswith(("gpulens", "pyengine", "webapp"))
    if not ours or issubclass(hint, enum.Enum):
        return
    hints = _hints(hint)
    for name in {*hints, *dir(hint)}:
        if name.startswith("_"):
            continue
        if inspect.isfunction(member := getattr(hint, name, None)):
            yield from _declared(f"{path}.{name}", member, with_results=False)
        else:
            yield from _attributes(f"{path}.{name}", None if name in _ARRAYS else hints.get(name))


@functools.cache
def _members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("pyengine")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    for base in ours:
        names.update(re.findall(r"self\.(\w+)(?::[^=\n]+)? = ", inspect.getsource(base)))
    return sorted(name for name in names if not name.startswith("_"))


def _declared(path, thing, *, with_results=True):
    """A class or function, and the dataclasses that it gives back."""
    yield path
    if inspect.isroutine(thing):
        yield from _signature(path, thing)
        if with_results:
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
        if parameter.kind is parameter.VAR_KEYWORD:
            for keywords in typing.get_args(_hints(function).get(parameter.name)):
                yield from (f"{path} takes {name}" for name in _hints(keywords))
            continue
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
    shown = {part.__name__: shown_in_manual(part.__name__, set(part())) for part in PARTS}
    print(json.dumps(shown, indent=0))
