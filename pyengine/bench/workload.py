"""A case made ready for a device: within its limits, and with the right answer worked out."""

import math
from dataclasses import dataclass

import numpy as np

from pyengine.bench.case import Array, Case
from pyengine.bench.errors import CaseError, TooLargeError
from pyengine.bench.suite import Suite
from pyengine.capture.bench import Output
from pyengine.gpu.bridge import Js

_FIRST_OUTPUTS = 4
_DEFAULT_ATOL_SHARE = 1e-6
_LARGEST_REPORTED = 1e29
# WebGPU's default. A device may allow gigabytes, but Python also holds each array several times.
_MAX_BUFFER_BYTES = 128 * 2**20


@dataclass(frozen=True, slots=True)
class Workload:
    """A case at one length, with the output that its reference gives."""

    length: int
    case: Case
    expected: Array
    #: Of the GPU's output. The reference may be wider.
    dtype: np.dtype[np.generic]

    @property
    def input_bytes(self) -> int:
        """The size of all the input arrays."""
        return sum(array.nbytes for array in self.case.inputs)

    @property
    def output_bytes(self) -> int:
        """The size of the output on the GPU."""
        return self.expected.size * self.dtype.itemsize

    def mismatch(self, output: Array) -> str:
        """Returns a message that says where `output` is wrong, or empty text if it is right."""
        case, expected = self.case, self.expected
        if np.array_equal(output, expected):
            return ""
        if self.dtype.kind == "f":
            atol = case.atol
            if atol is None:
                finite = expected[np.isfinite(expected)]
                atol = _DEFAULT_ATOL_SHARE * float(np.abs(finite).max(initial=0))
            wrong = ~np.isclose(output, expected, rtol=case.rtol, atol=atol, equal_nan=True)
            allowed = f" (rtol {case.rtol:g}, atol {atol:.3g})"
        else:
            wrong, allowed = output != expected, ""
        if not wrong.any():
            return ""
        place = np.unravel_index(int(wrong.argmax()), wrong.shape)
        return (
            f"At length {self.length:,}, {int(wrong.sum()):,} of {wrong.size:,} values differ from "
            f"the reference{allowed}. The first is output[{', '.join(map(str, place))}]: "
            f"{output[place]!s}, where the reference has {expected[place]!s}."
        )

    def describe(self, output: Array) -> Output:
        """Returns an output's first values, its checksum and its largest error."""
        wide = output.astype(np.float64).ravel()
        with np.errstate(all="ignore"):
            # Where both are NaN or the same infinity, the difference is NaN, and `fmax` skips it.
            error = np.fmax.reduce(np.abs(wide - self.expected.ravel()))
            first = tuple(map(_reportable, wide[:_FIRST_OUTPUTS]))
            return Output(first, _reportable(wide.sum()), _reportable(error))


def prepare(suite: Suite, length: int, limits: Js) -> Workload:
    """Makes the case for a length, checks it against the limits, and runs its reference."""
    if suite.bytes_per_item:
        _check_buffer("the input", length * suite.bytes_per_item, length, limits)
    try:
        case = suite.make(length)
        if not isinstance(case, Case):
            raise CaseError(f"case() returned {type(case).__name__}. Return a pyengine.bench.Case.")
        # Before the reference runs, which at such a size could take minutes.
        _check_case(case, length, limits)
        expected = _run_reference(case)
    except (MemoryError, OverflowError, ValueError) as error:
        # NumPy has three ways to say so, depending on how far past 32 bits the size is.
        words = ("too big", "too large", "Maximum allowed")
        if not isinstance(error, MemoryError) and not any(w in str(error) for w in words):
            raise
        raise TooLargeError(
            f"At length {length:,}, the arrays do not fit in Python's memory, and this device "
            f"binds at most {_buffer_limit(limits):,} bytes each. Use a smaller length."
        ) from None
    kind, size = expected.dtype.kind, expected.dtype.itemsize
    if kind not in "fiu" or expected.size == 0:
        raise CaseError(
            f"The reference returned {expected.size} values of type {expected.dtype}. "
            "Return an array of floats or integers."
        )
    workload = Workload(length, case, expected, np.dtype(f"{kind}{min(size, 4)}"))
    _check_buffer("the output", workload.output_bytes, length, limits)
    return workload


def _run_reference(case: Case) -> Array:
    try:
        return np.atleast_1d(case.reference(*case.inputs))
    except (TypeError, ValueError) as error:
        # With no Python frame below this one, no traceback would lead to the user's file.
        if error.__traceback__ and error.__traceback__.tb_next is None:
            raise CaseError(f"The reference cannot take the case's inputs: {error}") from None
        raise


def _check_case(case: Case, length: int, limits: Js) -> None:
    for index, array in enumerate(case.inputs):
        _check_buffer(f"input {index}", array.nbytes, length, limits)
    allowed = limits.maxComputeWorkgroupsPerDimension
    if max(case.workgroups) > allowed:
        raise TooLargeError(
            f"At length {length:,}, the dispatch has {max(case.workgroups):,} workgroups in one "
            f"dimension, and this device allows {allowed:,} (maxComputeWorkgroupsPerDimension). "
            "Use a smaller length, or spread them over two dimensions."
        )


def _check_buffer(name: str, size: int, length: int, limits: Js) -> None:
    if size > _buffer_limit(limits):
        raise TooLargeError(
            f"At length {length:,}, {name} takes {size:,} bytes, and this device binds at most "
            f"{_buffer_limit(limits):,} (maxStorageBufferBindingSize). Use a smaller length."
        )


def _buffer_limit(limits: Js) -> int:
    return int(min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, _MAX_BUFFER_BYTES))


def _reportable(value: float) -> float | None:
    return float(value) if math.isfinite(value) and abs(value) < _LARGEST_REPORTED else None
