"""What the replay jobs share: set-up, the choice of passes, time and progress."""

import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, TypeVar

from pyengine.capture import codec
from pyengine.capture.estimate import Estimate
from pyengine.frames.durations import distinct_names
from pyengine.replay.executor import Executor, OptionError, ReplayError
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.sampler import Means, Sampler
from pyengine.replay.timer import BatchTimer, now_ms
from pyengine.replay.trial import Trial

T = TypeVar("T")
#: Takes the fraction done, what is being done, and a result so far or None.
Progress = Callable[[float, str, Any], None]

_HARDWARE_SECONDS = 3.0
_SOFTWARE_SECONDS = 6.0
_MAX_SECONDS = 600
_PROGRESS_EVERY_MS = 200
# Nothing shorter is worth repeating for, and some clocks resolve no more.
_FINEST_MS = 0.0005


def read_options(kind: type[T], options: Any) -> T:
    try:
        return codec.decode(kind, {} if options is None else options, "options")
    except codec.DecodeError as error:
        raise OptionError(f"The replay's {error}.") from None


def is_narrow(estimate: Estimate | None, margin_ms: float) -> bool:
    """True also for a missing time, which no number of repeats would bring."""
    return estimate is None or estimate.margin_ms <= max(margin_ms, _FINEST_MS)


class Study:
    """Shares a job's time among its measurements by weight. What one leaves, the rest get."""

    def __init__(self, frame: FrozenFrame, seconds: float | None, progress: Progress) -> None:
        self.frame = frame
        self._software = frame.recorded.adapter.software
        # A software adapter has no clocks to keep up, and shares its cores with Python.
        self._timer = BatchTimer(frame.executor, keep_loaded=not self._software)
        self.sampler = Sampler(self._timer, software=self._software, pace=frame.executor.pace)
        self._seconds = seconds
        self._progress = progress
        self._done = self._reported_ms = 0.0
        self._activity = ""

    def choose_passes(self, name: str | None) -> dict[int, str]:
        """Names by place in the frame: of the pass called `name`, or of all."""
        names = distinct_names(self.frame.passes)
        if not names:
            raise OptionError("The frame has no passes, so there is nothing to replay.")
        if name is not None and name not in names:
            raise OptionError(f"The frame has no pass '{name}'. Choose from: {', '.join(names)}.")
        return {index: found for index, found in enumerate(names) if name in (None, found)}

    async def begin(self, *, scale: float, weight: float) -> None:
        """`scale` lengthens the default time. `weight` is that of all the measurements to come."""
        self._progress(0, "warming up", None)
        await self._timer.warm_up()
        usual = _SOFTWARE_SECONDS if self._software else _HARDWARE_SECONDS
        self._end_ms = now_ms() + 1000 * (self._seconds or usual * max(1, scale))
        self._weight = weight

    async def measure(
        self, what: str, weight: float, trials: Sequence[Trial], precise: Callable[[Means], bool]
    ) -> Means:
        def progress(fraction: float) -> None:
            if now_ms() - self._reported_ms >= _PROGRESS_EVERY_MS:
                self._report(self._done + fraction * weight, None)

        self._activity = what
        seconds_left = max(0.001, (self._end_ms - now_ms()) / 1000)
        seconds = seconds_left * weight / max(weight, self._weight - self._done)
        means = await self.sampler.measure(trials, seconds, precise, progress)
        self._done += weight
        return means

    def show(self, partial: object) -> None:
        """Hand over a result so far."""
        self._report(self._done, partial)

    def _report(self, done: float, partial: object) -> None:
        self._reported_ms = now_ms()
        self._progress(min(1, done / self._weight), self._activity, partial)


@contextlib.asynccontextmanager
async def open_study(
    executor: Executor, seconds: float | None, progress: Progress
) -> AsyncIterator[Study]:
    """However the block ends, the source's buffers and textures then hold what they held before."""
    if seconds is not None and not 0 < seconds <= _MAX_SECONDS:
        raise OptionError(f"A replay takes more than 0 and at most {_MAX_SECONDS} seconds.")
    try:
        recorded = await executor.freeze()
        if not recorded.adapter.timestamps:
            raise ReplayError("This adapter has no timestamp queries. `gpulens doctor` says more.")
        yield Study(FrozenFrame(executor, recorded), seconds, progress)
    finally:
        await executor.thaw()
