"""What stands in the shadows scene: an orrery in a round temple."""

import math
import struct
from dataclasses import dataclass

from pyengine.scenes.meshes import Lathe, sphere, torus

Vector = tuple[float, float, float]

_COLUMNS = 9
_MARBLE = (0.78, 0.72, 0.64)
_PAVING = (0.30, 0.31, 0.35)
_BRASS = (0.95, 0.60, 0.22)
_PLANETS = (
    (0.85, 0.20, 0.12),
    (0.10, 0.45, 0.85),
    (0.90, 0.80, 0.60),
    (0.10, 0.65, 0.50),
    (0.55, 0.25, 0.80),
)
_ORRERY_Y = 4.1


@dataclass(frozen=True)
class Model:
    """One object of the scene: its shape, its place, its material and its motion."""

    name: str
    shape: str
    position: Vector
    scale: float
    colour: Vector
    roughness: float = 0.6
    metal: float = 0
    glow: float = 0
    #: Radians from upright.
    tilt: float = 0
    #: Radians a second around the scene's vertical axis.
    orbit: float = 0

    def pack(self) -> bytes:
        """Returns the bytes of the `Model` structure in shadows.wgsl."""
        finish = (self.roughness, self.metal, self.glow, self.tilt, self.orbit)
        return struct.pack("<12f", *self.position, self.scale, *self.colour, *finish)


def shapes(sides: int) -> dict[str, Lathe]:
    """Returns the scene's shapes by name. A large circle gets `sides` sides."""
    shaft = [(0.44, 0), (0.44, 0.2), (0.29, 0.32), (0.23, 2.4)]
    capital = [(0.4, 2.62), (0.4, 2.8), (0, 2.8)]
    plinth = [(1, 0), (1, 0.2), (0.45, 0.4), (0.25, 0.9), (0.5, 1.1), (0, 1.1)]
    return {
        "disc": Lathe([(1, 0), (0, 0)], 12),
        "step": Lathe([(1, -0.06), (1, 0), (0, 0)], sides),
        "column": Lathe(shaft + capital, sides // 4),
        "plinth": Lathe(plinth, sides // 3),
        "ring": torus(0.035, sides, sides // 8),
        "ball": sphere(sides // 2),
        "prism": Lathe([(1, 0), (1, 1), (0, 1)], 6, faceted=True),
    }


def models() -> list[Model]:
    """Returns the objects roughly from front to back, so the depth test saves shading."""
    centre = (0, _ORRERY_Y, 0)
    found = [Model("sun", "ball", centre, 0.75, (1.0, 0.42, 0.10), glow=6)]
    for n in range(3):
        tilt, orbit = 1.25 - 0.42 * n, (0.7, -0.45, 0.3)[n]
        ring = (f"ring-{n + 1}", "ring", centre, 1.3 + 0.45 * n, _BRASS)
        found.append(Model(*ring, roughness=0.35, metal=1, tilt=tilt, orbit=orbit))
    for n, colour in enumerate(_PLANETS):
        position = _around(2.6 + 0.22 * n, 2.4 * n, _ORRERY_Y - 1.9 + 0.65 * n)
        planet = (f"planet-{n + 1}", "ball", position, 0.3 + 0.05 * (n % 3), colour)
        found.append(Model(*planet, roughness=0.3, orbit=0.6 - 0.09 * n))
    found.append(Model("plinth", "plinth", (0, 0.75, 0), 0.9, _BRASS, roughness=0.4, metal=1))
    for n in range(_COLUMNS):
        position = _around(4.4, math.tau * n / _COLUMNS, 0.75)
        found.append(Model(f"column-{n + 1}", "column", position, 1, _MARBLE))
    for n in range(3):
        found.append(Model(f"step-{n + 1}", "step", (0, 0.75 - 0.25 * n, 0), 5 + 0.5 * n, _PAVING))
    return found


GROUND = Model("ground", "disc", (0, 0, 0), 120, (0.006, 0.02, 0.075), roughness=1)


def _around(radius: float, angle: float, y: float) -> Vector:
    return radius * math.cos(angle), y, radius * math.sin(angle)
