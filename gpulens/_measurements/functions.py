"""The API's function for each measurement.

`function_for` makes it from the registry. The functions below it only give those calls the
signatures that type checkers and editors need, so a new measurement works without one.
"""

import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Unpack

from gpulens._arguments import Pair
from gpulens._measurements.request import Request
from gpulens._measurements.results import (
    Cpu,
    Draws,
    Kernels,
    Lines,
    Measured,
    Startup,
    Tiles,
    Try,
    Tune,
    Why,
)
from gpulens._options import Options
from gpulens._running import run_task
from pyengine.capture.file import StrPath
from pyengine.measurements import registry

Result = typing.TypeVar("Result", bound=Measured)


def function_for(name: str) -> Callable[..., Any]:
    """Returns the function that runs a registered measurement, with its options as keywords."""
    entry = registry.named(name)

    def function(target: StrPath, **arguments: object) -> Measured:
        result, notes = run_task(Request(entry, target, arguments).run)
        result._events.extend(notes)
        return result

    function.__name__ = function.__qualname__ = name
    function.__doc__ = entry.summary
    return function


def cpu(
    target: StrPath,
    frames: int | None = None,
    *,
    seconds: float | None = None,
    run: str | None = None,
    **options: Unpack[Options],
) -> Cpu:
    """Accounts for a frame or run of a page, a scene or a capture: lanes, functions and calls."""
    return _measure(Cpu, target, frames=frames, seconds=seconds, run=run, **options)


def startup(
    target: StrPath,
    repeats: int | None = None,
    *,
    seconds: float | None = None,
    run: str | None = None,
    **options: Unpack[Options],
) -> Startup:
    """Explains the time to a page's first frame or result, on a first visit and on a second."""
    return _measure(Startup, target, repeats=repeats, seconds=seconds, run=run, **options)


def draws(
    target: StrPath,
    pass_name: str | None = None,
    *,
    by: Literal["draw", "group"] = "draw",
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Draws:
    """Times every draw and dispatch of a page or a scene, in one pass or in all."""
    # As in the command by default, the report still groups a pass with too many draws to read.
    rows = None if by == "draw" else by
    return _measure(Draws, target, pass_name=pass_name, by=rows, seconds=seconds, **options)


def tiles(
    target: StrPath,
    pass_name: str | None = None,
    *,
    grid: Pair = (4, 4),
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Tiles:
    """Times the render passes by part of the screen. `grid` is columns and rows."""
    return _measure(Tiles, target, pass_name=pass_name, grid=grid, seconds=seconds, **options)


def kernels(
    target: StrPath,
    run: str | None = None,
    *,
    shapes: bool = False,
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Kernels:
    """Times each compute kernel of one frame, or of the run that this `performance.measure` is.

    With `shapes`, the result's report also lists each kernel's pipelines, workgroups and bytes.
    """
    return _measure(Kernels, target, run=run, shapes=shapes, seconds=seconds, **options)


def why(
    target: StrPath,
    frames: int | None = None,
    *,
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Why:
    """Finds out why a page or a scene is slow, and what each fix would save.

    It watches `frames` live frames first. `seconds` limits the experiments.
    """
    return _measure(Why, target, frames=frames, seconds=seconds, **options)


def lines(
    target: StrPath,
    pass_name: str | None = None,
    *,
    draw: str | None = None,
    stage: Literal["vertex", "fragment", "compute"] | None = None,
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Lines:
    """Times each statement of a shader: the costliest one, or that of a pass, a draw or a stage."""
    return _measure(
        Lines, target, pass_name=pass_name, draw=draw, stage=stage, seconds=seconds, **options
    )


def try_shader(
    target: StrPath,
    shader: str,
    file: StrPath | None = None,
    *,
    code: str | None = None,
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Try:
    """Runs an edited shader against the original, on the same frame.

    `shader` is a name from `lines`, and the edit is either a `file` or its `code`. With neither,
    `shader` is "NAME=FILE.wgsl", as on the command line.
    """
    return _measure(Try, target, shader=shader, file=file, code=code, seconds=seconds, **options)


def tune(
    target: StrPath,
    kernel: str | None = None,
    *,
    constant: Mapping[str, Iterable[float]] | Sequence[str] | None = None,
    tolerance: float | None = None,
    run: str | None = None,
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Tune:
    """Searches for a faster version of a kernel, by default the costliest, and says what limits it.

    It tries workgroup sizes, and the values of `override`s in `constant`, as in {"TILE": [1, 2]}.
    A candidate counts if no number in its output differs by more than `tolerance`.
    """
    own = {"kernel": kernel, "constant": constant, "tolerance": tolerance, "run": run}
    return _measure(Tune, target, **own, seconds=seconds, **options)


def _measure(kind: type[Result], target: StrPath, /, **arguments: object) -> Result:
    """Makes the measurement whose result is a `kind`."""
    return typing.cast(Result, function_for(kind.__name__.lower())(target, **arguments))
