"""A case at every length, and the built-in one."""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pyengine.bench.case import Case

_WORKGROUP_SIZE = 64
#: What every device allows in one dimension of a dispatch.
_MAX_WORKGROUPS = 65_535


@dataclass(frozen=True, slots=True)
class Suite:
    """A function that makes a case for any length, and the lengths to use by default."""

    name: str
    make: Callable[[int], Case]
    length: int | None = None
    sweep: tuple[int, ...] = ()
    #: If known, a length that is too large is refused before its arrays are made.
    bytes_per_item: int | None = None


def plain_lengths(length: Any, sweep: Iterable[Any]) -> tuple[int | None, tuple[int, ...]]:
    """Returns the lengths as Python's integers, not NumPy's. Raises `TypeError` for others."""
    return None if length is None else operator.index(length), tuple(map(operator.index, sweep))


def _square_plus_three(length: int) -> Case:
    groups = math.ceil(length / _WORKGROUP_SIZE)
    rows = math.ceil(groups / _MAX_WORKGROUPS)
    return Case(
        wgsl=Path(__file__).with_name("square.wgsl"),
        inputs=[np.tile(np.arange(4, dtype=np.float32), math.ceil(length / 4))[:length]],
        reference=lambda x: x * x + 3,
        workgroups=(math.ceil(groups / rows), rows),
        constants={"LENGTH": length},
        flops=2 * length,
        rtol=0,
        atol=0,
    )


BUILT_IN = Suite(
    "x*x + 3",
    _square_plus_three,
    length=4096,
    sweep=tuple(4**power for power in range(5, 11)),
    bytes_per_item=4,
)
