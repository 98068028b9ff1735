"""A pass cut into consecutive passes that carry on from one another.

Slices go through a pass once, where prefixes go through it again and again. But each adds a pass's
overhead and stops draws from overlapping, so they find and show draws, and never give their times.
"""

from collections.abc import Sequence
from dataclasses import replace

from pyengine.gpu.flags import TextureUsage
from pyengine.replay.executor import CommandList, Executor
from pyengine.replay.frame import ENCODER, Ref, Resource
from pyengine.replay.snapshot import create_like, is_transient
from pyengine.replay.targets import LOADS, STORES, Members, Targets
from pyengine.replay.trial import Trial

_USAGE = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING


class Slicer:
    """Cuts a pass into slices. They draw to stand-ins, since shaders may not read the real."""

    def __init__(self, executor: Executor, whole: Trial, targets: Targets | None) -> None:
        self._executor = executor
        #: Colour first, then depth.
        self.textures: list[tuple[Ref, Resource]] = []
        self._opening = list(whole.restoring.source) if whole.restoring else []
        first = later = whole.descriptor
        if targets:
            own = targets.changed(lambda attachment: self._stand_in(targets, attachment))
            own = own.swapped(STORES, "discard", "store")
            first, later = own.descriptor, own.swapped(LOADS, "clear", "load").descriptor
        self._first = replace(
            whole, descriptor=first, restoring=CommandList(ENCODER, self._opening)
        )
        self._later = replace(whole, descriptor=later, restoring=None)

    def cut(self, slices: Sequence[Sequence[range]]) -> list[Trial]:
        """Returns a trial that clears or loads the targets, and then one for each slice."""
        return [self._first.only([]), *map(self._later.only, slices)]

    def close(self) -> None:
        """Destroys the stand-in targets."""
        for texture, _ in self.textures:
            self._executor.destroy(texture)

    def _stand_in(self, targets: Targets, attachment: Members) -> Members:
        view = targets.view(attachment)
        real = targets.frame.resources[view.texture]
        width, height, _ = real.size(view.level)
        shape = Resource("", 0, width, height, format=view.format, samples=real.samples)
        texture = create_like(self._executor, shape, _USAGE)
        self.textures.append((texture, shape))
        if not is_transient(real):
            place = {"mipLevel": view.level, "origin": [0, 0, view.layer]}
            ends = ({"texture": Ref(view.texture), **place}, {"texture": texture})
            self._opening.append(("copyTextureToTexture", (*ends, [width, height])))
        kept = {
            m: value for m, value in attachment.items() if m not in ("resolveTarget", "depthSlice")
        }
        return {**kept, "view": self._executor.create("createView", owner=texture)}
