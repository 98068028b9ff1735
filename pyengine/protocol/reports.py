"""The messages from a source to whoever watches it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pyengine.capture.model import AdapterInfo, Mark, RawFrame, StreamInfo
from pyengine.capture.tracks import Track
from pyengine.capture.usage import Fault
from pyengine.protocol.message import Message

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
    #: Through the relay of `attach`, it sends `Tracks` and runs the cpu job.
    TRACKS = "tracks"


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


class Report(Message):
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
    """A probe's notice that these frames will follow, unless the probe vanishes first."""

    stream: str
    #: The number and `cpu_start_ms` of each.
    frames: list[tuple[int, float]]
    #: What was made and freed since the last such message, as `static/probe/usage/log.js` puts it.
    usage: Any = None


class Flushed(Report):
    """A probe's notice that it has announced every frame that came before a `Flush`."""


class Ending(Report):
    """A probe's notice that its page is about to end, so each frame is announced at once."""


class StreamCut(Report):
    """A stream's probe vanished with no warning, so its last frames may never have been counted."""

    stream: str


class DraftFrames(Report):
    """Frames that may yet grow or be renamed, for the host to use if the probe vanishes."""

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


class Tracks(Report):
    """What an attached page's collectors have given its host since the last of these reports."""

    tracks: list[Track]
    #: Until the next of these the host holds the page up, so a late frame is no hitch.
    interrupting: bool = False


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
    """The user's scene that the page can load, whether or not that has ever run."""

    name: str


@dataclass(frozen=True, slots=True)
class Remedy:
    """A way on that is one of the caller's options. Each client spells those in its own way."""

    #: A sentence that the options end, such as "Choose another with".
    words: str
    #: The Python names of the options, any one of which would do.
    options: tuple[str, ...]


class RemediableError(Exception):
    """The base of the errors that become a `Problem` with no traceback."""

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class Problem(Report):
    """Something went wrong in a source, in words for the user."""

    cause: ProblemCause
    #: Plain words: what happened, and the way on.
    message: str
    #: A traceback, or the browser's own words.
    detail: str = ""
    #: It is about a version of a scene's file that does not run, so no control can cure it.
    of_file: bool = False
    remedy: Remedy | None = None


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
