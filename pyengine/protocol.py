"""Every message between a source (the engine or the probe) and whoever watches it.

A message travels as JSON text: `{"kind": "SetTiming", "enabled": true}`. `kind` is the class name
and the other keys are its fields. `Frames` carries a block, as `capture.block` describes.
"""

import typing
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from pyengine.capture import codec
from pyengine.capture.block import decode_block, encode_block
from pyengine.capture.model import RawFrame, StreamInfo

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


class TimingState(StrEnum):
    OFF = "off"
    LOADING = "loading"
    ON = "on"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"


class ProblemCause(StrEnum):
    NO_WEBGPU = "no_webgpu"
    NO_ADAPTER = "no_adapter"
    DEVICE_LOST = "device_lost"
    #: An unknown scene, pass or parameter, or a value out of range.
    BAD_INPUT = "bad_input"
    #: A Python exception or a WebGPU error in the scene.
    SCENE_ERROR = "scene_error"
    #: The engine has stopped answering while it runs a user's code. Any later report ends this.
    HUNG = "hung"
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


# From a source.


@dataclass(frozen=True, slots=True)
class Hello:
    """A source's first message. Watchers ask this, and never what kind of source it is."""

    capabilities: tuple[Capability, ...]
    version: int = VERSION

    def __post_init__(self) -> None:
        if self.version != VERSION:
            raise ValueError(f"it speaks protocol {self.version}, not {VERSION}. Reload the page")


@dataclass(frozen=True, slots=True)
class StreamOpened:
    """Comes before any of the stream's frames."""

    stream: StreamInfo


@dataclass(frozen=True, slots=True)
class Frames:
    """Frames that ran while timing was on, lost ones included, oldest first."""

    stream: str
    frames: list[RawFrame]


@dataclass(frozen=True, slots=True)
class CpuFrames:
    """The CPU side of the latest frames, sent whether timing is on or off."""

    stream: str
    start_ms: list[float]
    encode_ms: list[float]


@dataclass(frozen=True, slots=True)
class SourceStatus:
    timing: TimingState
    #: Why timing is unsupported or has failed.
    timing_note: str = ""
    paused: bool = False
    width: int = 0
    height: int = 0


@dataclass(frozen=True, slots=True)
class SceneLoaded:
    """The scene that is running, sent again whenever its work changes. Pages never send it."""

    name: str
    description: str
    controls: tuple[Control, ...]
    values: dict[str, float]
    #: Of the frames that are drawn with these values, at the size in the latest status.
    work_revision: int = 0


@dataclass(frozen=True, slots=True)
class Problem:
    cause: ProblemCause
    #: Plain words: what happened, and the way on.
    message: str
    #: A traceback, or the browser's own words.
    detail: str = ""


@dataclass(frozen=True, slots=True)
class JobProgress:
    job: int
    fraction: float
    activity: str
    #: A result so far, in the form of `JobDone.result`.
    partial: Any = None


@dataclass(frozen=True, slots=True)
class JobDone:
    """`result` is the job's result dataclass, encoded. It is None after a cancel."""

    job: int
    result: Any


@dataclass(frozen=True, slots=True)
class JobFailed:
    job: int
    problem: Problem


# To a source.


@dataclass(frozen=True, slots=True)
class SetTiming:
    enabled: bool


@dataclass(frozen=True, slots=True)
class SetPaused:
    paused: bool


@dataclass(frozen=True, slots=True)
class LeaveDisplay:
    """From now on, draw off screen: at the display's pace, or as fast as the GPU can."""

    paced: bool


@dataclass(frozen=True, slots=True)
class StepFrame:
    """Pause, and draw one more frame."""


@dataclass(frozen=True, slots=True)
class LoadScene:
    """With `files` and the running scene's name it is a reload: the stream and the values stay."""

    name: str
    #: Control values, as text from a URL or a command line.
    parameters: dict[str, str] = field(default_factory=dict)
    files: SceneFiles | None = None


@dataclass(frozen=True, slots=True)
class StopScene:
    """For the page, since a hung engine hears nothing: replace the engine with a new one."""


@dataclass(frozen=True, slots=True)
class Resume:
    """Where an engine has got to. The page hands it to the engine that replaces that one."""

    streams: int
    frames: int
    revision: int
    scene: str
    #: Of the controls that are off their defaults.
    values: dict[str, float]
    timing: bool
    paused: bool


@dataclass(frozen=True, slots=True)
class SetControl:
    name: str
    value: float


@dataclass(frozen=True, slots=True)
class Resize:
    """The canvas size in device pixels."""

    width: int
    height: int


@dataclass(frozen=True, slots=True)
class StartJob:
    """Hold the live loop and run a measurement. `options` is the job's options, encoded."""

    job: int
    name: str
    options: Any = None


@dataclass(frozen=True, slots=True)
class CancelJob:
    job: int


Report = (
    Hello
    | StreamOpened
    | Frames
    | CpuFrames
    | SourceStatus
    | SceneLoaded
    | Problem
    | JobProgress
    | JobDone
    | JobFailed
)
Command = (
    SetTiming
    | SetPaused
    | LeaveDisplay
    | StepFrame
    | LoadScene
    | StopScene
    | Resume
    | SetControl
    | Resize
    | StartJob
    | CancelJob
)

_REPORTS = {cls.__name__: cls for cls in typing.get_args(Report)}
_COMMANDS = {cls.__name__: cls for cls in typing.get_args(Command)}


def encode_message(message: Report | Command) -> str:
    if isinstance(message, Frames):
        body = {"stream": message.stream, "frames": encode_block(message.frames)}
    else:
        body = codec.encode(message)
    return codec.dump_json({"kind": type(message).__name__, **body})


def decode_report(text: str) -> Report:
    """Raises `DecodeError`, and nothing else, whatever the text holds."""
    return typing.cast(Report, _decode(text, _REPORTS))


def decode_command(text: str) -> Command:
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
    if kinds[kind] is Frames:
        stream = codec.decode(str, data.get("stream"), "Frames.stream")
        return Frames(stream, decode_block(data.get("frames"), "Frames.frames"))
    return codec.decode(kinds[kind], data, kind)
