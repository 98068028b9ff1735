"""Checks what a scene says that it needs against the device, which has all that the GPU offers."""

from pyengine.engine.scene import Scene
from pyengine.gpu.device import Device
from pyengine.usercode.blame import UserCodeError


def check_needs(scene: type[Scene], device: Device) -> None:
    """Raises `UserCodeError` if the device lacks a feature or limit that the scene needs."""
    features, adapter = scene.required_features, device.adapter.name
    for feature in [features] if isinstance(features, str) else features:
        if not device.features.has(feature):
            raise UserCodeError(
                f"{scene.__name__} needs the feature '{feature}', which the adapter ({adapter}) "
                "lacks. Check its spelling, or use another GPU.",
                f"It has: {', '.join(sorted(device.features))}.",
            )
    for name, wanted in scene.required_limits.items():
        offered = getattr(device.limits, name, None)
        if offered is None:
            raise UserCodeError(
                f"{scene.__name__} needs the limit '{name}', which this browser does not know. "
                "Use WebGPU's own name, such as maxStorageBufferBindingSize."
            )
        # The limits named min... are alignments, of which less is better.
        if wanted < offered if name.startswith("min") else wanted > offered:
            raise UserCodeError(
                f"{scene.__name__} needs {name} of {wanted:,}, and the adapter ({adapter}) offers "
                f"{offered:,}. Ask for that, or use another GPU."
            )
