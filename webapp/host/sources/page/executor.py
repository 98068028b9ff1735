"""Sends replay's requests to the probe that holds a device: see `static/probe/replay`."""

import asyncio
import base64
import json
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from dataclasses import asdict, replace
from typing import Any

from pyengine.capture import codec
from pyengine.capture.block import decode_block
from pyengine.capture.model import StreamInfo, WorkKind
from pyengine.replay.executor import Executor, NoFrameError, Pace, ReplayError, Reply, Request, Uses
from pyengine.replay.frame import Pipeline, RecordedFrame, Ref, Resource, Step, View
from pyengine.replay.snapshot import too_large

#: Takes a request's members. The answer is JSON text.
Ask = Callable[[dict[str, Any]], Future[str]]


class PageExecutor(Executor):
    # About 250 ms of trials are on their way at a time. JavaScript makes calls far faster.
    pace = Pace(in_flight=12, calls_per_submit=20_000)

    def __init__(
        self, stream: StreamInfo, ask: Ask, hold_all: Callable[[bool], None], patience_s: float
    ) -> None:
        """`hold_all` keeps back the next frame of every context in the tab, or lets them go on."""
        super().__init__()
        self._stream = stream
        self._ask = ask
        self._hold_all = hold_all
        self._patience_s = patience_s

    async def freeze(self) -> RecordedFrame:
        asking = self._answer(self._ask({"action": "freeze", **asdict(self.wanted)}))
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
        return self._recorded(answer)

    async def thaw(self) -> None:
        self._hold_all(False)

    async def uses(self, resources: Sequence[int]) -> dict[int, Uses]:
        answer = await self._answer(self._ask({"action": "uses", "resources": resources}))
        rows = list[tuple[int, bool, int, list[int]]]
        listed = codec.decode(rows, answer.get("uses", []), "the uses")
        return {handle: Uses(read, frames, feeds) for handle, read, frames, feeds in listed}

    def exchange(self, requests: list[Request], buffer: Ref | None, size: int) -> Awaitable[Reply]:
        body = {"action": "exchange", "requests": requests, "buffer": buffer, "size": size}
        return asyncio.ensure_future(self._reply(self._ask(body)))

    async def _reply(self, asked: Future[str]) -> Reply:
        answer = await self._answer(asked)
        if "error" in answer:
            raise ReplayError(f"WebGPU refused the replay ({_reason(answer)}).")
        return Reply(base64.b64decode(answer["data"]), float(answer["busy_ms"]), answer["answers"])

    async def _answer(self, asked: Future[str]) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(await asyncio.wrap_future(asked), object_hook=_revived)
        return answer

    def _recorded(self, answer: dict[str, Any]) -> RecordedFrame:
        frame, frames = answer["frame"], decode_block(answer["block"], "the frame's passes")
        infos = (info for raw in frames for info in raw.passes if info.kind is not WorkKind.COPY)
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
        )


def as_text(request: dict[str, Any]) -> str:
    return json.dumps({"kind": "Replay", **request}, separators=(",", ":"), default=_plain)


def _plain(value: Ref | bytes) -> dict[str, Any]:
    return {"$": value.handle} if isinstance(value, Ref) else {"$bytes": list(value)}


def _revived(members: dict[str, Any]) -> Any:
    return Ref(members["$"]) if "$" in members else members


def _reason(answer: dict[str, Any]) -> str:
    return codec.decode(str, answer["error"], "the reason")[:500].rstrip(".")
