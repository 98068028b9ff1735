"""Sets a scene up and draws its first frame out of sight, to learn whether WebGPU accepts it."""

import asyncio
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pyengine.engine.blame import SceneError, build_place, own_place
from pyengine.engine.own.wgsl import find_line
from pyengine.engine.scene import Scene
from pyengine.engine.stage import Stage
from pyengine.gpu import bridge
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import Device
from pyengine.gpu.flags import TextureUsage
from pyengine.gpu.texture import Screen


@dataclass(frozen=True, slots=True)
class _Call:
    place: str
    members: dict[str, Any]
    made: Js
    error: asyncio.Future[Js]


class _TracingDevice(Device):
    """WebGPU reports errors later, so each call gets an error scope that remembers its line."""

    #: None once the trial is over, after which this is an ordinary device.
    calls: list[_Call] | None = None

    def _create(self, name: str, members: dict[str, Any]) -> Js:
        if self.calls is None:
            return super()._create(name, members)
        stack = traceback.walk_stack(None)
        place = own_place((frame.f_code.co_filename, line) for frame, line in stack)
        self.raw.pushErrorScope("validation")
        try:
            made = super()._create(name, members)
        finally:
            error = asyncio.ensure_future(self.raw.popErrorScope())
            error.add_done_callback(asyncio.Future.exception)
        self.calls.append(_Call(place, members, made, error))
        return made


async def try_scene(
    scene: type[Scene],
    texts: Mapping[str, str],
    parameters: Mapping[str, str],
    plain: Device,
    screen: Screen,
    kept: Mapping[str, float] | None,
) -> Stage:
    """The stage after its first frame. If anything fails, all that it made is destroyed."""
    device = _TracingDevice(plain.raw, plain.adapter, plain._log)
    calls = device.calls = []
    stages: list[Stage] = []

    def start() -> None:
        stages.append(Stage(scene, device, screen, parameters if kept is None else {}, kept))
        _draw_unseen(stages[0], plain, screen)

    try:
        rejection = await bridge.first_error(device.raw, start)
        # In order, because whatever is made from an invalid object is invalid too.
        for call in calls:
            if not bridge.is_missing(error := await call.error):
                raise await _blame_call(call, str(error.message), texts)
        if rejection:
            raise _rejected(build_place(scene), "the frame", rejection)
    except BaseException:
        for resource in device.resources:
            resource.destroy()
        raise
    finally:
        device.calls = None
        for resource in plain.resources:
            resource.destroy()
    return stages[0]


def _draw_unseen(stage: Stage, device: Device, screen: Screen) -> None:
    plan = stage.next_plan()
    if plan.uses_screen:
        size, usage = [screen.width, screen.height], TextureUsage.RENDER_ATTACHMENT
        texture = device.createTexture(label="screen", size=size, format=screen.format, usage=usage)
        plan.set_screen(texture.createView().raw)
    encoder = device.raw.createCommandEncoder()
    plan.encode(encoder, plan.descriptors)
    device.raw.queue.submit(bridge.to_js([encoder.finish()]))


async def _blame_call(call: _Call, rejection: str, texts: Mapping[str, str]) -> SceneError:
    code = call.members.get("code")
    messages = (await call.made.getCompilationInfo()).messages if code else ()
    for message in messages:
        if message.type == "error" and code and message.lineNum:
            line = min(message.lineNum, code.count("\n") + 1)
            found = find_line(code, line, texts, call.members.get("label", ""))
            place = f"{found[0]}, line {found[1]}" if found else f"{call.place}, shader line {line}"
            source = code.split("\n")[line - 1]
            indent = "".join(c if c == "\t" else " " for c in source[: message.linePos - 1])
            reason, _, notes = str(message.message).partition("\n")
            detail = f"{source}\n{indent}{'^' * max(1, min(message.length, len(source)))}\n{notes}"
            return SceneError(f"{place}: {reason}", detail.rstrip())
    return _rejected(call.place, "this call", rejection)


def _rejected(place: str, what: str, rejection: str) -> SceneError:
    reason = rejection.strip().partition("\n")[0]
    return SceneError(f"{place or 'The scene'}: WebGPU rejected {what}. {reason}", rejection)
