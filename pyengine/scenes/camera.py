"""An orbiting camera, and the one uniform buffer that a scene uploads each frame."""

import math
import struct
from collections.abc import Sequence

from pyengine import BufferUsage
from pyengine.gpu.device import Device
from pyengine.scenes import kit

# The layout of `Frame` in wgsl/camera.wgsl.
_MOVING = struct.Struct("<16f")
_SETTINGS = struct.Struct("<8f")
# On a narrower canvas the view grows taller, so that the subject stays whole.
_NARROWEST_ASPECT = 1.4


class Camera:
    def __init__(self, device: Device, *, distance: float, look_at_y: float, zoom: float) -> None:
        """`zoom` is the focal length over half the picture's height."""
        self._queue = device.queue
        self._distance = distance
        self._look_at_y = look_at_y
        self._zoom = zoom
        self.buffer = kit.buffer(
            device, "frame", BufferUsage.UNIFORM, _MOVING.size + _SETTINGS.size
        )

    def configure(self, size: tuple[int, int], settings: Sequence[float]) -> None:
        """Give the target's size, and up to four numbers for the shaders' `frame.settings`."""
        aspect = size[0] / size[1]
        zoom_y = self._zoom * min(1, aspect / _NARROWEST_ASPECT)
        padded = [*settings, *[0] * (4 - len(settings))]
        data = _SETTINGS.pack(*size, zoom_y / aspect, zoom_y, *padded)
        self._queue.writeBuffer(self.buffer, _MOVING.size, data)

    def orbit(self, time_s: float, yaw: float, pitch: float) -> None:
        """Look at the vertical axis from these angles, in radians."""
        sin_yaw, cos_yaw = math.sin(yaw), math.cos(yaw)
        sin_pitch, cos_pitch = math.sin(pitch), math.cos(pitch)
        x, y, z = sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch
        eye = (x * self._distance, y * self._distance + self._look_at_y, z * self._distance)
        right = (cos_yaw, 0, -sin_yaw)
        up = (-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch)
        data = _MOVING.pack(*eye, time_s, *right, 0, *up, 0, -x, -y, -z, 0)
        self._queue.writeBuffer(self.buffer, 0, data)
