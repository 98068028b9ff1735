"""Checks and times the candidates, and then the winner again."""

import asyncio
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pyengine.capture.estimate import Estimate
from pyengine.capture.usage import quoted_resource
from pyengine.measurements.edit.copies import across_copies, added_time, compile_copies
from pyengine.measurements.edit.hangs import HangWatch
from pyengine.measurements.edit.plan import verdict
from pyengine.measurements.lines.shaders import Use
from pyengine.measurements.tune.candidates import by_key
from pyengine.measurements.tune.dispatch import Dispatch, Times
from pyengine.measurements.tune.saved import Candidate, described
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.means import Mean, combine
from pyengine.replay.proof.verify import extent, resource_name
from pyengine.replay.rewrites.outputs import Comparison
from pyengine.replay.rewrites.workgroups import Kernel
from pyengine.replay.sampler import MIN_ROUNDS
from pyengine.replay.session import is_narrow
from pyengine.replay.timer import now_ms
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Variant, VariantError

# They compile side by side. So many are tried even when time is up.
_AT_ONCE = 6
_MOST_TIMED = 200
# Of the search's time. The rest is for timing the candidates.
_CHECKING_SHARE = 0.7
_MARGIN = 0.005


@dataclass(eq=False)
class Entrant:
    """A candidate, with its pipeline once that is built."""

    candidate: Candidate
    variant: Variant | None = None

    def fail(self, error: str, *, same_output: bool | None = None) -> None:
        """Puts it out of the race."""
        self.candidate = replace(self.candidate, error=error, same_output=same_output)


def difference(frame: FrozenFrame, found: Comparison) -> str:
    """Returns, in words, how the output that differs most does."""
    handle, count = max(found.counts.items(), key=lambda each: (each[1].largest, each[1].differing))
    resource = frame.recorded.resources[handle]
    total, unit = extent(resource)
    by = f"by up to {count.largest:.3g}" if math.isfinite(count.largest) else "with NaN or infinity"
    return (
        f"{count.differing:,} of {total:,} {unit} of "
        f"{quoted_resource(resource_name(resource)[:60])} differ, {by}."
    )


async def search(
    dispatch: Dispatch,
    candidates: Sequence[Candidate],
    tolerance: float,
    weight: float,
    watch: HangWatch,
) -> tuple[list[Entrant], Estimate | None]:
    """Returns as many as there is time for, fastest first, and the page's own kernel's time."""
    session, kernel = dispatch.session, dispatch.kernel
    # Compiled again, so that it is bound in the same way as the others.
    own = await dispatch.trial(await kernel.resized(kernel.size), kernel.size)
    round_ms = (await session.try_out([own])).wall_ms
    end_ms = now_ms() + 1000 * _CHECKING_SHARE * session.seconds_for(weight)
    entrants, trials = list[Entrant](), dict[Entrant, Trial]()
    for start in range(0, min(len(candidates), _MOST_TIMED), _AT_ONCE):
        if entrants and now_ms() + (MIN_ROUNDS + 1) * round_ms > end_ms:
            break
        batch = [Entrant(each) for each in candidates[start : start + _AT_ONCE]]
        entrants += batch
        await asyncio.gather(*(_build(kernel, each) for each in batch))
        for each in batch:
            watch.name = f"The kernel with {described(each.candidate)}"
            session.announce("checking the output")
            start_ms = now_ms()
            if trial := await _checked(dispatch, each, tolerance):
                trials[each] = trial
                round_ms += now_ms() - start_ms
    watch.name = "A version of the kernel"

    def precise(times: Times) -> bool:
        known = list(filter(None, map(times.whole, [own, *trials.values()])))
        lead = min(known, key=lambda time: time.mean_ms, default=None)
        return not lead or all(
            time.ci95_ms[0] > lead.ci95_ms[1] or is_narrow(time, _MARGIN * lead.mean_ms)
            for time in known
        )

    times = await dispatch.measure(
        "timing the candidates", weight, [own, *trials.values()], precise
    )
    original = times.whole(own)
    for each, trial in trials.items():
        added = added_time(times.means, times.run_as[own], times.run_as[trial], session.step_ns)
        each.candidate = _with_change(each.candidate, added, original)
    return sorted(entrants, key=lambda each: rank(each.candidate)), original


def rank(candidate: Candidate) -> tuple[bool, bool, float]:
    """Sorts the fastest first, then those whose output differs, and then the invalid."""
    change = math.inf if candidate.change_pct is None else candidate.change_pct
    return bool(candidate.error), candidate.same_output is None, change


async def confirm(dispatch: Dispatch, winner: Entrant, weight: float) -> Candidate | None:
    """Returns the winner as fresh rounds and compiles time it, or None unless it is faster."""
    session, kernel, sides = dispatch.session, dispatch.kernel, []
    assert winner.variant
    sizes = {kernel.original: kernel.size, winner.variant.original: winner.candidate.workgroup_size}
    for original, size in sizes.items():
        use = Use(original, "compute", "")
        copies = await compile_copies(session.frame, [use], use.code)
        sides.append([await dispatch.trial(variant, size) for (variant,) in copies])
    pairs = list(zip(*sides, strict=True))
    pair_s = 2 * (await session.try_out(pairs[0])).wall_ms / 1000
    pairs = pairs[: max(2, int(session.seconds_for(weight) / (MIN_ROUNDS + 1) / pair_s))]
    before, after = zip(*pairs, strict=True)

    def added(times: Times) -> Mean | None:
        run_as, step_ns = times.run_as, session.step_ns
        each = [added_time(times.means, run_as[a], run_as[b], step_ns) for a, b in pairs]
        return across_copies(each, *([times[trial] for trial in side] for side in (before, after)))

    def precise(times: Times) -> bool:
        own = times.whole(*before)
        return not own or is_narrow(combine([(1, added(times))]), _MARGIN * own.mean_ms)

    trials = list(itertools.chain(*pairs))
    times = await dispatch.measure("timing the winner again", weight, trials, precise)
    mean = added(times)
    best = _with_change(winner.candidate, mean, times.whole(*before))
    return best if mean and verdict(best.ci95_pct, mean.samples) == "faster" else None


async def _build(kernel: Kernel, entrant: Entrant) -> None:
    candidate = entrant.candidate
    try:
        if not candidate.error:
            constants = by_key(kernel, candidate.constants)
            entrant.variant = await kernel.resized(candidate.workgroup_size, constants)
    except VariantError as error:
        entrant.fail(error.reason)


async def _checked(dispatch: Dispatch, entrant: Entrant, tolerance: float) -> Trial | None:
    """Returns its trial, if it is valid and writes the same."""
    if not entrant.variant:
        return None
    try:
        trial = await dispatch.trial(entrant.variant, entrant.candidate.workgroup_size)
    except VariantError as error:
        entrant.fail(error.reason)
        return None
    found = await dispatch.compare(trial)
    if not found.is_within(tolerance):
        entrant.fail(difference(dispatch.session.frame, found), same_output=False)
        return None
    entrant.candidate = replace(entrant.candidate, same_output=True)
    return trial


def _with_change(candidate: Candidate, added: Mean | None, own: Estimate | None) -> Candidate:
    change = combine([(1, added)])
    if not (change and own and own.above_noise):
        return replace(candidate, change_pct=None, ci95_pct=None)
    low, middle, high = (
        100 * ms / own.mean_ms for ms in (change.ci95_ms[0], change.mean_ms, change.ci95_ms[1])
    )
    return replace(candidate, change_pct=middle, ci95_pct=(max(-100, low), high))
