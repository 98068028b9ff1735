"""Adds up several loads of a page to one kind of visit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from pyengine.analysis.lanes.functions import FunctionCost
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.startup.ending import steady_from
from pyengine.analysis.startup.load import Load, across_loads, by_cause, waits_of
from pyengine.analysis.startup.path import Step, deciding_path
from pyengine.analysis.startup.phases import Cause, Phase
from pyengine.analysis.startup.pipelines import Pipeline
from pyengine.capture.loading import WaitKind
from pyengine.capture.stack import LocatedFrame
from pyengine.measurements.startup.saved import Measure, Part, Visit

Loaded = tuple[Recorder, Load]
_MOST_CAUSES, _MOST_FUNCTIONS, _MOST_MEASURES = 100, 200, 100
#: Stretches closer than this share of the whole are drawn as one.
_FINEST_SHARE = 0.002


def median_load(loads: Sequence[Loaded]) -> Loaded:
    """Returns the load in the middle by time, or the faster of the two that are."""
    return sorted(loads, key=lambda pair: pair[1].ending.ms)[(len(loads) - 1) // 2]


def visit_of(loads: Sequence[Loaded]) -> Visit:
    """Returns the means of the loads, with the waterfall and the pipelines of the median one."""
    recorder, load = median_load(loads)
    ending, paths = load.ending, [each.steps for _, each in loads]
    phases = _parts(paths, load, lambda cause: Cause(cause.phase))
    causes = [part for part in _parts(paths, load, lambda cause: cause) if part.cause.name]
    steady_ms = steady_from(recorder, ending)
    settled = ending._replace(ended_ms=steady_ms or ending.ended_ms)
    later: Counter[Phase] = Counter()
    for step in deciding_path(recorder, load.pipelines, settled, ending.ended_ms):
        later[step.cause.phase] += step.ms  # type: ignore[assignment]
    times_ms = [each.ending.ms for _, each in loads]
    return Visit(
        loads_ms=times_ms,
        time=across_loads(times_ms),
        phases=sorted(phases, key=_order),
        causes=causes[:_MOST_CAUSES],
        functions=_functions(loads),
        pipelines=[_from_navigation(each, ending.began_ms) for each in load.pipelines],
        measures=_measures(recorder, load),
        median_ms=ending.ms,
        steady_ms=steady_ms and settled.ms,
        until_steady_ms=[*later.most_common()],
    )


def _parts(paths: list[list[Step]], median: Load, key: Callable[[Cause], Cause]) -> list[Part]:
    """Returns the most time first."""
    sums = [by_cause(replace(step, cause=key(step.cause)) for step in path) for path in paths]
    stretches: defaultdict[Cause, list[tuple[float, float]]] = defaultdict(list)
    for step in median.steps:
        own, start_ms = stretches[key(step.cause)], step.start_ms
        if own and start_ms - own[-1][1] < _FINEST_SHARE * median.ending.ms:
            start_ms = own.pop()[0]
        own.append((round(start_ms, 2), round(step.start_ms + step.ms, 2)))
    parts = [
        Part(cause, across_loads([each.get(cause, 0) for each in sums]), stretches[cause])
        for cause in dict.fromkeys(cause for each in sums for cause in each)
    ]
    return sorted(parts, key=lambda part: -part.time.mean_ms)


def _order(part: Part) -> tuple[bool, float]:
    starts, ends = np.array(part.stretches_ms or [(0, 0)], np.float64).T
    middle_ms = float(np.average((starts + ends) / 2, weights=ends - starts + 1e-9))
    return part.cause.phase in (Phase.PROBE, Phase.OTHER), middle_ms


def _functions(loads: Sequence[Loaded]) -> list[FunctionCost]:
    """Returns the functions' costs up to the first frame.

    All threads count, on the deciding path or beside it.
    """
    sums: dict[tuple[LocatedFrame, str, bool], np.ndarray] = defaultdict(
        lambda: np.zeros((3, len(loads)))
    )
    for turn, (recorder, load) in enumerate(loads):
        ending = load.ending
        for thread in recorder.lanes.threads:
            submits = ending.origin_ms in thread.thread.origins_ms
            for function, *ms in thread.between(
                ending.began_ms, ending.ended_ms, evened=False
            ).functions():
                sums[function, thread.thread.kind, submits][:, turn] += ms
    costs = []
    for key in sorted(sums, key=lambda key: -sums[key][:2].sum(axis=1).max())[:_MOST_FUNCTIONS]:
        (function, kind, submits), (own, charged, total) = key, map(across_loads, sums[key])
        times = own, charged if function.own else own, total
        costs.append(FunctionCost(function.location, function.own, kind, submits, *times))
    return sorted(costs, key=lambda cost: -cost.self_time.mean_ms)


def _from_navigation(pipeline: Pipeline, began_ms: float) -> Pipeline:
    return replace(
        pipeline,
        called_ms=pipeline.called_ms - began_ms,
        ready_ms=pipeline.ready_ms and pipeline.ready_ms - began_ms,
        used_ms=pipeline.used_ms and pipeline.used_ms - began_ms,
    )


def _measures(recorder: Recorder, load: Load) -> list[Measure]:
    by_name: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for origin_ms, wait in waits_of(recorder, WaitKind.MEASURE):
        start_ms = origin_ms + wait.start_ms - load.ending.began_ms
        if start_ms < load.ending.ms:
            by_name[wait.name].append((start_ms, wait.end_ms - wait.start_ms))
    return sorted(_summed(by_name.items()), key=lambda each: -each.ms)[:_MOST_MEASURES]


def _summed(entries: Iterable[tuple[str, list[tuple[float, float]]]]) -> Iterable[Measure]:
    for name, own in entries:
        yield Measure(name, min(own)[0], sum(ms for _, ms in own), len(own))
