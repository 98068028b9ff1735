"""A frame's list of work, converted for JavaScript once and then encoded many times."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import methodcaller
from typing import Any

from pyengine.capture.model import Attachment, PassInfo, PassType, WorkKind
from pyengine.engine.commands import Call, dispatch_calls, draw_calls
from pyengine.engine.work import ComputePass, Copy, Draw, Region, RenderPass, Work
from pyengine.gpu.bridge import Js, to_js
from pyengine.gpu.numbers import plain
from pyengine.gpu.resource import triangles_in
from pyengine.gpu.texture import Screen, Texture, View

_COPY_METHODS = (
    "clearBuffer",
    "copyBufferToBuffer",
    "copyBufferToTexture",
    "copyTextureToBuffer",
    "copyTextureToTexture",
)


@dataclass(slots=True, eq=False)
class Step:
    """One pass or copy."""

    work: RenderPass | ComputePass | Copy
    info: PassInfo
    #: The encoder's method that begins the pass. None for a copy.
    begin: str | None
    descriptor: Js
    calls: list[Call]
    _callers: list[Callable[[Js], object]] = field(init=False)

    def __post_init__(self) -> None:
        # Unlike getattr, a method call makes Pyodide build no proxy for the method.
        self._callers = [methodcaller(method, *arguments) for method, arguments in self.calls]

    def encode(self, encoder: Js, descriptor: Js) -> None:
        """Records the step, with `descriptor` in place of its own.

        A copy has no descriptor to carry `timestampWrites`. It takes None, or a pair of functions
        that record before and after it.
        """
        if self.begin:
            if self.begin == "beginRenderPass":
                target = encoder.beginRenderPass(descriptor)
            else:
                target = encoder.beginComputePass(descriptor)
            for call in self._callers:
                call(target)
            target.end()
            return
        if descriptor:
            descriptor[0](encoder)
        for call in self._callers:
            call(encoder)
        if descriptor:
            descriptor[1](encoder)


class Plan:
    """A frame's passes and copies as a flat list of steps, ready to encode."""

    def __init__(self, work: Iterable[Work], topology: Callable[[Js], str | None]) -> None:
        self._topology = topology
        self._screen_slots: list[tuple[Js, str]] = []
        self.steps = list(self._flatten(work, ()))
        self.passes = tuple(step.info for step in self.steps)
        self.descriptors = [step.descriptor for step in self.steps]

    @property
    def uses_screen(self) -> bool:
        """Whether any pass draws or resolves to the canvas."""
        return bool(self._screen_slots)

    def set_screen(self, view: Js) -> None:
        """Puts this frame's canvas view in the descriptors, and so in their shallow copies."""
        for attachment, member in self._screen_slots:
            setattr(attachment, member, view)

    def encode(self, encoder: Js, descriptors: Sequence[Js]) -> None:
        """Records every step into the encoder, each with the descriptor given for it."""
        for step, descriptor in zip(self.steps, descriptors, strict=True):
            step.encode(encoder, descriptor)

    def _flatten(self, work: Iterable[Work], regions: tuple[str, ...]) -> Iterator[Step]:
        if not isinstance(work, Iterable):
            raise TypeError(f"A frame is a list of passes, not {type(work).__name__}.")
        for item in work:
            if isinstance(item, Region):
                yield from self._flatten(item.work, (*regions, item.name))
            elif isinstance(item, RenderPass):
                yield self._render_step(item, regions)
            elif isinstance(item, ComputePass):
                yield _compute_step(item, regions)
            elif isinstance(item, Copy):
                yield _copy_step(item, regions)
            else:
                raise TypeError(
                    "A frame lists RenderPass, ComputePass, Copy and Region objects, "
                    f"but this one has a {type(item).__name__}."
                )

    def _render_step(self, work: RenderPass, regions: tuple[str, ...]) -> Step:
        colours = list(work.descriptor.get("colorAttachments", ()))
        depth = work.descriptor.get("depthStencilAttachment")
        attachments = [_attachment(work, colour, depth=False) for colour in colours if colour]
        if depth:
            attachments.append(_attachment(work, depth, depth=True))
        if not attachments:
            raise ValueError(f"Pass '{work.name}' needs a colour or depth attachment.")
        # Each pass gets attachments of its own, since the screen's view is written into them.
        copies = [colour and dict(colour) for colour in colours]
        members = {"label": work.name, **work.descriptor, "colorAttachments": copies}
        descriptor = to_js(plain(members))
        self._screen_slots += [
            (descriptor.colorAttachments[index], member)
            for index, colour in enumerate(colours)
            for member in ("view", "resolveTarget")
            if colour and isinstance(colour.get(member), Screen)
        ]
        kind = WorkKind.GRAPHICS
        calls = draw_calls(work.draws, attachments[0].width, attachments[0].height)
        direct = [draw for draw in work.draws if not draw.indirect]
        info = PassInfo(
            work.name,
            PassType(work.type),
            kind,
            regions,
            tuple(attachments),
            len(work.draws),
            triangles=self._triangles(direct),
            indirect_draws=len(work.draws) - len(direct),
            indexed_strip_triangles=self._triangles(filter(self._may_restart, direct)) or 0,
        )
        return Step(work, info, "beginRenderPass", descriptor, calls)

    def _may_restart(self, draw: Draw) -> bool:
        return draw.index_buffer is not None and self._topology(draw.pipeline) == "triangle-strip"

    def _triangles(self, draws: Iterable[Draw]) -> int | None:
        """Counts the draws' triangles. None if the scene's device did not make a pipeline."""
        total = 0
        for draw in draws:
            if (topology := self._topology(draw.pipeline)) is None:
                return None
            total += triangles_in(topology, int(draw.count)) * int(draw.instances)
        return total


def _compute_step(work: ComputePass, regions: tuple[str, ...]) -> Step:
    count = len(work.dispatches)
    info = PassInfo(work.name, PassType(work.type), WorkKind.COMPUTE, regions, dispatches=count)
    descriptor = to_js({"label": work.name})
    return Step(work, info, "beginComputePass", descriptor, dispatch_calls(work.dispatches))


def _copy_step(work: Copy, regions: tuple[str, ...]) -> Step:
    if work.method not in _COPY_METHODS:
        raise ValueError(
            f"Copy '{work.name}' calls '{work.method}'. Use one of: {', '.join(_COPY_METHODS)}."
        )
    info = PassInfo(work.name, PassType.COPY, WorkKind.COPY, regions)
    return Step(work, info, None, None, [(work.method, tuple(to_js(plain(list(work.arguments)))))])


def _attachment(work: RenderPass, attachment: Mapping[str, Any], *, depth: bool) -> Attachment:
    view = attachment.get("view")
    if isinstance(view, Texture):
        view = view.createView()
    if not isinstance(view, View | Screen):
        raise TypeError(
            f"An attachment of pass '{work.name}' has no usable 'view'. Give it `self.screen`, "
            "or a view of a texture from `self.device.createTexture`."
        )
    load, store = attachment.get("loadOp"), attachment.get("storeOp")
    if depth:
        # A pass may use the stencil alone, or only read the depth.
        load = attachment.get("depthLoadOp") or attachment.get("stencilLoadOp")
        store = attachment.get("depthStoreOp") or attachment.get("stencilStoreOp")
    return Attachment(
        format=view.format,
        width=view.width,
        height=view.height,
        samples=view.samples,
        load=load or "",
        store=store or "",
        depth=depth,
        resolved=attachment.get("resolveTarget") is not None,
        label=view.label,
    )
