"""What the two replay jobs share: set-up, the choice of passes, time and progress."""

import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, TypeVar

from pyengine.capture import codec
from pyengine.capture.estimate import Estimate
from pyengine.engine.jobs import JobContext
from pyengine.engine.parameters import ParameterError
from pyengine.frames.durations import distinct_names
from pyengine.gpu.bridge import now_ms
from pyengine.replay.errors import ReplayError, checked
from pyengine.replay.frozen import FrozenFrame, freeze
from pyengine.replay.sampler import Means, Sampler
from pyengine.replay.timer import QUERIES, BatchTimer
from pyengine.replay.trial import Trial
from pyengine.timing.ring import Ring

T = TypeVar("T")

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
        raise ParameterError(f"The replay's {error}.") from None


def choose_passes(context: JobContext, name: str | None) -> dict[int, str]:
    """Names by place in the frame: of the pass called `name`, or of all."""
    names = distinct_names(context.scene.plan.passes)
    if not names:
        raise ParameterError("The frame has no passes, so there is nothing to replay.")
    if name is not None and name not in names:
        raise ParameterError(f"The frame has no pass '{name}'. Choose from: {', '.join(names)}.")
    return {index: found for index, found in enumerate(names) if name in (None, found)}


def is_narrow(estimate: Estimate | None, margin_ms: float) -> bool:
    """True also for a missing time, which no number of repeats would bring."""
    return estimate is None or estimate.margin_ms <= max(margin_ms, _FINEST_MS)


class Session:
    """Shares the job's time among its measurements by weight. What one leaves, the rest get."""

    def __init__(
        self,
        context: JobContext,
        frame: FrozenFrame,
        sampler: Sampler,
        seconds: float,
        weight: float,
    ) -> None:
        self.frame = frame
        self.sampler = sampler
        self._context = context
        self._end_ms = now_ms() + seconds * 1000
        self._weight = weight
        self._done = self._reported_ms = 0.0
        self._stage = ""

    async def measure(
        self, stage: str, weight: float, trials: Sequence[Trial], precise: Callable[[Means], bool]
    ) -> Means:
        def progress(fraction: float) -> None:
            if now_ms() - self._reported_ms >= _PROGRESS_EVERY_MS:
                self._report(self._done + fraction * weight, None)

        self._stage = stage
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
        self._context.progress(min(1, done / self._weight), self._stage, partial)


@contextlib.asynccontextmanager
async def open_session(
    context: JobContext, seconds: float | None, *, scale: float, weight: float
) -> AsyncIterator[Session]:
    """`scale` lengthens the default time. `weight` is that of all the measurements to come."""
    device, adapter = context.scene.device.raw, context.scene.device.adapter
    if seconds is None:
        seconds = _SOFTWARE_SECONDS if adapter.software else _HARDWARE_SECONDS
        seconds *= max(1, scale)
    elif not 0 < seconds <= _MAX_SECONDS:
        raise ParameterError(f"A replay takes more than 0 and at most {_MAX_SECONDS} seconds.")
    if not adapter.timestamps:
        raise ReplayError("This adapter has no timestamp queries. `gpulens doctor` says more.")
    if context.frame_number < 0:
        raise ReplayError("The scene has not drawn a frame yet. Try again once it has.")
    context.progress(0, "warming up", None)
    async with contextlib.AsyncExitStack() as cleanup:
        frame = await cleanup.enter_async_context(freeze(context.scene))
        ring = await Ring.create(device, QUERIES)
        async with checked(device, "run the reference dispatch"):
            # A software adapter has no clocks to keep up, and shares its cores with Python.
            timer = BatchTimer(device, ring, keep_loaded=not adapter.software)
            cleanup.callback(timer.dispose)
            await timer.warm_up()
        yield Session(context, frame, Sampler(timer, software=adapter.software), seconds, weight)
