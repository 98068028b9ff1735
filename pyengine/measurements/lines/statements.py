"""Times a stage's statements: in groups first, and one by one where the time turns out to be.

The search goes down from the entry point, so a search cut short has the caller's line, and not
just some line of a library's function.

Each variant has to be compiled, so a long shader cannot have one for every statement.
"""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

from pyengine.capture.estimate import Estimate, Method, is_impossible
from pyengine.measurements.lines.saved import NOT_REACHED, Stage
from pyengine.replay.executor import ReplayError
from pyengine.replay.means import combine
from pyengine.replay.sampler import MIN_ROUNDS, Means
from pyengine.replay.search import split_ranges
from pyengine.replay.session import ReplaySession, is_narrow
from pyengine.replay.timer import now_ms
from pyengine.replay.trial import NO_PIXELS, Trial
from pyengine.replay.variant import Bindings, Original, VariantError
from pyengine.shader.editing.edits import Edit, Editor
from pyengine.shader.tree import Statement, Symbol

#: Statements that are edited in one variant, all by one method.
Group = tuple[Statement, ...]

_WAVE = 16
#: With time short, only the costliest groups are followed down to their statements.
_LATE_WAVE = 6
#: After this many times the time, only so many waves begin, and only to reach a first answer.
_LATEST, _MOST_OVERDUE_WAVES = 2, 4
#: With time up, a look at groups only has to tell which one to follow.
_FEWEST_ROUNDS_OF_GROUPS = 2
_FEW_ENOUGH = 32
_FIRST_GROUPS = 8
_WAYS = 4
_SEARCH_SHARE = 0.6
_WAVE_SHARE = 0.08
# These are shares of the subject's time.
_NEGLIGIBLE = 0.01
_WORTH_BEING_LATE = 0.1
_ROUGH_MARGIN = 0.01
_FINE_MARGIN = 0.004
#: Of a group's own time.
_ROUGH_SLACK = 0.25


class Outcome(NamedTuple):
    """What was found for one statement. Its fields are as in `LineTime`."""

    time: Estimate | None = None
    method: Method | None = None
    note: str = ""
    invalid: bool = False
    group_ms: float | None = None


class Yardstick(NamedTuple):
    """The draws or the dispatch that the statements are of."""

    draws: Container[int]
    trial: Trial
    without: Trial
    #: What they took when they were first timed, or 0.
    total_ms: float


