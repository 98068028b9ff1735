"""Runs a user's benchmark file, which arrives with the files beside it."""

import base64
import contextlib
import inspect
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from pyengine.bench.errors import BenchError, CaseError
from pyengine.bench.suite import Suite, plain_lengths
from pyengine.capture.bench import BenchOptions
from pyengine.usercode.blame import UserCodeError, locate
from pyengine.usercode.folder import UserFolder
from pyengine.usercode.text import decode_source

_IMPORTS = "A benchmark can import NumPy, the standard library and the files beside it."


@contextlib.contextmanager
def open_suite(main: str, files: Mapping[str, str]) -> Iterator[Suite]:
    """Gives the file's suite. In the block, the user's errors become `CaseError`s."""
    if main not in files or not main.endswith(".py"):
        raise CaseError(f"The benchmark '{main}' is not a .py file among those given.")
    flat = {Path(name).name: base64.b64decode(contents) for name, contents in files.items()}
    try:
        for name in filter(lambda name: name.endswith(".py"), flat):
            decode_source(Path(name), flat[name])
    except UserCodeError as error:
        raise CaseError(str(error)) from None
    folder = UserFolder(Path(main).name, flat)
    folder.enter()
    try:
        yield _suite_in(folder.import_main("gpulens_benchmark"), Path(main).name)
    except (Exception, SystemExit) as error:
        place, reason = locate(error)
        if not (place or isinstance(error, SyntaxError)):
            raise
        if not isinstance(error, BenchError):
            reason = f"{type(error).__name__}: {reason}"
        if isinstance(error, ModuleNotFoundError):
            reason += f". {_IMPORTS}"
        raise CaseError(f"{place or 'a .py file, line 1'}: {reason}") from None
    finally:
        folder.remove()


def _suite_in(module: ModuleType, name: str) -> Suite:
    make: Any = getattr(module, "case", None)
    try:
        inspect.signature(make).bind(1)
    except TypeError:
        wanted = "`def case(length)`, returning a pyengine.bench.Case"
        raise CaseError(f"{name} needs {wanted}.") from None
    try:
        length, sweep = plain_lengths(getattr(module, "LENGTH", None), getattr(module, "SWEEP", ()))
        own = BenchOptions(length, sweep=sweep)
    except (TypeError, ValueError) as error:
        raise CaseError(f"{name} has a bad LENGTH or SWEEP: {error}") from None
    return Suite(name, make, own.length, own.sweep or ())
