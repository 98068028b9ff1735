"""The demo scenes. `shadows` is the class `Shadows` in the package `shadows`, and so on."""

import importlib

from pyengine.engine.parameters import ParameterError
from pyengine.engine.scene import Scene

SCENE_NAMES = ("shadows", "particles", "deferred", "raymarch", "calibration")


def find_scene(name: str) -> type[Scene]:
    """Imports and returns a demo scene's class. Raises `ParameterError` for another name."""
    if name not in SCENE_NAMES:
        raise ParameterError(f"There is no scene '{name}'. Choose from: {', '.join(SCENE_NAMES)}.")
    scene: type[Scene] = getattr(importlib.import_module(f"{__name__}.{name}"), name.title())
    return scene
