"""Sets a scene up and draws its first frame out of sight, to learn whether WebGPU accepts it."""

import asyncio
import functools
import inspect
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pyengine.engine.reload.wgsl import find_line
from pyengine.engine.running import RunningScene
from pyengine.engine.scene import Scene
from pyengine.gpu import bridge
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import Device
from pyengine.gpu.errors import GpuError, raising_gpu_errors
from pyengine.gpu.flags import TextureUsage
from pyengine.gpu.texture import Screen
from pyengine.usercode.blame import UserCodeError, build_place, own_place

_SHADERS_KEPT = 32
_UPLOADS = ("writeBuffer", "writeTexture")


@dataclass(frozen=True, slots=True)
class _Call:
    place: str
    members: dict[str, Any]
    made: Js


class _TracingDevice(Device):
    """WebGPU reports errors later, so each call gets an error scope that remembers its line."""

    def __init__(self, plain: Device) -> None:
        super().__init__(plain.raw, plain.adapter, plain.cpu_log)
        #: With the error of each. None after the trial, so that the scopes cost a frame nothing.
        self.calls: list[tuple[_Call, asyncio.Future[Js]]] | None = None
        self.later_shaders: deque[_Call] = deque(maxlen=_SHADERS_KEPT)

    def begin_trial(self) -> list[tuple[_Call, asyncio.Future[Js]]]:
        self.calls = []
        for name in _UPLOADS:
            upload = getattr(self.queue, name)
            setattr(self.queue, name, functools.partial(self._upload, upload))
        return self.calls

    def end_trial(self) -> None:
        self.calls = None
        for name in _UPLOADS:
            delattr(self.queue, name)

    def _upload(self, upload: Callable[..., None], *given: Any, **named: Any) -> None:
        self._scoped(lambda: upload(*given, **named), {})

    def _create(self, name: str, members: dict[str, Any]) -> Js:
        made = self._scoped(functools.partial(super()._create, name, members), members)
        if self.calls is None and name == "createShaderModule":
            self.later_shaders.append(_Call(_caller(), members, made))
        return made

    def _scoped(self, call: Callable[[], Js], members: dict[str, Any]) -> Js:
        if self.calls is None:
            return call()
        self.raw.pushErrorScope("validation")
        try:
            made = call()
        finally:
            error = asyncio.ensure_future(self.raw.popErrorScope())
            error.add_done_callback(asyncio.Future.exception)
        self.calls.append((_Call(_caller(), members, made), error))
        return made


def _caller() -> str:
    stack = traceback.walk_stack(inspect.currentframe())
    return own_place((frame.f_code.co_filename, line) for frame, line in stack)


async def try_scene(
    scene: type[Scene],
    texts: Mapping[str, str],
    parameters: Mapping[str, str],
    plain: Device,
    screen: Screen,
    kept: Mapping[str, float] | None,
    *,
    skip_unfit: bool = False,
) -> RunningScene:
    """Returns the scene after its first frame. If that fails, all it made is destroyed."""
    device = _TracingDevice(plain)
    calls = device.begin_trial()
    given = parameters if kept is None else {}
    required, optional = ({}, kept or given) if skip_unfit else (given, kept)
    rejection = ""
    try:
        try:
            async with raising_gpu_errors(device.raw):
                running = RunningScene(scene, device, screen, required, optional)
                _draw_unseen(running, plain, screen)
        except GpuError as refused:
            rejection = str(refused)
        # In order, because whatever is made from an invalid object is invalid too.
        for call, scope in calls:
            if not bridge.is_missing(error := await scope):
                in_shader = await _shader_error(call, texts)
                raise in_shader or _rejected(call.place, "this call", str(error.message))
        if rejection:
            raise _rejected(build_place(scene), "the frame", rejection)
    except BaseException:
        # Its compiling would otherwise be charged to the next frame of the scene that runs on.
        if plain.cpu_log.events:
            plain.cpu_log.events.clear()
        for resource in device.resources:
            resource.destroy()
        raise
    finally:
        device.end_trial()
        for resource in plain.resources:
            resource.destroy()
    return running


async def later_shader_error(
    running: RunningScene, texts: Mapping[str, str]
) -> UserCodeError | None:
    """The error in a shader that was made after the trial, as for a control's new value."""
    device = running.device
    while isinstance(device, _TracingDevice) and device.later_shaders:
        if error := await _shader_error(device.later_shaders.popleft(), texts):
            device.later_shaders.clear()
            return error
    return None


def _draw_unseen(running: RunningScene, device: Device, screen: Screen) -> None:
    plan = running.next_plan()
    if plan.uses_screen:
        size, usage = [screen.width, screen.height], TextureUsage.RENDER_ATTACHMENT
        texture = device.createTexture(label="screen", size=size, format=screen.format, usage=usage)
        plan.set_screen(texture.createView().raw)
    encoder = device.raw.createCommandEncoder()
    plan.encode(encoder, plan.descriptors)
    device.raw.queue.submit(bridge.to_js([encoder.finish()]))


async def _shader_error(call: _Call, texts: Mapping[str, str]) -> UserCodeError | None:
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
            return UserCodeError(f"{place}: {reason}", detail.rstrip())
    return None


def _rejected(place: str, what: str, rejection: str) -> UserCodeError:
    reason = rejection.strip().partition("\n")[0]
    return UserCodeError(f"{place or 'The scene'}: WebGPU rejected {what}. {reason}", rejection)
