"""The account of one frame or run: its lanes, the one that limits it, and the functions in it."""

import weakref
from dataclasses import dataclass, field, replace

import numpy as np

from pyengine.analysis.bottleneck import (
    Bound,
    bottleneck,
    keeps_display_rate,
    run_bottleneck,
    without_probe_ms,
)
from pyengine.analysis.lanes.amounts import Amount
from pyengine.analysis.lanes.functions import (
    Flame,
    FunctionCost,
    MethodCost,
    ThreadCosts,
    function_costs,
)
from pyengine.analysis.lanes.stacks import Activity
from pyengine.analysis.lanes.timeline import Lanes
from pyengine.analysis.lanes.units import Units, steady_units
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.stats import CPU_STEP_NS, Stats, describe

_SCRIPT = Activity.FUNCTIONS, Activity.CALLS, Activity.GC
_NOT_WORKING = Activity.IDLE, Activity.OTHER, Activity.STALL


@dataclass(frozen=True, slots=True)
class ThreadParts:
    """What one thread does in a frame or run, by `Activity`."""

    kind: str
    #: Whether it submits the frames. Any other works beside it.
    submits: bool
    script: Amount
    functions: Amount
    calls: Amount
    gc: Amount
    #: None if the browser was not traced. The time is then within the others.
    layout: Amount | None
    stall: Amount | None
    probe: Amount


@dataclass(frozen=True, slots=True)
class Account:
    """The lanes of one frame or run. None is unknown."""

    #: "frame" or "run".
    unit: str
    #: How many of those it rests on.
    count: int
    bound: Bound
    #: From a frame's start to the next one's, or a run's length.
    period: Amount | None
    #: Of the thread that submits. Without samples, it is the source's own CPU time.
    script: Amount | None
    browser: Amount | None
    gpu: Amount | None
    #: The page awaits a result, and no lane works.
    wait: Amount | None
    #: All the time in which it awaits one.
    awaited: Amount | None = None
    #: The one that submits first. Empty, like the rest, if no thread was sampled.
    threads: list[ThreadParts] = field(default_factory=list)
    functions: list[FunctionCost] = field(default_factory=list)
    methods: list[MethodCost] = field(default_factory=list)
    flames: list[Flame] = field(default_factory=list)
    #: The interval's upper end for what no sample saw. None with no samples, or one unit.
    unseen_ms: float | None = None

    @property
    def submitting(self) -> ThreadParts | None:
        """The thread that submits, if it was sampled."""
        return next((thread for thread in self.threads if thread.submits), None)


#: The latest account of each set of tracks, and the frames that it was of.
_latest: weakref.WeakKeyDictionary[Lanes, tuple[object, Account | None]]
_latest = weakref.WeakKeyDictionary()


def account_of(recorder: Recorder) -> Account | None:
    """Returns the account of a recording's steady frames or usual runs, if it has any."""
    streams = [each.info.id for each in recorder.streams]
    frames = recorder.frame_count, streams, recorder.conditions.run_name
    if _latest.get(recorder.lanes, (None, None))[0] != frames:
        _latest[recorder.lanes] = frames, _account_of(recorder)
    return _latest[recorder.lanes][1]


def unsampled_account(recorder: Recorder, units: Units, browser: Stats | None) -> Account:
    """Returns the lanes alone, for a live view. Its browser's lane may be of earlier frames."""
    return _lanes(recorder, units, None, Amount.of(browser))


def _account_of(recorder: Recorder) -> Account | None:
    units = steady_units(recorder)
    if units is None:
        return None
    own = recorder.lanes.thread_of(units.stream.info)
    threads = [
        ThreadCosts(each, units, submits=each is own)
        for each in sorted(recorder.lanes.threads, key=lambda each: each is not own)
        if each.covers(units.starts_ms, units.ends_ms).all()
    ]
    main = threads[0] if threads and threads[0].submits else None
    threads = [each for each in threads if each is main or each.whole.script_ms]
    parts = [_parts(each, traced=bool(recorder.lanes.traces)) for each in threads]
    unseen = main.of().ci95_ms if main else None
    return replace(
        _lanes(recorder, units, main, Amount.of(units.level.browser)),
        threads=parts,
        functions=function_costs(threads),
        methods=main.methods() if main else [],
        flames=[each.flame() for each in threads],
        unseen_ms=unseen[1] if unseen else None,
    )


def _parts(thread: ThreadCosts, *, traced: bool) -> ThreadParts:
    functions, calls, gc = map(thread.of, _SCRIPT)
    layout, stall = (thread.of(a) if traced else None for a in (Activity.LAYOUT, Activity.STALL))
    kind, script, probe = thread.sampled.thread.kind, thread.of(*_SCRIPT), thread.of(Activity.PROBE)
    return ThreadParts(kind, thread.submits, script, functions, calls, gc, layout, stall, probe)


def _lanes(
    recorder: Recorder, units: Units, main: ThreadCosts | None, browser: Amount | None
) -> Account:
    level, lengths_ms = units.level, units.ends_ms - units.starts_ms
    gpu = Amount.of(level.total)
    script = main.of(*_SCRIPT) if main else Amount.of(level.cpu)
    cpu_ms = main.of(*_SCRIPT, Activity.LAYOUT).mean_ms if main else _ms(script)
    held_ms = (_ms(gpu) or 0) + (_ms(browser) or 0) * _share_in_waits(recorder, units, main)
    awaited: Amount | None
    if units.name == "run":
        period = Amount.of(describe(lengths_ms, CPU_STEP_NS))
        awaited = main.of(*_NOT_WORKING) if main else period and period.less(cpu_ms or 0)
        wait = awaited.less(held_ms) if awaited and gpu else None
        # The rule takes the browser's time out of the wait itself.
        waited_ms = wait.mean_ms + (_ms(browser) or 0) if wait else None
        bound = run_bottleneck(cpu_ms, _ms(gpu), waited_ms, _ms(browser))
    else:
        period = Amount.of(level.period)
        is_page = units.stream.info.context != "engine"
        awaited = Amount.of(level.wait) or (Amount(0.0) if is_page and level.cpu else None)
        wait = awaited and awaited.less(held_ms)
        period_ms = _ms(period)
        if main and period_ms and cpu_ms is not None:
            period_ms = without_probe_ms(period_ms, cpu_ms, main.of(Activity.PROBE).mean_ms)
        lanes_ms = _ms(gpu), _ms(awaited), _ms(browser)
        keeps_rate = keeps_display_rate(lengths_ms.tolist())
        bound = bottleneck(cpu_ms, period_ms, *lanes_ms, keeps_rate=keeps_rate)
        bound = Bound.UNKNOWN if level.lone and bound is Bound.DISPLAY else bound
    return Account(units.name, len(lengths_ms), bound, period, script, browser, gpu, wait, awaited)


def _share_in_waits(recorder: Recorder, units: Units, main: ThreadCosts | None) -> float:
    """Returns how much of the browser's work falls where the page's thread does none."""
    if main is None:
        return 1.0
    thread = main.sampled
    inside = thread.overlaps_ms(units.starts_ms, units.ends_ms) > 0
    browser_ms = np.nan_to_num(
        recorder.lanes.webgpu.wall_ms(thread.edges_ms[:-1], thread.edges_ms[1:])
    )
    whole_ms = browser_ms[inside].sum()
    resting = inside & np.isin(thread.activities, _NOT_WORKING)
    return float(browser_ms[resting].sum() / whole_ms) if whole_ms else 1.0


def _ms(amount: Amount | None) -> float | None:
    return amount.mean_ms if amount else None
