"""Every message between a source (the engine or the probe) and whoever watches it.

A message travels as JSON text: `{"kind": "SetTiming", "enabled": true}`. `kind` is the class name
and the other keys are its fields. `Frames` carries a block, as `capture.block` describes.

Replay's messages come last. They go between the planner and an executor, and become text only on
their way to a page: see `gpulens/_sources/page/executor.py`.
"""

import typing
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from pyengine.capture import codec
from pyengine.capture.block import decode_block, encode_block
from pyengine.capture.model import AdapterInfo, Mark, RawFrame, StreamInfo
from pyengine.capture.usage import Fault

if TYPE_CHECKING:
    from pyengine.gpu.resource import Resource

Answer = TypeVar("Answer", covariant=True)

MAX_MESSAGE_CHARACTERS = 64 * 2**20
#: Goes up when a message changes its meaning.
VERSION = 1


class Capability(StrEnum):
    """What a source can do beyond timing its frames and pausing."""

    #: Obeys `LoadScene` and `SetControl`. A stream that starts afresh is then another scene.
    SCENES = "scenes"
    STEP = "step"
    LEAVE_DISPLAY = "leave_display"
    #: Runs the draws and tiles jobs.
    REPLAY = "replay"
    BENCH = "bench"
    #: Brackets each frame with markers, which give the GPU frame interval.
    FRAME_MARKERS = "frame_markers"
    #: Goes on sending `CpuFrames` while timing is off.
    UNTIMED_FRAMES = "untimed_frames"
    #: Says that it is paused only once it is off the GPU, and its last frames are reported.
    SETTLED_PAUSE = "settled_pause"
    #: Obeys `Flush`.
    FLUSH = "flush"


class TimingState(StrEnum):
    """Whether a source is timing its frames."""

    OFF = "off"
    LOADING = "loading"
    ON = "on"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"


class ProblemCause(StrEnum):
    """The kind of a `Problem`, by which a watcher chooses what to do about it."""

    NO_WEBGPU = "no_webgpu"
    NO_ADAPTER = "no_adapter"
    DEVICE_LOST = "device_lost"
    #: An unknown scene, pass or parameter, or a value out of range.
    BAD_INPUT = "bad_input"
    #: A Python exception or a WebGPU error in the scene.
    SCENE_ERROR = "scene_error"
    #: The engine has stopped answering while it runs a user's code. Any later report ends this.
    HUNG = "hung"
    #: A page submitted no frame while a replay waited for one.
    IDLE = "idle"
    #: The page was closed, and nothing more will come.
    CLOSED = "closed"
    #: GPU Lens itself failed.
    INTERNAL = "internal"


@dataclass(frozen=True, slots=True)
class Control:
    """A number that the user can change. From 0 to 1 in steps of 1, it shows as a switch."""

    name: str
    default: float
    low: float
    high: float
    step: float = 1
    label: str = ""

    def __post_init__(self) -> None:
        if not (self.low <= self.default <= self.high and self.low < self.high and self.step > 0):
            raise ValueError(
                f"Control '{self.name}' needs low <= default <= high, low < high and step > 0."
            )


@dataclass(frozen=True, slots=True)
class SceneFiles:
    """A user's scene, with everything that it needs."""

    #: The key in `texts` of the file that defines the scene.
    main: str
    #: By relative path, with forward slashes.
    texts: dict[str, str]
    #: The parts of the site that it imports: "numpy" and "timing".
    archives: tuple[str, ...] = ()
    #: In base64, by file name. If there are any, micropip's own is among them.
    wheels: dict[str, str] = field(default_factory=dict)


@typing.dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Message:
    """Each subclass is a dataclass, which the type checker treats as frozen.

    The engine imports this module before its first frame, and `dataclass` compiles every method
    that it adds. So it adds only `__init__`, and all messages share the others.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # For a class with no docstring, `dataclass` would work one out from its signature.
        cls.__doc__ = cls.__doc__ or cls.__name__
        dataclass(eq=False, repr=False)(cls)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and members_of(other) == members_of(self)

    def __hash__(self) -> int:
        return hash(tuple(members_of(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}{members_of(self)}"


def members_of(message: Any) -> dict[str, Any]:
    """Returns a message's fields by name, in their order."""
    return {name: getattr(message, name) for name in message.__match_args__}


