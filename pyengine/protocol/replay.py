"""The messages between replay's planner and an executor.

They become text only on their way to a page: see `gpulens/_sources/page/executor.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from pyengine.protocol.message import Message

if TYPE_CHECKING:
    from pyengine.gpu.resource import Resource

Answer = TypeVar("Answer", covariant=True)


@dataclass(frozen=True, slots=True)
class Ref:
    """Stands for one of the executor's objects, in a descriptor or among arguments."""

    handle: int


#: A WebGPU method, and its arguments.
Call = tuple[str, tuple[Any, ...]]


class ReplayRequest(Message):
    """A request to an executor. Requests wait, and travel together in an `Exchange`."""

    #: The method of the probe's executor that takes the request's fields, in their order.
    operation: ClassVar[str]


class CreateObject(ReplayRequest):
    """Keep what the owner's method returns, under the handle."""

    operation = "create"
    handle: int
    owner: Ref
    method: str
    arguments: tuple[Any, ...]


class DestroyObject(ReplayRequest):
    """Destroy a buffer, a texture or a query set that a `CreateObject` made."""

    operation = "destroy"
    handle: int


class StoreCalls(ReplayRequest):
    """Keep a list of calls, from which command lists take ranges."""

    operation = "calls"
    handle: int
    calls: Sequence[Call]


class DefineCommandList(ReplayRequest):
    """Keep a command list. Each part is a call, or the start and the stop of a range of `calls`."""

    operation = "define"
    handle: int
    on: str
    descriptor: dict[str, Any] | None
    calls: int
    parts: list[Call | tuple[int, int]]


class RunCommandLists(ReplayRequest):
    """Make one submit. An item is a command list, and the queries for its begin and its end."""

    operation = "run"
    items: list[tuple[int, int | None, int | None]]
    query_set: Ref | None


class Seek(ReplayRequest):
    """Put back what the frame began with, and then run these command lists."""

    operation = "seek"
    command_lists: list[int]


class CreateFiller(ReplayRequest):
    """Keep an array of so many bytes, for a write whose data does not matter."""

    operation = "filler"
    handle: int
    size: int


class CreateBundle(ReplayRequest):
    """Keep a render bundle of these calls."""

    operation = "bundle"
    handle: int
    descriptor: dict[str, Any]
    calls: Sequence[Call]


#: The parts of a frame: the start and the stop of a range of its `CallLog`, or the command lists
#: of one submit.
LOGGED, RUN = "logged", "run"


class DefineFrame(ReplayRequest):
    """Keep a way to make the frozen frame's calls again. What it makes lasts for that one frame."""

    operation = "frame"
    handle: int
    parts: Sequence[tuple[str, Sequence[int]]]


class Question(ReplayRequest, Generic[Answer]):
    """A request that has a place in `Reply.answers`."""


class ShaderError(Message):
    """Why a shader or pipeline is invalid. `line` and `column` count from 1, or are 0."""

    reason: str
    line: int = 0
    column: int = 0


class KeptResource(Message):
    """A buffer or texture that a `Seek` now puts back, with its handle."""

    handle: int
    resource: "Resource"


class DescribeObject(Question[dict[str, Any] | None]):
    """Asks for the descriptor of a pipeline, a shader module or a bind group.

    Of a page's view, it gives the `texture`, its `resource`, the view's `descriptor` and, for a
    canvas, the size in the display's pixels at which it is `shown`.
    """

    operation = "describe"
    handle: int


class KeepResource(Question[KeptResource | None]):
    """Asks that a buffer or a view's texture be put back from now on, as if the frame wrote it."""

    operation = "keep"
    handle: int


class CompileShader(Question[ShaderError | None]):
    """Keep a shader module. The answer is its first error."""

    operation = "compile"
    handle: int
    code: str


class BuildPipeline(Question[ShaderError | None]):
    """Keep the pipeline that this method of the device makes. The answer is its error."""

    operation = "build"
    handle: int
    method: str
    descriptor: dict[str, Any]


class FrameTimes(NamedTuple):
    """How long some frames in a row took by the wall clock, and their first WebGPU error."""

    #: Of each frame, the time that its calls took on the page's thread.
    script_ms: list[float]
    #: From the first call until the GPU had done everything.
    total_ms: float
    error: str = ""


class TimeFrames(Question[FrameTimes]):
    """Make a `DefineFrame` so many times in a row. With none, only wait for the GPU."""

    operation = "time"
    handle: int
    frames: int


class Reply(NamedTuple):
    """What an exchange gives back: the mapped bytes, and an answer for each `Question`."""

    data: bytes
    #: How long the executor took to make the calls.
    busy_ms: float
    answers: Sequence[Any] = ()


class Uses(NamedTuple):
    """How a texture or a buffer has been used, for as long as it has been watched."""

    #: Something may have read it, to whatever end.
    read: bool
    #: The frames in which a pass wrote to it.
    frames: int
    #: All that was written by the other work that may have read it.
    feeds: Sequence[int] = ()


class ReplayAction(Message):
    """A message to the probe that holds a device. A scene's executor is called directly."""

    action: ClassVar[str]


class FreezeFrame(ReplayAction):
    """Record and hold the next frame, or a run of this name or with this many dispatches."""

    action = "freeze"
    run: str | None
    dispatches: int | None
    #: Whether to keep a `CallLog` too.
    calls: bool = False


class Exchange(ReplayAction):
    """Obey the requests, and then map `size` bytes of the buffer, if one is given."""

    action = "exchange"
    requests: list[ReplayRequest]
    buffer: Ref | None
    size: int


class ListUses(ReplayAction):
    """Asks how each of these buffers and textures has been used. See `Executor.uses`."""

    action = "uses"
    resources: Sequence[int]


class HoldPage(ReplayAction):
    """Keep back the next frame, while another context's frame is replayed."""

    action = "hold"


class ThawPage(ReplayAction):
    """Give the page its state back, and let it go on."""

    action = "thaw"
