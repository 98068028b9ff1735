"""Replay of a scene: its plan as a recorded frame, and its resources kept meanwhile."""

from collections.abc import Awaitable, Mapping, Sequence
from numbers import Number
from typing import Any

from pyengine.engine.executor import DeviceExecutor
from pyengine.engine.jobs import JobContext, JobError
from pyengine.engine.parameters import ParameterError
from pyengine.engine.plan import Step as PlanStep
from pyengine.engine.running import RunningScene
from pyengine.engine.touches import Touches, resource_of, touches_of
from pyengine.engine.work import ComputePass, Copy, RenderPass
from pyengine.gpu.bridge import Js, Wrapper, now_ms, to_js
from pyengine.gpu.flags import BufferUsage, TextureUsage
from pyengine.gpu.texture import Screen, Texture
from pyengine.gpu.texture import View as TextureView
from pyengine.measurements.job import run_measurement
from pyengine.protocol import DescribeObject, KeepResource, KeptResource, ReplayRequest, Uses
from pyengine.replay.executor import OptionError, ReplayError
from pyengine.replay.frame import (
    COMPUTE,
    ENCODER,
    RENDER,
    Pipeline,
    RecordedFrame,
    Ref,
    Resource,
    Step,
    View,
)
from pyengine.replay.snapshot import LIMIT_BYTES, Snapshot, too_large

#: How long a watched scene draws before it tells what it has read.
_WATCH_MS = 200


async def run(context: JobContext, options: Any) -> Any:
    """Runs a measurement's job on the running scene's frame, and returns its result."""
    if context.running is None:
        raise ParameterError("No scene is running, so there is no frame to replay.")
    executor = SceneExecutor(context.running, context.frame_number)
    try:
        return await run_measurement(context.name, executor, options, context.progress)
    except OptionError as error:
        raise ParameterError(str(error), error.remedy) from None
    except ReplayError as error:
        raise JobError(str(error), error.remedy) from None


