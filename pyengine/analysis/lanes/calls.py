"""A page's WebGPU calls in one frame or run: counted by call site, and timed by the sampler."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.analysis.lanes.account import Account
from pyengine.analysis.lanes.amounts import Amount, added
from pyengine.analysis.lanes.functions import MethodCost
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import RawFrame
from pyengine.capture.tracks import CallLog, CallSite, tracks_of
from pyengine.grouping import grouped

#: Sums of a frame's times differ from the clock's readings by far less.
_ROUNDING_MS = 0.001


@dataclass(frozen=True, slots=True)
class CountedCalls:
    """The calls of one site in a frame or run."""

    site: CallSite
    count: float
    size_bytes: float
    #: While they were being counted, which slows them. It serves only to compare sites.
    counted_ms: float


@dataclass(frozen=True, slots=True)
class CallCost:
    """The calls of one method from one line, in a frame or run. None is unknown."""

    name: str
    source: CodeLocation | None
    count: float | None
    size_bytes: float | None
    time: Amount | None


def whole_units(recorder: Recorder, since_ms: float) -> list[tuple[float, float]]:
    """Returns when the submits fall of each frame or usual run that is wholly after a moment.

    Times count from the main stream's origin.
    """
    runs = summarize_runs(recorder)
    if runs is None:
        raws = [frame.raw for frame in recorder.main.frames] if recorder.main else []
        return [
            (raw.cpu_start_ms - _ROUNDING_MS, then.cpu_start_ms - _ROUNDING_MS)
            for raw, then in itertools.pairwise(raws)
            if raw.cpu_start_ms > since_ms and then.number == raw.number + 1
        ]
    if runs.count == 1 and runs.streams[0].frames[0].raw.number:
        return []  # The recording may have begun in the middle of it.
    origin_ms = runs.main.runs[-1].submits[0].stream.info.cpu_origin_ms
    streams = (each for each in runs.streams if each.info.cpu_origin_ms == origin_ms)
    ends_ms = np.sort([end_of(frame.raw) for stream in streams for frame in stream.frames])
    found = []
    for frames in (run.frames for run in runs.main.runs):
        # A run's calls begin after the submit before it. The only run has the page's setting up.
        before = int(np.searchsorted(ends_ms, end_of(frames[0])))
        start_ms = ends_ms[before - 1] if before else frames[0].cpu_start_ms - _ROUNDING_MS
        if start_ms > since_ms and (before or runs.count == 1):
            found.append((float(start_ms), end_of(frames[-1])))
    return found


def end_of(raw: RawFrame) -> float:
    """Returns a moment just after the frame's last submit."""
    return raw.cpu_start_ms + (raw.cpu_encode_ms or 0) + _ROUNDING_MS


def counted_calls(recorder: Recorder) -> list[CountedCalls] | None:
    """Returns the mean counts of a recording that has a `CallLog`. None if it has no whole unit."""
    origin_ms = recorder.main.info.cpu_origin_ms if recorder.main else None
    every = tracks_of(recorder.lanes.other_tracks, CallLog)
    logs = (log for log in every if log.origin_ms == origin_ms)
    log = next(logs, None)
    if log is None or not log.submits:
        return None
    times_ms = np.array([at_ms for at_ms, _ in log.submits])
    # The first frames that count may lack calls that the page makes after a submit.
    units = whole_units(recorder, max(log.start_ms, times_ms[0] - _ROUNDING_MS))
    units = units or whole_units(recorder, log.start_ms)
    # A frame that ended after the counting did is short of calls.
    ends = [np.searchsorted(times_ms, unit, side="right") for unit in units]
    spans = [(first, stop) for first, stop in ends if first < stop]
    spans = spans[:-1] if spans[1:] and spans[-1][1] == len(times_ms) else spans
    sums: dict[CallSite, Floats] = defaultdict(lambda: np.zeros(3))
    for first, stop in spans:
        for _, rows in log.submits[first:stop]:
            for site, *amounts in rows:
                sums[log.sites[site]] += amounts
    return [CountedCalls(site, *(row / len(spans)).tolist()) for site, row in sums.items()] or None


def call_costs(account: Account, counted: Sequence[CountedCalls] | None) -> list[CallCost]:
    """Returns the calls, costliest first.

    The sampler knows the function that a call comes from, and not the line. So a function's time
    in a method is divided among its lines as their times were while they were counted.
    """
    by_method = grouped(account.methods, lambda method: method.name)
    groups = grouped(counted or (), lambda c: (c.site.name, _holder(c.site, by_method)))
    costs = []
    for name, methods in by_method.items():
        # A stack has the line that awaited a library's call, and a sample has not.
        others = [method for method in methods if (name, method) not in groups]
        if others and (name, None) in groups:
            together = MethodCost(name, None, added([each.time for each in others]))
            groups[name, together] = groups.pop((name, None))
        else:
            costs += [CallCost(name, each.owner, None, None, each.time) for each in others]
    unseen = Amount(0.0, (0.0, account.unseen_ms) if account.unseen_ms else None)
    for (name, holder), group in groups.items():
        is_timed = any(calls.counted_ms for calls in group)
        weights = np.array([calls.counted_ms if is_timed else calls.count for calls in group])
        for calls, share in zip(group, (weights / weights.sum()).tolist(), strict=True):
            time = holder.time.scaled(share) if holder and share else unseen
            known = time if account.submitting else None
            costs.append(CallCost(name, calls.site.source, calls.count, calls.size_bytes, known))
    return sorted(costs, key=lambda each: (-(each.time or unseen).mean_ms, -(each.count or 0)))


def _holder(site: CallSite, by_method: Mapping[str, list[MethodCost]]) -> MethodCost | None:
    """Returns the method's cost below the function that holds the site's line."""
    source, methods = site.source, by_method[site.name]
    above = [
        (method.owner.line, at)
        for at, method in enumerate(methods)
        if source and method.owner and method.owner.line <= source.line
        if (method.owner.file, method.owner.function) == (source.file, source.function)
    ]
    return methods[max(above)[1]] if above else None
