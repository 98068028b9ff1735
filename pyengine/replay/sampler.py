"""Repeats a set of trials in shuffled rounds, until their means are known well enough.

Every round runs every trial, so a drift of the GPU's speed touches them all alike.
"""

import asyncio
import itertools
import math
import random
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pyengine.analysis.student import t_quantile
from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.model import LostReason
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.replay.executor import Executor, Pace
from pyengine.replay.means import Mean, combine, mean_of, median, steady_rounds
from pyengine.replay.timer import MAX_TRIALS, BatchTimes, now_ms
from pyengine.replay.trial import Trial

#: A submit ends before it holds this much GPU work, unless one trial alone is longer.
MAX_SUBMIT_MS = 20
#: Run even when time is up, since an interval needs them.
MIN_ROUNDS = 5

_FIRST_CHECK_ROUNDS = 10
_CHECK_GROWTH = 1.5
_MAX_AHEAD_MS = 250


class Timer(Protocol):
    """What the sampler needs of a `BatchTimer`."""

    @property
    def clock_step_ns(self) -> int | None:
        """The step of the GPU's clock, or None until it is known."""

    def submit(self, trials: Sequence[Trial], busy_ms: float) -> asyncio.Future[BatchTimes]:
        """Starts a batch of trials, and returns the future of their times."""


class Means(dict[Trial, Mean | None]):
    """The mean time of each trial, or None for one with too few samples."""

    #: What they were taken from: by trial, each sample's round and its nanoseconds.
    samples: Mapping[Trial, Sequence[tuple[int, int]]] = {}

    def sum(self, weights: Mapping[Trial, int]) -> Estimate | None:
        """Returns a weighted sum. Neighbours err together, so its interval is from the rounds."""
        terms = {trial: weight for trial, weight in weights.items() if weight}
        errors: defaultdict[int, float] = defaultdict(float)
        for trial, weight in terms.items():
            if mean := self[trial]:
                for round_, ns in self.samples.get(trial, ()):
                    if ns <= mean.limit_ns:
                        errors[round_] += weight * (ns - mean.value_ns) / mean.samples
        freedom = max(1, len(errors) - 1)
        variance = sum(error**2 for error in errors.values()) * len(errors) / freedom
        margin_ns = t_quantile(0.025, freedom) * math.sqrt(variance)
        return combine(((w, self[trial]) for trial, w in terms.items()), margin_ns)

    def of(self, trial: Trial, less: Trial | None = None) -> Estimate | None:
        """Returns a trial's time or, with `less`, what it takes beyond that other trial."""
        return combine([(1, self[trial]), *([(-1, self[less])] if less else [])])


@dataclass(slots=True)
class _Round:
    samples: list[tuple[Trial, int]] = field(default_factory=list)
    references_ns: list[int] = field(default_factory=list)


#: Each trial with the round that it belongs to.
_Batch = list[tuple[_Round, Trial]]


def _have_samples(rounds: list[_Round], wanted: int) -> bool:
    return sum(bool(round_.samples) for round_ in rounds) >= wanted


def _in_playthroughs(trials: Sequence[Trial]) -> list[Sequence[Trial]]:
    """Groups the trials that follow one another. Any other trial is a playthrough of one."""
    starts = [at for at, trial in enumerate(trials) if not trial.follows]
    return [trials[start:stop] for start, stop in itertools.pairwise([*starts, len(trials)])]


