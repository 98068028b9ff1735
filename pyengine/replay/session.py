"""What the replay jobs share: set-up, the choice of passes, time and progress."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pyengine.capture.estimate import Difference, Estimate, ReplayQuality
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.frames.durations import distinct_names, names_by_label
from pyengine.replay.executor import Executor, OptionError, ReplayError
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.proof.verify import verify
from pyengine.replay.sampler import MIN_ROUNDS, Means, Sampler
from pyengine.replay.timer import BatchTimer, BatchTimes, now_ms
from pyengine.replay.trial import Trial

#: Takes the fraction done, what is being done, and a result so far or None.
Progress = Callable[[float, str, Any], None]

_HARDWARE_SECONDS = 3.0
_SOFTWARE_SECONDS = 6.0
_MAX_SECONDS = 600
_PROGRESS_EVERY_MS = 200
# Nothing shorter is worth repeating for, and some clocks resolve no more.
_FINEST_MS = 0.0002
_COARSE_STEP_NS = 10_000
# A span of this many steps is not much improved by being longer.
_LONG_SPAN_STEPS = 16
# On a floored clock, a given time goes furthest when it is spent in about this many rounds.
_ROUNDS_WITH_REPEATS = 12
_MOST_REPEATS = 64
_TRIED_OUT = 16
_REPEATS_TRIED = 8
_QUICK_MS = 100


class Tryout(NamedTuple):
    """What one trial takes on average, by the wall clock and on the GPU."""

    wall_ms: float
    #: None if a trial got no time.
    gpu_ns: float | None


def is_narrow(estimate: Estimate | None, margin_ms: float) -> bool:
    """Returns whether a time is within the margin, or is missing and so cannot improve."""
    return estimate is None or estimate.margin_ms <= max(margin_ms, _FINEST_MS)


def _a_few(trials: Sequence[Trial]) -> Sequence[Trial]:
    return trials[:: -(-len(trials) // _TRIED_OUT)]


class ReplaySession:
    """Shares a job's time among its measurements by weight. What one leaves, the rest get."""

    def __init__(self, frame: FrozenFrame, seconds: float | None, progress: Progress) -> None:
        self.frame = frame
        self._software = frame.recorded.adapter.software
        # A software adapter has no clocks to keep up, and shares its cores with Python.
        self._timer = BatchTimer(
            frame.executor, keep_loaded=not self._software, apart=frame.recorded.adapter.tile_based
        )
        self._sampler = Sampler(self._timer, software=self._software, pace=frame.executor.pace)
        self._seconds = seconds
        self._progress = progress
        self._done = self._reported_ms = 0.0
        self._activity = ""
        self._differences: tuple[Difference, ...] = ()
        self._left_out: dict[str, None] = {}

    @property
    def quality(self) -> ReplayQuality:
        """How far the times so far can be trusted, and whether the replay was verified."""
        found = self._differences
        return replace(
            self._sampler.quality,
            verified=not found,
            differences=found,
            left_out=tuple(self._left_out),
        )

    @property
    def step_ns(self) -> int:
        """The step of the GPU's clock or, until that is known, a stock Chrome's."""
        return self._timer.clock_step_ns or STOCK_CHROME_STEP_NS

    @property
    def clock_is_coarse(self) -> bool:
        """Whether the clock's step is so long that short trials have to be repeated."""
        return self.step_ns >= _COARSE_STEP_NS

    def leave_out(self, what: str) -> None:
        """Notes something that cannot be measured on a tile-based GPU, for the result to name."""
        self._left_out[what] = None

    def choose_passes(self, name: str | None) -> dict[int, str]:
        """Returns the pass called `name`, or all passes, as names by index."""
        names = distinct_names(self.frame.passes)
        if not names:
            raise OptionError("The frame has no passes, so there is nothing to replay.")
        if name is not None and name not in names:
            name = names_by_label(self.frame.passes).get(name, name)
        if name is not None and name not in names:
            raise OptionError(f"The frame has no pass '{name}'. Choose from: {', '.join(names)}.")
        return {index: found for index, found in enumerate(names) if name in (None, found)}

    async def begin(self, *, scale: float, weight: float, coarse_scale: float = 1) -> None:
        """Verifies the replay, warms the GPU up, and starts the job's time.

        The scales lengthen the default time. `weight` is that of all measurements to come.
        """
        self._progress(0, "verifying", None)
        self._differences = await verify(self.frame)
        self._progress(0, "warming up", None)
        await self._timer.warm_up()
        usual = _SOFTWARE_SECONDS if self._software else _HARDWARE_SECONDS
        scale = max(1, scale, coarse_scale if self.clock_is_coarse else 1)
        #: All the time that the job was given.
        self.seconds = self._seconds or usual * scale
        self._end_ms = now_ms() + 1000 * self.seconds
        self._weight = weight

    def seconds_for(self, weight: float) -> float:
        """Returns the share of the remaining time that a measurement of this weight gets."""
        seconds_left = max(0.001, (self._end_ms - now_ms()) / 1000)
        return seconds_left * weight / max(weight, self._weight - self._done)

    def extend(self, share: float) -> float:
        """Returns the weight of a last measurement, which gets at least this share of the time."""
        self._end_ms = max(self._end_ms, now_ms() + 1000 * share * self.seconds)
        self._done = (1 - share) * self._weight
        return share * self._weight

    def deadline(self, weight: float, times: float = 1) -> Callable[[], bool]:
        """Returns a test of whether `times` the time for that weight has passed since now."""
        end_ms = now_ms() + 1000 * times * self.seconds_for(weight)
        return lambda: now_ms() > end_ms

    async def run_once(self, trials: Sequence[Trial]) -> BatchTimes:
        """Times the trials once, in order, in one submit with no ballast."""
        return await self._timer.submit(trials, _QUICK_MS)

    async def try_out(self, trials: Sequence[Trial]) -> Tryout:
        """Returns what a trial adds to a submit's time, from a few trials or a playthrough."""
        some = trials if trials[0].rewinds else _a_few(trials)
        walls_ms: list[float] = []
        for batch in ([], some, some):
            start_ms = now_ms()
            times = await self.run_once(batch)
            walls_ms.append(now_ms() - start_ms)
            if batch and walls_ms[-1] > _QUICK_MS:
                break
        costs = [cost for cost in times.trials if isinstance(cost, int)]
        wall_ms = max(min(walls_ms[1:]) - walls_ms[0], sum(costs) / 1e6, _FINEST_MS)
        return Tryout(
            wall_ms / len(some), sum(costs) / len(some) if len(costs) == len(some) else None
        )

    async def repeats_for(self, trials: Sequence[Trial], weight: float) -> int:
        """How often to run each inside one span, so that it rises above a floored clock's step."""
        if not self.clock_is_coarse:
            return 1
        wall_ms, gpu_ns = await self.try_out(trials)
        if gpu_ns is None:
            return 1
        trial_ms = 1000 * self.seconds_for(weight) / _ROUNDS_WITH_REPEATS / len(trials)
        useful = min(_MOST_REPEATS, _LONG_SPAN_STEPS * self.step_ns / (gpu_ns or 1))
        if useful >= 2 and trial_ms > wall_ms / 2:
            # Much of a trial's cost is that of its timestamps, which a repeat does not have.
            tried = min(_REPEATS_TRIED, int(useful))
            some = _a_few(trials)
            wall_ms = (await self.try_out([t.repeated(tried) for t in some])).wall_ms / tried
        return max(1, round(min(trial_ms / wall_ms, useful)))

    async def measure(
        self,
        what: str,
        weight: float,
        trials: Sequence[Trial],
        precise: Callable[[Means], bool],
        fewest_rounds: int = MIN_ROUNDS,
    ) -> Means:
        """Returns the trials' means, sampled until they are `precise` or their time is up."""

        def progress(fraction: float) -> None:
            if now_ms() - self._reported_ms >= _PROGRESS_EVERY_MS:
                self._report(self._done + fraction * weight, None)

        self._activity = what
        seconds = self.seconds_for(weight)
        means = await self._sampler.measure(trials, seconds, precise, progress, fewest_rounds)
        self._done += weight
        return means

    def announce(self, activity: str) -> None:
        """Reports what the job is doing now."""
        self._activity = activity
        self._report(self._done, None)

    def show(self, partial: object) -> None:
        """Hand over a result so far."""
        self._report(self._done, partial)

    def _report(self, done: float, partial: object) -> None:
        self._reported_ms = now_ms()
        self._progress(min(1, done / self._weight), self._activity, partial)


@contextlib.asynccontextmanager
async def open_session(
    executor: Executor, seconds: float | None, progress: Progress
) -> AsyncIterator[ReplaySession]:
    """Freezes a frame for the block. However that ends, the source gets its state back."""
    if seconds is not None and not 0 < seconds <= _MAX_SECONDS:
        raise OptionError(f"A replay takes more than 0 and at most {_MAX_SECONDS} seconds.")
    async with hold_frame(executor) as frame:
        if not frame.recorded.adapter.timestamps:
            raise ReplayError("This adapter has no timestamp queries. `gpulens doctor` says more.")
        yield ReplaySession(frame, seconds, progress)


@contextlib.asynccontextmanager
async def hold_frame(
    executor: Executor, patience_s: float | None = None
) -> AsyncIterator[FrozenFrame]:
    """Freezes a frame for the block. Raises `TimeoutError` if none comes within `patience_s`."""
    try:
        yield FrozenFrame(executor, await asyncio.wait_for(executor.freeze(), patience_s))
    finally:
        executor.drop_waiting()
        await executor.thaw()
