"""What replay asks of whoever holds the device. An executor obeys, and decides nothing.

Requests wait in a list, and travel together with the next `read`. `protocol` declares them.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyengine import protocol
from pyengine.capture.location import CodeLocation
from pyengine.protocol import Answer, RemediableError, Reply, Uses
from pyengine.replay.frame import Call, RecordedFrame, Ref, Step

DEVICE, QUEUE_OBJECT = Ref(0), Ref(1)


class ReplayError(RemediableError, RuntimeError):
    """A replay cannot go on. The message gives the cause and the remedy."""


class NoFrameError(ReplayError):
    """The source has stopped working, so no frame came to be frozen."""


class OptionError(RemediableError, ValueError):
    """The user asked for a pass or a value that the frame does not have."""


@dataclass(frozen=True, eq=False)
class CommandList:
    """Calls on one pass, on the command encoder or on the queue."""

    on: str
    #: Command lists that share this list send it only once.
    source: Sequence[Call]
    descriptor: dict[str, Any] | None = None
    #: Ranges of `source`, and other calls. None is all of `source`.
    parts: Sequence[range | Call] | None = None

    @property
    def pieces(self) -> Sequence[range | Call]:
        """The ranges of `source` and the other calls to make, in order."""
        return [range(len(self.source))] if self.parts is None else self.parts


class Timed(NamedTuple):
    """A pass, and the queries that take its begin and its end timestamps."""

    commands: CommandList
    begin: int | None = None
    end: int | None = None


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
    #: Whether the frame is to come with its `CallLog`. A scene's never does.
    calls: bool = False


class Executor(ABC):
    """Queues replay's requests for whoever holds the device: the engine, or a page's probe."""

    pace = Pace()
    wanted = Wanted()
    #: Whether `freeze` can be called again after `thaw`, for a later frame.
    freezes_again = False

    def __init__(self) -> None:
        # Below 0, so that they never meet the handles of a frame.
        self._handles = itertools.count(-1, -1)
        self._requests: list[protocol.ReplayRequest] = []
        self._defined: dict[int, tuple[object, int]] = {}

    @abstractmethod
    async def freeze(self) -> RecordedFrame:
        """Hold the source's latest frame, and keep what its resources held when it began."""

    @abstractmethod
    async def thaw(self) -> None:
        """Give the source its state back, and free what was created. Safe after any failure."""

    @abstractmethod
    def exchange(
        self, requests: list[protocol.ReplayRequest], buffer: Ref | None, size: int
    ) -> Awaitable[Reply]:
        """Carries out requests in the order of the calls. A WebGPU error is a `ReplayError`."""

    async def uses(self, resources: Sequence[int]) -> dict[int, Uses]:
        """Returns how each resource is used, leaving out any that the source does not track.

        Ask for all while frozen, for some of them after `thaw`, and for none to end the watch.
        """
        return {}

    async def sources_of(self, stacks: Sequence[str]) -> list[CodeLocation | None]:
        """Returns the user's innermost line in each text of an `Error.stack`, or None."""
        return [None] * len(stacks)

    def stored_by(self, place: int, step: Step) -> Sequence[int]:
        """Returns the resources in `step.storage` that the step writes, as far as is known."""
        return step.storage

    def new_ref(self) -> Ref:
        """Returns a handle that no object has yet."""
        return Ref(next(self._handles))

    def create(self, method: str, *arguments: Any, owner: Ref = DEVICE) -> Ref:
        """Queues a call of the owner's method, and returns a handle for its result."""
        made = self.new_ref()
        self._requests.append(protocol.CreateObject(made.handle, owner, method, arguments))
        return made

    def filler(self, size: int) -> Ref:
        """Returns a handle for an array of `size` bytes, which a write can take as its data."""
        made = self.new_ref()
        self._requests.append(protocol.CreateFiller(made.handle, size))
        return made

    def bundle(self, descriptor: dict[str, Any], calls: Sequence[Call]) -> Ref:
        """Returns a handle for a new render bundle of these calls."""
        made = self.new_ref()
        self._requests.append(protocol.CreateBundle(made.handle, descriptor, calls))
        return made

    def define_frame(self, parts: Sequence[tuple[str, Sequence[int]]]) -> int:
        """Returns the handle with which `TimeFrames` makes these parts as one frame."""
        handle = self.new_ref().handle
        self._requests.append(protocol.DefineFrame(handle, parts))
        return handle

    async def ask(self, questions: Sequence[protocol.Question[Answer]]) -> Sequence[Answer]:
        """Sends the questions after what is waiting, and returns their answers in order."""
        self._requests += questions
        return (await self.read()).answers

    def destroy(self, made: Ref) -> None:
        """Queues the destruction of an object that `create` made."""
        self._requests.append(protocol.DestroyObject(made.handle))

    def define(self, commands: CommandList) -> int:
        """Returns a command list's handle, and queues its definition the first time."""
        if id(commands.source) not in self._defined:
            self._requests.append(
                protocol.StoreCalls(self._remember(commands.source), commands.source)
            )
        if id(commands) not in self._defined:
            parts = [(p.start, p.stop) if isinstance(p, range) else p for p in commands.pieces]
            handle, calls = self._remember(commands), self._defined[id(commands.source)][1]
            self._requests.append(
                protocol.DefineCommandList(handle, commands.on, commands.descriptor, calls, parts)
            )
        return self._defined[id(commands)][1]

    def run(self, items: Sequence[CommandList | Timed], query_set: Ref | None = None) -> None:
        """Queues a submit of these command lists. Their timestamps go to `query_set`."""
        timed = (item if isinstance(item, Timed) else Timed(item) for item in items)
        listed = [(self.define(commands), begin, end) for commands, begin, end in timed]
        self._requests.append(protocol.RunCommandLists(listed, query_set))

    def seek(self, command_lists: Sequence[CommandList]) -> None:
        """Queues putting back what the frame began with, and then these command lists."""
        self._requests.append(protocol.Seek([self.define(commands) for commands in command_lists]))

    def read(self, buffer: Ref | None = None, size: int = 0) -> Awaitable[Reply]:
        """Send what is waiting, and then map the buffer, if one is given."""
        requests, self._requests = self._requests, []
        return self.exchange(requests, buffer, size)

    def drop_waiting(self) -> None:
        """Forgets the requests that have not been sent, since `thaw` frees what they name."""
        self._requests = []

    def _remember(self, thing: object) -> int:
        """Returns a new handle for it. The thing is kept, so that its id is not used again."""
        self._defined[id(thing)] = (thing, next(self._handles))
        return self._defined[id(thing)][1]
