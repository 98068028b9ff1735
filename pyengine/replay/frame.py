"""A frame as an executor recorded it. WebGPU's objects stay with the executor, under handles."""

from dataclasses import dataclass, field
from typing import Any

from pyengine.capture.model import AdapterInfo, PassInfo

#: What takes a list of calls. The first two are the encoder's methods that begin a pass.
RENDER, COMPUTE, ENCODER, QUEUE = "beginRenderPass", "beginComputePass", "encoder", "queue"

#: A WebGPU method, and its arguments.
Call = tuple[str, tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Ref:
    """Stands for an object in a descriptor or among arguments."""

    handle: int


@dataclass(frozen=True, slots=True)
class Resource:
    """A texture, or with no `format` a buffer of `width` bytes."""

    label: str
    usage: int
    width: int
    height: int = 1
    layers: int = 1
    format: str = ""
    levels: int = 1
    samples: int = 1
    dimension: str = "2d"

    def size(self, level: int) -> list[int]:
        layers = self.layers >> (level if self.dimension == "3d" else 0)
        return [max(1, side) for side in (self.width >> level, self.height >> level, layers)]


@dataclass(frozen=True, slots=True)
class View:
    texture: int
    format: str
    level: int = 0
    layer: int = 0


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
    #: Of each draw or dispatch, where the source has names. Any may be empty.
    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class RecordedFrame:
    number: int
    adapter: AdapterInfo
    #: In the order of the queue.
    steps: list[Step]
    #: Every resource that the frame may write, by handle.
    resources: dict[int, Resource] = field(default_factory=dict)
    #: Of the attachments.
    views: dict[int, View] = field(default_factory=dict)