class Sampler:
    """Sends rounds of trials to a timer in batches, and keeps count of how they went."""

    def __init__(
        self,
        timer: Timer,
        *,
        software: bool,
        pace: Pace = Executor.pace,
        clock_ms: Callable[[], float] = now_ms,
        order: random.Random | None = None,
    ) -> None:
        self._timer = timer
        self._software = software
        self._pace = pace
        self._clock_ms = clock_ms
        self._random = order or random.Random()
        self._lost: Counter[LostReason] = Counter()
        self._used = self._set_aside = 0
        self._speeds_ns: list[float] = []
        self._converged = True
        self._latest_ms: dict[Trial, float] = {}
        self._longest_ms = self._between_ms = 0.0

    @property
    def quality(self) -> ReplayQuality:
        """How far all that has been measured so far can be trusted."""
        speeds = list(filter(None, self._speeds_ns))
        return ReplayQuality(
            software=self._software,
            clock_step_ns=self._timer.clock_step_ns,
            samples=self._used,
            lost=dict(self._lost),
            set_aside=self._set_aside,
            speed_ratio=round(max(speeds) / min(speeds), 3) if speeds else None,
            converged=self._converged,
        )

    async def measure(
        self,
        trials: Sequence[Trial],
        seconds: float,
        precise: Callable[[Means], bool],
        progress: Callable[[float], None],
        fewest_rounds: int = MIN_ROUNDS,
    ) -> Means:
        """Samples the trials until their means are `precise` or time is up, and returns them.

        The first trial must be the longest. One that is listed twice gets twice the samples.
        """
        start_ms = self._clock_ms()
        rounds: list[_Round] = []
        playthroughs, issued = _in_playthroughs(trials), 0

        def time_used() -> float:
            return (self._clock_ms() - start_ms) / (1000 * seconds)

        def schedule() -> Iterator[tuple[_Round, Trial]]:
            nonlocal issued
            check_at: float = _FIRST_CHECK_ROUNDS
            # The first round warms up pipelines and caches, and is not kept.
            current = _Round()
            while True:
                for trial in itertools.chain(*self._random.sample(playthroughs, len(playthroughs))):
                    issued += 1
                    yield current, trial
                if len(rounds) >= fewest_rounds and time_used() >= 1:
                    return
                if len(rounds) >= check_at and _have_samples(rounds, _FIRST_CHECK_ROUNDS - 2):
                    check_at = len(rounds) * _CHECK_GROWTH
                    if precise(self._means(trials, rounds)):
                        return
                rounds.append(current := _Round())

        await self._probe(playthroughs[0])
        in_flight: deque[tuple[_Batch, asyncio.Future[BatchTimes]]] = deque()
        batches = self._batches(schedule())
        try:
            while True:
                while self._has_room(in_flight) and (coming := next(batches, None)):
                    batch, busy_ms = coming
                    in_flight.append((batch, self._timer.submit([t for _, t in batch], busy_ms)))
                if not in_flight:
                    break
                batch, times = in_flight.popleft()
                self._keep(batch, await times)
                progress(min(1, time_used(), issued / ((fewest_rounds + 1) * len(trials))))
        finally:
            for _, times in in_flight:
                if not times.cancel():
                    times.exception()
        means = self._means(trials, rounds)
        self._account(rounds, means, converged=precise(means))
        return means

    def _has_room(self, in_flight: Sequence[tuple[_Batch, object]]) -> bool:
        """Returns whether another batch may be sent.

        Work that is under way cannot be stopped, so slow trials are not sent far ahead.
        """
        if len(in_flight) < 2:
            return True
        ahead_ms = sum(self._expected_ms(trial) for batch, _ in in_flight for _, trial in batch)
        return len(in_flight) < self._pace.in_flight and ahead_ms < _MAX_AHEAD_MS

    def _expected_ms(self, trial: Trial) -> float:
        return self._latest_ms.get(trial, self._longest_ms * trial.repeats) + self._between_ms

    async def _probe(self, longest: Sequence[Trial]) -> None:
        """Run one playthrough by itself, to learn how many trials fit a short submit."""
        self._latest_ms.clear()
        times = await self._timer.submit(longest, 0)
        costs = [cost for cost in times.trials if not isinstance(cost, LostReason)]
        self._longest_ms = sum(costs) / len(costs) / 1e6 if costs else MAX_SUBMIT_MS
        self._between_ms = times.between_ns / 1e6 / len(longest)

    def _batches(self, schedule: Iterator[tuple[_Round, Trial]]) -> Iterator[tuple[_Batch, float]]:
        batch: _Batch = []
        busy_ms, calls = 0.0, 0
        for entry in schedule:
            trial = entry[1]
            trial_ms = self._expected_ms(trial)
            full = len(batch) >= MAX_TRIALS or calls >= self._pace.calls_per_submit
            if batch and not trial.follows and (full or busy_ms + trial_ms > MAX_SUBMIT_MS):
                yield batch, busy_ms
                batch, busy_ms, calls = [], 0, 0
            batch.append(entry)
            busy_ms += trial_ms
            calls += trial.size
        yield batch, busy_ms

    def _keep(self, batch: _Batch, times: BatchTimes) -> None:
        self._between_ms = times.between_ns / 1e6 / len(batch)
        last = None
        for (round_, trial), outcome in zip(batch, times.trials, strict=True):
            if round_ is not last and times.reference_ns is not None:
                round_.references_ns.append(times.reference_ns)
            last = round_
            if isinstance(outcome, LostReason):
                self._lost[outcome] += 1
            else:
                round_.samples.append((trial, outcome))
                self._latest_ms[trial] = outcome / 1e6

    def _means(self, trials: Sequence[Trial], rounds: list[_Round]) -> Means:
        step_ns = self._timer.clock_step_ns or STOCK_CHROME_STEP_NS
        known = [round_ for round_ in rounds if round_.references_ns]
        flags = steady_rounds([median(round_.references_ns) for round_ in known], step_ns)
        steady = list(itertools.compress(known, flags))
        samples: dict[Trial, list[tuple[int, int]]] = {trial: [] for trial in trials}
        # With no prevailing speed, every round counts, and the intervals show the spread.
        counted = steady if len(steady) >= max(MIN_ROUNDS, len(known) / 3) else rounds
        for number, round_ in enumerate(counted):
            for trial, cost in round_.samples:
                samples[trial].append((number, cost))
        means = Means()
        means.samples = samples
        for trial, own in samples.items():
            means[trial] = mean_of([cost for _, cost in own], step_ns, trial.repeats)
        return means

    def _account(self, rounds: list[_Round], means: Means, *, converged: bool) -> None:
        used = sum(mean.samples for mean in means.values() if mean)
        self._used += used
        self._set_aside += sum(len(round_.samples) for round_ in rounds) - used
        self._converged = self._converged and converged
        if references := [ns for round_ in rounds for ns in round_.references_ns]:
            self._speeds_ns.append(median(references))
