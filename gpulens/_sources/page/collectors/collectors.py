"""Starts and stops the collectors in each thread of a tab, those that come later included.

No method waits for the browser, so a tab of the user's own Playwright can be served too.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from gpulens._browser.devtools import ENDED, Link, Params, TargetChannel
from gpulens._sources.page.code.locator import Locator
from gpulens._sources.page.collectors.calls import CallCounter
from gpulens._sources.page.collectors.loading import READ_LOG, TAKE_LOG, load_logs
from gpulens._sources.page.collectors.trace import TRACE_CONFIG, TraceReader
from gpulens._sources.page.collectors.v8 import allocations_of, samples_of
from gpulens._sources.page.injector import ENTERED, Injector, Realm
from gpulens._sources.page.workers import FIRST_LINE
from pyengine.capture.codec import made_from
from pyengine.capture.tracks import Collector, SparseSamples, Thread, Track, TrackData

_SAMPLE_EVERY_US, _SPARSE_EVERY_US = 1000, 4000
_MAKE_INTERFACES = "void Object.getOwnPropertyNames(this).map(n => n.startsWith('GPU') && this[n])"
_SAMPLE_EVERY_BYTES = 65_536
_SAMPLERS = {Collector.SAMPLES, Collector.SPARSE_SAMPLES}
_NO_TRACE = (
    "The browser's lane is unknown, because the browser would not start a trace. "
    "It runs one at a time: stop any other, such as a recording in DevTools."
)
_ENDED = "A worker or an iframe ended while it was sampled, and its samples went with it."


@dataclass(slots=True)
class _Harvest:
    """What one thread has answered."""

    kind: str
    isolate: str = ""
    origins_ms: list[float] = field(default_factory=list)
    #: One after another.
    profiles: list[Params] = field(default_factory=list)
    knows_webgpu: bool = False
    allocations: Params | None = None
    #: On the host's steady clock.
    allocations_since_s: float = 0.0
    allocations_until_s: float = 0.0

    def take_profile(self, result: Params) -> None:
        if "profile" in result:
            self.profiles.append(result["profile"])


class Collectors:
    """The collectors of one tab. Call `start`, `stop`, wait for `idle`, and take the `tracks`."""

    def __init__(self, injector: Injector, link: Link) -> None:
        #: What could not be collected, and why.
        self.notes: list[str] = []
        self.running: set[Collector] = set()
        self._injector, self._link = injector, link
        self._sparse = False
        self._threads: dict[TargetChannel, _Harvest] = {}
        self._harvested: list[_Harvest] = []
        self._trace: TraceReader | None = None
        self._trace_is_owed = False
        self._ended_traces: list[TraceReader] = []
        self._calls = CallCounter(self._ask)
        self._load_logs: list[str] = []
        self._unanswered = 0
        #: When the browser's steady clock read 0, and when the host's did, in ms from 1970.
        self._zero_ms: float | None = None
        self._host_zero_ms = 0.0
        injector.observers.append(self._on_event)

    @property
    def idle(self) -> bool:
        """Whether the browser has done all that `start` and `stop` asked of it."""
        return not (self._unanswered or self._trace_is_owed)

    def start(self, collectors: Iterable[Collector]) -> None:
        """Starts those of the collectors that are not running yet."""
        with self._link.lock:
            new = set(collectors) - self.running
            if new & _SAMPLERS:
                self._sparse = Collector.SAMPLES not in new
                new.add(Collector.SAMPLES)
            if Collector.TRACE in new and not self._trace_is_owed:
                self._start_trace()
            if Collector.CALLS in new:
                for realm in self._injector.realms():
                    self._calls.start(realm)
            self.running |= new
            for channel in self._injector.targets():
                self._start_in(channel, new)

    def stop(self) -> None:
        """Stops them all, and asks for what they have."""
        with self._link.lock:
            self._stop_threads()
            self._end_trace()
            self._calls.stop()
            if Collector.PIPELINES in self.running:
                self._ask_load_logs(TAKE_LOG)
            if self.running:
                self._read_clock()
            self.running = set()

    def take_so_far(self, collectors: Iterable[Collector]) -> None:
        """Asks a trace, a sampler or the log of pipelines for what it has. Each then goes on."""
        with self._link.lock:
            asked = self.running.intersection(collectors)
            if asked & _SAMPLERS:
                self._stop_threads()
                for channel in self._injector.targets():
                    self._start_in(channel, self.running)
            if Collector.TRACE in asked and self._trace:
                self._end_trace()
            elif Collector.TRACE in asked:
                self._start_trace()
            if Collector.PIPELINES in asked:
                self._ask_load_logs(READ_LOG)
            self._read_clock()

    def drop(self, collectors: Iterable[Collector]) -> None:
        """Stops a trace or a sampler, and asks the page for no samples. A log stays in the page."""
        with self._link.lock:
            dropped = self.running.intersection(collectors)
            if dropped & _SAMPLERS:
                dropped |= _SAMPLERS
                while self._threads:
                    self._threads.popitem()[0].send("Profiler.disable")
            if Collector.TRACE in dropped:
                self._end_trace()
            self.running = self.running - dropped

    def tracks(self, code: Locator) -> list[Track]:
        """Returns what has come since the last call. Do not hold the link's lock."""
        with self._link.lock:
            harvested, self._harvested = self._harvested, []
            if Collector.TRACE not in self.running:
                self._set_trace_aside()
            traces, self._ended_traces = self._ended_traces, []
            logs, self._load_logs = self._load_logs, []
        if self._zero_ms is None:
            return []
        locate = code.locate
        found: list[TrackData | None] = [trace.track(self._zero_ms) for trace in traces]
        found += [*self._calls.logs(code), *load_logs(logs, code)]
        for harvest in _one_for_each_thread(harvested):
            thread = Thread(harvest.isolate, harvest.kind, tuple(harvest.origins_ms))
            if harvest.profiles:
                samples = samples_of(harvest.profiles, thread, self._zero_ms, locate)
                found.append(made_from(SparseSamples, samples) if self._sparse else samples)
            if harvest.allocations:
                ends_s = harvest.allocations_since_s, harvest.allocations_until_s
                start_ms, end_ms = (self._host_zero_ms + 1000 * at_s for at_s in ends_s)
                found.append(allocations_of(harvest.allocations, thread, start_ms, end_ms, locate))
        return [each.as_track() for each in found if each]

    def _ask(
        self,
        channel: TargetChannel,
        method: str,
        then: Callable[[Params], object] = lambda _result: None,
        /,
        **params: Any,
    ) -> None:
        def answered(result: Params) -> None:
            try:
                then(result)
            finally:
                self._unanswered -= 1

        self._unanswered += 1
        channel.send(method, answered, **params)

    def _on_event(self, channel: TargetChannel, method: str, params: Params) -> None:
        if method == ENTERED:
            self._start_in(channel, self.running)
        elif method == ENDED:
            if self._threads.pop(channel, None) and channel.kind != "page" and not self._sparse:
                self._note(_ENDED)
            self._trace_is_owed &= channel is not self._injector.tab
        elif method == "Runtime.bindingCalled" and Collector.CALLS in self.running:
            # A new context has WebGPU's interfaces by the time of its probe's first message.
            self._calls.start(Realm(channel, params["executionContextId"]))
        elif method == "Runtime.executionContextCreated" and self._lacks_names(channel):
            if params["context"].get("auxData", {}).get("isDefault"):
                self._name_webgpu(channel, contextId=params["context"]["id"])
        elif method == "Debugger.paused" and self._lacks_names(channel):
            if params["reason"] == FIRST_LINE:
                self._name_webgpu(channel)
        elif method == "Runtime.executionContextsCleared" and channel in self._threads:
            self._threads[channel].knows_webgpu = False
        elif method == "Tracing.dataCollected" and self._trace:
            self._trace.take(params["value"])
        elif method == "Tracing.tracingComplete":
            if self._trace_is_owed and Collector.TRACE in self.running:
                self._set_trace_aside(begin_next=True)
            self._trace_is_owed = False

    def _lacks_names(self, channel: TargetChannel) -> bool:
        harvest = self._threads.get(channel)
        return bool(Collector.SAMPLES in self.running and harvest and not harvest.knows_webgpu)

    def _name_webgpu(self, channel: TargetChannel, **where: int) -> None:
        """Starts a thread's profile anew, once it has WebGPU and before its code is hot.

        A profile names only those of the browser's methods that exist when it starts. And it misses
        what V8 has by then compiled in the middle of a loop, whose time would go to the caller.
        """
        harvest = self._threads[channel]

        def restart(_result: Params | None = None) -> None:
            if self._threads.get(channel) is harvest:
                self._ask(channel, "Profiler.stop", harvest.take_profile)
                self._ask(channel, "Profiler.start")

        # In a worker other calls overtake an evaluation, but it stands still meanwhile.
        then = None if where else restart
        channel.send(
            "Runtime.evaluate", then, expression=_MAKE_INTERFACES, disableBreaks=True, **where
        )
        if where:
            harvest.knows_webgpu = True
            restart()

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _start_trace(self) -> None:
        def checked(started: bool) -> None:
            self._unanswered -= 1
            if not started:
                self._trace, self._trace_is_owed = None, False
                self._note(_NO_TRACE)

        self._trace = TraceReader()
        self._unanswered += 1
        self._injector.tab.attempt("Tracing.start", checked, **TRACE_CONFIG)

    def _end_trace(self) -> None:
        if self._trace and Collector.TRACE in self.running and not self._trace_is_owed:
            self._trace_is_owed = True
            self._injector.tab.send("Tracing.end")

    def _set_trace_aside(self, *, begin_next: bool = False) -> None:
        self._ended_traces += [self._trace] if self._trace else []
        self._trace = None
        if begin_next:
            self._start_trace()
        self._trace_is_owed = False

    def _stop_threads(self) -> None:
        for channel, harvest in self._threads.items():
            self._stop_in(channel, harvest)
        self._harvested += self._threads.values()
        self._threads = {}

    def _sample(self, channel: TargetChannel, every_us: int) -> None:
        # This ends any profile that is running, with no result to send.
        channel.send("Profiler.disable")
        channel.send("Profiler.enable")
        channel.send("Profiler.setSamplingInterval", interval=every_us)
        self._ask(channel, "Profiler.start")

    def _start_in(self, channel: TargetChannel, collectors: set[Collector]) -> None:
        if not collectors & {Collector.SAMPLES, Collector.ALLOCATIONS}:
            return
        harvest = self._threads.setdefault(channel, _Harvest(channel.kind))
        if Collector.SAMPLES in collectors:
            harvest.knows_webgpu = channel in self._injector.threads()
            self._sample(channel, _SPARSE_EVERY_US if self._sparse else _SAMPLE_EVERY_US)
        if Collector.ALLOCATIONS in collectors:

            def began(_result: Params) -> None:
                harvest.allocations_since_s = time.monotonic()

            self._ask(
                channel,
                "HeapProfiler.startSampling",
                began,
                samplingInterval=_SAMPLE_EVERY_BYTES,
                includeObjectsCollectedByMajorGC=True,
                includeObjectsCollectedByMinorGC=True,
            )

    def _stop_in(self, channel: TargetChannel, harvest: _Harvest) -> None:
        def take_isolate(result: Params) -> None:
            harvest.isolate = result.get("id", "")
            harvest.allocations_until_s = time.monotonic()

        def take_origin(result: Params) -> None:
            if (origin_ms := _number(result)) is not None:
                harvest.origins_ms.append(origin_ms)

        def take_allocations(result: Params) -> None:
            harvest.allocations = result.get("profile")

        self._ask(channel, "Runtime.getIsolateId", take_isolate)
        if Collector.SAMPLES in self.running:
            self._ask(channel, "Profiler.stop", harvest.take_profile)
        channel.send("Profiler.disable")
        if Collector.ALLOCATIONS in self.running:
            self._ask(channel, "HeapProfiler.stopSampling", take_allocations)
        for realm in self._injector.realms():
            if realm.channel is channel:
                self._ask_origin(channel, take_origin, contextId=realm.context)

    def _ask_load_logs(self, code: str) -> None:
        def take(result: Params) -> None:
            if isinstance(text := result.get("result", {}).get("value"), str):
                self._load_logs.append(text)

        for channel, context in self._injector.realms():
            where = {"contextId": context, "disableBreaks": True}
            self._ask(channel, "Runtime.evaluate", take, expression=code, **where)

    def _ask_origin(
        self, channel: TargetChannel, then: Callable[[Params], None], **where: int
    ) -> None:
        code = "performance.timeOrigin"
        self._ask(channel, "Runtime.evaluate", then, expression=code, disableBreaks=True, **where)

    def _read_clock(self) -> None:
        """Reads the start of the tab's document on both clocks: the browser's, and the frames'."""
        tab = self._injector.tab

        def take_origin(result: Params) -> None:
            origin_ms = _number(result)

            def take_metrics(result: Params) -> None:
                tab.send("Performance.disable")
                metrics = {each["name"]: each["value"] for each in result.get("metrics", ())}
                if origin_ms and metrics.get("NavigationStart"):
                    self._zero_ms = origin_ms - 1000 * metrics["NavigationStart"]
                    behind_s = metrics["Timestamp"] - time.monotonic()
                    self._host_zero_ms = self._zero_ms + 1000 * behind_s

            # This call overtakes any that are waiting, so it is sent only now.
            self._ask(tab, "Performance.getMetrics", take_metrics)

        tab.send("Performance.enable")
        self._ask_origin(tab, take_origin)


def _number(result: Params) -> float | None:
    value = result.get("result", {}).get("value")
    return float(value) if type(value) in (int, float) else None


def _one_for_each_thread(harvested: list[_Harvest]) -> Iterable[_Harvest]:
    """Returns one harvest for each thread.

    A pop-up, or an iframe of a site that another has, shares that one's thread.
    """
    by_isolate: dict[str, _Harvest] = {}
    for harvest in harvested:
        first = by_isolate.setdefault(harvest.isolate, harvest)
        if first is not harvest:
            first.origins_ms += harvest.origins_ms
    return by_isolate.values()
