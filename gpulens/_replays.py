"""`draws`, `tiles`, `kernels` and `why`, which freeze a frame and replay it."""

from typing import Literal, Unpack

from gpulens import _arguments
from gpulens._arguments import Pair, optional
from gpulens._errors import InputError
from gpulens._options import Options
from gpulens._replayed import Draws, Kernels, Tiles, Why
from gpulens._running import run_task
from gpulens._sources.opener import Setup
from gpulens._sources.target import Target
from gpulens._tasks.kernels import time_kernels
from gpulens._tasks.replay import replay
from gpulens._tasks.setup import prepare
from gpulens._tasks.why import find_why
from pyengine.capture.file import StrPath
from pyengine.measurements.draws.saved import DRAWS, DrawsOptions, DrawsResult
from pyengine.measurements.kernels.saved import KernelsOptions
from pyengine.measurements.tiles.saved import MAX_GRID_SIDE, TILES, TilesOptions, TilesResult
from pyengine.measurements.why.saved import WhyOptions


def draws(
    target: StrPath,
    pass_name: str | None = None,
    *,
    by: Literal["draw", "group"] = "draw",
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Draws:
    """Time every draw and dispatch of a page or a scene, in one pass or in all."""
    if by not in ("draw", "group"):
        raise InputError(f"`by` is {by!r:.80}. Give one of: draw, group.")
    parsed, setup, seconds = _parse(target, seconds, options)
    asked = DrawsOptions(optional("pass_name", pass_name, str), seconds)
    (recorder, result), notes = run_task(lambda: replay(parsed, setup, DRAWS, asked, DrawsResult))
    return Draws._from(recorder, result, notes, by)


def tiles(
    target: StrPath,
    pass_name: str | None = None,
    *,
    grid: Pair = (4, 4),
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Tiles:
    """Time the render passes by part of the screen. `grid` is columns and rows."""
    parsed, setup, seconds = _parse(target, seconds, options)
    columns, rows = _arguments.pair(
        "grid", grid, what="columns and rows", most=MAX_GRID_SIDE, example="4x4"
    )
    name = optional("pass_name", pass_name, str)
    asked = TilesOptions(name, columns, rows, seconds, previews=False)
    (recorder, result), notes = run_task(lambda: replay(parsed, setup, TILES, asked, TilesResult))
    return Tiles._from(recorder, result, notes)


def kernels(
    target: StrPath,
    run: str | None = None,
    *,
    seconds: float | None = None,
    **options: Unpack[Options],
) -> Kernels:
    """Time each compute kernel of one frame, or of the run that this `performance.measure` is."""
    run = optional("run", run, str) or None
    parsed, setup, seconds = _parse(target, seconds, options, run)
    asked = KernelsOptions(run, seconds)
    (recorder, result), notes = run_task(lambda: time_kernels(parsed, setup, asked))
    return Kernels._from(recorder, result, notes)


def why(target: StrPath, *, seconds: float | None = None, **options: Unpack[Options]) -> Why:
    """Find out why a page or a scene is slow, and what each fix would save."""
    parsed, setup, seconds = _parse(target, seconds, options)
    (recorder, result), notes = run_task(lambda: find_why(parsed, setup, WhyOptions(seconds)))
    return Why._from(recorder, result, notes)


def _parse(
    target: object, seconds: float | None, options: Options, run: str | None = None
) -> tuple[Target, Setup, float | None]:
    return *prepare(target, options, run), _arguments.seconds(seconds)
