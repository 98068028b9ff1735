"""What the scenes with a camera share: its orbit, its one uniform buffer, and their picture."""

import math
import struct

from pyengine import BufferUsage
from pyengine.gpu.texture import View
from pyengine.scenes.kit import DemoScene
from pyengine.scenes.post import PostProcess

# The layout of `Frame` in wgsl/camera.wgsl.
_MOVING = struct.Struct("<16f")
_SETTINGS = struct.Struct("<8f")
# On a narrower canvas the view grows taller, so that the subject stays whole.
_NARROWEST_ASPECT = 1.4


class CameraScene(DemoScene):
    """A demo scene with an orbiting camera, whose picture goes through post-processing."""

    distance: float
    look_at_y: float
    #: The focal length over half the picture's height.
    zoom: float
    #: On a software adapter the picture is shrunk to this many pixels at most.
    software_pixels = 480 * 270
    #: Whether the scene's shaders write their light through `pack_light`.
    packed = True

    def setup(self) -> None:
        """Makes the camera's uniform buffer and the post-processing pipelines."""
        self.frame = self.buffer("frame", BufferUsage.UNIFORM, _MOVING.size + _SETTINGS.size)
        self.post = PostProcess(self, packed=self.packed)

    def new_picture(self, *settings: float) -> View:
        """Returns a new target to draw to, and uploads up to four `frame.settings`."""
        size = width, height = self.screen.width, self.screen.height
        if self.device.adapter.software:
            scale = min(1, math.sqrt(self.software_pixels / (width * height)))
            size = max(1, int(width * scale)), max(1, int(height * scale))
        aspect = size[0] / size[1]
        zoom_y = self.zoom * min(1, aspect / _NARROWEST_ASPECT)
        padded = [*settings, *[0] * (4 - len(settings))]
        data = _SETTINGS.pack(*size, zoom_y / aspect, zoom_y, *padded)
        self.device.queue.writeBuffer(self.frame, _MOVING.size, data)
        return self.target("picture", size, self.post.format)

    def orbit(self, time_s: float, yaw: float, pitch: float) -> None:
        """Points the camera at the vertical axis from these angles, in radians."""
        sin_yaw, cos_yaw = math.sin(yaw), math.cos(yaw)
        sin_pitch, cos_pitch = math.sin(pitch), math.cos(pitch)
        x, y, z = sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch
        eye = (x * self.distance, y * self.distance + self.look_at_y, z * self.distance)
        right = (cos_yaw, 0, -sin_yaw)
        up = (-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch)
        data = _MOVING.pack(*eye, time_s, *right, 0, *up, 0, -x, -y, -z, 0)
        self.device.queue.writeBuffer(self.frame, 0, data)
