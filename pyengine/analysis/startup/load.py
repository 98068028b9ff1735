"""Explains one load of a page, from its tracks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pyengine.analysis.lanes.amounts import Amount, Batches
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.startup.ending import Ending, first_result
from pyengine.analysis.startup.path import Step, deciding_path
from pyengine.analysis.startup.phases import Cause
from pyengine.analysis.startup.pipelines import Pipeline, pipelines_of
from pyengine.capture.loading import Wait


@dataclass(frozen=True, slots=True)
class Load:
    """The path from the navigation to the first frame or result, and all the page's pipelines."""

    ending: Ending
    steps: list[Step]
    pipelines: list[Pipeline]


def load_of(recorder: Recorder) -> Load | None:
    """Returns None unless the page was sampled and logged from its first line to such an end."""
    ending = first_result(recorder)
    if ending is None:
        return None
    logs = recorder.lanes.logs
    asked_ms = min(
        (log.origin_ms + w.end_ms for log in logs for w in log.waits if w.name), default=0
    )
    # A sampler that began after the first thing that the page awaited has missed the start.
    if not any(thread.edges_ms[0] <= asked_ms for thread in recorder.lanes.threads):
        return None
    pipelines = pipelines_of(recorder.lanes)
    return Load(ending, deciding_path(recorder, pipelines, ending, ending.began_ms), pipelines)


def across_loads(times_ms: Sequence[float]) -> Amount:
    """Returns the mean of one time in each load."""
    batches, times = Batches(len(times_ms), 0), np.array(times_ms, np.float64)
    return batches.amount(np.array([times[rows].sum() for rows in batches.rows]))


def by_cause(steps: Iterable[Step]) -> dict[Cause, float]:
    """Returns the milliseconds of each cause, the most first."""
    sums: defaultdict[Cause, float] = defaultdict(float)
    for step in steps:
        sums[step.cause] += step.ms
    return dict(sorted(sums.items(), key=lambda pair: -pair[1]))


def waits_of(recorder: Recorder, kind: str) -> list[tuple[float, Wait]]:
    """Returns the waits of one kind, each with the moment from which its times count."""
    logs = recorder.lanes.logs
    return [(log.origin_ms, wait) for log in logs for wait in log.waits if wait.kind == kind]
