"""What the boundary benchmark is asked, and what it answers."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

#: The job's name, and the kind of its `Measurement`.
BENCH = "bench"

DEFAULT_WARMUPS = 3
DEFAULT_SAMPLES = 7
MAX_REPEATS = 1000
MAX_SWEEP = 32
MAX_LENGTH = 2**53
#: Base64 adds a third, and the whole must fit in one message.
MAX_FILE_BYTES = 40 * 2**20

_WHOLE = re.compile(r"[0-9]{1,19}")
#: Where a comma or a space could stand between thousands.
_GROUPED = re.compile(r"(?<![0-9])[0-9]{1,3}[,\s][0-9]{3}(?![0-9])")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3}){1,5}")


@dataclass(frozen=True, slots=True)
class BenchOptions:
    """What to benchmark. Without `length` or `sweep`, the case's own are used."""

    length: int | None = None
    warmups: int = DEFAULT_WARMUPS
    samples: int = DEFAULT_SAMPLES
    sweep: tuple[int, ...] | None = None
    #: The name in `files` of the user's benchmark. Empty for the built-in case.
    main: str = ""
    #: Contents in base64, by file name.
    files: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _check_range("warmups", self.warmups, 0, MAX_REPEATS)
        _check_range("samples", self.samples, 1, MAX_REPEATS)
        if self.length is not None:
            _check_range("length", self.length, 1, MAX_LENGTH)
        for length in self.sweep or ():
            _check_range("each length of the sweep", length, 1, MAX_LENGTH)
        if len(self.sweep or ()) > MAX_SWEEP:
            raise ValueError(f"A sweep has at most {MAX_SWEEP} lengths. Give fewer.")


def _check_range(name: str, value: object, low: int, high: int) -> None:
    if type(value) is not int or not low <= value <= high:
        shown = repr(value)[:40]
        raise ValueError(f"Give {name} as a whole number from {low} to {high:,}, not {shown}.")


def parse_whole(text: str) -> int | None:
    """A whole number, with or without commas between its thousands. None if it is not one."""
    whole = _WHOLE.fullmatch(text) or _THOUSANDS.fullmatch(text)
    return int(text.replace(",", "")) if whole else None


def parse_sweep(text: str) -> tuple[int, ...]:
    """Lengths as a user types them. Raises `ValueError`, also if they could be read in two ways.

    64,128,256 is three lengths, and 4,096 and 16,384 are one each. 16,500 could be one or two.
    """
    if text.strip().lower() == "none":
        return ()
    typed = text.strip().strip(",;").strip()
    with_thousands = re.search(r"\d,0\d", typed)
    words = re.split(r"[,;]?\s+|;" if with_thousands else r"[\s,;]+", typed)
    lengths = [length for length in map(parse_whole, words) if length is not None]
    if len(lengths) < len(words):
        raise ValueError(f"The sweep is '{text[:60]}'. Give lengths, as in 64,128,256, or 'none'.")
    if _THOUSANDS.fullmatch(typed) and (whole := int(typed.replace(",", ""))).bit_count() == 1:
        return (whole,)
    unclear = _GROUPED.search(typed) and not (with_thousands or _is_series(typed, lengths))
    if unclear or any(re.match(r"0\d", word) for word in words):
        raise ValueError(
            f"The sweep is '{text[:60]}', where a comma or a space could part lengths or "
            "thousands. Write thousands without either, and put both between lengths, as in "
            "'16, 384, 65536'."
        )
    return tuple(lengths)


def _is_series(typed: str, lengths: Sequence[int]) -> bool:
    """Whether these are plainly several lengths, and not the groups of larger numbers."""
    pairs = list(itertools.pairwise(lengths))
    if not (all(a < b for a, b in pairs) or all(a > b for a, b in pairs)) or 0 in lengths:
        return False
    if any(100 <= b < 1000 and (1000 * a + b).bit_count() == 1 for a, b in pairs):
        return False
    if not any(map(_THOUSANDS.fullmatch, [typed.replace(" ", ","), *re.split(r"[,;]? |;", typed)])):
        return True
    even_steps = len({b - a for a, b in pairs}) == 1 or len({b / a for a, b in pairs}) == 1
    return all(length.bit_count() == 1 for length in lengths) or (even_steps and len(pairs) > 1)


class Phase(StrEnum):
    """A step of a kernel's life that the benchmark times."""

    CONSTRUCT = "construct"
    COMPILE = "compile"
    UPLOAD = "upload"
    FIRST_RUN = "first_run"
    WARM = "warm"
    WARM_GPU = "warm_gpu"
    READBACK = "readback"
    END_TO_END = "end_to_end"


@dataclass(frozen=True, slots=True)
class Interval:
    """One stopwatch's readings. With no samples, the figures are None."""

    title: str
    #: "fresh" or "warmed".
    state: str
    includes: str
    excludes: str
    samples: int
    #: In the order taken, each for one run.
    samples_ms: tuple[float, ...]
    median_ms: float | None
    min_ms: float | None
    max_ms: float | None
    #: How many runs a sample timed together, to outlast the clock's step.
    batch: int = 1
    #: Samples that the GPU gave no valid timestamps for.
    lost: int = 0
    #: Both rates are at the median.
    gb_per_s: float | None = None
    gflop_per_s: float | None = None


@dataclass(frozen=True, slots=True)
class BenchConditions:
    """What was benchmarked, on which browser and adapter, and with which clocks."""

    case: str
    version: str
    browser: str
    adapter: str
    software: bool
    length: int
    #: Of the output.
    shape: tuple[int, ...]
    dtype: str
    input_shapes: tuple[tuple[int, ...], ...]
    input_dtypes: tuple[str, ...]
    residency: str
    warmups: int
    samples: int
    cpu_clock_step_ns: int
    #: None without timestamp queries.
    gpu_clock_step_ns: int | None
    #: Pipelines in the kernel's cache during the warm runs.
    cache_count: int


@dataclass(frozen=True, slots=True)
class Output:
    """What the GPU computed. None stands for NaN, infinity, or a size that JSON here refuses."""

    first: tuple[float | None, ...]
    checksum: float | None
    #: The largest distance from the reference.
    max_error: float | None


@dataclass(frozen=True, slots=True)
class CacheStep:
    """How many pipelines the cache held after one step of the benchmark."""

    after: str
    count: int


@dataclass(frozen=True, slots=True)
class SweepPoint:
    """The warm times and NumPy's at one length of the sweep."""

    length: int
    #: Why this length was not run, or empty.
    refusal: str = ""
    warm: Interval | None = None
    warm_gpu: Interval | None = None
    numpy: Interval | None = None
    checksum: float | None = None
    cache_count: int | None = None
    #: What made this length need a pipeline of its own. Empty if it reused one.
    cache_cause: str = ""


@dataclass(frozen=True, slots=True)
class BenchResult:
    """All that a benchmark measured. If not `verified`, it has a `mismatch` and no times."""

    conditions: BenchConditions
    verified: bool
    output: Output
    mismatch: str = ""
    phases: dict[Phase, Interval] = field(default_factory=dict)
    numpy: Interval | None = None
    cache: tuple[CacheStep, ...] = ()
    sweep: tuple[SweepPoint, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def intervals(self) -> list[Interval]:
        """The phases in order, then NumPy."""
        return [*self.phases.values(), *filter(None, [self.numpy])]
