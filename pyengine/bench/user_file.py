"""Runs a user's benchmark file, which arrives with the files beside it."""

import base64
import contextlib
import importlib.util
import inspect
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from pyengine.bench.errors import BenchError, CaseError
from pyengine.bench.suite import Suite, plain_lengths
from pyengine.capture.bench import BenchOptions

_MODULE = "gpulens_benchmark"


@contextlib.contextmanager
def open_suite(main: str, files: Mapping[str, str]) -> Iterator[Suite]:
    """Until it closes, an error in the user's code becomes a `CaseError` with file and line."""
    if main not in files or not main.endswith(".py"):
        raise CaseError(f"The benchmark '{main}' is not a .py file among those given.")
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        folder = Path(name)
        for file_name, contents in files.items():
            (folder / Path(file_name).name).write_bytes(base64.b64decode(contents))
        sys.path.insert(0, name)
        try:
            yield _load(folder / Path(main).name)
        except (Exception, SystemExit) as error:
            if located := _locate(error, folder):
                raise CaseError(located) from None
            raise
        finally:
            sys.path.remove(name)
            sys.path_importer_cache.pop(name, None)
            # Otherwise the next run would get this run's copy of an edited module.
            for key in [_MODULE, *(Path(file_name).stem for file_name in files)]:
                origin = getattr(sys.modules.get(key), "__file__", None)
                if origin and Path(origin).parent == folder:
                    del sys.modules[key]


def _load(path: Path) -> Suite:
    spec = importlib.util.spec_from_file_location(_MODULE, path)
    assert spec and spec.loader
    module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    make = getattr(module, "case", None)
    if not callable(make) or not _takes_a_length(make):
        raise CaseError(f"{path.name} needs `def case(length)`, returning a pyengine.bench.Case.")
    try:
        length, sweep = plain_lengths(getattr(module, "LENGTH", None), getattr(module, "SWEEP", ()))
        own = BenchOptions(length, sweep=sweep)
    except (TypeError, ValueError) as error:
        raise CaseError(f"{path.name} has a bad LENGTH or SWEEP: {error}") from None
    return Suite(path.name, make, own.length, own.sweep or ())


def _takes_a_length(make: Callable[..., object]) -> bool:
    try:
        inspect.signature(make).bind(1)
    except TypeError:
        return False
    return True


def _locate(error: BaseException, folder: Path) -> str:
    """The error with its innermost place in the user's files, or empty text if it has none."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    reason = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or str(folder / "a .py file"), error.lineno or 1))
        reason = error.msg
    if not isinstance(error, BenchError):
        reason = f"{type(error).__name__}: {reason}"
    if isinstance(error, ModuleNotFoundError):
        reason += ". A benchmark can import NumPy, the standard library and the files beside it."
    for filename, line in reversed(places):
        if Path(filename).parent == folder:
            return f"{Path(filename).name}, line {line}: {reason}"
    return ""
