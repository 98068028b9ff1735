"""Sends replay's requests to the probe that holds a device: see `static/probe/replay`."""

import asyncio
import base64
import json
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from gpulens._sources.page.code.locator import Locator
from pyengine import protocol
from pyengine.capture import codec
from pyengine.capture.block import decode_block
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import StreamInfo, WorkKind
from pyengine.probe.pass_names import plainly_named
from pyengine.protocol import ReplayRequest, Reply, Uses
from pyengine.replay.call_log import CallLog
from pyengine.replay.executor import Executor, NoFrameError, Pace, ReplayError
from pyengine.replay.frame import Pipeline, RecordedFrame, Ref, Resource, Step, View
from pyengine.replay.naming.owners import Owner, located
from pyengine.replay.snapshot import too_large

#: The answer is JSON text.
Ask = Callable[[protocol.ReplayAction], Future[str]]
_Reasons = list[tuple[str, str]]


class PageExecutor(Executor):
    """Replays a page's frame, by sending requests to the probe that saw its device."""

    # About 250 ms of trials are on their way at a time. JavaScript makes calls far faster.
    pace = Pace(in_flight=12, calls_per_submit=20_000)
    freezes_again = True

    def __init__(
        self,
        stream: StreamInfo,
        ask: Ask,
        hold_all: Callable[[bool], None],
        patience_s: float,
        code: Locator,
    ) -> None:
        """`hold_all` keeps back the next frame of every context in the tab, or lets them go on."""
        super().__init__()
        self._stream = stream
        self._ask = ask
        self._hold_all = hold_all
        self._patience_s = patience_s
        self._code = code
        #: What the user should know of how the frame's draws were named.
        self.notes: list[str] = []

    async def freeze(self) -> RecordedFrame:
        """Records the page's next whole frame or run, and holds the page until `thaw`."""
        asking = self._answer(self._ask(codec.made_from(protocol.FreezeFrame, self.wanted)))
        try:
            answer = await asyncio.wait_for(asking, self._patience_s)
        except TimeoutError:
            if self.wanted.run is not None:
                raise NoFrameError(
                    f"The page submitted nothing inside a performance.measure called "
                    f"'{self.wanted.run}' in {self._patience_s:g} s. Check the name."
                ) from None
            raise NoFrameError(
                f"The page submitted no whole frame to replay in {self._patience_s:g} s. "
                "It has to be drawing or computing meanwhile."
            ) from None
        if "excess_bytes" in answer:
            raise too_large(codec.decode(int, answer["excess_bytes"], "excess_bytes"))
        if "error" in answer:
            raise ReplayError(f"The page's frame cannot be replayed: {_reason(answer)}.")
        self._hold_all(True)
        self.notes += [
            f"{engine}'s objects are not named, since {reason[:200]}. Draws have their labels."
            for engine, reason in codec.decode(_Reasons, answer["frame"]["unnamed"], "the engines")
        ]
        owners = codec.decode(list[Owner], answer["frame"]["owners"], "the draws' owners")
        stacks = codec.decode(list[str], answer["frame"]["stacks"], "the draws' stacks")
        sources = await self.sources_of(stacks)
        return replace(self._recorded(answer), owners=located(owners, sources))

    async def thaw(self) -> None:
        """Lets the page go on."""
        self._hold_all(False)

    async def uses(self, resources: Sequence[int]) -> dict[int, Uses]:
        """Returns how each resource has been read, except any that the probe does not track."""
        answer = await self._answer(self._ask(protocol.ListUses(resources)))
        rows = list[tuple[int, bool, int, list[int]]]
        listed = codec.decode(rows, answer.get("uses", []), "the uses")
        return {handle: Uses(read, frames, feeds) for handle, read, frames, feeds in listed}

    async def sources_of(self, stacks: Sequence[str]) -> list[CodeLocation | None]:
        """Returns the user's innermost line in each stack, after source maps."""
        return await asyncio.to_thread(self._code.sources_of, stacks)

    def exchange(
        self, requests: list[ReplayRequest], buffer: Ref | None, size: int
    ) -> Awaitable[Reply]:
        """Sends the requests at once, and returns their reply to await."""
        asked = self._ask(protocol.Exchange(requests, buffer, size))
        return asyncio.ensure_future(self._reply(asked, requests))

    async def _reply(self, asked: Future[str], requests: list[ReplayRequest]) -> Reply:
        answer = await self._answer(asked)
        if "error" in answer:
            raise ReplayError(f"WebGPU refused the replay ({_reason(answer)}).")
        questions = [each for each in requests if isinstance(each, protocol.Question)]
        answers = [_typed(*pair) for pair in zip(questions, answer["answers"], strict=True)]
        return Reply(base64.b64decode(answer["data"]), float(answer["busy_ms"]), answers)

    async def _answer(self, asked: Future[str]) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(await asyncio.wrap_future(asked), object_hook=_revived)
        return answer

    def _recorded(self, answer: dict[str, Any]) -> RecordedFrame:
        frame, frames = answer["frame"], decode_block(answer["block"], "the frame's passes")
        passes = (info for raw in frames for info in raw.passes if info.kind is not WorkKind.COPY)
        infos = map(plainly_named, passes)
        steps = [
            replace(step, info=next(infos)) if step.descriptor is not None else step
            for step in codec.decode(list[Step], frame["steps"], "the frame's steps")
        ]
        # What comes before or after a named run is replayed too, for the sake of its state.
        for place in codec.decode(list[int], answer["outside"], "the steps outside the run"):
            steps[place] = replace(steps[place], info=None)

        def by_handle(kind: Any, name: str) -> dict[int, Any]:
            return {int(key): codec.decode(kind, item, name) for key, item in frame[name].items()}

        return RecordedFrame(
            frames[-1].number,
            self._stream.adapter,
            steps,
            by_handle(Resource, "resources"),
            by_handle(View, "views"),
            by_handle(Pipeline, "pipelines"),
            by_handle(int, "outputs"),
            self._stream.id,
            len(frames),
            by_handle(int, "bound_bytes"),
            tuple(codec.decode(list[int], frame["watched"], "the watched resources")),
            codec.decode(CallLog, answer["calls"], "the calls") if "calls" in answer else None,
            labels=by_handle(str, "labels"),
        )


