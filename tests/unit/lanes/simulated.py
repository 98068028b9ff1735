"""A page whose every millisecond is known, as frames, V8's profiles and the browser's trace."""

import itertools

import numpy as np

from gpulens._sources.page.collectors.trace import TraceReader
from gpulens._sources.page.collectors.v8 import allocations_of, samples_of
from gpulens._sources.page.probe_code import PROBE_URL
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import AdapterInfo, StreamInfo
from pyengine.capture.stack import LocatedFrame, Origin
from pyengine.capture.tracks import Thread
from tests.unit.analysis.synthetic import frame, record

ORIGIN_MS = 1.8e12
PERIOD_MS = 100
THREAD = Thread("ab", "page", (ORIGIN_MS,))
_FILES = {"lib": Origin.LIBRARY, "probe": Origin.PROBE, "main.js": Origin.OWN, "": Origin.NATIVE}
_FILES[PROBE_URL] = Origin.PROBE


def locate(frames):
    return [LocatedFrame(CodeLocation(f.url, f.line, f.function), _FILES[f.url]) for f in frames]


def _nodes(stacks):
    """A stack is text such as "tick render@lib draw@", in which a bare name is in main.js.

    A function with no name, such as "@main.js", begins two lines below the others.
    """
    nodes = {(): {"id": 1, "callFrame": {}, "children": []}}
    for stack in stacks:
        for path in itertools.accumulate((word,) for word in stack.split()):
            if path not in nodes:
                name, file = [*path[-1].replace("_", " ").split("@"), "main.js"][:2]
                line = 11 if file == "main.js" and not name else 9
                call = {"functionName": name, "url": file, "lineNumber": line, "scriptId": file}
                nodes[path] = {"id": len(nodes) + 1, "callFrame": call, "children": []}
                nodes[path[:-1]]["children"].append(nodes[path]["id"])
    return nodes


def samples(work_ms, frames, seed=0):
    """Each frame runs the stacks of `work_ms` in turn, and idles for the rest of its period."""
    stacks = [*work_ms, "(idle)@"]
    nodes = _nodes(stacks)
    gaps_us = np.random.default_rng(seed).integers(700, 1500, frames * PERIOD_MS)
    at = np.searchsorted(np.cumsum(list(work_ms.values())), gaps_us.cumsum() / 1000 % PERIOD_MS)
    ids = [nodes[tuple(stacks[index].split())]["id"] for index in at]
    profile = {"nodes": list(nodes.values()), "samples": ids, "timeDeltas": gaps_us.tolist()}
    return samples_of([profile | {"startTime": 0}], THREAD, ORIGIN_MS, locate).as_track()


def allocations(bytes_each_frame, frames):
    nodes = _nodes(bytes_each_frame)
    by_id = {node["id"]: node for node in nodes.values()}
    for path, node in nodes.items():
        node["selfSize"] = frames * bytes_each_frame.get(" ".join(path), 0)
        node["children"] = [by_id[child] for child in node["children"]]
    span = ORIGIN_MS, ORIGIN_MS + frames * PERIOD_MS
    return allocations_of({"head": nodes[()]}, THREAD, *span, locate).as_track()


def trace(spans, frames):
    """Each frame has the `spans`: name, start, length and CPU time. WebGPU is another process's."""
    reader = TraceReader()
    call = {"name": "FunctionCall", "args": {"data": {"isolate": str(0xAB)}}}
    reader.take([call | {"ph": "X", "pid": 1, "tid": 1, "ts": 0}])
    for number, (name, start_ms, ms, cpu_ms) in itertools.product(range(-1, frames + 1), spans):
        times = {"ts": 1000 * (number * PERIOD_MS + start_ms), "dur": 1000 * ms}
        where = {"pid": 2 if name == "WebGPU" else 1, "tid": 1, "tdur": 1000 * cpu_ms}
        reader.take([{"name": name, "ph": "X", **times, **where}])
    track = reader.track(ORIGIN_MS)
    return [track.as_track()] if track else []


def page(work_ms, spans=(), *, gpu_ms=1, garbage=None, software=False, frames=40, seed=0, **raw):
    """Returns its recording. With no `work_ms`, it was not sampled."""
    adapter = AdapterInfo(software=software)
    stream = StreamInfo("s", adapter, "page", "page", cpu_origin_ms=ORIGIN_MS)
    cpu_ms = sum(work_ms.values()) or 1
    raws = (frame([(0, gpu_ms)], number, cpu_encode_ms=cpu_ms, **raw) for number in range(frames))
    recorder = record(raws, stream=stream)
    recorder.add_tracks([samples(work_ms, frames, seed)] if work_ms else [])
    recorder.add_tracks(trace(spans, frames))
    recorder.add_tracks([allocations(garbage, frames)] if garbage else [])
    return recorder
