"""A kernel at one size, with the data to run it on and the means to check it."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyengine.bench.errors import CaseError
from pyengine.usercode.blame import UserCodeError
from pyengine.usercode.text import decode_source

Array = NDArray[Any]


class Case:
    """A kernel to measure. In group 0 it binds `inputs` from binding 0, and then the output.

    `wgsl` is source text or a `.wgsl` file's path. `reference(*inputs)` returns the right output,
    and so gives its shape and type. `constants` sets the shader's `override` values. `flops` counts
    one run's arithmetic. A float may be off by `atol + rtol * abs(right)`, and an integer not at
    all. By default `atol` is a millionth of the largest right value.
    """

    def __init__(
        self,
        *,
        wgsl: str | Path,
        inputs: Sequence[ArrayLike],
        reference: Callable[..., ArrayLike],
        workgroups: int | Sequence[int],
        constants: Mapping[str, float] | None = None,
        entry_point: str | None = None,
        flops: float | None = None,
        rtol: float = 1e-4,
        atol: float | None = None,
    ) -> None:
        self.source_name, self.source = _read_source(wgsl)
        if not isinstance(inputs, list | tuple):
            raise CaseError("inputs must be a list of arrays. For one array, write inputs=[x].")
        self.inputs = tuple(_input(index, given) for index, given in enumerate(inputs))
        if not callable(reference):
            raise CaseError("reference must be a function of the inputs, not the result itself.")
        self.reference = reference
        self.workgroups = _workgroups(workgroups)
        self.constants = {
            str(name): _number(f"The constant {name}", value, -math.inf)
            for name, value in (constants or {}).items()
        }
        self.entry_point = entry_point
        self.flops = None if flops is None else _number("flops", flops, 0)
        self.rtol = _number("rtol", rtol, 0)
        self.atol = None if atol is None else _number("atol", atol, 0)


def _read_source(wgsl: object) -> tuple[str, str]:
    if isinstance(wgsl, str) and ("\n" in wgsl or not wgsl.endswith(".wgsl")):
        return "the shader", wgsl.removeprefix("\N{BYTE ORDER MARK}")
    if not isinstance(wgsl, str | Path):
        raise CaseError("wgsl must be the shader's source, or the path of a .wgsl file.")
    path = Path(wgsl)
    try:
        return path.name, decode_source(Path(path.name), path.read_bytes())
    except OSError:
        raise CaseError(f"Cannot read {path.name}. Put it beside the benchmark's file.") from None
    except UserCodeError as error:
        raise CaseError(str(error)) from None


def _input(index: int, given: ArrayLike) -> Array:
    array = np.asarray(given, order="C").view()
    dtype = array.dtype
    packed = dtype.kind in "fiu" and dtype.itemsize <= 4
    structure = dtype == np.complex64 or (dtype.names is not None and not dtype.hasobject)
    if not (packed or structure) or not dtype.isnative:
        raise CaseError(
            f"Input {index} is {dtype}, which WGSL cannot read. "
            "Convert it with .astype(np.float32), np.int32 or np.uint32."
        )
    if array.size == 0:
        raise CaseError(f"Input {index} is empty, and WebGPU cannot bind an empty buffer.")
    # A reference that worked in place would change what later samples upload.
    array.flags.writeable = False
    return array


def _workgroups(given: Any) -> tuple[int, ...]:
    counts = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not 1 <= len(counts) <= 3 or not all(
        isinstance(count, Integral) and int(count) >= 1 for count in counts
    ):
        raise CaseError(
            f"workgroups is {given!r}. Give one to three whole numbers from 1 up, "
            "such as math.ceil(length / 64)."
        )
    return tuple(map(int, counts))


def _number(name: str, value: Any, low: float) -> float:
    if not isinstance(value, Real) or not math.isfinite(value) or float(value) < low:
        floor = "" if low < 0 else f" from {low:g} up"
        raise CaseError(f"{name} is {value!r}. Give a finite number{floor}.")
    return float(value)
