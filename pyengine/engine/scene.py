"""What a scene's author subclasses."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from pyengine.engine.work import Work
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import Device
from pyengine.gpu.texture import Screen
from pyengine.protocol import Control


class Scene:
    """Makes WebGPU objects on `self.device`, and lists its frame as data. It holds no timing code.

    The first line of a subclass's docstring describes it in the dashboard.
    """

    #: As in `requestDevice`. The scene does not start on an adapter that lacks one.
    required_features: ClassVar[Sequence[str]] = ()
    required_limits: ClassVar[Mapping[str, int]] = {}

    def __init__(self, device: Device, screen: Screen) -> None:
        self.device = device
        #: The canvas: its `width`, `height` and `format`, and a stand-in for its view.
        self.screen = screen
        #: Each control's value, by name. Whole numbers where the control only takes those.
        self.values: dict[str, float] = {}

    def controls(self) -> Sequence[Control]:
        """Returns what the user can change. `self.device.adapter.software` may set the ranges."""
        return ()

    def setup(self) -> None:
        """Makes the buffers and textures that live as long as the scene. It is called once."""

    def build(self) -> Sequence[Work]:
        """List the frame. Called after `setup`, and again when the size or a control changes.

        The buffers and textures made here are destroyed after the next call.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a build() that lists its passes.")

    def update(self, time_s: float) -> Sequence[Work] | None:
        """Uploads what moves. It is called before each frame, and time advances 1/60 s a frame.

        It may return a list to encode instead of `build`'s, such as the other half of a
        ping-pong. Keep such work between frames: new objects have to be converted again.
        """
        return None

    def shader(self, *files: str) -> Js:
        """A shader module from `.wgsl` files beside the scene's own file, joined in order."""
        folder = Path(sys.modules[type(self).__module__].__file__ or ".").parent
        if not files:
            raise TypeError('shader() needs a file, as in self.shader("blur.wgsl").')
        for file in files:
            if not (folder / file).is_file():
                raise FileNotFoundError(f"There is no file {file} beside the scene.")
        code = "\n".join((folder / file).read_text(encoding="utf-8-sig") for file in files)
        return self.device.createShaderModule(label=files[-1], code=code)