class SceneExecutor(DeviceExecutor):
    """The frame begins with what the scene's last frame left."""

    def __init__(self, running: RunningScene, frame_number: int) -> None:
        super().__init__(running.device.raw)
        self._running = running
        self._frame = RecordedFrame(frame_number, running.device.adapter, [])
        #: By id, with the object itself so that its id is not used again.
        self._refs: dict[int, tuple[Js, Ref]] = {}
        self._screen: TextureView | None = None
        self._thawed = False
        self._touches: dict[PlanStep, Touches | None] = {}
        self._uses: dict[int, Uses] = {}

    async def freeze(self) -> RecordedFrame:
        """Records the scene's latest frame, and keeps what its resources held when it began."""
        frame = self._frame
        if frame.number < 0:
            raise ReplayError("The scene has not drawn a frame yet. Try again once it has.")
        # A bind group does not tell what is in it, so any pass may write any storage resource.
        storage = tuple(self._written(r) for r in self._running.device.resources if _is_storage(r))
        frame.steps.extend(self._step(step, storage) for step in self._running.plan.steps)
        if (size := sum(each.size_bytes for each in frame.resources.values())) > LIMIT_BYTES:
            raise too_large(size)
        saved, own = Snapshot(self, frame.resources), Snapshot(self, frame.resources)
        restoring = self.define(saved.restoring)
        self.run([saved.saving])
        # Nothing is put back until the copies are known to exist.
        await self.read()
        self.rewinding = [restoring]
        self._draw_own_frame()
        self.run([own.saving])
        frame.outputs.update({handle: twin.handle for handle, twin in own.twins.items()})
        return frame

    async def thaw(self) -> None:
        """Gives the scene its state back, and frees what the replay created."""
        await super().thaw()
        self._thawed = True

    async def uses(self, resources: Sequence[int]) -> dict[int, Uses]:
        """Returns how the scene's frames use each resource.

        The engine's loop is held until the job ends, so the scene's frames are drawn here.
        """
        if not self._thawed:
            canvas = self._screen and self._ref(self._screen.texture).handle
            self._uses = {handle: Uses(False, 0) for handle in resources if handle != canvas}
            self._note_frame()
        elif resources:
            await self._draw_on()
        return {handle: self._uses[handle] for handle in resources if handle in self._uses}

    def stored_by(self, place: int, step: Step) -> Sequence[int]:
        """Returns the step's storage resources that it may write, or all if that is not known."""
        touches = self._touches_of(self._running.plan.steps[place])
        stored = {self._ref(each).handle for each in touches.stored} if touches else step.storage
        return [handle for handle in step.storage if handle in stored]

    async def _draw_on(self) -> None:
        screen, until_ms = self._running.scene.screen, now_ms() + _WATCH_MS
        self._screen = self._stand_in(screen, screen.width, screen.height)
        try:
            while now_ms() < until_ms:
                self._running.next_plan()
                self._draw_own_frame()
                self._note_frame()
                await self._device.queue.onSubmittedWorkDone()
        finally:
            self._destroy(self._ref(self._screen.texture).handle)

    def _note_frame(self) -> None:
        uses, every_written = self._uses, set()
        for step in self._running.plan.steps:
            if (touches := self._touches_of(step)) is None:
                return uses.clear()
            written = {self._ref(each).handle for each in touches.written}
            every_written |= written
            for handle in uses.keys() & {self._ref(each).handle for each in touches.read}:
                uses[handle] = uses[handle]._replace(feeds=[*written.union(uses[handle].feeds)])
        for handle in uses.keys() & every_written:
            uses[handle] = uses[handle]._replace(frames=uses[handle].frames + 1)
        return None

    def _touches_of(self, step: PlanStep) -> Touches | None:
        if step not in self._touches:
            self._touches[step] = touches_of(step, self._running.device)
        return self._touches[step]

    def _obey(self, request: ReplayRequest) -> Awaitable[Any] | None:
        match request:
            case KeepResource(handle):
                return self._keep(handle)
            case DescribeObject(handle):
                return self._describe(handle)
        return super()._obey(request)

    async def _keep(self, handle: int) -> KeptResource | None:
        """Returns the resource behind a handle, if it is kept.

        Every storage resource of the scene's device is kept already, and no other can be.
        """
        (bound,) = (thing for thing, ref in self._refs.values() if ref.handle == handle)
        own = self._ref(resource_of(bound)).handle
        kept = self._frame.resources.get(own)
        return KeptResource(own, kept) if kept else None

    async def _describe(self, handle: int) -> Any:
        return self._plain(self._running.device.descriptor_of(self.objects[handle]))

    def _draw_own_frame(self) -> None:
        """Draws the frame as the engine encodes it, for the replay to be checked against."""
        plan, encoder = self._running.plan, self._device.createCommandEncoder()
        if self._screen:
            plan.set_screen(self._screen.raw)
        plan.encode(encoder, plan.descriptors)
        self._device.queue.submit(to_js([encoder.finish()]))

    def _step(self, step: PlanStep, storage: tuple[int, ...]) -> Step:
        work = step.work
        if isinstance(work, Copy):
            ends = map(resource_of, work.arguments)
            *_, destination = (end for end in ends if hasattr(end, "usage"))
            if isinstance(destination, Texture) or not destination.usage & BufferUsage.MAP_READ:
                self._written(destination)
            return Step(ENCODER, [(work.method, self._plain(work.arguments))], None, step.info)
        calls = [(method, self._plain(arguments)) for method, arguments in step.calls]
        for item in work.dispatches if isinstance(work, ComputePass) else work.draws:
            if (handle := self._ref(item.pipeline).handle) not in self._frame.pipelines:
                made = self._running.device.descriptor_of(item.pipeline) or {}
                topology = self._running.device.topology(item.pipeline) or "triangle-list"
                slots = len(made.get("vertex", {}).get("buffers") or ())
                self._frame.pipelines[handle] = Pipeline(item.pipeline.label, topology, slots)
        descriptor = {"label": work.name}
        if isinstance(work, ComputePass):
            for group in (given[1] for method, given in step.calls if method == "setBindGroup"):
                if (size := _bound_bytes(self._running.device.descriptor_of(group))) is not None:
                    self._frame.bound_bytes[self._ref(group).handle] = size
            names = tuple(item.name for item in work.dispatches)
            return Step(COMPUTE, calls, descriptor, step.info, storage, names)
        descriptor |= self._attachments(
            work, step.info.attachments[0].width, step.info.attachments[0].height
        )
        return Step(
            RENDER, calls, descriptor, step.info, storage, tuple(d.name for d in work.draws)
        )

    def _attachments(self, work: RenderPass, width: int, height: int) -> dict[str, Any]:
        def view(given: Js) -> Ref:
            if isinstance(given, Screen):
                given = self._screen = self._screen or self._stand_in(given, width, height)
            shown = given.createView() if isinstance(given, Texture) else given
            level, layer = (shown.descriptor.get(m, 0) for m in ("baseMipLevel", "baseArrayLayer"))
            ref = self._ref(shown)
            self._frame.views[ref.handle] = View(
                self._written(shown.texture), shown.format, level, layer
            )
            return ref

        def attachment(members: Mapping[str, Any] | None) -> dict[str, Any] | None:
            given = {m: value for m, value in (members or {}).items() if value is not None}
            views: dict[str, Ref] = {
                m: view(given[m]) for m in ("view", "resolveTarget") if m in given
            }
            return {**given, **views} or None

        descriptor = dict(work.descriptor)
        descriptor["colorAttachments"] = [*map(attachment, descriptor.get("colorAttachments", ()))]
        descriptor["depthStencilAttachment"] = attachment(descriptor.get("depthStencilAttachment"))
        plain: dict[str, Any] = self._plain(descriptor)
        return plain

    def _stand_in(self, screen: Screen, width: int, height: int) -> TextureView:
        """Returns the view of a new texture that takes the canvas's place.

        The canvas's own texture lasts for one animation frame, and may have been resized.
        """
        usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC | TextureUsage.COPY_DST
        members = {
            "label": "screen",
            "size": [width, height],
            "format": screen.format,
            "usage": usage,
        }
        texture = Texture(self._device.createTexture(to_js(members)), members)
        self._made[self._ref(texture).handle] = texture
        return texture.createView()

    def _written(self, resource: Js) -> int:
        handle, r = self._ref(resource).handle, resource
        if isinstance(r, Texture):
            shape = (r.height, r.depthOrArrayLayers, r.format, r.mipLevelCount, r.sampleCount)
            self._frame.resources[handle] = Resource(r.label, r.usage, r.width, *shape, r.dimension)
        else:
            self._frame.resources[handle] = Resource(r.label, r.usage, r.size)
        return handle

    def _plain(self, value: Any) -> Any:
        if value is None or isinstance(value, str | Number | Ref):
            return value
        if isinstance(value, Mapping):
            return {key: self._plain(item) for key, item in value.items()}
        return (
            tuple(map(self._plain, value)) if isinstance(value, list | tuple) else self._ref(value)
        )

    def _ref(self, thing: Js) -> Ref:
        if id(thing) not in self._refs:
            self._refs[id(thing)] = thing, Ref(len(self._refs) + 2)
            self.objects[len(self._refs) + 1] = thing.raw if isinstance(thing, Wrapper) else thing
        return self._refs[id(thing)][1]


def _bound_bytes(group: Mapping[str, Any] | None) -> int | None:
    """Returns the bytes that a group binds, or None unless it is known to bind only buffers."""
    bound: list[Any] = [entry["resource"] for entry in group["entries"]] if group else [None]
    if not all(isinstance(each, Mapping) for each in bound):
        return None
    return int(sum(b.get("size") or b["buffer"].size - (b.get("offset") or 0) for b in bound))


def _is_storage(resource: Js) -> bool:
    flag = TextureUsage.STORAGE_BINDING if isinstance(resource, Texture) else BufferUsage.STORAGE
    return bool(resource.usage & flag)
