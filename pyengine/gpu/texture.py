"""Textures and views that remember their descriptors, which WebGPU's own views do not."""

from collections.abc import Mapping
from typing import Any

from pyengine.gpu.bridge import Js, Wrapper, to_js
from pyengine.gpu.numbers import plain


class Texture(Wrapper):
    """A GPUTexture."""

    def __init__(self, raw: Js, descriptor: Mapping[str, Any]) -> None:
        self.raw = raw
        self.descriptor = descriptor

    def createView(self, descriptor: Mapping[str, Any] | None = None, /, **members: Any) -> "View":
        """Returns a view that remembers this texture and its own descriptor."""
        members = plain({**(descriptor or {}), **members})
        return View(self.raw.createView(to_js(members)), self, members)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.raw, name)


class View(Wrapper):
    """A GPUTextureView."""

    def __init__(self, raw: Js, texture: Texture, descriptor: Mapping[str, Any]) -> None:
        self.raw = raw
        self.texture = texture
        self.descriptor = descriptor
        level = descriptor.get("baseMipLevel", 0)
        self.width: int = max(1, texture.width >> level)
        self.height: int = max(1, texture.height >> level)
        self.format: str = descriptor.get("format") or texture.format
        self.samples: int = texture.sampleCount
        self.label: str = descriptor.get("label") or texture.label


class Screen(Wrapper):
    """Stands for the canvas in a colour attachment. The engine fills in each frame's view."""

    raw = None
    samples = 1
    label = "screen"

    def __init__(self, width: int, height: int, format: str) -> None:
        self.width = width
        self.height = height
        self.format = format
