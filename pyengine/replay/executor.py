"""What replay asks of whoever holds the device. An executor obeys, and decides nothing.

Requests wait in a list, and travel together with the next `read`. Each is an operation's name and
its arguments:

    create  handle, owner, method, arguments   keep what the owner's method returns
    calls   handle, calls                      keep a list of calls
    define  handle, on, descriptor, calls, parts
                                               a script: each part is a call, or a range of `calls`
    run     items, query set                   one submit; an item is a script, and the queries for
                                               its begin and its end, or None
    seek    scripts                            put back what the frame began with, then run these
    destroy handle

These have an answer each, and go through `ask`. An error is its reason, line and column:

    describe handle                            the descriptor of a pipeline, module or bind group
    keep     handle                            from now on, put a buffer or a view's texture back
                                               as if the frame wrote it; its handle and `Resource`
    compile  handle, code                      keep a shader module; None, or its first error
    build    handle, method, descriptor        keep a pipeline; None, or its error
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyengine.replay.frame import Call, RecordedFrame, Ref, Step

DEVICE, QUEUE_OBJECT = Ref(0), Ref(1)

Request = tuple[Any, ...]


class ReplayError(RuntimeError):
    """The message gives the cause and the remedy."""


class NoFrameError(ReplayError):
    """The source has stopped working, so no frame came to be frozen."""


class OptionError(ValueError):
    """The user asked for a pass or a value that the frame does not have."""


@dataclass(frozen=True, eq=False)
class Script:
    """Calls on one pass, on the command encoder or on the queue."""

    on: str
    #: Scripts that share this list send it only once.
    source: Sequence[Call]
    descriptor: dict[str, Any] | None = None
    #: Ranges of `source`, and other calls. None is all of `source`.
    parts: Sequence[range | Call] | None = None

    @property
    def pieces(self) -> Sequence[range | Call]:
        return [range(len(self.source))] if self.parts is None else self.parts


class Timed(NamedTuple):
    script: Script
    begin: int | None = None
    end: int | None = None


class Reply(NamedTuple):
    data: bytes
    #: How long the executor took to make the calls.
    busy_ms: float
    answers: Sequence[Any] = ()


class Pace(NamedTuple):
    """How much work keeps the GPU fed while the planner is away."""

    in_flight: int = 3
    calls_per_submit: int = 2000


@dataclass(frozen=True, slots=True)
class Wanted:
    """Which of a page's frames or runs `freeze` waits for. By default, the next."""

    #: The name that the page gives it with `performance.measure`.
    run: str | None = None
    #: How many it has. If none such comes for a while, another will do.
    dispatches: int | None = None


class Uses(NamedTuple):
    """Of a texture or a buffer, for as long as it has been watched."""

    #: Something may have read it, to whatever end.
    read: bool
    #: The frames in which a pass wrote to it.
    frames: int
    #: All that was written by the other work that may have read it.
    feeds: Sequence[int] = ()


class Executor(ABC):
    pace = Pace()
    wanted = Wanted()

    def __init__(self) -> None:
        # Below 0, so that they never meet the handles of a frame.
        self._handles = itertools.count(-1, -1)
        self._requests: list[Request] = []
        self._defined: dict[int, tuple[object, int]] = {}

    @abstractmethod
    async def freeze(self) -> RecordedFrame:
        """Hold the source's latest frame, and keep what its resources held when it began."""

    @abstractmethod
    async def thaw(self) -> None:
        """Give the source its state back, and free what was created. Safe after any failure."""

    @abstractmethod
    def exchange(self, requests: list[Request], buffer: Ref | None, size: int) -> Awaitable[Reply]:
        """Starts at once, or in the order of the calls. A WebGPU error raises `ReplayError`."""

    async def uses(self, resources: Sequence[int]) -> dict[int, Uses]:
        """Without those that the source cannot tell of.

        Ask for all while frozen, for some of them after `thaw`, and for none to end the watch.
        """
        return {}

    def stored_by(self, place: int, step: Step) -> Sequence[int]:
        """Those of `step.storage` that it does write, as far as the source can tell."""
        return step.storage

    def new_ref(self) -> Ref:
        return Ref(next(self._handles))

    def create(self, method: str, *arguments: Any, owner: Ref = DEVICE) -> Ref:
        made = self.new_ref()
        self._requests.append(("create", made.handle, owner, method, arguments))
        return made

    async def ask(self, questions: Sequence[Request]) -> Sequence[Any]:
        self._requests += questions
        return (await self.read()).answers

    def destroy(self, made: Ref) -> None:
        self._requests.append(("destroy", made.handle))

    def define(self, script: Script) -> int:
        if id(script) not in self._defined:
            parts = [(p.start, p.stop) if isinstance(p, range) else p for p in script.pieces]
            calls = self._once(script.source, "calls", script.source)
            self._once(script, "define", script.on, script.descriptor, calls, parts)
        return self._defined[id(script)][1]

    def run(self, items: Sequence[Script | Timed], query_set: Ref | None = None) -> None:
        timed = (item if isinstance(item, Timed) else Timed(item) for item in items)
        listed = [(self.define(script), begin, end) for script, begin, end in timed]
        self._requests.append(("run", listed, query_set))

    def seek(self, scripts: Sequence[Script]) -> None:
        self._requests.append(("seek", [self.define(script) for script in scripts]))

    def read(self, buffer: Ref | None = None, size: int = 0) -> Awaitable[Reply]:
        """Send what is waiting, and then map the buffer, if one is given."""
        requests, self._requests = self._requests, []
        return self.exchange(requests, buffer, size)

    def _once(self, thing: object, operation: str, *arguments: Any) -> int:
        if id(thing) not in self._defined:
            # Kept, so that its id is not used again.
            self._defined[id(thing)] = (thing, next(self._handles))
            self._requests.append((operation, self._defined[id(thing)][1], *arguments))
        return self._defined[id(thing)][1]