class StatementSearch:
    """Narrows down from groups of statements to the single ones that take the time."""

    def __init__(
        self,
        session: ReplaySession,
        editor: Editor,
        original: Original,
        stage: Stage,
        yardstick: Yardstick,
    ) -> None:
        self._session, self._editor, self._original = session, editor, original
        self._stage, self._yardstick, self._total_ms = stage, yardstick, yardstick.total_ms
        self._much_ms = _WORTH_BEING_LATE * yardstick.total_ms
        # An edit may move the vertices, which must not change how many pixels are drawn.
        trial = yardstick.trial
        self._trial = trial.scissored(NO_PIXELS) if stage is Stage.VERTEX else trial
        self._edits = {s: edit for s, edit in editor.edits.items() if isinstance(edit, Edit)}
        self._outcomes = {
            statement: Outcome(note=edit if isinstance(edit, str) else NOT_REACHED)
            for statement, edit in editor.edits.items()
        }
        #: What the smallest group that held each statement was seen to cost.
        self._seen_ms: dict[Statement, float] = {}
        self._trials: dict[Group, Trial] = {}
        self._bindings: Bindings | None = None
        self._depths: dict[Symbol, int] = {}
        for function in reversed(editor.effects.functions):
            callers = editor.effects.callers[function]
            self._depths[function] = min(map(self.depth_of, callers), default=-1) + 1

    def depth_of(self, statement: Statement) -> int:
        """Returns how many calls lie between the entry point and a statement, at the least."""
        return self._depths[self._editor.effects.function_of[statement]]

    async def run(self, weight: float) -> dict[Statement, Outcome]:
        """Returns each statement's outcome, within the time that `weight` stands for."""
        session, total_ms = self._session, self._total_ms
        try:
            await self._build(())
        except VariantError as error:
            raise ReplayError(f"GPU Lens could not prepare this shader: {error.reason}") from None
        waiting, group_s, overdue = self._first_groups(), 0.0, 0
        search_over, over = session.deadline(_SEARCH_SHARE * weight), session.deadline(weight)
        too_late = session.deadline(weight, _LATEST)
        while waiting:
            overdue += bool(group_s) and too_late()
            if overdue > (0 if self._has_answer() else _MOST_OVERDUE_WAVES):
                break
            expected = self._expectation()
            # The costly groups go by depth, and before all others.
            depths = {g: self.depth_of(g[0]) for g in waiting if expected(g) > self._much_ms}
            waiting.sort(key=lambda group: (depths.get(group, math.inf), -expected(group)))
            wave = waiting[: _WAVE if len(self._edits) > _FEW_ENOUGH else None]
            # Down to the statements of the costliest group, and once more for those.
            waves = math.log(len(wave[0]), _WAYS) + 2
            if group_s and (
                search_over() or waves * len(wave) * group_s > session.seconds_for(weight)
            ):
                highest = [g for g in waiting if depths.get(g) == depths.get(waiting[0])]
                costly = nearest_to_the_end({g: expected(g) for g in highest}, self._much_ms)
                wave = costly if costly or search_over() else wave[:_LATE_WAVE]
            if not wave:
                break
            waiting = [group for group in waiting if group not in wave]
            share, start_ms = _WAVE_SHARE * weight, now_ms()
            waiting += await self._look_at(wave, share)
            weight, group_s = weight - share, (now_ms() - start_ms) / 1000 / len(wave)
        times: dict[Group, Estimate] = {
            (s,): each.time for s, each in self._outcomes.items() if each.time
        }
        if again := worth_timing_again(times, total_ms, _LATE_WAVE if over() else _WAVE):
            await self._measure(again, weight, _FINE_MARGIN)
        return self._outcomes

    def _has_answer(self) -> bool:
        times = filter(None, (each.time for each in self._outcomes.values()))
        possible = (time for time in times if not is_impossible(time, self._total_ms))
        return any(time.above_noise and time.mean_ms > self._much_ms for time in possible)

    def _first_groups(self) -> list[Group]:
        if len(self._edits) <= _FEW_ENOUGH:
            return [(statement,) for statement in self._edits]
        families = defaultdict(list)
        for statement, edit in self._edits.items():
            # Repeats in a function and in its callers would multiply.
            repeated = edit.method is Method.REPEATED
            function = repeated and self._editor.effects.function_of[statement]
            families[self.depth_of(statement), function].append(statement)
        return [
            group
            for family in families.values()
            for group in _split(family, math.ceil(_FIRST_GROUPS * len(family) / len(self._edits)))
        ]

    def _expectation(self) -> Callable[[Group], float]:
        """The most that a group is likely to cost: no more than the calls that lead to it."""
        effects = self._editor.effects
        of_function: dict[Symbol, float] = {}

        def of_statement(statement: Statement) -> float:
            return self._seen_ms.get(statement, of_function[effects.function_of[statement]])

        for function in reversed(effects.functions):
            callers = effects.callers[function]
            calls_ms = sum(map(of_statement, callers)) if callers else math.inf
            of_function[function] = min(self._total_ms, calls_ms)
        return lambda group: max(map(of_statement, group))

    async def _look_at(self, wave: list[Group], weight: float) -> list[Group]:
        """Returns the smaller groups that are worth a look in their turn."""
        self._session.announce(f"compiling variants of the {self._stage} stage")
        further: list[Group] = []
        built = await asyncio.gather(*map(self._build, wave), return_exceptions=True)
        for group, error in zip(wave, built, strict=True):
            if error is None:
                continue
            if not isinstance(error, VariantError):
                raise error
            if group[1:]:
                further += _split(group, _WAYS)
            else:
                note = f"its variant is invalid: {error.reason}"
                self._outcomes[group[0]] = Outcome(note=note, invalid=True)
        valid = [group for group in wave if group in self._trials]
        times = await self._measure(valid, weight, _ROUGH_MARGIN, _ROUGH_SLACK) if valid else {}
        for group, time in times.items():
            if group[1:] and not is_negligible(time, self._total_ms):
                further += _split(group, len(group) if len(group) < 2 * _WAYS else _WAYS)
            elif group[1:]:
                note = f"under {_NEGLIGIBLE:.0%} as a group"
                self._outcomes.update(dict.fromkeys(group, Outcome(note=note)))
        return further

    async def _build(self, group: Group) -> None:
        pipelines = self._session.frame.pipelines
        code = self._editor.code(self._edits[statement] for statement in group)
        variant = await pipelines.vary(self._original, {self._stage: code}, None, self._bindings)
        self._bindings = variant.bindings
        self._trials[group] = await pipelines.swapped(self._trial, [variant], self._yardstick.draws)

    async def _measure(
        self, groups: Sequence[Group], weight: float, margin: float, slack: float = 0
    ) -> dict[Group, Estimate | None]:
        session, trials = self._session, [self._trials[group] for group in ((), *groups)]
        repeats = await session.repeats_for(trials, weight)
        unedited, *edited = (trial.repeated(repeats) for trial in trials)
        without = self._yardstick.without.repeated(repeats)
        whole = self._yardstick.trial.repeated(repeats) if self._stage is Stage.VERTEX else unedited

        def times(means: Means) -> dict[Group, Estimate | None]:
            found = {}
            for group, trial in zip(groups, edited, strict=True):
                removed = self._edits[group[0]].method is Method.REMOVED
                pair = (unedited, trial) if removed else (trial, unedited)
                found[group] = _at_first_speed(means, pair, (whole, without), self._total_ms)
            return found

        def precise(means: Means) -> bool:
            # A first look only has to tell which are costly.
            return all(
                is_narrow(time, max(margin * self._total_ms, slack * time.mean_ms))
                for time in filter(None, times(means).values())
            )

        # Every difference rests on the unedited one, so it gets more samples.
        every = [*[unedited] * (math.isqrt(len(edited)) - (whole is unedited)), whole, without]
        what = f"timing statements of the {self._stage} stage"
        rounds = _FEWEST_ROUNDS_OF_GROUPS if all(g[1:] for g in groups) else MIN_ROUNDS
        found = times(await session.measure(what, weight, [*every, *edited], precise, rounds))
        for group, time in found.items():
            self._seen_ms.update(dict.fromkeys(group, abs(time.mean_ms) if time else 0))
            if group[1:]:
                ms = time.mean_ms if time and time.above_noise else 0
                on_the_way = Outcome(note=NOT_REACHED, group_ms=ms if ms > self._much_ms else None)
                self._outcomes.update(dict.fromkeys(group, on_the_way))
            else:
                note = "" if time else "no valid timestamps"
                self._outcomes[group[0]] = Outcome(time, self._edits[group[0]].method, note)
        return found


