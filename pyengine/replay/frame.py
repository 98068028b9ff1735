"""A frame as an executor recorded it. WebGPU's objects stay with the executor, under handles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pyengine.capture.model import AdapterInfo, PassInfo
from pyengine.gpu.resource import Resource as Resource
from pyengine.protocol import Call as Call
from pyengine.protocol import Ref as Ref
from pyengine.replay.call_log import CallLog
from pyengine.replay.naming.owners import Owner

#: What takes a list of calls. The first two are the encoder's methods that begin a pass.
RENDER, COMPUTE, ENCODER, QUEUE = "beginRenderPass", "beginComputePass", "encoder", "queue"


@dataclass(frozen=True, slots=True)
class View:
    """An attachment's view: its texture's handle, its format, its mip level and its layer."""

    texture: int
    format: str
    level: int = 0
    layer: int = 0


@dataclass(frozen=True, slots=True)
class Pipeline:
    """What replay knows of a pipeline, to name its draws and to count their triangles."""

    label: str = ""
    topology: str = "triangle-list"
    #: How many slots it reads.
    vertex_buffers: int = 0
    #: Empty if the pipeline has a label of its own, or if it says nothing, as "main" does.
    entry_point: str = ""
    #: The bind groups that its shaders declare, if that is known.
    groups: tuple[int, ...] | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """A pass, or calls on the command encoder or the queue."""

    on: str
    calls: list[Any]
    descriptor: dict[str, Any] | None = None
    #: None for work that is replayed, but has no time of its own.
    info: PassInfo | None = None
    #: The resources that its shaders may write.
    storage: tuple[int, ...] = ()
    #: Of each draw or dispatch, if the source names them. Any may be empty.
    names: tuple[str, ...] = ()
    #: Of each draw or dispatch on a page, as an index into the frame's.
    owners: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class RecordedFrame:
    """One frame's steps, and what is known of the objects that their handles stand for."""

    number: int
    adapter: AdapterInfo
    #: In the order of the queue.
    steps: list[Step]
    #: Every resource that the frame may write, by handle.
    resources: dict[int, Resource] = field(default_factory=dict)
    #: Of the attachments.
    views: dict[int, View] = field(default_factory=dict)
    pipelines: dict[int, Pipeline] = field(default_factory=dict)
    #: By resource, a copy of what the source's own frame left in it.
    outputs: dict[int, int] = field(default_factory=dict)
    #: As in `DrawsResult`.
    stream: str = ""
    frames: int = 1
    #: By bind group, the size of all that it binds, if that is known.
    bound_bytes: dict[int, int] = field(default_factory=dict)
    #: Those of `resources` that a shader could write, going by their usage, though the frame seems
    #: only to read them. `seek` does not put them back, and a large one has no copy in `outputs`.
    watched: tuple[int, ...] = ()
    #: Only of a page, and only if it was wanted.
    calls: CallLog | None = None
    owners: Sequence[Owner] = ()
    #: Of the bind groups that have one.
    labels: dict[int, str] = field(default_factory=dict)