def as_text(message: protocol.ReplayAction, **address: int | str) -> str:
    """Returns the message as the probe reads it. `address` has its `id` and its `stream`."""
    body = {"kind": "Replay", "action": message.action, **protocol.members_of(message), **address}
    return json.dumps(body, separators=(",", ":"), default=_plain)


def _plain(value: ReplayRequest | Ref | bytes) -> object:
    if isinstance(value, ReplayRequest):
        return [value.operation, *protocol.members_of(value).values()]
    return {"$": value.handle} if isinstance(value, Ref) else {"$bytes": list(value)}


def _typed(question: protocol.Question[Any], answer: Any) -> object:
    """Returns the probe's answer in the type that the question declares."""
    if answer is None or isinstance(question, protocol.DescribeObject):
        return answer
    if isinstance(question, protocol.KeepResource):
        return protocol.KeptResource(*codec.decode(tuple[int, Resource], answer, "a kept resource"))
    if isinstance(question, protocol.TimeFrames):
        return codec.decode(protocol.FrameTimes, answer, "the frames' times")
    if isinstance(question, protocol.CompileShader):
        return protocol.ShaderError(*codec.decode(tuple[str, int, int], answer, "a shader's error"))
    return protocol.ShaderError(codec.decode(tuple[str], answer, "a pipeline's error")[0])


def _revived(members: dict[str, Any]) -> Any:
    return Ref(members["$"]) if "$" in members else members


def _reason(answer: dict[str, Any]) -> str:
    return codec.decode(str, answer["error"], "the reason")[:500].rstrip(".")
