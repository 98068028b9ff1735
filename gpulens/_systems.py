"""What differs between Linux, macOS and Windows, as data that any of them can test."""

import contextlib
import io
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath, PurePosixPath, PureWindowsPath

_VULKAN = ("--enable-gpu", "--ignore-gpu-blocklist", "--use-angle=vulkan")


@dataclass(frozen=True, slots=True, kw_only=True)
class System:
    """What differs between operating systems in finding and starting a browser, and in output."""

    path_type: type[PurePath] = PurePosixPath
    program_suffix: str = ""
    #: Where browsers are installed, if not on the PATH. Braces hold an environment variable.
    browsers: tuple[str, ...] = ()
    #: For every start of a browser, on a GPU or not.
    flags: tuple[str, ...] = ()
    exact_clock_flags: tuple[str, ...] = ("--enable-gpu", "--enable-webgpu-developer-features")
    stock_clock_flags: tuple[str, ...] = ("--enable-gpu",)
    headless_gpu_flags: tuple[str, ...] = ()
    #: With two GPUs, the browser would take the integrated one, whatever a page asks for.
    fast_gpu_flags: tuple[str, ...] = ("--force-high-performance-gpu",)
    #: Patterns under /dev, one of which a GPU matches. With none, only a browser can tell.
    gpu_devices: tuple[str, ...] = ()
    gpu_remedy: str = "Update the GPU's driver, and look at chrome://gpu."
    #: One of these is set if there is a display. With none, there always is.
    display_variables: tuple[str, ...] = ()
    #: For a pipe or a file, if Python's own choice would lose characters.
    redirected_encoding: str | None = None
    #: Whether SO_REUSEADDR only frees a closed server's port, and lets no two servers share one.
    reuses_address_safely: bool = True

    def browser_places(self, environment: Mapping[str, str]) -> list[PurePath]:
        """Returns the paths where a browser may be, skipping those whose variable is not set."""
        places = []
        for pattern in self.browsers:
            with contextlib.suppress(KeyError):
                places.append(self.path_type(pattern.format_map(environment)))
        return places

    def prepare_output(self, stream: object) -> None:
        """Sets an output stream's encoding, and makes it escape the characters that this lacks."""
        if isinstance(stream, io.TextIOWrapper):
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            # A pass name can hold characters that the terminal's encoding lacks.
            encoding = None if chosen else self.redirected_encoding
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


LINUX = System(
    exact_clock_flags=(*_VULKAN, "--enable-features=Vulkan", "--enable-unsafe-webgpu"),
    stock_clock_flags=(
        *_VULKAN,
        "--enable-features=Vulkan,WebGPUService,WebGPU,VulkanFromANGLE,DefaultANGLEVulkan",
    ),
    headless_gpu_flags=("--disable-vulkan-surface",),
    fast_gpu_flags=(),
    gpu_devices=("dri/*", "nvidia*", "dxg", "mali*"),
    gpu_remedy="Install the GPU's Vulkan driver, and check that vulkaninfo lists the GPU.",
    display_variables=("DISPLAY", "WAYLAND_DISPLAY"),
)
MACOS = System(
    browsers=tuple(
        f"{root}/Applications/{name}.app/Contents/MacOS/{name}"
        for root in ("", "{HOME}")
        for name in ("Google Chrome", "Chromium", "Microsoft Edge")
    ),
)
WINDOWS = System(
    path_type=PureWindowsPath,
    program_suffix=".exe",
    browsers=tuple(
        f"{root}/{maker}/Application/{program}.exe"
        for maker, program in (
            ("Google/Chrome", "chrome"),
            ("Chromium", "chrome"),
            ("Microsoft/Edge", "msedge"),
        )
        for root in ("{PROGRAMFILES}", "{PROGRAMFILES(X86)}", "{LOCALAPPDATA}")
    ),
    # Started by an administrator, Chrome would end, and start again where nobody drives it.
    # So would Edge, when its caller runs in a compatibility mode.
    flags=("--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"),
    redirected_encoding="utf-8",
    reuses_address_safely=False,
)

THIS = {"win32": WINDOWS, "darwin": MACOS}.get(sys.platform, LINUX)
