"""Chooses the fixes that are worth trying on a frame's calls, and prices them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pyengine.capture.estimate import Estimate
from pyengine.measurements.why.calls import encoding, transfers
from pyengine.measurements.why.calls.change import heaviest, is_shared, summed, tally, usual_name
from pyengine.measurements.why.calls.encoding import EncodedPass
from pyengine.measurements.why.calls.saved import CallPrices, PricedFix, Subject
from pyengine.measurements.why.calls.timing import CallTimer
from pyengine.replay.call_log import CallLog, LoggedCall
from pyengine.replay.executor import Executor, ReplayError
from pyengine.replay.frame import COMPUTE, RENDER
from pyengine.replay.naming.owners import located
from pyengine.replay.session import ReplaySession

_SECONDS = 2.5
# A saving matters if it is this much, and these shares of the calls' time and of the GPU's.
_LEAST_MS = 2.0
_LEAST_OF_CALLS = 0.1
_LEAST_OF_GPU = 0.05
# A larger fault in the calls hides no saving of this much.
_MOST_HIDDEN_MS = 4.0


class Priced(NamedTuple):
    """The prices, and the experiments that could not be made or told from noise."""

    prices: CallPrices | None
    untold: list[str]


async def price_calls(session: ReplaySession, gpu_ms: float, seconds: float | None) -> Priced:
    """Returns what fixes to the frozen frame's calls save. A scene's calls are not logged."""
    frame, log = session.frame, session.frame.recorded.calls
    if log is None:
        return Priced(None, [])
    if not log.complete:
        return Priced(None, ["fixes to the calls: The frame makes or uploads too much to keep."])
    prices = CallPrices(waits=await _waits(frame.executor, log))
    least_ms = max(_LEAST_MS, _LEAST_OF_GPU * gpu_ms)
    passes = {
        frame.place(index): EncodedPass(frame, index, log.bundled[frame.place(index)])
        for index, step in enumerate(frame.steps)
        if step.on in (RENDER, COMPUTE)
    }
    new_groups = sum(call.method == "createBindGroup" for call in log.calls)
    possible = [*transfers.changes(log), *encoding.changes(passes, new_groups=new_groups)]
    changes = [each for each in possible if each.may_save(least_ms)]
    if not changes:
        return Priced(prices, [])
    session.announce("pricing fixes to the calls")
    try:
        timer = CallTimer(frame, log, {place: each.calls for place, each in passes.items()})
        if (rough_ms := await timer.try_out(least_ms)) < least_ms:
            return Priced(prices, [])
        least_ms = max(least_ms, min(_LEAST_OF_CALLS * rough_ms, _MOST_HIDDEN_MS))
        savings = await timer.savings(changes, least_ms, min(_SECONDS, seconds or _SECONDS))
    except ReplayError as error:
        return Priced(prices, [f"fixes to the calls: {error}"])
    untold = [f"calls ({change.fix}): {reason}" for change, reason in timer.refused.items()]
    fixes = []
    for change, (time, in_script) in savings.items():
        if _is_notable(time, least_ms):
            calls = [log.calls[at] for at in change.dropped]
            subject = await _with_source(frame.executor, log, change.subject, change.causes, calls)
            fixes.append(PricedFix(change.fix, subject, time, in_script))
        elif time.mean_ms >= least_ms:
            untold.append(f"calls ({change.fix}): The saving is within noise.")
    fixes.sort(key=lambda each: -each.saving.mean_ms)
    return Priced(replace(prices, frame_ms=timer.frame_ms, fixes=tuple(fixes)), untold)


def _is_notable(saving: Estimate, least_ms: float) -> bool:
    return saving.mean_ms >= least_ms and saving.above_noise


async def _waits(executor: Executor, log: CallLog) -> Subject | None:
    if not log.waits:
        return None
    name = heaviest([(wait.label, wait.ms) for wait in log.waits])
    subject = Subject(tally([wait.method for wait in log.waits]), name=name or None)
    return await _with_source(executor, log, subject, summed([(w.cause, w.ms) for w in log.waits]))


async def _with_source(
    executor: Executor,
    log: CallLog,
    subject: Subject,
    weights: Mapping[int, float],
    calls: Sequence[LoggedCall] = (),
) -> Subject:
    """Returns the subject with the object and the user's line that account for most of it."""
    sampled = {at: weight for at, weight in weights.items() if at >= 0}
    if not sampled:
        return subject
    owners = located(log.owners, await executor.sources_of(log.stacks))
    found = [(owners[log.causes[at]], weight) for at, weight in sampled.items()]
    name = usual_name([(owner.description, weight) for owner, weight in found])
    source = heaviest([(owner.source, weight) for owner, weight in found if owner.source])
    counts = [
        (owners[log.causes[c.cause]].description, c.stands_for) for c in calls if c.cause >= 0
    ]
    shared = bool(name and is_shared(name, counts))
    return replace(subject, name=name or subject.name, source=source, shared=shared)