def is_negligible(time: Estimate | None, total_ms: float) -> bool:
    """Returns whether a group costs next to nothing. A time far below 0 may hide a costly line."""
    if time is None or is_impossible(time, total_ms):
        return False
    return time.ci95_ms[1] <= _NEGLIGIBLE * total_ms


def worth_timing_again(times: Mapping[Group, Estimate], total_ms: float, most: int) -> list[Group]:
    """Returns the costliest. Those that stood out did so partly by luck, so they come first."""
    notable = [group for group, time in times.items() if time.ci95_ms[1] > _FINE_MARGIN * total_ms]
    notable.sort(key=lambda group: (not times[group].above_noise, -times[group].ci95_ms[1]))
    stood_out = sum(times[group].above_noise for group in notable)
    return notable[: max(most, min(stood_out, _WAVE))]


def nearest_to_the_end(expected_ms: Mapping[Group, float], least_ms: float) -> list[Group]:
    """Returns the smallest of the costliest groups, so that a late search reaches a statement."""
    least_ms = max(least_ms, max(expected_ms.values()) / 2)
    costly = sorted((group for group, ms in expected_ms.items() if ms > least_ms), key=len)
    return [group for group in costly[:_LATE_WAVE] if len(group) <= 2 * len(costly[0])]


def _at_first_speed(
    means: Means, pair: tuple[Trial, Trial], yardstick: tuple[Trial, Trial], total_ms: float
) -> Estimate | None:
    """Returns a statement's time at the speed that the GPU had at first.

    A GPU changes speed from one wave to the next, but a statement's share stays the same.
    """
    timed = [trial for trial in yardstick if means[trial]]
    time, total = means.of(*pair), means.of(*timed) if timed else None
    if not (time and total and total_ms > 0 and total.margin_ms < total.mean_ms / 2):
        return time
    share, weights = time.mean_ms / total.mean_ms, defaultdict[Trial, float](float)
    for trial, weight in zip((*pair, *timed), (1, -1, -share, share), strict=False):
        weights[trial] += weight
    rest = combine((weight, means[trial]) for trial, weight in weights.items())
    assert rest
    mean_ms, margin_ms = share * total_ms, rest.margin_ms / total.mean_ms * total_ms
    low, middle, high = (round(mean_ms + side * margin_ms, 7) for side in (-1, 0, 1))
    return Estimate(middle, (low, high), time.samples)


def _split(statements: Sequence[Statement], ways: int) -> list[Group]:
    ranges = split_ranges([range(len(statements))], ways)
    return [tuple(statements[indices.start : indices.stop]) for indices in ranges]
