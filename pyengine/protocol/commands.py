"""The messages to a source from whoever watches it."""

from dataclasses import dataclass, field
from typing import Any

from pyengine.protocol.message import Message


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


class Command(Message):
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
    """Asks for frames at the display's pace, or as fast as the GPU can. A scene goes off screen."""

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
    """Asks the page to replace the engine with a new one, since a hung engine hears nothing."""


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