class Report(_Message):
    """A message from a source to whoever watches it."""


class Hello(Report):
    """A source's first message. Watchers ask this, and never what kind of source it is."""

    capabilities: tuple[Capability, ...]
    version: int = VERSION

    def __post_init__(self) -> None:
        if self.version != VERSION:
            raise ValueError(f"it speaks protocol {self.version}, not {VERSION}. Reload the page")


class StreamOpened(Report):
    """A source has begun a stream. This comes before any of the stream's frames."""

    stream: StreamInfo
    #: From a probe to its host: the device's limits on sizes, as `gpu/refusals.py` lists them.
    limits: tuple[int, ...] = ()


class Frames(Report):
    """Frames that ran while timing was on, lost ones included, oldest first."""

    stream: str
    frames: list[RawFrame]


class Submitted(Report):
    """From a probe to its host: these frames will follow, unless the probe vanishes first."""

    stream: str
    #: The number and `cpu_start_ms` of each.
    frames: list[tuple[int, float]]
    #: What was made and freed since the last such message, as `static/probe/usage/log.js` puts it.
    usage: Any = None


class DraftFrames(Report):
    """From a probe to its host: frames that may yet grow or be renamed, to use if it vanishes."""

    stream: str
    frames: list[RawFrame]


class CpuFrames(Report):
    """The CPU side of the latest frames, sent whether timing is on or off."""

    stream: str
    start_ms: list[float]
    encode_ms: list[float]


class Marks(Report):
    """Waits and measures that have ended. They may come before the frames that they follow."""

    stream: str
    marks: list[Mark]


class Faults(Report):
    """WebGPU errors and lost devices since the last such message."""

    faults: list[Fault]


class SourceStatus(Report):
    """Whether a source is timing and is paused, and the size at which it draws."""

    timing: TimingState
    #: Why timing is unsupported or has failed.
    timing_note: str = ""
    paused: bool = False
    width: int = 0
    height: int = 0
    #: From a source that has one before it has a stream.
    adapter: AdapterInfo | None = None


class SceneLoaded(Report):
    """The scene that is running, sent again whenever its work changes. Pages never send it."""

    name: str
    description: str
    controls: tuple[Control, ...]
    values: dict[str, float]
    #: Of the frames that are drawn with these values, at the size in the latest status.
    work_revision: int = 0
    #: Changes when code is loaded: another scene, or the same one's file after a save.
    version: int = 0


class SceneOffered(Report):
    """From the page: the user's scene that it can load, whether or not that has ever run."""

    name: str


class Problem(Report):
    """Something went wrong in a source, in words for the user."""

    cause: ProblemCause
    #: Plain words: what happened, and the way on.
    message: str
    #: A traceback, or the browser's own words.
    detail: str = ""
    #: It is about a version of a scene's file that does not run, so no control can cure it.
    of_file: bool = False


class JobProgress(Report):
    """How far a running job has got, and what it is doing."""

    job: int
    fraction: float
    activity: str
    #: A result so far, in the form of `JobDone.result`.
    partial: Any = None


class JobDone(Report):
    """A job has ended. `result` is its result dataclass, encoded, or None after a cancel."""

    job: int
    result: Any


class JobFailed(Report):
    """A job has ended with no result, for the reason in `problem`."""

    job: int
    problem: Problem


class Command(_Message):
    """A message to a source from whoever watches it."""


class SetTiming(Command):
    """Turn GPU timing on or off."""

    enabled: bool


class SetPaused(Command):
    """Hold the source's frames, or let them go on."""

    paused: bool


class Flush(Command):
    """The recording is ending: report every frame submitted so far, with its times or as lost."""


class LeaveDisplay(Command):
    """From now on, draw at the display's pace or as fast as the GPU can. A scene, off screen."""

    paced: bool


class StepFrame(Command):
    """Pause, and draw one more frame."""


