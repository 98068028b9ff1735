"""A render pass's attachments, and the variants of them that a replay tries."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from pyengine.replay.frame import RecordedFrame, View
from pyengine.replay.snapshot import is_transient

Members = dict[str, Any]

DEPTH_LOADS = ("depthLoadOp", "stencilLoadOp")
DEPTH_STORES = ("depthStoreOp", "stencilStoreOp")
LOADS = ("loadOp", *DEPTH_LOADS)
STORES = ("storeOp", *DEPTH_STORES)
DEPTH = "depthStencilAttachment"


@dataclass(frozen=True, slots=True)
class Targets:
    """The attachments of a render pass's descriptor. Each change returns a copy."""

    descriptor: Members
    frame: RecordedFrame

    def __iter__(self) -> Iterator[Members]:
        """Yields the attachments: colour first, then depth."""
        return filter(None, (*self.descriptor["colorAttachments"], self.descriptor.get(DEPTH)))

    def view(self, attachment: Members) -> View:
        """Returns an attachment's view, with a 3D texture's slice as its layer."""
        view = self.frame.views[attachment["view"].handle]
        return replace(view, layer=view.layer + attachment.get("depthSlice", 0))

    def is_transient(self, attachment: Members) -> bool:
        """Returns whether an attachment's texture is transient."""
        view = self.frame.views.get(attachment["view"].handle)
        return view is not None and is_transient(self.frame.resources[view.texture])

    def changed(self, change: Callable[[Members], Members]) -> Self:
        """Returns the targets with `change` applied to each attachment."""
        colours = [colour and change(colour) for colour in self.descriptor["colorAttachments"]]
        depth = {DEPTH: change(self.descriptor[DEPTH])} if self.descriptor.get(DEPTH) else {}
        return replace(self, descriptor={**self.descriptor, "colorAttachments": colours, **depth})

    def swapped(self, members: tuple[str, ...], old: str, new: str) -> Self:
        """Returns the targets with operation `new` for `old` in `members`, unless transient."""

        def swap(attachment: Members) -> Members:
            if self.is_transient(attachment):
                return attachment
            changes = {m: new for m in members if attachment.get(m) == old}
            # WebGPU has a default for every clear value but this one.
            needed = {"depthClearValue": 1} if changes.get("depthLoadOp") == "clear" else {}
            return {**needed, **attachment, **changes}

        return self.changed(swap)

    def unresolved(self) -> Self:
        """Returns the targets without their resolve targets."""
        return self.changed(lambda a: {m: v for m, v in a.items() if m != "resolveTarget"})

    def textures(self, *, loaded_only: bool) -> list[int]:
        """Returns the handles of the attachments' textures, or only of those that are loaded."""
        return [
            self.view(attachment).texture
            for attachment in self
            if not loaded_only or any(attachment.get(m) == "load" for m in LOADS)
        ]
