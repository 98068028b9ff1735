"""Checks the arguments of a measurement, and runs it."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gpulens import _arguments
from gpulens._errors import InputError
from gpulens._listener import option
from gpulens._measurements.results import Measured, measured
from gpulens._options import as_words, checked
from gpulens._sources.opener import Setup
from gpulens._sources.target import Target, is_capture
from gpulens._tasks import replay
from gpulens._tasks.setup import prepare
from gpulens._tasks.shader_files import take_edit
from gpulens._tasks.watching import targets
from pyengine.measurements.edit.saved import TRY
from pyengine.measurements.options import PICTURE_SIDE, Offered
from pyengine.measurements.registry import Entry
from pyengine.measurements.tune.options import constant_values
from pyengine.measurements.tune.saved import TUNE
from pyengine.replay.executor import OptionError


class Request:
    """A measurement that is ready to run. Making one checks everything, and starts no browser."""

    def __init__(self, entry: Entry, target: object, arguments: Mapping[str, object]) -> None:
        """`arguments` are the measurement's own options, and those of the browser and the page."""
        self._entry = entry
        shared = dict(arguments)
        values: dict[str, Any] = {}
        for name, offered in entry.options_type.offered().items():
            value = shared.pop(name, None)
            if value is not None or offered.default is dataclasses.MISSING:
                values[name] = _checked(name, value, offered)
        if values.get("run") == "":
            del values["run"]
        #: The files that were read besides the target's, and what a message calls each.
        self.inputs: dict[Path, str] = {}
        if entry.name == TRY:
            edit, self.inputs = take_edit(target, values["shader"], shared)
            values |= edit
        if entry.name == TUNE and shared.get("timeout") is not None:
            values["timeout_s"] = _arguments.required("timeout", shared["timeout"], float)
        if not entry.replays and values.get("frames"):
            complaint = f"cannot be given with {option('frames')}"
            _arguments.refuse({"seconds": values.get("seconds")}, complaint)
        #: A path is a capture, which a measurement that only watches can read too.
        self.target: Target | Path
        if not entry.replays and is_capture(text := _arguments.target_text(target)):
            live = {name: values.get(name) for name in ("frames", "seconds", "repeats")}
            _arguments.refuse(live | checked(shared), f"does not apply, as {text} is a capture")
            self.target, self.setup = Path(text), Setup()
            self.inputs[self.target] = "the capture"
            self._typed: tuple[str, ...] = ()
        else:
            self.target, self.setup = prepare(target, shared, values.get("run"))
            self._typed = (str(self.target), *as_words(shared))
        self._options = entry.options_type(**values)

    def run(self, picture_side: int | None = PICTURE_SIDE) -> Measured:
        """Returns the result, with pictures of that size if the measurement takes any."""
        options = self._options.for_output(picture_side)
        if self._entry.replays and not isinstance(self.target, Path):
            recorder, result = replay.replay(self.target, self.setup, self._entry.name, options)
        else:
            recorder, result = targets.watch(self.target, self.setup, self._entry, options)
        recorder.typed = self._typed
        return measured(self._entry, recorder, result, options)


def _checked(name: str, value: object, option: Offered) -> object:
    if name == "seconds":
        return _arguments.seconds(value)
    if name == "frames":
        return _arguments.count(name, value, least=2)
    if name == "repeats":
        return _arguments.count(name, value, least=1)
    if name == "constant":
        return _constants(value)
    if name == "tolerance" and not 0 <= _arguments.required(name, value, float) < math.inf:
        raise InputError.about(name, f"is {value}. Give a number from 0 up.")
    if option.flag.pair:
        what, most = option.flag.pair
        example = "x".join(map(str, option.default))
        return _arguments.pair(name, value, what=what, most=most, example=example)
    return _arguments.required(name, value, option.kind)


def _constants(value: object) -> list[str]:
    """Returns each constant as `NAME=1,2,4`, given so or as a mapping from names to values."""

    def listed(values: object) -> str:
        is_many = isinstance(values, Iterable) and not isinstance(values, str)
        return ",".join(map(str, values)) if is_many else str(values)  # type: ignore[call-overload]

    if isinstance(value, Mapping):
        value = [f"{name}={listed(values)}" for name, values in value.items()]
    texts = _arguments.required("constant", value, list)
    try:
        constant_values(texts)
    except OptionError as error:
        raise InputError.about("constant", f"cannot be used. {error}") from None
    return texts
