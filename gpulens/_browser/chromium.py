"""Where a Chromium-based browser is, and which flags give it WebGPU."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from gpulens import _systems as systems
from gpulens._errors import InputError
from gpulens._listener import option

_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
)

_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-default-browser-check",
)
# With fewer of these, the device is lost as soon as it draws to a canvas.
_SWIFTSHADER = (
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-webgpu-adapter=swiftshader",
    "--use-angle=swiftshader",
)
# Drawing charts and text through SwiftShader is slow, and holds up the work that is measured.
_PAINT_ON_CPU = ("--disable-gpu-rasterization", "--disable-accelerated-2d-canvas")
_LOW_POWER = ("--force_low_power_gpu", "--use-webgpu-power-preference=force-low-power")
_FEATURES = "--enable-features="


def find_installed(chosen: Path | None = None) -> Path | None:
    """Returns `chosen`, else `CHROME_PATH`, else an installed Chrome, Chromium or Edge, or None."""
    for origin, name in (
        (option("browser"), chosen),
        ("CHROME_PATH", os.environ.get("CHROME_PATH")),
    ):
        if name:
            found = shutil.which(Path(name).expanduser()) or shutil.which(Path(name).absolute())
            if found is None:
                raise InputError(
                    f"{origin} is '{name}', which is not a program. "
                    "Give the path of the Chrome, Chromium or Edge executable."
                )
            return Path(found).absolute()
    usual = (*_COMMANDS, *systems.THIS.browser_places(os.environ))
    return next((Path(found) for name in usual if (found := shutil.which(str(name)))), None)


def may_have_gpu() -> bool:
    """Returns False only if the machine certainly has no GPU, which saves starting a browser."""
    devices = systems.THIS.gpu_devices
    return not devices or any(any(Path("/dev").glob(name)) for name in devices)


def webgpu_flags(
    *,
    software: bool,
    headless: bool,
    stock_clock: bool = False,
    low_power: bool = False,
    own: Sequence[str] = (),
) -> list[str]:
    """Returns the flags that give a browser WebGPU, on the GPU or with `software` on SwiftShader.

    SwiftShader always has the exact clock. The user's `own` flags come last, and so prevail.
    """
    system = systems.THIS
    flags = [*_QUIET, *system.flags]
    if software:
        flags += _SWIFTSHADER + _PAINT_ON_CPU
    else:
        flags += system.stock_clock_flags if stock_clock else system.exact_clock_flags
        flags += _LOW_POWER if low_power else system.fast_gpu_flags
        if headless:
            flags += system.headless_gpu_flags
    flags += own
    # The browser heeds only the last list of features, and WebGPU needs those of the first.
    features = [flag.removeprefix(_FEATURES) for flag in flags if flag.startswith(_FEATURES)]
    others = [flag for flag in flags if not flag.startswith(_FEATURES)]
    return [*others, _FEATURES + ",".join(features)] if features else others


def is_root() -> bool:
    """Returns whether this process runs as root, where Chromium refuses to use its sandbox."""
    return hasattr(os, "geteuid") and os.geteuid() == 0
