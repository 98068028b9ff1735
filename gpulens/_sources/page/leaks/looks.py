"""Looks at what each thread of a page keeps: its heap, and the WebGPU objects made meanwhile."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from gpulens._browser.devtools import Link, Params, TargetChannel
from gpulens._sources.page.calls import Call, call_each
from gpulens._sources.page.code.locator import Locator
from gpulens._sources.page.injector import Injector
from gpulens._sources.page.leaks.heap import Stack, allocators_of
from gpulens._sources.page.probe_code import PROBE_URL, leak_watch_code
from pyengine.analysis.usage.retention import ARRAY_BUFFERS, HEAP, Retention, Site
from pyengine.capture.codec import DecodeError
from pyengine.capture.stack import parse_stack
from pyengine.gpu.ledger import TYPES
from pyengine.probe.addresses import without_secrets
from pyengine.probe.allocations import shape_and_size

_SAMPLE_EVERY_BYTES = 256
#: A thread that is blocked, as in `Atomics.wait`, never answers.
_FIRST_ANSWER_S, _ANSWER_S = 2, 15
_GROUP, _COUNTED = "gpulens-leaks", "gpulens-counted"
_LONGEST_NAME = 256
_MOST_SITES = 64
_INTERFACES = {
    "view": "GPUTextureView",
    "bind group": "GPUBindGroup",
    "sampler": "GPUSampler",
    "shader module": "GPUShaderModule",
    "render pipeline": "GPURenderPipeline",
    "compute pipeline": "GPUComputePipeline",
}


class _Survivors(msgspec.Struct):
    """Objects that survived, as `survivorsOf` in static/probe/leaks/survivors.js gives them."""

    type: str
    stack: str
    object: str
    label: str
    shapes: list[tuple[list[int | str], int]]


@dataclass(slots=True)
class _Series:
    """A site so far. `kept` and `counts` go by the number of the look."""

    site: Site
    stack: Stack
    kept: Counter[int]
    counts: Counter[int]


class Looks:
    """Watches a page from now until `close`. It slows the page, so measure nothing meanwhile."""

    def __init__(self, injector: Injector, link: Link) -> None:
        self._link = link
        self._frames: list[int] = []
        self._seconds: list[float] = []
        self._totals: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._series: dict[object, _Series] = {}
        channels = injector.threads()
        answers = call_each(link, [(c, "Runtime.getIsolateId", {}) for c in channels], _ANSWER_S)
        isolates = dict(zip(channels, answers, strict=True))
        with link.lock:
            realms = injector.realms()
        awake = [(c, "Runtime.evaluate", {"expression": "0"}) for c in channels[1:]]
        answers = call_each(link, awake, _FIRST_ANSWER_S)
        channels = channels[:1] + [c for c, ok in zip(channels[1:], answers, strict=True) if ok]
        # A pop-up, or an iframe of a site that another has, shares that one's heap.
        self._threads = list({isolates[c].get("id"): c for c in reversed(channels)}.values())
        self._call_threads("HeapProfiler.startSampling", samplingInterval=_SAMPLE_EVERY_BYTES)
        realms = [realm for realm in realms if realm.channel in channels]
        start = {"expression": leak_watch_code(), "objectGroup": _GROUP, "silent": True}
        started = self._call(
            (channel, "Runtime.evaluate", start | {"contextId": context})
            for channel, context in realms
        )
        #: The watch of each context that has WebGPU.
        self._watches = [
            (realm, handle)
            for realm, answer in zip(realms, started, strict=True)
            if (handle := _handle(answer))
        ]

    def close(self) -> None:
        """Takes the hooks and the sampler out, without waiting."""
        with self._link.lock:
            for channel, method, params in self._to_watches("stop"):
                channel.send(method, **params)
            for realm, _ in self._watches:
                realm.channel.send("Runtime.releaseObjectGroup", objectGroup=_GROUP)
            for channel in self._threads:
                channel.send("HeapProfiler.stopSampling")

    def follow_engines(self) -> None:
        """Starts to charge what an engine makes later to the line that asked for it."""
        self._call(self._to_watches("followEngines"))

    def look(self) -> bool:
        """Collects the garbage and counts what is left. False if the page has gone or hangs."""
        # V8 collects before it gives this profile.
        profiles = self._call_threads("HeapProfiler.getSamplingProfile")
        usages = self._call_threads("Runtime.getHeapUsage")
        answers = [each for each in self._call(self._to_watches("look")) if each]
        if not (any(profiles) and answers):
            return False
        at = len(self._frames)
        for kind, key in ((HEAP, "usedSize"), (ARRAY_BUFFERS, "backingStorageSize")):
            self._totals[kind][at] = sum(int(usage.get(key, 0)) for usage in usages)
        for thread, answer in enumerate(profiles):
            if answer:
                self._take_heap(at, thread, answer["profile"])
        try:
            for answer in answers:
                for survivors in msgspec.convert(_value(answer), list[_Survivors]):
                    self._take_survivors(at, survivors)
        except (msgspec.ValidationError, DecodeError):
            return False  # The page has changed JavaScript's own objects.
        return True

    def end_look(self, frames: int, seconds: float, bytes_by_type: Mapping[str, int]) -> None:
        """Gives the last look its place in time, and the page's GPU memory then."""
        for kind, held in bytes_by_type.items():
            self._totals[kind][len(self._frames)] = held
        self._frames.append(frames)
        self._seconds.append(seconds)

    def count_all(self, types: Iterable[str]) -> None:
        """Counts the page's objects of each type that has no size. That walks the whole heap."""
        for kind in _INTERFACES.keys() & types:
            counts = [self._count(*realm, _INTERFACES[kind]) for realm, _ in self._watches]
            self._totals[kind][len(self._frames) - 1] = sum(counts)

    def retention(self, code: Locator | None = None) -> Retention:
        """Returns the looks so far. With `code`, only the largest sites, with their lines."""
        looks = range(len(self._frames))
        series = list(self._series.values())
        if code:
            grown = [each for each in series if each.kept[looks[-1]] > each.kept[looks[-1] // 2]]
            grown.sort(key=lambda each: (each.site.type == HEAP, -each.kept[looks[-1]]))
            heap = [each for each in grown if each.site.type == HEAP][:_MOST_SITES]
            series = [each for each in grown if each.site.type != HEAP][:_MOST_SITES] + heap
        sites = [
            replace(
                _located(each, code) if code else each.site,
                kept=[each.kept[at] for at in looks],
                counts=[each.counts[at] for at in looks] if each.counts else None,
            )
            for each in series
        ]
        totals = {kind: [known.get(at) for at in looks] for kind, known in self._totals.items()}
        return Retention(self._frames[:], self._seconds[:], totals, sites)

    def _take_heap(self, at: int, thread: int, profile: Params) -> None:
        for frame, allocator in allocators_of(profile).items():
            if frame.url == PROBE_URL:
                self._totals[HEAP][at] -= allocator.by_stack.total()
                continue
            ((stack, _),) = allocator.by_stack.most_common(1)
            site = Site(HEAP, [], shape=allocator.shape)
            self._enter((thread, frame), site, stack).kept[at] = allocator.by_stack.total()

    def _take_survivors(self, at: int, found: _Survivors) -> None:
        count = kept = sum(count for _, count in found.shapes)
        shape = ""
        if found.type in TYPES:
            sized = [(*shape_and_size(shape), count) for shape, count in found.shapes]
            kept = sum(size * count for _, size, count in sized)
            shape = max(sized, key=lambda each: each[1] * each[2])[0]
        site = Site(found.type, [], None, _text(found.label), shape, _text(found.object))
        stack = parse_stack(found.stack)
        # V8 words a call differently once it has optimised it, so only the places count.
        places = tuple((frame.url, frame.line, frame.column) for frame in stack)
        series = self._enter((found.type, places or found.stack), site, stack)
        series.kept[at] += kept
        series.counts[at] += count

    def _enter(self, key: object, site: Site, stack: Stack) -> _Series:
        series = self._series.setdefault(key, _Series(site, stack, Counter(), Counter()))
        series.site, series.stack = site, stack
        return series

    def _count(self, channel: TargetChannel, context: int, interface: str) -> int:
        def ask(method: str, **params: Any) -> Params:
            return self._call([(channel, method, params | {"objectGroup": _COUNTED})])[0]

        prototype = ask("Runtime.evaluate", expression=f"{interface}.prototype", contextId=context)
        found = ask("Runtime.queryObjects", prototypeObjectId=_handle(prototype))
        length = ask(
            "Runtime.callFunctionOn",
            objectId=found.get("objects", {}).get("objectId", ""),
            functionDeclaration="function () { return this.length }",
        )
        ask("Runtime.releaseObjectGroup")
        return int(_value(length) or 0)

    def _to_watches(self, method: str) -> list[Call]:
        call = {"functionDeclaration": f"function () {{ return this.{method}() }}"}
        return [
            (realm.channel, "Runtime.callFunctionOn", call | {"objectId": h, "returnByValue": True})
            for realm, h in self._watches
        ]

    def _call_threads(self, method: str, **params: Any) -> list[Params]:
        return self._call((channel, method, params) for channel in self._threads)

    def _call(self, calls: Iterable[Call]) -> list[Params]:
        return call_each(self._link, calls, _ANSWER_S)


def _located(series: _Series, code: Locator) -> Site:
    site = replace(series.site, source=code.source_of(series.stack))
    if site.type != HEAP:
        return site
    if not site.source:
        return replace(site, name=code.locate(series.stack[:1])[0].location.function)
    # A callback with no name goes by the function that called it.
    callers = filter(None, (code.source_of([frame]) for frame in series.stack))
    return replace(site, name=next((each.function for each in callers if each.function), ""))


def _handle(answer: Params) -> str:
    return "" if "exceptionDetails" in answer else answer.get("result", {}).get("objectId", "")


def _value(answer: Params) -> Any:
    return answer.get("result", {}).get("value")


def _text(text: str) -> str:
    return without_secrets(text)[:_LONGEST_NAME].encode(errors="replace").decode()
