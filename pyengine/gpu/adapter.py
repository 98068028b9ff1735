"""Finds an adapter and opens a device on it."""

from pyengine.capture.model import AdapterInfo
from pyengine.gpu.bridge import Js, global_scope, is_missing, to_js
from pyengine.protocol import ProblemCause

TIMESTAMP_FEATURE = "timestamp-query"

_NO_GPU = {
    ProblemCause.NO_WEBGPU: "This browser has no WebGPU here. Use a current Chrome or Edge, and "
    "open the page from localhost or over HTTPS.",
    ProblemCause.NO_ADAPTER: "The browser has WebGPU but offers no GPU adapter. Turn on graphics "
    "acceleration in its settings and look at chrome://gpu.",
}


class NoGpuError(RuntimeError):
    """The browser has no WebGPU, or no adapter. The message gives the remedy."""

    def __init__(self, cause: ProblemCause) -> None:
        super().__init__(f"{_NO_GPU[cause]} `gpulens doctor` checks your set-up.")
        self.cause = cause


def navigator_gpu() -> Js:
    """Returns `navigator.gpu`. Raises `NoGpuError` if the browser has none."""
    gpu = getattr(global_scope().navigator, "gpu", None)
    if is_missing(gpu):
        raise NoGpuError(ProblemCause.NO_WEBGPU)
    return gpu


async def open_device() -> tuple[Js, AdapterInfo]:
    """A new device, with all the standard features and limits that the adapter offers.

    One device serves every scene and every saved version, so it cannot wait to hear their needs.
    """
    adapter = await navigator_gpu().requestAdapter(to_js({"powerPreference": "high-performance"}))
    if is_missing(adapter):
        raise NoGpuError(ProblemCause.NO_ADAPTER)
    timestamps = bool(adapter.features.has(TIMESTAMP_FEATURE))
    info = adapter.info
    names = (info.vendor, info.architecture, info.device, info.description)
    fallback = bool(getattr(info, "isFallbackAdapter", False))
    features = [name for name in adapter.features if not name.startswith("chromium-")]
    limits = adapter.limits
    best = {name: getattr(limits, name) for name in dir(limits) if name.startswith(("max", "min"))}
    wanted = {"requiredFeatures": features, "requiredLimits": best}
    device = await adapter.requestDevice(to_js(wanted))
    return device, AdapterInfo(*names, software=fallback, timestamps=timestamps).classified()
