"""A frame held still: any of its passes can run again and again on the inputs it really has."""

import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence

from pyengine.engine.commands import Call
from pyengine.engine.plan import Plan, Step
from pyengine.engine.running import RunningScene
from pyengine.engine.work import Copy, RenderPass
from pyengine.gpu import bridge
from pyengine.gpu.bridge import Js, to_js
from pyengine.gpu.flags import BufferUsage, TextureUsage
from pyengine.gpu.texture import Screen, Texture, View
from pyengine.replay.errors import checked
from pyengine.replay.snapshot import Snapshot
from pyengine.replay.targets import Targets
from pyengine.replay.trial import Trial, make_calls


class FrozenFrame:
    """Make one with `freeze`."""

    def __init__(self, stage: RunningScene) -> None:
        self._device = stage.device.raw
        self._steps = stage.plan.steps
        self._screen = _stand_in(self._device, stage.plan)
        resources = list(stage.device.resources)
        if self._screen:
            stage.plan.set_screen(self._screen.raw)
            resources.append(self._screen.texture)
        # A bind group does not tell what is in it, so any pass may write any storage resource.
        self._storage = list(filter(_is_storage, resources))
        copied = {id(end) for step in self._steps for end in _copy_ends(step)}
        self._saved = Snapshot(
            self._device, [r for r in resources if _can_change(r, copied=id(r) in copied)]
        )

    def targets(self, index: int) -> Targets | None:
        """None unless the step is a render pass."""
        work = self._steps[index].work
        return Targets.of(work, self._screen) if isinstance(work, RenderPass) else None

    @contextlib.asynccontextmanager
    async def at(self, index: int, *, every_target: bool = False) -> AsyncIterator[Trial]:
        """Run the frame up to a step, and give the whole of that step as a trial.

        The trial restores the targets that it loads. Variants that load others need `every_target`.
        """
        step, targets = self._steps[index], self.targets(index)
        inputs = list(self._storage) if step.begin else []
        if targets:
            inputs += targets.textures(loaded_only=not every_target)
            descriptor = targets.descriptor()
        else:
            descriptor = bridge.extended(step.descriptor) if step.begin else None
        with contextlib.ExitStack() as cleanup:
            async with checked(self._device, f"replay '{step.info.name}'"):
                snapshot = Snapshot(self._device, {id(r): r for r in inputs}.values())
                cleanup.callback(snapshot.destroy)
                self._submit(self._saved.restoring(), self._steps[:index])
                self._submit(snapshot.saving())
                yield Trial(step.begin, descriptor, step.calls, snapshot.restoring())

    def _submit(self, copies: Sequence[Call], steps: Sequence[Step] = ()) -> None:
        encoder = self._device.createCommandEncoder()
        make_calls(encoder, copies)
        for step in steps:
            step.encode(encoder, step.descriptor)
        self._device.queue.submit(to_js([encoder.finish()]))

    def _destroy(self) -> None:
        self._saved.destroy()
        if self._screen:
            self._screen.texture.destroy()


@contextlib.asynccontextmanager
async def freeze(stage: RunningScene) -> AsyncIterator[FrozenFrame]:
    """However the block ends, the scene's buffers and textures then hold what they held before."""
    with contextlib.ExitStack() as cleanup:
        # Nothing is replayed until the copies are known to exist.
        async with checked(stage.device.raw, "save the scene's buffers and textures"):
            frame = FrozenFrame(stage)
            cleanup.callback(frame._destroy)
            frame._submit(frame._saved.saving())
        cleanup.callback(frame._submit, frame._saved.restoring())
        yield frame


def _stand_in(device: Js, plan: Plan) -> View | None:
    """A texture like the canvas, whose own texture lasts only for one animation frame."""
    for step in plan.steps:
        if not isinstance(step.work, RenderPass):
            continue
        for colour in filter(None, step.work.descriptor.get("colorAttachments", ())):
            for screen in colour.values():
                if isinstance(screen, Screen):
                    # The plan's size, since the screen may have been resized after the frame.
                    like = step.info.attachments[0]
                    descriptor = {
                        "label": screen.label,
                        "size": [like.width, like.height],
                        "format": screen.format,
                        "usage": TextureUsage.RENDER_ATTACHMENT
                        | TextureUsage.COPY_SRC
                        | TextureUsage.COPY_DST,
                    }
                    return Texture(device.createTexture(to_js(descriptor)), descriptor).createView()
    return None


def _is_storage(resource: Js) -> bool:
    flag = TextureUsage.STORAGE_BINDING if isinstance(resource, Texture) else BufferUsage.STORAGE
    return bool(resource.usage & flag)


def _can_change(resource: Js, *, copied: bool) -> bool:
    if isinstance(resource, Texture):
        both = TextureUsage.COPY_SRC | TextureUsage.COPY_DST
        if resource.usage & TextureUsage.TRANSIENT_ATTACHMENT:
            return False
        drawn_to = bool(resource.usage & TextureUsage.RENDER_ATTACHMENT)
    else:
        both, drawn_to = BufferUsage.COPY_SRC | BufferUsage.COPY_DST, False
    return drawn_to or _is_storage(resource) or (copied and resource.usage & both == both)


def _copy_ends(step: Step) -> list[Js]:
    arguments = step.work.arguments if isinstance(step.work, Copy) else ()
    return [a.get("texture", a.get("buffer")) if isinstance(a, Mapping) else a for a in arguments]
