"""A frame's calls outside its encoders, as `static/probe/replay/calls/log.js` wrote them down."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pyengine.replay.naming.owners import Owner

SUBMIT, WRITE_BUFFER, WRITE_TEXTURE = "submit", "writeBuffer", "writeTexture"
UPLOADS = (WRITE_BUFFER, WRITE_TEXTURE, "copyExternalImageToTexture")


class LoggedCall(NamedTuple):
    """An upload, a submit, or a call that makes an object."""

    method: str
    #: What it wrote to or made. An object has the same number in every frame.
    target: int
    #: The offset in a buffer, a fingerprint of a texture's region, or a submit's first step.
    place: int = 0
    #: Its bytes, or a submit's count of steps.
    size: int = 0
    #: A fingerprint of what it uploaded, or of what a buffer was made with. 0 if there is nothing.
    digest: int = 0
    #: Its place in `CallLog.causes`. Few calls have one, and the others have -1.
    cause: int = -1
    #: How many calls of its kind that cause was sampled from.
    stands_for: int = 0

    @property
    def creates(self) -> bool:
        """Whether it makes an object."""
        return self.method != SUBMIT and self.method not in UPLOADS


class LoggedWait(NamedTuple):
    """A `mapAsync` or an `onSubmittedWorkDone`, during which the page submitted nothing."""

    method: str
    label: str
    ms: float
    cause: int


@dataclass(frozen=True, slots=True)
class CallLog:
    """The calls of the frozen frame, in order, and those of the frame before it."""

    calls: list[LoggedCall]
    #: None if no frame before it was logged.
    earlier: list[LoggedCall] | None = None
    #: False for a run, which reaches from one wait to the next.
    animated: bool = True
    #: False if the frame made or uploaded too much to be logged. `calls` is then empty.
    complete: bool = True
    #: Each target that has a label, with the label.
    labels: list[tuple[int, str]] = field(default_factory=list)
    #: The targets that the frame's passes or copies may write too.
    overwritten: frozenset[int] = frozenset()
    #: For each of the frame's steps, the ranges of its calls that came from render bundles.
    bundled: list[list[tuple[int, int]]] = field(default_factory=list)
    waits: list[LoggedWait] = field(default_factory=list)
    #: Of the calls that were sampled, each one's place in `owners`. Those have no sources yet.
    causes: list[int] = field(default_factory=list)
    owners: list[Owner] = field(default_factory=list)
    stacks: list[str] = field(default_factory=list)
