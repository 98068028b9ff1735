"""The options of `tune`."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pyengine.measurements.options import Flag, ReplayOptions, RunName, Seconds
from pyengine.replay.executor import OptionError

#: Of all the constants' values together.
MOST_COMBINATIONS = 64
_WORDS = {"true": "1", "false": "0"}


@dataclass(frozen=True, slots=True)
class TuneOptions(ReplayOptions):
    """Which kernel to tune, and what to try besides workgroup sizes."""

    OUTPUT_HELP = "A .wgsl of the fastest kernel, an .html report, or a capture."
    FREEZES_USUAL_RUN = True
    WARMS_UP = False

    kernel: Annotated[
        str | None,
        Flag(
            "A name from `kernels`, or a name or id from `draws`. By default, the costliest.",
            "NAME",
        ),
    ] = None
    constant: Annotated[
        list[str] | None,
        Flag("An `override` constant, and the values to try. May be repeated.", "NAME=1,2,4"),
    ] = None
    tolerance: Annotated[
        float | None,
        Flag("The most by which a number in the output may differ. By default, none may.", "X"),
    ] = None
    run: RunName = None
    seconds: Seconds = None
    #: As in `KernelsOptions`.
    dispatches: int | None = None
    #: As in `TryOptions`.
    timeout_s: float = 30


def constant_values(texts: Iterable[str]) -> dict[str, list[float]]:
    """Returns the values of each `NAME=1,2,4`, by name. Raises `OptionError`."""
    found: dict[str, list[float]] = {}
    for text in texts:
        name, _, listed = (part.strip() for part in text.partition("="))
        try:
            values = [_number(word) for word in re.findall(r"[^\s,\[\]]+", listed.lower())]
        except ValueError:
            values = []
        if not (name and values and all(map(math.isfinite, values))):
            raise OptionError(f"'{text[:80]}' is no constant with values. Give NAME=1,2,4.")
        found[name] = list(dict.fromkeys([*found.get(name, ()), *values]))
    if (count := math.prod(map(len, found.values()))) > MOST_COMBINATIONS:
        raise OptionError(
            f"The constants make {count:,} combinations. Give {MOST_COMBINATIONS} at most."
        )
    return found


def _number(word: str) -> float:
    """Reads a number, which may be written as in WGSL, such as `4u`."""
    return float(_WORDS.get(word) or re.sub(r"(?<=[\d.])[iufh]$", "", word))
