"""A frame as data. A scene lists these, and the engine encodes the list."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from pyengine.capture.model import PassType
from pyengine.gpu.bridge import Js


@dataclass(frozen=True, eq=False)
class Draw:
    """One draw of `count` vertices, or of `count` indices if there is an `index_buffer`."""

    pipeline: Js
    count: int = 3
    _: KW_ONLY
    name: str = ""
    instances: int = 1
    first: int = 0
    first_instance: int = 0
    #: By group index. An entry is a bind group, or a pair of it and its dynamic offsets.
    bind_groups: Sequence[Js] = ()
    vertex_buffers: Sequence[Js] = ()
    index_buffer: Js = None
    index_format: str = "uint16"
    base_vertex: int = 0
    #: A buffer and an offset that hold the draw's arguments.
    indirect: tuple[Js, int] | None = None
    #: x, y, width, height. None is the whole target.
    scissor: tuple[int, int, int, int] | None = None
    #: x, y, width, height, nearest depth, farthest depth. None is the whole target.
    viewport: tuple[float, float, float, float, float, float] | None = None
    stencil_reference: int = 0


@dataclass(frozen=True, eq=False)
class Dispatch:
    """One dispatch of a compute pipeline. Its other fields are as in `Draw`."""

    pipeline: Js
    workgroups: int | tuple[int, ...] = 1
    _: KW_ONLY
    name: str = ""
    bind_groups: Sequence[Js] = ()
    indirect: tuple[Js, int] | None = None


@dataclass(frozen=True, eq=False)
class RenderPass:
    """A pass of draws. In `descriptor`, which is WebGPU's, `screen` may stand for a view."""

    name: str
    descriptor: Mapping[str, Any]
    draws: Sequence[Draw]
    type: PassType = PassType.RENDER


@dataclass(frozen=True, eq=False)
class ComputePass:
    """A named pass of dispatches, which run in order."""

    name: str
    dispatches: Sequence[Dispatch]
    type: PassType = PassType.COMPUTE


@dataclass(frozen=True, eq=False)
class Copy:
    """One copying call of GPUCommandEncoder, such as `copyTextureToTexture`, and its arguments."""

    name: str
    method: str
    arguments: Sequence[Any]


@dataclass(frozen=True, eq=False)
class Region:
    """A named group of work, with a time of its own in the timeline."""

    name: str
    work: Sequence["Work"]


Work: TypeAlias = RenderPass | ComputePass | Copy | Region