class LoadScene(Command):
    """Run a scene. With `files` and the running one's name, the stream and values stay."""

    name: str
    #: Control values, as text from a URL or a command line.
    parameters: dict[str, str] = field(default_factory=dict)
    files: SceneFiles | None = None
    #: With `files`: run without the parameters that fit no control, as after one was renamed.
    skip_unfit: bool = False


class StopScene(Command):
    """For the page, since a hung engine hears nothing: replace the engine with a new one."""


class Resume(Command):
    """Where an engine has got to. The page hands it to the engine that replaces that one."""

    streams: int
    frames: int
    revision: int
    scene: str
    #: Of the controls that are off their defaults.
    values: dict[str, float]
    timing: bool
    paused: bool


class SetControl(Command):
    """Give one of the scene's controls a new value."""

    name: str
    value: float


class Resize(Command):
    """Set the canvas size, in device pixels."""

    width: int
    height: int


class StartJob(Command):
    """Hold the live loop and run a measurement. `options` is the job's options, encoded."""

    job: int
    name: str
    options: Any = None
    #: The stream to measure, where a source has several. None leaves it to the source.
    stream: str | None = None


class CancelJob(Command):
    """Stop the job with this number. It then ends with a `JobDone` that has no result."""

    job: int


_REPORTS = {cls.__name__: cls for cls in Report.__subclasses__()}
_COMMANDS = {cls.__name__: cls for cls in Command.__subclasses__()}


def encode_message(message: Report | Command) -> str:
    """Returns a report or a command as JSON text."""
    if isinstance(message, Frames | DraftFrames):
        body = {"stream": message.stream, "frames": encode_block(message.frames)}
    else:
        body = codec.encode(message)
    return codec.dump_json({"kind": type(message).__name__, **body})


def decode_report(text: str) -> Report:
    """Returns the report in JSON text. Raises `DecodeError`, and nothing else, if none is."""
    return typing.cast(Report, _decode(text, _REPORTS))


def decode_command(text: str) -> Command:
    """Returns the command in JSON text. Raises `DecodeError` if there is none."""
    return typing.cast(Command, _decode(text, _COMMANDS))


def _decode(text: str, kinds: dict[str, Any]) -> object:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise codec.DecodeError(f"a message is over {MAX_MESSAGE_CHARACTERS:,} characters long")
    data = codec.parse_json(text)
    if not isinstance(data, dict):
        raise codec.mismatch("a message", "an object", data)
    kind = codec.decode(str, data.get("kind"), "a message's kind")
    if kind not in kinds:
        raise codec.mismatch("a message's kind", f"one of {', '.join(kinds)}", kind)
    if kinds[kind] in (Frames, DraftFrames):
        stream = codec.decode(str, data.get("stream"), f"{kind}.stream")
        return kinds[kind](stream, decode_block(data.get("frames"), f"{kind}.frames"))
    return codec.decode(kinds[kind], data, kind)


@dataclass(frozen=True, slots=True)
class Ref:
    """Stands for one of the executor's objects, in a descriptor or among arguments."""

    handle: int


#: A WebGPU method, and its arguments.
Call = tuple[str, tuple[Any, ...]]


class ReplayRequest(_Message):
    """From the planner to an executor. Requests wait, and travel together in an `Exchange`."""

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


class Question(ReplayRequest, Generic[Answer]):
    """A request that has a place in `Reply.answers`."""


class ShaderError(_Message):
    """Why a shader or pipeline is invalid. `line` and `column` count from 1, or are 0."""

    reason: str
    line: int = 0
    column: int = 0


class KeptResource(_Message):
    """A buffer or texture that a `Seek` now puts back, with its handle."""

    handle: int
    resource: "Resource"


class DescribeObject(Question[dict[str, Any] | None]):
    """Asks for the descriptor of a pipeline, a shader module or a bind group."""

    operation = "describe"
    handle: int


class KeepResource(Question[KeptResource | None]):
    """From now on, put a buffer or a view's texture back as if the frame wrote it."""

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


class ReplayAction(_Message):
    """From the host to the probe that holds a device. A scene's executor is called directly."""

    action: ClassVar[str]


class FreezeFrame(ReplayAction):
    """Record and hold the next frame, or a run of this name or with this many dispatches."""

    action = "freeze"
    run: str | None
    dispatches: int | None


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
