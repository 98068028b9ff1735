"""A render pass's attachments, as plain dicts that a replay can vary."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from pyengine.engine.work import RenderPass
from pyengine.gpu.bridge import Js, to_js
from pyengine.gpu.texture import Screen, Texture, View

Members = dict[str, Any]

DEPTH_LOADS = ("depthLoadOp", "stencilLoadOp")
DEPTH_STORES = ("depthStoreOp", "stencilStoreOp")
LOADS = ("loadOp", *DEPTH_LOADS)
STORES = ("storeOp", *DEPTH_STORES)

_VIEW_MEMBERS = ("view", "resolveTarget")


@dataclass(frozen=True, slots=True)
class Targets:
    work: RenderPass
    #: None for an unused slot.
    colours: tuple[Members | None, ...]
    depth: Members | None

    @classmethod
    def of(cls, work: RenderPass, screen: View | None) -> Self:
        """`screen` takes the place of the canvas."""

        def with_views(members: Mapping[str, Any] | None) -> Members | None:
            if not members:
                return None
            views = {m: _view(members[m], screen) for m in _VIEW_MEMBERS if members.get(m)}
            return {**members, **views}

        colours = tuple(map(with_views, work.descriptor.get("colorAttachments", ())))
        return cls(work, colours, with_views(work.descriptor.get("depthStencilAttachment")))

    def __iter__(self) -> Iterator[Members]:
        """Colour first, then depth."""
        return filter(None, (*self.colours, self.depth))

    def has(self, members: tuple[str, ...], operation: str) -> bool:
        return any(attachment.get(m) == operation for attachment in self for m in members)

    def swapped(self, members: tuple[str, ...], old: str, new: str) -> Self:
        """With the operation `new` wherever one of `members` has `old`."""

        def swap(attachment: Members | None) -> Members | None:
            if attachment is None:
                return None
            changes = {m: new for m in members if attachment.get(m) == old}
            # WebGPU has a default for every clear value but this one.
            needed = {"depthClearValue": 1} if changes.get("depthLoadOp") == "clear" else {}
            return {**needed, **attachment, **changes}

        return replace(self, colours=tuple(map(swap, self.colours)), depth=swap(self.depth))

    def unresolved(self) -> Self:
        colours = tuple(
            colour and {m: value for m, value in colour.items() if m != "resolveTarget"}
            for colour in self.colours
        )
        return replace(self, colours=colours)

    def textures(self, *, loaded_only: bool) -> list[Texture]:
        return [
            attachment["view"].texture
            for attachment in self
            if not loaded_only or any(attachment.get(m) == "load" for m in LOADS)
        ]

    def descriptor(self) -> Js:
        depth = {"depthStencilAttachment": self.depth} if self.depth else {}
        colours = {"colorAttachments": list(self.colours)}
        return to_js({"label": self.work.name, **self.work.descriptor, **colours, **depth})


def _view(view: View | Texture | Screen, screen: View | None) -> View | None:
    if isinstance(view, Screen):
        return screen
    return view.createView() if isinstance(view, Texture) else view
