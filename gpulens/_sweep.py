"""The API's `sweep`, and its result."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gpulens import _arguments
from gpulens._arguments import optional, refuse
from gpulens._compare import Change, change_of
from gpulens._errors import InputError
from gpulens._options import DEFAULT_SECONDS, OPTIONS
from gpulens._output.page.layout import Page
from gpulens._output.page.results import sweep_page
from gpulens._results import Interval, Result, columns
from gpulens._running import run_task
from gpulens._sources.target import SceneTarget, parse_target
from gpulens._tasks.setup import refuse_for_scene, setup_for_turns
from gpulens._tasks.sweep import MAX_VALUES, sweep_target
from pyengine.capture.estimate import Estimate
from pyengine.capture.file import StrPath
from pyengine.compare import sweeps
from pyengine.compare.gate import CPU, RUN
from pyengine.present import sweep as words

Value = bool | int | float | str


@dataclass(frozen=True)
class Point:
    """One value, and the mean times of a frame or a run. None was not measured."""

    value: Value
    gpu_ms: float | None
    ci95_ms: Interval | None
    cpu_ms: float | None
    #: Of a run, on a page with no animation.
    wall_ms: float | None
    #: By name, in GPU order.
    passes: dict[str, Estimate | None]
    #: From the last value before it that ran: of a run's wall time, or else of GPU time.
    change: Change | None
    #: WebGPU's first error at this value, or else why it could not be timed.
    error: str | None = None


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    """A target's times at each value of one parameter."""

    parameter: str
    #: In the order that the values were given.
    points: list[Point]
    #: What each time is for: a "frame", a "submit" or a "run".
    each: str
    rounds: int
    adapter: str
    software: bool
    notes: list[str]
    _swept: sweeps.Swept = field(compare=False)

    def _columns(self) -> dict[str, list[Any]]:
        table = columns(Point, self.points, without=["value", "passes", "change", "error"])
        for name in ("change_pct", "verdict"):
            table[name] = [point.change and getattr(point.change, name) for point in self.points]
        table["error"] = [point.error for point in self.points]
        heading = "value" if self.parameter in table else self.parameter
        return {heading: [point.value for point in self.points], **table}

    def _headline(self) -> str:
        return words.headline(self._swept)

    def _page(self) -> Page:
        return sweep_page(self._swept)


def sweep(
    target: StrPath,
    parameter: Mapping[str, Iterable[Value]] | None = None,
    /,
    *,
    seconds: float | None = None,
    run: str | None = None,
    **values_and_options: Any,
) -> Sweep:
    """Time a page or a scene at each value of one parameter, as in `lights=[16, 64, 256]`.

    That is a scene's control, or goes into a page's query. The values take shuffled turns in one
    browser. A parameter that has an option's name goes in a dict: `sweep(url, {"size": [1, 2]})`.
    """
    options = {key: value for key, value in values_and_options.items() if key in OPTIONS}
    others = {key: value for key, value in values_and_options.items() if key not in OPTIONS}
    name, values = _one_parameter(parameter, others)
    seconds, run = _arguments.seconds(seconds), optional("run", run, str)
    parsed = parse_target(_arguments.target_text(target))
    refuse({"cdp": options.get("cdp")}, "measures one tab, and a sweep needs one for each value")
    refuse_for_scene(parsed, {"run": run})
    setup = setup_for_turns([parsed], options)
    texts = [_as_text(value, isinstance(parsed, SceneTarget)) for value in values]
    swept, notes = run_task(
        lambda: sweep_target(
            parsed, name, texts, setup, seconds=seconds or DEFAULT_SECONDS, run=run
        )
    )
    return Sweep(
        name,
        list(map(_point, values, swept.points)),
        swept.each,
        swept.rounds,
        swept.adapter.name,
        swept.adapter.software,
        notes + swept.notes + list(words.errors(swept)),
        swept,
    )


def _one_parameter(in_dict: object, keywords: dict[str, Any]) -> tuple[str, list[Value]]:
    if not isinstance(in_dict, Mapping | None):
        raise InputError('Name the parameter, as in lights=[16, 64] or {"lights": [16, 64]}.')
    given = [*(in_dict or {}).items(), *keywords.items()]
    if not given:
        raise InputError(
            "Give a parameter and its values, as in lights=[16, 64]. One that has an option's "
            'name goes in a dict, after the target: {"size": [16, 64]}.'
        )
    if given[1:]:
        names = ", ".join(f"`{name}`" for name, _ in given)
        raise InputError(
            f"A sweep has one parameter, and none of these is an option: {names}. "
            "A value that stays the same goes in the target, as in 'shadows?bloom=3'."
        )
    ((name, values),) = given
    if not (isinstance(name, str) and name):
        raise InputError(f"A parameter's name is text, and not {name!r:.80}.")
    if isinstance(values, str | bytes | Mapping) or not np.iterable(values):
        raise InputError(f"`{name}` is {values!r:.80}. Give a list of values.")
    # One too many is enough to be refused, and the rest may have no end.
    return name, [_value(name, value) for value in itertools.islice(values, MAX_VALUES + 1)]


def _value(name: str, given: object) -> Value:
    value = given.item() if isinstance(given, np.generic) else given
    if isinstance(value, bool | int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise InputError(f"`{name}` holds {given!r:.80}. A value is a number, text, True or False.")


def _as_text(value: Value, for_scene: bool) -> str:
    """Returns a value as JavaScript writes it. A scene's controls are all numbers."""
    if isinstance(value, bool):
        return str(int(value)) if for_scene else str(value).lower()
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def _point(value: Value, point: sweeps.Point) -> Point:
    total, cpu, wall = point.total, point.times.get(CPU), point.times.get(RUN)
    return Point(
        value,
        total.mean_ms if total else None,
        total.ci95_ms if total else None,
        cpu.mean_ms if cpu else None,
        wall.mean_ms if wall else None,
        point.passes,
        change_of(point.change) if point.change else None,
        point.error,
    )
