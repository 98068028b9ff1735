"""Where a frame's picture goes: the canvas, or a texture that nobody sees."""

from pyengine.gpu.adapter import navigator_gpu
from pyengine.gpu.bridge import Js, to_js
from pyengine.gpu.flags import TextureUsage
from pyengine.gpu.texture import Screen


class Canvas:
    """Gives each frame a view to draw to: the canvas's own, or an off-screen texture's."""

    def __init__(self, element: Js) -> None:
        #: What scenes draw to. The canvas takes its size with the next frame.
        self.screen = Screen(
            element.width, element.height, navigator_gpu().getPreferredCanvasFormat()
        )
        #: If False, the browser has nothing to composite, which it would do in the midst of a pass.
        self.shown = True
        self._element = element
        self._context: Js = element.getContext("webgpu")
        self._size = (self.screen.width, self.screen.height)

    def configure(self, device: Js) -> None:
        """Connects the canvas to a new device."""
        self._device = device
        self._unseen: Js = None
        self._context.configure(to_js({"device": device, "format": self.screen.format}))

    def next_view(self) -> Js:
        """Returns the view for the next frame, after applying any change of size."""
        # Setting the size clears the canvas, so it waits for a frame that draws it again.
        size = (self.screen.width, self.screen.height)
        if size != self._size:
            self._element.width, self._element.height = self._size = size
            if self._unseen is not None:
                self._unseen.destroy()
                self._unseen = None
        if self.shown:
            return self._context.getCurrentTexture().createView()
        if self._unseen is None:
            usage = TextureUsage.RENDER_ATTACHMENT
            descriptor = {"size": size, "format": self.screen.format, "usage": usage}
            self._unseen = self._device.createTexture(to_js(descriptor))
        return self._unseen.createView()
