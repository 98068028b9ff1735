"""Times a frame's calls as they are and with each change, in turns."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pyengine.capture.estimate import Estimate
from pyengine.measurements.why.calls.change import Change
from pyengine.protocol import LOGGED, RUN, TimeFrames
from pyengine.replay.call_log import SUBMIT, CallLog
from pyengine.replay.executor import CommandList, ReplayError
from pyengine.replay.frame import QUEUE, Call
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.means import Mean, combine, mean_of, median
from pyengine.replay.timer import now_ms

# The page's thread and the browser work side by side only from the second frame in a row.
_MOST_IN_A_ROW = 8
_SAMPLE_MS = 250
_FEWEST_ROUNDS = 3
# A large saving that noise still hides gets so many rounds, however long they take.
_ROUNDS_IN_DOUBT = 6
_MOST_ROUNDS = 40
_MARGIN = 0.1


class Saving(NamedTuple):
    """What a change saved in a frame, and whether most of it was on the page's thread."""

    time: Estimate
    in_script: bool


class _Samples:
    """The times of one way to make the frame's calls, for each frame."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.frame_ns: list[int] = []
        self.script_ms: list[float] = []

    @property
    def mean(self) -> Mean | None:
        return mean_of(self.frame_ns, 0)


class CallTimer:
    """Has the executor make whole frames of calls, and takes the time until all are done."""

    def __init__(self, frame: FrozenFrame, log: CallLog, passes: Mapping[int, list[Call]]) -> None:
        """`passes` has the calls of each pass by its place, as they are with no change."""
        self._executor, self._log = frame.executor, log
        self._steps = [
            CommandList(step.on, passes.get(place, step.calls), step.descriptor)
            for place, step in enumerate(frame.recorded.steps)
        ]
        self._unchanged = self._define(None)
        self._in_a_row = 1
        #: Why a change could not be tried.
        self.refused: dict[Change, str] = {}

    @property
    def frame_ms(self) -> float | None:
        """The mean time of a frame of the unchanged calls."""
        mean = self._unchanged.mean
        return mean.value_ns / 1e6 if mean else None

    async def try_out(self, least_ms: float) -> float:
        """Returns a rough time of the unchanged frame, at once if it is under `least_ms`."""
        # The first frame also pays for making and clearing what it writes to.
        rough_ms = (await self._time(self._unchanged))[0]
        for _ in range(2 if rough_ms < _SAMPLE_MS else 0):
            self._in_a_row = max(1, min(_MOST_IN_A_ROW, round(_SAMPLE_MS / max(1, rough_ms))))
            if rough_ms >= least_ms:
                rough_ms = (await self._time(self._unchanged))[0]
        return rough_ms

    async def savings(
        self, changes: Sequence[Change], least_ms: float, seconds: float
    ) -> dict[Change, Saving]:
        """Returns what each change saves, sampled until that is clear or the time is up."""
        tried: dict[Change, _Samples] = {}
        for change in changes:
            try:
                await self._time(samples := self._define(change), frames=1)
                tried[change] = samples
            except ReplayError as error:
                self.refused[change] = str(error)
        end_ms, going = now_ms() + 1000 * seconds, list(tried.values())
        for done in range(1, _MOST_ROUNDS + 1):
            if not going:
                break
            # Each takes every place in turn, since one may leave garbage for the next to collect.
            order = [self._unchanged, *going]
            for samples in order[done % len(order) :] + order[: done % len(order)]:
                frame_ms, script_ms = await self._time(samples)
                samples.frame_ns.append(round(frame_ms * 1e6))
                samples.script_ms.append(script_ms)
            if done >= _FEWEST_ROUNDS:
                late = now_ms() > end_ms
                going = [s for s in going if _needs_more(self._saving(s), least_ms, done, late)]
        return {change: self._saving(samples) for change, samples in tried.items()}

    def _saving(self, changed: _Samples) -> Saving:
        time = combine([(1, self._unchanged.mean), (-1, changed.mean)])
        assert time
        script_ms = median(self._unchanged.script_ms) - median(changed.script_ms)
        # Frames in a row take the slower side's time for each, and the faster side's once.
        return Saving(time, script_ms * (self._in_a_row + 1) > time.mean_ms * self._in_a_row)

    async def _time(self, samples: _Samples, frames: int | None = None) -> tuple[float, float]:
        """Returns the time of a frame, and the part of it on the page's thread."""
        executor, frames = self._executor, frames or self._in_a_row
        executor.seek([])
        await executor.ask([TimeFrames(samples.handle, 0)])
        (times,) = await executor.ask([TimeFrames(samples.handle, frames)])
        if times.error:
            raise ReplayError(f"WebGPU refused the calls ({times.error[:300].rstrip('.')}).")
        # In later frames, the thread may be held up by a browser that is still busy.
        return times.total_ms / frames, min(times.script_ms)

    def _define(self, change: Change | None) -> _Samples:
        return _Samples(self._executor.define_frame(list(self._parts(change))))

    def _parts(self, change: Change | None) -> Iterator[tuple[str, Sequence[int]]]:
        executor, calls, steps = self._executor, self._log.calls, list(self._steps)
        dropped = change.dropped if change else frozenset()
        for place, encode in change.passes.items() if change else ():
            steps[place] = CommandList(steps[place].on, encode(executor), steps[place].descriptor)
        if change and change.added:
            yield RUN, [executor.define(CommandList(QUEUE, change.added(executor)))]

        def kind(at: int) -> str | None:
            return RUN if calls[at].method == SUBMIT else None if at in dropped else LOGGED

        for found, group in itertools.groupby(range(len(calls)), kind):
            places = list(group)
            if found == LOGGED:
                yield LOGGED, [places[0], places[-1] + 1]
            for submit in (calls[at] for at in places if found == RUN):
                own = steps[submit.place : submit.place + submit.size]
                yield RUN, [executor.define(step) for step in own]


def _needs_more(saving: Saving, least_ms: float, rounds: int, late: bool) -> bool:
    time = saving.time
    if late:
        return rounds < _ROUNDS_IN_DOUBT and time.mean_ms >= least_ms and not time.above_noise
    return time.ci95_ms[1] >= least_ms and time.margin_ms > _MARGIN * max(least_ms, time.mean_ms)
