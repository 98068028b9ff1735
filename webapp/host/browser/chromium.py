"""Where a Chromium-based browser is, and which flags give it WebGPU."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from webapp.host.errors import InputError

_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MAC_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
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
_VULKAN = ("--enable-gpu", "--ignore-gpu-blocklist", "--use-angle=vulkan")
_VULKAN_EXACT_CLOCK = ("--enable-features=Vulkan", "--enable-unsafe-webgpu")
_VULKAN_STOCK_CLOCK = (
    "--enable-features=Vulkan,WebGPUService,WebGPU,VulkanFromANGLE,DefaultANGLEVulkan",
)


def find_installed(chosen: Path | None = None) -> Path | None:
    """`chosen`, else `CHROME_PATH`, else an installed Chrome, Chromium or Edge."""
    for origin, name in (("--browser", chosen), ("CHROME_PATH", os.environ.get("CHROME_PATH"))):
        if name:
            found = shutil.which(Path(name).expanduser()) or shutil.which(Path(name).absolute())
            if found is None:
                raise InputError(
                    f"{origin} is '{name}', which is not a program. "
                    "Give the path of the Chrome, Chromium or Edge executable."
                )
            return Path(found).absolute()
    return next((Path(found) for name in _usual_places() if (found := shutil.which(name))), None)


def may_have_gpu() -> bool:
    """False only when there is certainly none, which saves starting a browser to ask."""
    if sys.platform == "linux":
        return any(any(Path("/dev").glob(name)) for name in ("dri/*", "nvidia*", "dxg", "mali*"))
    return True


def webgpu_flags(*, software: bool, headless: bool, stock_clock: bool = False) -> list[str]:
    """SwiftShader always has the exact clock, whatever `stock_clock` says."""
    flags: list[str] = [*_QUIET]
    if software:
        flags += _SWIFTSHADER + _PAINT_ON_CPU
    elif sys.platform == "linux":
        flags += _VULKAN + (_VULKAN_STOCK_CLOCK if stock_clock else _VULKAN_EXACT_CLOCK)
        if headless:
            flags.append("--disable-vulkan-surface")
    else:
        flags.append("--enable-gpu")
        if not stock_clock:
            flags.append("--enable-webgpu-developer-features")
    return flags


def is_root() -> bool:
    """Chromium refuses to start as root with its sandbox on."""
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _usual_places() -> Iterator[str]:
    yield from _COMMANDS
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        for name in _MAC_APPLICATIONS:
            yield str(folder / f"{name}.app/Contents/MacOS/{name}")
    for program in _WINDOWS_PROGRAMS:
        for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
            if root := os.environ.get(variable):
                yield str(Path(root) / program)
