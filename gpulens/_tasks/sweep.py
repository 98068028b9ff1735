"""Runs one target at several values of a parameter, which take turns as two compared ones do."""

from collections.abc import Sequence
from dataclasses import replace

from gpulens._errors import Error, InputError
from gpulens._sources.opener import Opener, Setup, start_opener
from gpulens._sources.source import Source
from gpulens._sources.target import Target
from gpulens._tasks.comparing.interleave import Played, take_turns
from gpulens._tasks.comparing.turns import Side, blaming
from pyengine.capture.usage import Fault
from pyengine.compare.gate import TOTAL
from pyengine.compare.rounds import Rounds
from pyengine.compare.sweeps import Point, Swept, points
from pyengine.compare.verdicts import DEFAULT_THRESHOLD_PCT

#: Each stays open in a tab of its own, with its share of the GPU's memory.
MAX_VALUES = 16
# When this many fail with no WebGPU error before any has run, the fault is the target's.
_MOST_FAILED_STARTS = 3


def sweep_target(
    target: Target,
    parameter: str,
    values: Sequence[str],
    setup: Setup,
    *,
    seconds: float,
    run: str | None = None,
) -> Swept:
    """Times a target at each value of one parameter, with the values taking turns."""
    if not 2 <= len(values) <= MAX_VALUES:
        raise InputError(f"Give '{parameter}' from 2 to {MAX_VALUES} values.")
    if twice := [value for value in values if values.count(value) > 1]:
        raise InputError(f"'{parameter}' has the value {twice[0]} twice. Keep one.")
    with start_opener(setup) as opener:
        swept = _Values(opener, parameter)
        for value in values:
            swept.open(value, target.given(parameter, value), run)
        played = swept.play(seconds)
    first, *others = swept.sides.values()
    doubts = {
        "Only some values have runs, so no run was timed.": played.mixed,
        "Not all values ran on this adapter.": any(s.adapter != first.adapter for s in others),
        "Some passes never got a time, so a total leaves them out.": any(
            all(turn.partial for turn in turns) for turns in zip(*played.rounds, strict=True)
        ),
    }
    timed = points(list(swept.sides), played.rounds, played.pairs, played.clock_step_ns)
    found = {point.value: point for point in timed}
    return Swept(
        str(target),
        parameter,
        [
            replace(found.get(value) or Point(value), error=swept.error_of(value))
            for value in values
        ],
        played.each,
        [note for note, holds in doubts.items() if holds],
        first.adapter,
        played.clock_step_ns,
        len(played.rounds),
        played.seconds,
    )


class _Values:
    """The open values of a sweep. One that fails is closed, and the others go on."""

    def __init__(self, opener: Opener, parameter: str) -> None:
        #: By value, those that still run.
        self.sides: dict[str, Side] = {}
        self._opener, self._parameter = opener, parameter
        self._sources: dict[str, Source] = {}
        self._failures: dict[str, Error] = {}
        #: Those of the failed values whose cause was a WebGPU error.
        self._rejected: dict[str, Side] = {}

    def open(self, value: str, target: Target, run: str | None) -> None:
        name = self._name(value)
        try:
            with blaming(name):
                self._sources[value] = self._opener.open(target)
            self.sides[value] = Side(name, self._sources[value], run or "")
            self.sides[value].start()
        except Error as error:
            self._drop(value, error)
        if not (self.sides or self._rejected) and self._is_target_at_fault():
            raise next(iter(self._failures.values()))

    def play(self, seconds: float) -> Played:
        """Lets the values take turns, and drops any that fails.

        The rounds start again when a value drops out, since each has a turn of every value.
        """
        self._drop_rejected_in_part()
        while sides := list(self.sides.values()):
            try:
                # A last value has no neighbour, so it plays itself, until it is found the same.
                played = take_turns(sides if sides[1:] else sides * 2, seconds, _new_pair)
            except Error as error:
                failed = [value for value, side in self.sides.items() if side.failure is error]
                if not failed:
                    raise
                self._drop(failed[0], error)
                continue
            if not self._drop_rejected_in_part():
                return played if sides[1:] else played._replace(pairs=[])
        raise next(iter(self._failures.values()))

    def error_of(self, value: str) -> str | None:
        """Returns the message of a value's error, if it has one.

        An error that is the value's own comes before one that the others have too.
        """
        side = self.sides.get(value) or self._rejected.get(value)
        if side is None:
            return str(self._failures[value]).removeprefix(f"{self._name(value)}: ")
        others = [f for f in side.webgpu_errors if value in self._rejected or not f.caught]
        return next((fault.message for fault in self._own_errors(side) + others), None)

    def _name(self, value: str) -> str:
        return f"{self._parameter}={value}"

    def _is_target_at_fault(self) -> bool:
        """Returns whether the failures are the target's, and not those of single values.

        A value out of range is refused in words of its own. A mistyped name is not.
        """
        refusals = [
            self.error_of(value)
            for value, error in self._failures.items()
            if isinstance(error, InputError)
        ]
        failed_starts = len(self._failures) - len(refusals)
        return len(set(refusals)) < len(refusals) or failed_starts >= _MOST_FAILED_STARTS

    def _own_errors(self, side: Side) -> list[Fault]:
        """Leaves out those that every running value has, which are the target's."""
        had = [{fault.message for fault in each.webgpu_errors} for each in self.sides.values()]
        return [f for f in side.webgpu_errors if not all(f.message in each for each in had)]

    def _drop_rejected_in_part(self) -> bool:
        """Drops the values with WebGPU errors of their own, which would seem fast.

        Returns whether there was one, beside a sound one.
        A page that catches its error may have done the work in another way.
        """
        faulty = {
            value: side
            for value, side in self.sides.items()
            if not all(fault.caught for fault in self._own_errors(side))
        }
        if len(faulty) == len(self.sides):
            return False
        for value, side in faulty.items():
            self._drop(value, Error(f"WebGPU rejected part of the work of {side.name}."))
            self._rejected[value] = side
        return bool(faulty)

    def _drop(self, value: str, error: Error) -> None:
        self._failures[value] = error
        if (side := self.sides.pop(value, None)) and side.was_rejected:
            self._rejected[value] = side
            cause = side.webgpu_errors[0].message.partition("\n")[0]
            self._failures[value] = Error(f"{side.name}: WebGPU rejected its work. {cause}")
        if source := self._sources.pop(value, None):
            self._opener.close(source)


def _new_pair() -> Rounds:
    return Rounds(DEFAULT_THRESHOLD_PCT, gating=False, gate_on=(TOTAL,))
