"""One way to make a frame's calls: some left out, some added, and some passes encoded otherwise."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pyengine.measurements.why.calls.saved import Fix, Subject
from pyengine.replay.executor import Executor
from pyengine.replay.frame import Call
from pyengine.replay.naming.draws import stem_of

T = TypeVar("T")
_USUAL_SHARE, _NOTABLE_SHARE = 0.4, 0.2
# Far more than a call or a byte takes.
_MOST_CALL_MS = 0.03
_MOST_DEAR_CALL_MS = 10.0
_DEAR = (
    "copyExternalImageToTexture",
    "createTexture",
    "createShaderModule",
    "createRenderPipeline",
    "createComputePipeline",
)
_FEWEST_BYTES_IN_A_MS = 250_000
#: Returns calls, after making any objects that they need.
Encode = Callable[[Executor], Sequence[Call]]


@dataclass(frozen=True, eq=False)
class Change:
    """A fix as an experiment. It costs nothing until its functions are called."""

    fix: Fix
    subject: Subject
    #: By a cause's place in the log, how much of the subject it accounts for.
    causes: Mapping[int, float] = field(default_factory=dict)
    #: Places in the log.
    dropped: frozenset[int] = frozenset()
    #: Calls on the queue, with which the frame begins.
    added: Encode | None = None
    #: By the place of a step, the calls that it has in place of its own.
    passes: Mapping[int, Encode] = field(default_factory=dict)

    def may_save(self, ms: float) -> bool:
        """Returns whether it could save that much, by a generous guess."""
        calls_ms = sum(most_ms(method, count) for method, count in self.subject.counts.items())
        return calls_ms + most_ms("", 0, self.subject.size_bytes) >= ms


def most_ms(method: str, count: int = 1, size_bytes: int = 0) -> float:
    """Returns a generous guess at what calls take. It only says what to try and whom to name."""
    call_ms = _MOST_DEAR_CALL_MS if method in _DEAR else _MOST_CALL_MS
    return count * call_ms + size_bytes / _FEWEST_BYTES_IN_A_MS


def heaviest(weighted: Sequence[tuple[T, float]]) -> T | None:
    """Returns the value with the largest sum of weights, or None if there is no value."""
    sums = summed(weighted)
    return max(sums, key=sums.__getitem__, default=None)


def usual_name(weighted: Sequence[tuple[str, float]]) -> str | None:
    """Returns the name that stands for most of the weight, or "Pine" for "Pine_1", "Pine_2"..."""
    names = summed(weighted)
    stems = summed([(stem_of(name), weight) for name, weight in names.items()])
    least = _USUAL_SHARE * sum(names.values())
    usual = (
        [each for each in sums.items() if each[0] and each[1] > least] for sums in (names, stems)
    )
    return next(filter(None, map(heaviest, usual)), None)


def is_shared(name: str, counts: Sequence[tuple[str, int]]) -> bool:
    """Returns whether a notable part of the calls, counted by object, are not those of `name`."""
    others = sum(count for each, count in counts if name not in (each, stem_of(each)))
    return others > _NOTABLE_SHARE * sum(count for _, count in counts)


def summed(weighted: Sequence[tuple[T, float]]) -> dict[T, float]:
    """Returns the sum of each value's weights."""
    sums: dict[T, float] = {}
    for value, weight in weighted:
        sums[value] = sums.get(value, 0) + weight
    return sums


def tally(methods: Sequence[str]) -> dict[str, int]:
    """Returns how often each method is named, the most often first."""
    return dict(Counter(methods).most_common())
