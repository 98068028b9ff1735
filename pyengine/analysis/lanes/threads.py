"""One thread's samples, as time by activity and by node of its call tree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyengine.analysis.lanes.span_table import SpanTable
from pyengine.analysis.lanes.spans import SpanTimes
from pyengine.analysis.lanes.stacks import Activity, Stacks
from pyengine.capture.stack import LocatedFrame
from pyengine.capture.tracks import Samples, SpanKind

_Floats = NDArray[np.float64]
#: A gap of more than so many usual ones means that the system ran something else meanwhile.
_LONGEST_GAP = 2


class FunctionTime(NamedTuple):
    """One function's time."""

    function: LocatedFrame
    #: In its own lines and in the built-in functions that it calls, but not in WebGPU's methods.
    self_ms: float
    #: For the user's own: with the self time of the libraries' functions that it calls.
    charged_ms: float
    #: With all that it calls.
    total_ms: float


class ThreadTime(NamedTuple):
    """How a thread spent some time."""

    stacks: Stacks
    #: Nodes x activities.
    ms: _Floats

    def of(self, *activities: Activity) -> float:
        """Returns the time of these activities."""
        return float(self.ms[:, activities].sum())

    @property
    def script_ms(self) -> float:
        """The script lane: functions, WebGPU calls and garbage collection."""
        return self.of(Activity.FUNCTIONS, Activity.CALLS, Activity.GC)

    def columns(self) -> _Floats:
        """Returns functions x the three times of `FunctionTime`."""
        stacks, own = self.stacks, self.ms[:, Activity.FUNCTIONS]
        worked = self.ms[:, : Activity.STALL].sum(axis=1)
        by_caller, by_owner = (stacks.by_function(own, by) for by in (stacks.caller, stacks.owner))
        return np.column_stack([by_caller, by_owner, stacks.totals(worked)])

    def functions(self) -> list[FunctionTime]:
        """Returns the page's functions that had any time, the most self time first."""
        rows = self.columns().tolist()
        called = np.unique(self.stacks.caller[self.stacks.caller >= 0]).tolist()
        found = (FunctionTime(self.stacks.functions[at], *rows[at]) for at in called)
        return sorted((each for each in found if each.total_ms), key=lambda each: -each.self_ms)


class SampledThread:
    """The samples of one thread. Each stands for the time since the one before."""

    def __init__(self, samples: Samples, traces: Sequence[SpanTable] = ()) -> None:
        """`traces` tell layout and stalls from the code that they happen in."""
        self.thread = samples.thread
        self.stacks = Stacks(samples.tree)
        gaps_ms = np.array(samples.gaps_us, np.float64) / 1000
        #: The time before the first sample, and then that of each, from 1970.
        self.edges_ms: _Floats = samples.start_ms + np.append(0, np.cumsum(gaps_ms))
        #: Of each sample.
        self.nodes = np.array(samples.nodes, np.intp)
        self.activities = self.stacks.activity[self.nodes]
        traces = [each for each in traces if each.reaches(self.edges_ms[0], self.edges_ms[-1])]
        for kind, activity in (SpanKind.LAYOUT, Activity.LAYOUT), (SpanKind.STALL, Activity.STALL):
            inside = SpanTimes(traces, kind, self.thread.id).holds(self.edges_ms[1:])
            self.activities[inside] = activity
        #: The usual time between samples.
        self.interval_ms = float(np.median(gaps_ms)) if gaps_ms.size else 0.0

    def covers(self, start_ms: ArrayLike, end_ms: ArrayLike) -> NDArray[np.bool_]:
        """Returns whether the thread was being sampled all the way between the moments."""
        began = np.greater_equal(start_ms, self.edges_ms[0])
        return np.asarray(began & np.less_equal(end_ms, self.edges_ms[-1]))

    def between(self, start_ms: ArrayLike, end_ms: ArrayLike, *, evened: bool = True) -> ThreadTime:
        """Returns the time between two moments, or in all of several windows that are in order.

        `evened` shares out the long gaps between samples, which suits work that repeats.
        """
        spent = self.overlaps_ms(start_ms, end_ms)
        busy = self.activities != Activity.IDLE
        # A long gap says that the thread was busy, but no more of where than a short one does.
        short = np.minimum(spent[busy], _LONGEST_GAP * self.interval_ms)
        if evened and short.any():
            spent[busy] = short * (spent[busy].sum() / short.sum())
        shape = len(self.stacks.function), len(Activity)
        cells = self.nodes * len(Activity) + self.activities
        sums = np.bincount(cells, spent, shape[0] * shape[1]).astype(np.float64)
        return ThreadTime(self.stacks, sums.reshape(shape))

    def overlaps_ms(self, start_ms: ArrayLike, end_ms: ArrayLike) -> _Floats:
        """Returns how much of each sample's time lies in the windows."""
        starts, ends = np.atleast_1d(start_ms).astype(float), np.atleast_1d(end_ms).astype(float)
        after = np.cumsum(ends - starts)
        moments = np.column_stack([starts, ends]).ravel()
        sums = np.column_stack([after - (ends - starts), after]).ravel()
        return np.asarray(np.maximum(0, np.diff(np.interp(self.edges_ms, moments, sums))))
