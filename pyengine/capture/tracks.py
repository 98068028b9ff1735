"""Tracks: further timed data beside the frames, each from one collector.

Times count in milliseconds from 1970, as a stream's `cpu_origin_ms` plus a frame's CPU time does.
A capture keeps a `Track` as it is, so one of a kind that this release does not know survives.
"""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

from pyengine.capture import codec
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import LocatedFrame


class Collector(StrEnum):
    """What gives one kind of track. Each costs the page something, so a task asks for few."""

    #: `Samples`, of each thread.
    SAMPLES = "samples"
    #: `SparseSamples`, which are enough to explain a hitch.
    SPARSE_SAMPLES = "sparse_samples"
    #: `Allocations`, of each thread. They have no times, so start this one after the start-up.
    ALLOCATIONS = "allocations"
    #: A `BrowserTrace`.
    TRACE = "trace"
    #: A `CallLog` of each context. It takes a stack at every call, so time nothing meanwhile.
    CALLS = "calls"
    #: A `LoadLog` of each context. It logs from the page's first line, so ask for it before that.
    PIPELINES = "pipelines"
    #: That log's waits and first frames too. It takes `PIPELINES`, and hooks more than WebGPU.
    WAITS = "waits"


@dataclass(frozen=True, slots=True)
class Track:
    """What one collector gave, as a JSON value. `tracks_of` gives it its type."""

    kind: str
    data: Any


class TrackData:
    """The base of each kind of track that this release knows."""

    __slots__ = ()
    KIND: ClassVar[str]

    def as_track(self) -> Track:
        """Returns the form that a capture keeps."""
        return Track(self.KIND, codec.encode(self))


Kind = TypeVar("Kind", bound=TrackData)


def tracks_of(tracks: Iterable[Track], kind: type[Kind]) -> list[Kind]:
    """Returns the tracks of one kind. A damaged one is left out, so its lane is unknown."""
    found = []
    for track in tracks:
        if track.kind == kind.KIND:
            with contextlib.suppress(codec.DecodeError):
                found.append(codec.decode(kind, track.data, track.kind))
    return found


@dataclass(frozen=True, slots=True)
class Thread:
    """One of a page's JavaScript threads. Documents of one site share theirs."""

    #: V8's id of its isolate.
    id: str
    #: "page", "iframe", "worker", "shared_worker" or "service_worker".
    kind: str
    #: The `cpu_origin_ms` that a stream has if its device lives in this thread.
    origins_ms: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class CallTree:
    """The call stacks that were seen, as a tree in which a node follows its parent."""

    #: Each function once, at the line where it begins.
    functions: list[LocatedFrame]
    #: For each node: its index in `functions`, and its parent's among the nodes, or -1.
    nodes: list[int]
    parents: list[int]

    def __post_init__(self) -> None:
        _check_indices(self.nodes, self.functions, self.parents)
        if not all(-1 <= parent < node for node, parent in enumerate(self.parents)):
            raise ValueError("a node comes before its parent")


@dataclass(frozen=True, slots=True)
class Samples(TrackData):
    """Where one thread was each time that V8's sampler looked."""

    KIND = "samples"

    thread: Thread
    tree: CallTree
    start_ms: float
    #: For each sample: its node in the tree, and the time since the sample before or the start.
    nodes: list[int]
    gaps_us: list[int]

    def __post_init__(self) -> None:
        _check_indices(self.nodes, self.tree.nodes, self.gaps_us)
        if min(self.gaps_us, default=0) < 0:
            raise ValueError("the samples are out of order")


@dataclass(frozen=True, slots=True)
class SparseSamples(Samples):
    """Samples that are too far apart for a frame's account, and cost the page less."""

    KIND = "sparse_samples"


@dataclass(frozen=True, slots=True)
class Allocations(TrackData):
    """What one thread's functions put on V8's heap, the collected objects included."""

    KIND = "allocations"

    thread: Thread
    tree: CallTree
    start_ms: float
    end_ms: float
    #: For each node, without its children. V8 estimates it from a sample of the objects.
    size_bytes: list[int]

    def __post_init__(self) -> None:
        if len(self.size_bytes) != len(self.tree.nodes):
            raise ValueError("the nodes and their sizes differ in number")


class SpanKind(StrEnum):
    """What the browser was doing in a `TraceSpan`."""

    #: In the GPU process: carrying out the page's WebGPU calls, and compiling.
    WEBGPU = "webgpu"
    COMPILE = "compile"
    #: In a thread of the page.
    ANIMATION = "animation"
    GC = "gc"
    #: Style, layout and paint.
    LAYOUT = "layout"
    #: A call cannot return, because the GPU process has fallen behind.
    STALL = "stall"
    #: In a thread of its own: parsing a script that has yet to run.
    PARSE = "parse"


@dataclass(frozen=True, slots=True)
class TraceSpan:
    """A stretch of one of the browser's threads."""

    #: A `SpanKind`, or one that a later release adds.
    kind: str
    #: From the trace's `start_ms`.
    start_ms: float
    duration_ms: float
    #: The part in which the thread ran, and did not wait. None if the browser does not say.
    cpu_ms: float | None = None
    #: The browser's name for it, such as "MinorGC" or "CreateRenderPipeline".
    name: str = ""
    #: The page's label of what was compiled.
    label: str = ""
    #: The `Thread.id`. Empty in the GPU process, and if it is not known.
    thread: str = ""


@dataclass(frozen=True, slots=True)
class BrowserTrace(TrackData):
    """What the browser's own trace says of the time from `start_ms` to `end_ms`."""

    KIND = "trace"

    start_ms: float
    end_ms: float
    #: The kinds that were looked for. Of any other, the lack of spans says nothing.
    kinds: tuple[str, ...]
    #: In the order of their starts.
    spans: list[TraceSpan]


@dataclass(frozen=True, slots=True)
class CallSite:
    """A WebGPU method, and the line of the user's code that leads to it, if one does."""

    name: str
    source: CodeLocation | None


@dataclass(frozen=True, slots=True)
class CallLog(TrackData):
    """Every WebGPU call of one document or worker, counted from each submit to the next."""

    KIND = "calls"

    #: The `cpu_origin_ms` of its streams, from which the times below count.
    origin_ms: float
    start_ms: float
    sites: list[CallSite]
    #: When each submit was called, and the calls up to it: site, count, bytes and milliseconds.
    submits: list[tuple[float, list[tuple[int, int, float, float]]]]


def _check_indices(indices: list[int], into: list[Any], beside: list[Any]) -> None:
    if len(indices) != len(beside) or not all(0 <= index < len(into) for index in indices):
        raise ValueError("its lists do not fit one another")
